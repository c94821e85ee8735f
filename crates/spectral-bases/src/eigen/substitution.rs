//! Solving with a supernodal factor, in branches that threads can take at once.
//!
//! Subtrees of the elimination tree touch only their own rows and those of the trunk above them. The
//! branches depend on the pattern alone, so the order of every sum does too.

use std::ops::Range;

use mdp_core::parallel;
use mdp_core::simd::vectorized;

use super::block::{Block, CHUNK, Row, WIDTH, plus};
use super::factor::Pattern;

/// A factor with fewer entries is solved in a millisecond, and is all trunk.
const LEAST_TO_BRANCH: usize = 1 << 20;
/// A subtree with over one in this many of the entries is cut further. Smaller ones would lengthen the
/// trunk, which one thread does alone.
const LARGEST_SUBTREE: usize = 8;
/// Small subtrees share a branch until it has one in this many of the entries.
const LEAST_BRANCH: usize = 32;
const TRUNK: usize = 0;

/// Some neighbouring columns of L, dense over their own rows and the rows below.
struct Node {
    columns: u32,
    rows_below: u32,
    first_value: u32,
}

/// Some supernodes, with rows numbered by themselves: first their own, and then those that they
/// share with the trunk.
#[derive(Default)]
struct Branch {
    nodes: Vec<Node>,
    /// The rows below each node, end to end.
    below: Vec<u32>,
    /// The row of the matrix for each of its own, and the row of the trunk for each shared one.
    own: Vec<u32>,
    shared: Vec<u32>,
    work: Block,
}

/// The order and the buffers for solves with factors of one pattern.
pub(super) struct Substitution {
    /// The trunk comes first.
    branches: Vec<Branch>,
    /// The branch of each row of the matrix, and its row there.
    places: Vec<(u32, u32)>,
}

impl Substitution {
    pub(super) fn new(pattern: &Pattern) -> Self {
        let to_old = pattern.order();
        let nodes_of = branch_nodes(pattern);
        let mut branches = Vec::from_iter(nodes_of.iter().map(|_| Branch::default()));
        let mut places = vec![(0, 0); to_old.len()];
        for ((index, branch), nodes) in (0..).zip(&mut branches).zip(&nodes_of) {
            for column in nodes.iter().flat_map(|&node| pattern.supernode(node).columns) {
                places[to_old[column] as usize] = (index, branch.own.len() as u32);
                branch.own.push(to_old[column]);
            }
        }
        let trunk_rows = branches[TRUNK].own.len();
        parallel::for_each((0..).zip(&mut branches).zip(&nodes_of), |((index, branch), nodes)| {
            let mut as_shared = vec![None; trunk_rows];
            for node in nodes.iter().map(|&node| pattern.supernode(node)) {
                for &column in node.below {
                    let (owner, row) = places[to_old[column as usize] as usize];
                    if owner == index {
                        branch.below.push(row);
                        continue;
                    }
                    branch.below.push(*as_shared[row as usize].get_or_insert_with(|| {
                        branch.shared.push(row);
                        (branch.own.len() + branch.shared.len() - 1) as u32
                    }));
                }
                branch.nodes.push(Node {
                    columns: node.columns.len() as u32,
                    rows_below: node.below.len() as u32,
                    first_value: node.values.start as u32,
                });
            }
        });
        Self { branches, places }
    }

    /// (LDLᵀ)⁻¹ `block`, for the factor with these `values`.
    pub(super) fn solve(&mut self, values: &[f64], block: &Block) -> Block {
        let (trunk, branches) = self.branches.split_at_mut(TRUNK + 1);
        let trunk = &mut trunk[TRUNK];
        parallel::for_each(&mut *branches, |branch| {
            branch.load(block);
            branch.forward(values);
        });
        trunk.load(block);
        for branch in &*branches {
            for (&row, &change) in branch.shared.iter().zip(&branch.work[branch.own.len()..]) {
                trunk.work[row as usize] = plus(trunk.work[row as usize], 1.0, change);
            }
        }
        trunk.forward(values);
        trunk.backward(values);
        parallel::for_each(branches, |branch| {
            for (&row, entry) in branch.shared.iter().zip(&mut branch.work[branch.own.len()..]) {
                *entry = trunk.work[row as usize];
            }
            branch.backward(values);
        });

        let mut solution = vec![[0.0; WIDTH]; block.len()];
        parallel::for_each(
            solution.chunks_mut(CHUNK).zip(self.places.chunks(CHUNK)),
            |(rows, places)| {
                for (entry, &(branch, row)) in rows.iter_mut().zip(places) {
                    *entry = self.branches[branch as usize].work[row as usize];
                }
            },
        );
        solution
    }
}

/// The supernodes of each branch, ascending.
fn branch_nodes(pattern: &Pattern) -> Vec<Vec<usize>> {
    let count = pattern.supernode_count();
    let total = pattern.entries();
    if total < LEAST_TO_BRANCH {
        return vec![Vec::from_iter(0..count)];
    }
    let mut node_of = Vec::with_capacity(pattern.order().len());
    (0..count).for_each(|node| node_of.resize(pattern.supernode(node).columns.end, node as u32));
    let parent = |node: usize| {
        pattern.supernode(node).below.iter().min().map(|&column| node_of[column as usize] as usize)
    };
    let parents = Vec::from_iter((0..count).map(parent));
    let mut in_subtree = vec![0; count];
    for node in 0..count {
        in_subtree[node] += pattern.supernode(node).values.len();
        if let Some(parent) = parents[node] {
            in_subtree[parent] += in_subtree[node];
        }
    }

    let mut branch_of = vec![TRUNK; count];
    let mut newest = TRUNK;
    let mut in_newest = usize::MAX;
    for node in (0..count).rev().filter(|&node| in_subtree[node] <= total / LARGEST_SUBTREE) {
        branch_of[node] = parents[node].map_or(TRUNK, |parent| branch_of[parent]);
        if branch_of[node] == TRUNK {
            if in_newest >= total / LEAST_BRANCH {
                (newest, in_newest) = (newest + 1, 0);
            }
            branch_of[node] = newest;
            in_newest += in_subtree[node];
        }
    }
    let mut nodes = vec![Vec::new(); newest + 1];
    (0..count).for_each(|node| nodes[branch_of[node]].push(node));
    nodes
}

impl Branch {
    /// The rows that border the matrix, and the shared ones, start at 0.
    fn load(&mut self, block: &Block) {
        self.work.clear();
        self.work.reserve_exact(self.own.len() + self.shared.len());
        self.work.extend(
            self.own.iter().map(|&row| block.get(row as usize).copied().unwrap_or_default()),
        );
        self.work.resize(self.own.len() + self.shared.len(), [0.0; WIDTH]);
    }

    fn forward(&mut self, values: &[f64]) {
        let mut front = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                let (mut column, mut below) = (0, 0);
                for node in &self.nodes {
                    node.at(column, &self.below[below..], values)
                        .forward(&mut self.work, &mut front);
                    column += node.columns as usize;
                    below += node.rows_below as usize;
                }
            },
        );
    }

    fn backward(&mut self, values: &[f64]) {
        let mut front = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                let (mut column, mut below) = (self.own.len(), self.below.len());
                for node in self.nodes.iter().rev() {
                    column -= node.columns as usize;
                    below -= node.rows_below as usize;
                    node.at(column, &self.below[below..], values)
                        .backward(&mut self.work, &mut front);
                }
            },
        );
    }
}

impl Node {
    /// This node, if its first column is `column` and its rows start `below`.
    #[inline(always)]
    fn at<'a>(&self, column: usize, below: &'a [u32], values: &'a [f64]) -> Front<'a> {
        let (columns, rows_below) = (self.columns as usize, self.rows_below as usize);
        Front {
            columns: column..column + columns,
            below: &below[..rows_below],
            values: &values[self.first_value as usize..][..columns * (columns + rows_below)],
        }
    }
}

/// A supernode, in the rows of its branch.
struct Front<'a> {
    columns: Range<usize>,
    below: &'a [u32],
    /// Column by column, with D on the diagonal.
    values: &'a [f64],
}

impl Front<'_> {
    #[inline(always)]
    fn height(&self) -> usize {
        self.columns.len() + self.below.len()
    }

    /// Copies this node's rows of `x` into `front`.
    #[inline(always)]
    fn gather<'a>(&self, x: &[Row], front: &'a mut Block) -> &'a mut [Row] {
        if front.len() < self.height() {
            front.resize(self.height(), [0.0; WIDTH]);
        }
        let front = &mut front[..self.height()];
        let (own, below) = front.split_at_mut(self.columns.len());
        for (entry, &row) in own.iter_mut().zip(&x[self.columns.clone()]) {
            *entry = row;
        }
        for (entry, &row) in below.iter_mut().zip(self.below) {
            *entry = x[row as usize];
        }
        front
    }

    /// This node's part of solving LD y = x.
    #[inline(always)]
    fn forward(&self, x: &mut [Row], front: &mut Block) {
        let front = self.gather(x, front);
        for (at, column) in self.values.chunks_exact(front.len()).enumerate() {
            let negated = front[at].map(|entry| -entry);
            for (row, &entry) in front[at + 1..].iter_mut().zip(&column[at + 1..]) {
                *row = plus(*row, entry, negated);
            }
            x[self.columns.start + at] = front[at].map(|entry| entry / column[at]);
        }
        for (&row, &value) in self.below.iter().zip(&front[self.columns.len()..]) {
            x[row as usize] = value;
        }
    }

    /// This node's part of solving Lᵀ y = x.
    #[inline(always)]
    fn backward(&self, x: &mut [Row], front: &mut Block) {
        let front = self.gather(x, front);
        for (at, column) in self.values.chunks_exact(front.len()).enumerate().rev() {
            // Four sums, so that an addition need not wait for the one before it. Going up each column
            // makes the whole pass read the factor in one direction.
            let (last_rows, rows) = front[at + 1..].as_rchunks::<4>();
            let (last_entries, entries) = column[at + 1..].as_rchunks::<4>();
            let mut sums = [[0.0; WIDTH]; 4];
            for (rows, entries) in rows.iter().rev().zip(entries.iter().rev()) {
                for (sum, (&row, &entry)) in sums.iter_mut().zip(rows.iter().zip(entries)) {
                    *sum = plus(*sum, entry, row);
                }
            }
            for (&row, &entry) in last_rows.iter().zip(last_entries) {
                sums[0] = plus(sums[0], entry, row);
            }
            let sum = plus(plus(sums[0], 1.0, sums[1]), 1.0, plus(sums[2], 1.0, sums[3]));
            front[at] = plus(front[at], -1.0, sum);
            x[self.columns.start + at] = front[at];
        }
    }
}
