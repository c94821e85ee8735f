//! Shortest paths to a goal, where a move of probability p counts as 1/p steps.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use mdp_core::{CompressedRows, FiniteMdp, StateId};

/// For each state, the states that can move to it, and the tries that their best action needs.
pub(crate) struct Arrivals(CompressedRows<(u32, f64)>);

impl Arrivals {
    pub(crate) fn new(mdp: &FiniteMdp) -> Self {
        let mut moves = Vec::new();
        let mut row = Vec::new();
        let mut own = Vec::new();
        for state in mdp.states() {
            row.clear();
            for choice in mdp.choices(state) {
                own.clear();
                own.extend(choice.outcomes().filter(|outcome| outcome.next != state));
                own.sort_by_key(|outcome| outcome.next);
                for same in own.chunk_by(|a, b| a.next == b.next) {
                    let chance: f64 = same.iter().map(|outcome| outcome.probability).sum();
                    row.push((same[0].next, state, 1.0 / chance));
                }
            }
            row.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.total_cmp(&b.2)));
            row.dedup_by_key(|entry| entry.0);
            moves.extend_from_slice(&row);
        }
        let pairs = moves.iter().map(|&(to, from, tries)| (to.0, (from.0, tries)));
        Self(CompressedRows::from_pairs(mdp.state_count(), pairs))
    }

    /// Lowers the `lengths`, which are infinite or those of the shortest paths to some goals, so that
    /// `goal` is one of them. It visits only the states that come nearer.
    ///
    /// This is Dijkstra's algorithm. Lengths are not negative, so their bits are in their order.
    pub(crate) fn add_goal(&self, goal: StateId, lengths: &mut [f64]) {
        lengths[goal.index()] = 0.0;
        let mut queue = Queue::default();
        queue.push((0, goal.index()));
        while let Some((bits, state)) = queue.pop() {
            if bits != lengths[state].to_bits() {
                continue;
            }
            for &(from, tries) in self.0.row(state) {
                let length = lengths[state] + tries;
                if length < lengths[from as usize] {
                    lengths[from as usize] = length;
                    queue.push((length.to_bits(), from as usize));
                }
            }
        }
    }
}

/// A priority queue of (length, state). Where moves cost alike, most lengths come in ascending
/// order, and those need no heap.
#[derive(Default)]
struct Queue {
    ascending: VecDeque<(u64, usize)>,
    others: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Queue {
    #[inline]
    fn push(&mut self, entry: (u64, usize)) {
        if self.ascending.back().is_none_or(|last| last.0 <= entry.0) {
            self.ascending.push_back(entry);
        } else {
            self.others.push(Reverse(entry));
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(u64, usize)> {
        match self.others.peek() {
            Some(Reverse(least))
                if self.ascending.front().is_none_or(|first| least.0 < first.0) =>
            {
                self.others.pop().map(|Reverse(least)| least)
            }
            _ => self.ascending.pop_front(),
        }
    }
}
