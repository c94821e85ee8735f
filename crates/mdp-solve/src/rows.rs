//! A model by plain indices, for the inner loops.

use std::ops::Range;

use mdp_model::{FiniteMdp, StateId};

/// States, choices and outcomes as positions in the model's sparse rows.
pub(crate) trait RowIndexing {
    fn choices_of(&self, state: usize) -> Range<usize>;
    fn outcomes_of(&self, choice: usize) -> Range<usize>;
    fn outcomes_of_state(&self, state: usize) -> Range<usize>;
    fn next_of(&self, choice: usize) -> &[StateId];
    /// The next state and the probability of each outcome.
    fn steps_of(&self, choice: usize) -> impl Iterator<Item = (usize, f64)> + Clone;
}

impl RowIndexing for FiniteMdp {
    #[inline(always)]
    fn choices_of(&self, state: usize) -> Range<usize> {
        let first = self.sparse_rows().first_choice;
        first[state] as usize..first[state + 1] as usize
    }

    #[inline(always)]
    fn outcomes_of(&self, choice: usize) -> Range<usize> {
        let first = self.sparse_rows().first_outcome;
        first[choice] as usize..first[choice + 1] as usize
    }

    #[inline(always)]
    fn outcomes_of_state(&self, state: usize) -> Range<usize> {
        let (first, choices) = (self.sparse_rows().first_outcome, self.choices_of(state));
        first[choices.start] as usize..first[choices.end] as usize
    }

    #[inline(always)]
    fn next_of(&self, choice: usize) -> &[StateId] {
        &self.sparse_rows().next[self.outcomes_of(choice)]
    }

    #[inline(always)]
    fn steps_of(&self, choice: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let rows = self.sparse_rows();
        let outcomes = self.outcomes_of(choice);
        let steps = rows.next[outcomes.clone()].iter().zip(&rows.probabilities[outcomes]);
        steps.map(|(next, &probability)| (next.index(), probability))
    }
}
