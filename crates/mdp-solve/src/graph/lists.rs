//! Many short lists in two allocations.

use mdp_model::FiniteMdp;

use super::NONE;
use crate::rows::Rows as _;

/// A list of numbers for each key from 0, such as the neighbours of each node of a graph.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    first: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    pub(crate) fn new() -> Self {
        Self { first: vec![0], items: Vec::new() }
    }

    /// Sorts `(key, item)` pairs into `keys` lists, and keeps their order within each.
    pub(crate) fn group(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut first = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| first[key as usize + 2] += 1);
        for key in 2..first.len() {
            first[key] += first[key - 1];
        }
        let mut items = vec![0; first[keys + 1] as usize];
        pairs.for_each(|(key, item)| {
            let free = &mut first[key as usize + 1];
            items[*free as usize] = item;
            *free += 1;
        });
        first.pop();
        Self { first, items }
    }

    /// For each state, the other states that its actions can lead to, once each.
    pub(crate) fn successors(mdp: &FiniteMdp) -> Self {
        let mut lists = Self::new();
        let mut listed_for = vec![NONE; mdp.state_count()];
        for state in 0..mdp.state_count() {
            listed_for[state] = state as u32;
            for next in &mdp.sparse_rows().next[mdp.outcomes_of_state(state)] {
                if std::mem::replace(&mut listed_for[next.index()], state as u32) != state as u32 {
                    lists.push(next.0);
                }
            }
            lists.close();
        }
        lists
    }

    /// The graph with every edge turned round.
    pub(crate) fn reversed(&self) -> Self {
        let edges = |from| self.of(from).iter().map(move |&to| (to, from as u32));
        Self::group(self.len(), (0..self.len()).flat_map(edges))
    }

    /// Adds to the list that is being written.
    #[inline]
    pub(crate) fn push(&mut self, item: u32) {
        self.items.push(item);
    }

    /// Ends the list that is being written.
    #[inline]
    pub(crate) fn close(&mut self) {
        self.first.push(self.items.len() as u32);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.first.len() - 1
    }

    #[inline]
    pub(crate) fn of(&self, key: usize) -> &[u32] {
        &self.items[self.first[key] as usize..self.first[key + 1] as usize]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|key| self.of(key))
    }
}
