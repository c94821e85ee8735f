//! States in order of their distance from where value comes from.

use mdp_model::FiniteMdp;

use super::choices::likeliest;
use super::{AdjacencyList, NONE};
use crate::rows::RowIndexing as _;

/// The layers of a breadth-first search against the direction of the transitions.
#[derive(Clone, Debug)]
pub(crate) struct Layers {
    /// The states reached, layer by layer.
    pub(crate) order: Vec<u32>,
    /// Layer `l` is `order[first[l]..first[l + 1]]`.
    pub(crate) first: Vec<u32>,
    /// The layer of each state, or `NONE`.
    pub(crate) depth: Vec<u32>,
    /// For each position in `order`, the successor through which it was found. A root has itself.
    pub(crate) parents: Vec<u32>,
    /// For each layer, the earliest that can step into it.
    pub(crate) first_reader: Vec<u32>,
}

impl Layers {
    pub(crate) fn new(predecessors: &AdjacencyList, roots: impl IntoIterator<Item = u32>) -> Self {
        Self::avoiding(predecessors, roots, |_| false)
    }

    /// A search that passes through a state that `is_avoided` only when it has nowhere else to go.
    pub(crate) fn avoiding(
        predecessors: &AdjacencyList,
        roots: impl IntoIterator<Item = u32>,
        is_avoided: impl Fn(u32) -> bool,
    ) -> Self {
        let count = predecessors.len();
        let mut layers = Self {
            order: Vec::with_capacity(count),
            first: vec![0],
            depth: vec![NONE; count],
            parents: Vec::with_capacity(count),
            first_reader: Vec::new(),
        };
        layers.search(predecessors, roots, is_avoided);
        layers
    }

    /// Appends the layers of a search from those `roots` that are not yet reached.
    pub(crate) fn grow(
        &mut self,
        predecessors: &AdjacencyList,
        roots: impl IntoIterator<Item = u32>,
    ) {
        self.search(predecessors, roots, |_| false);
    }

    fn search(
        &mut self,
        predecessors: &AdjacencyList,
        roots: impl IntoIterator<Item = u32>,
        is_avoided: impl Fn(u32) -> bool,
    ) {
        roots.into_iter().for_each(|root| self.visit(root, root, self.len() as u32));
        let mut postponed = Vec::new();
        loop {
            let layer = self.len() as u32;
            if self.first[layer as usize] as usize == self.order.len() {
                postponed.drain(..).for_each(|(state, parent)| self.visit(state, parent, layer));
            }
            let members = self.first[layer as usize] as usize..self.order.len();
            if members.is_empty() {
                return;
            }
            self.first.push(members.end as u32);
            let mut first_reader = layer;
            for position in members {
                let state = self.order[position];
                for &reader in predecessors.row(state as usize) {
                    first_reader = first_reader.min(self.depth[reader as usize]);
                    if is_avoided(reader) {
                        postponed.push((reader, state));
                    } else {
                        self.visit(reader, state, layer + 1);
                    }
                }
            }
            self.first_reader.push(first_reader);
        }
    }

    #[inline]
    fn visit(&mut self, state: u32, parent: u32, layer: u32) {
        if self.depth[state as usize] == NONE {
            self.depth[state as usize] = layer;
            self.order.push(state);
            self.parents.push(parent);
        }
    }

    /// The number of layers.
    pub(crate) fn len(&self) -> usize {
        self.first.len() - 1
    }

    pub(crate) fn hold_every_state(&self) -> bool {
        self.order.len() == self.depth.len()
    }

    /// The choice of `state` that is likeliest to step into an earlier layer, or else its first.
    pub(crate) fn descent(&self, mdp: &FiniteMdp, state: usize) -> u32 {
        let is_nearer = |next: usize| self.depth[next] < self.depth[state];
        match likeliest(mdp.rows(), state, mdp.choices_of(state), is_nearer) {
            NONE => mdp.choices_of(state).next().map_or(NONE, |choice| choice as u32),
            choice => choice,
        }
    }
}
