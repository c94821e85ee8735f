//! Strongly connected components.

use std::ops::Range;

use mdp_model::StateId;

use super::{AdjacencyList, NONE};

/// The strongly connected components of a graph, each after all that it leads to.
///
/// A component lists its nodes in postorder. Only the edges that close a cycle then point to a later
/// node, so one Gauss-Seidel sweep carries values along all the others.
pub(crate) struct Components {
    pub(super) order: Vec<u32>,
    /// The places in `order` of the components that have several nodes.
    pub(super) cyclic: Vec<Range<u32>>,
}

/// The end of an edge.
pub(crate) trait Node: Copy {
    fn number(self) -> usize;
}

impl Node for u32 {
    fn number(self) -> usize {
        self as usize
    }
}

impl Node for StateId {
    fn number(self) -> usize {
        self.index()
    }
}

/// Open nodes that are known to lie on cycles with each other.
struct Block {
    /// The search's number for the first of them.
    first: u32,
    /// How many nodes were waiting for their component when that one was met.
    waiting: u32,
}

impl Components {
    pub(crate) fn new(graph: &AdjacencyList) -> Self {
        Self::among(graph.len(), 0..graph.len() as u32, |node| graph.row(node))
    }

    /// Those of the given `nodes`, in a graph of `count`. Edges to other nodes are ignored.
    #[inline]
    pub(crate) fn among<'a, T: Node + 'a>(
        count: usize,
        nodes: impl ExactSizeIterator<Item = u32> + Clone,
        successors: impl Fn(usize) -> &'a [T],
    ) -> Self {
        Self::search(count, nodes, successors, |_, _| {})
    }

    /// The path-based search of Gabow (2000), without recursion. `on_finish` gets each node when the
    /// search leaves it. With the last of a component it gets the others too, and may reorder them.
    #[inline]
    pub(super) fn search<'a, T: Node + 'a>(
        count: usize,
        nodes: impl ExactSizeIterator<Item = u32> + Clone,
        successors: impl Fn(usize) -> &'a [T],
        mut on_finish: impl FnMut(usize, &mut [u32]),
    ) -> Self {
        const UNSEEN: u32 = 0;
        let total = nodes.len() as u32;
        // Nodes are numbered from 1 as they are met, and get `NONE` once they are placed.
        let mut numbers = vec![if nodes.len() == count { UNSEEN } else { NONE }; count];
        if nodes.len() < count {
            nodes.clone().for_each(|node| numbers[node as usize] = UNSEEN);
        }
        let mut found = Self { order: Vec::with_capacity(nodes.len()), cyclic: Vec::new() };
        let mut path: Vec<(u32, &[T])> = Vec::new();
        let mut blocks: Vec<Block> = Vec::new();
        let mut waiting: Vec<u32> = Vec::new();
        let mut seen = 0;
        for root in nodes {
            if numbers[root as usize] != UNSEEN {
                continue;
            }
            seen += 1;
            numbers[root as usize] = seen;
            let mut block = Block { first: seen, waiting: 0 };
            let (mut node, mut edges) = (root, successors(root as usize));
            loop {
                if let Some(at) = edges.iter().position(|to| numbers[to.number()] < block.first) {
                    let next = edges[at].number();
                    edges = &edges[at + 1..];
                    if numbers[next] == UNSEEN {
                        seen += 1;
                        numbers[next] = seen;
                        let own = Block { first: seen, waiting: waiting.len() as u32 };
                        blocks.push(std::mem::replace(&mut block, own));
                        path.push((node, edges));
                        (node, edges) = (next as u32, successors(next));
                    } else {
                        while block.first > numbers[next]
                            && let Some(earlier) = blocks.pop()
                        {
                            block = earlier;
                        }
                    }
                    continue;
                }
                if block.first == numbers[node as usize] {
                    let start = found.order.len() as u32;
                    if waiting.len() > block.waiting as usize {
                        for member in waiting.drain(block.waiting as usize..) {
                            numbers[member as usize] = NONE;
                            found.order.push(member);
                        }
                        found.cyclic.push(start..found.order.len() as u32 + 1);
                    }
                    on_finish(node as usize, &mut found.order[start as usize..]);
                    numbers[node as usize] = NONE;
                    found.order.push(node);
                    let Some(earlier) = blocks.pop() else { break };
                    block = earlier;
                } else {
                    on_finish(node as usize, &mut []);
                    waiting.push(node);
                }
                let Some(parent) = path.pop() else { break };
                (node, edges) = parent;
                // No edge can change anything now. On a dense graph, most are never read.
                if seen == total && blocks.is_empty() {
                    edges = &[];
                }
            }
        }
        found
    }

    /// The nodes of each component.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut cyclic = &self.cyclic[..];
        let mut start = 0;
        std::iter::from_fn(move || {
            let mut end = start + 1;
            if let Some((first, rest)) = cyclic.split_first()
                && first.start as usize == start
            {
                end = first.end as usize;
                cyclic = rest;
            }
            self.order.get(std::mem::replace(&mut start, end)..end)
        })
    }

    /// The nodes of all components, one after another.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Whether no component has several nodes.
    pub(crate) fn is_acyclic(&self) -> bool {
        self.cyclic.is_empty()
    }
}
