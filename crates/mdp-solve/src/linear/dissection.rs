//! An order of elimination for graphs like grids, by nested dissection (George and Liu, 1978).
//!
//! One level of a breadth-first search cuts a region in two. Its states are eliminated after both
//! sides, so no fill crosses the cut.

use super::matrix::{Matrix, WeightRows};
use crate::graph::{AdjacencyList, NONE};

/// A region of at most this many states is not cut. Its dense block costs less than a search would.
const SMALL_REGION: usize = 16;

/// States that are eliminated together, and the later ones whose equations that changes.
pub(super) struct Front {
    /// The pivots, and then their border.
    pub(super) states: Vec<u32>,
    pub(super) pivots: usize,
    /// The number of regions that the pivots separate. Each ends with an earlier front.
    pub(super) children: usize,
}

/// What an elimination may still cost.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) products: usize,
    /// The entries of the factors.
    pub(super) entries: usize,
    /// The entries of the updates that wait for their parent at one time.
    pub(super) waiting: usize,
}

/// The fronts of `matrix`, each after its children, or `None` if they exceed the `budget`.
pub(super) fn dissect(
    matrix: &Matrix,
    incoming: &WeightRows,
    budget: Budget,
) -> Option<Vec<Front>> {
    let graph = undirected(matrix, incoming);
    let states: Vec<u32> = (0..matrix.len() as u32).collect();
    // A state that many lead to, such as a restart, would put them all on one level. It goes last.
    let most_neighbours = SMALL_REGION.max(states.len().isqrt());
    let is_a_hub = |&state: &u32| graph.row(state as usize).len() > most_neighbours;
    let hubs: Vec<u32> = states.iter().copied().filter(is_a_hub).collect();
    let mut dissector = Dissector {
        graph: &graph,
        marks: vec![0; states.len()],
        is_eliminated: vec![false; states.len()],
        listed_by: vec![NONE; states.len()],
        searches: 0,
        fronts: Vec::new(),
        budget,
    };
    // Seen from a far corner, the levels are many and short.
    let corner = dissector.search(0).0.pop();
    dissector.eliminate(&hubs, corner.into_iter().chain(states))?;
    Some(dissector.fronts)
}

fn undirected(matrix: &Matrix, incoming: &WeightRows) -> AdjacencyList {
    let mut graph = AdjacencyList::with_capacity(matrix.len(), incoming.entries().len());
    let mut listed_by = vec![NONE; matrix.len()];
    for state in 0..matrix.len() {
        for &(other, _) in matrix.weights.row(state).iter().chain(incoming.row(state)) {
            if std::mem::replace(&mut listed_by[other as usize], state as u32) != state as u32 {
                graph.push(other);
            }
        }
        graph.end_row();
    }
    graph
}

struct Dissector<'a> {
    graph: &'a AdjacencyList,
    /// The last search that met each state, or `NONE` once it is a pivot, which stops every search.
    marks: Vec<u32>,
    is_eliminated: Vec<bool>,
    /// The last front that put each state on its border.
    listed_by: Vec<u32>,
    searches: u32,
    fronts: Vec<Front>,
    budget: Budget,
}

impl Dissector<'_> {
    /// Adds the fronts of the parts that the `pivots` separate, and then their own. Each part is searched
    /// from the first of the `seeds` in it. It has at most two thirds of the last, so the recursion is shallow.
    fn eliminate(&mut self, pivots: &[u32], seeds: impl Iterator<Item = u32>) -> Option<()> {
        // A graph without small cuts is turned down here, after two searches.
        if pivots.len().checked_pow(3)? / 3 > self.budget.products {
            return None;
        }
        pivots.iter().for_each(|&state| self.marks[state as usize] = NONE);
        let mut children = Vec::new();
        for seed in seeds {
            if self.marks[seed as usize] != NONE {
                self.divide(seed)?;
                children.push(self.fronts.len() - 1);
            }
        }
        let front = self.front(pivots.to_vec(), &children);
        self.pay_for(&front, &children)?;
        self.fronts.push(front);
        Some(())
    }

    /// Adds the fronts of the region that holds `seed`.
    fn divide(&mut self, seed: u32) -> Option<()> {
        let (region, starts) = self.search(seed);
        if region.len() <= SMALL_REGION {
            return self.eliminate(&region, std::iter::empty());
        }
        let cut = shortest_cut(&region, &starts);
        // A level starts at the edge of its region, so the first seeds are corners of the parts.
        let graph = self.graph;
        self.eliminate(cut, cut.iter().flat_map(|&state| graph.row(state as usize)).copied())
    }

    /// The states that `start` reaches, level by level, and where each level starts and the last ends.
    fn search(&mut self, start: u32) -> (Vec<u32>, Vec<usize>) {
        self.searches += 1;
        self.marks[start as usize] = self.searches;
        let mut found = vec![start];
        let mut starts = vec![0];
        let mut first = 0;
        while first < found.len() {
            let end = found.len();
            for place in first..end {
                for &next in self.graph.row(found[place] as usize) {
                    if self.marks[next as usize] < self.searches {
                        self.marks[next as usize] = self.searches;
                        found.push(next);
                    }
                }
            }
            starts.push(end);
            first = end;
        }
        (found, starts)
    }

    /// The border is what remains of the pivots' neighbours and of their `children`'s borders.
    fn front(&mut self, mut states: Vec<u32>, children: &[usize]) -> Front {
        let pivots = states.len();
        let number = self.fronts.len() as u32;
        states.iter().for_each(|&state| self.is_eliminated[state as usize] = true);
        let neighbours = states.iter().map(|&state| self.graph.row(state as usize));
        let inherited = children.iter().map(|&child| self.fronts[child].border());
        let mut border = Vec::new();
        for &state in inherited.chain(neighbours).flatten() {
            if !self.is_eliminated[state as usize] && self.listed_by[state as usize] != number {
                self.listed_by[state as usize] = number;
                border.push(state);
            }
        }
        states.append(&mut border);
        Front { states, pivots, children: children.len() }
    }

    fn pay_for(&mut self, front: &Front, children: &[usize]) -> Option<()> {
        let size = front.states.len();
        let border = front.border().len();
        let products = (size.checked_pow(3)? - border.pow(3)) / 3;
        self.budget.products = self.budget.products.checked_sub(products)?;
        self.budget.entries = self.budget.entries.checked_sub(size.pow(2) - border.pow(2))?;
        for &child in children {
            self.budget.waiting += self.fronts[child].border().len().pow(2);
        }
        self.budget.waiting = self.budget.waiting.checked_sub(border.pow(2))?;
        Some(())
    }
}

impl Front {
    pub(super) fn border(&self) -> &[u32] {
        &self.states[self.pivots..]
    }
}

/// The shortest level that leaves at most two thirds of the `states` on either side.
fn shortest_cut<'a>(states: &'a [u32], starts: &[usize]) -> &'a [u32] {
    let third = states.len() / 3;
    let mut cut = states;
    for level in starts.windows(2) {
        let is_central = level[1] > third && level[0] < states.len() - third;
        if is_central && level[1] - level[0] < cut.len() {
            cut = &states[level[0]..level[1]];
        }
    }
    cut
}
