//! A model by plain indices, for the inner loops.

use std::ops::Range;

use mdp_model::{FiniteMdp, StateId};

use crate::numbers::select;

/// The transitions of a model, or of a part that was copied from one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rows<'a> {
    pub(crate) first_choice: &'a [u32],
    pub(crate) first_outcome: &'a [u32],
    pub(crate) next: &'a [StateId],
    pub(crate) probabilities: &'a [f64],
}

impl Rows<'_> {
    pub(crate) fn state_count(&self) -> usize {
        self.first_choice.len() - 1
    }

    pub(crate) fn choice_count(&self) -> usize {
        self.first_outcome.len() - 1
    }

    /// Σ p x over the outcomes of `choice`, for a number x of each state.
    #[inline(always)]
    pub(crate) fn mean(&self, choice: usize, numbers: &[f64]) -> f64 {
        let outcomes = self.outcomes_of(choice);
        let (next, chances) = (&self.next[outcomes.clone()], &self.probabilities[outcomes]);
        let term = |at: usize| chances[at] * numbers[next[at].index()];
        // Choices of one and of two outcomes often alternate at random, so they share one path.
        if next.len() <= 2 {
            return term(0) + select(next.len() == 2, term(next.len() - 1), 0.0);
        }
        // Several running sums, since each addition would wait for the one before.
        let ((next, last_next), (chances, last_chances)) =
            (next.as_chunks::<4>(), chances.as_chunks::<4>());
        let mut sum = 0.0;
        for (next, chance) in last_next.iter().zip(last_chances) {
            sum += chance * numbers[next.index()];
        }
        if next.is_empty() {
            return sum;
        }
        let mut sums = [sum, 0.0, 0.0, 0.0];
        for (next, chances) in next.iter().zip(chances) {
            for lane in 0..4 {
                sums[lane] += chances[lane] * numbers[next[lane].index()];
            }
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    /// Brings scattered ranges of `outcomes` into the cache. These loads wait for memory side
    /// by side, where those of the real work, which branches on them, would wait one after another.
    #[inline]
    pub(crate) fn prefetch(&self, outcomes: &[Range<usize>]) {
        let mut bits = 0;
        // A cache line holds eight probabilities, and the processor itself fetches ahead in long ranges.
        for range in outcomes.iter().filter(|range| !range.is_empty()) {
            let (first, last) = (range.start, range.end - 1);
            bits ^= self.probabilities[first].to_bits() ^ self.probabilities[last].to_bits();
            bits ^= self.probabilities[first.midpoint(last)].to_bits();
            bits ^= u64::from(self.next[first].0 ^ self.next[last].0);
        }
        std::hint::black_box(bits);
    }
}

/// How many states are fetched from memory together.
pub(crate) const BATCH: usize = 128;

/// States, choices and outcomes as positions in sparse rows.
pub(crate) trait RowIndexing<'a>: Copy {
    fn rows(self) -> Rows<'a>;

    #[inline(always)]
    fn choices_of(self, state: usize) -> Range<usize> {
        let first = self.rows().first_choice;
        first[state] as usize..first[state + 1] as usize
    }

    #[inline(always)]
    fn outcomes_of(self, choice: usize) -> Range<usize> {
        let first = self.rows().first_outcome;
        first[choice] as usize..first[choice + 1] as usize
    }

    #[inline(always)]
    fn outcomes_of_state(self, state: usize) -> Range<usize> {
        let (first, choices) = (self.rows().first_outcome, self.choices_of(state));
        first[choices.start] as usize..first[choices.end] as usize
    }

    #[inline(always)]
    fn next_of(self, choice: usize) -> &'a [StateId] {
        &self.rows().next[self.outcomes_of(choice)]
    }

    /// Where the choices of `state` can lead, with repeats.
    #[inline(always)]
    fn next_of_state(self, state: usize) -> &'a [StateId] {
        &self.rows().next[self.outcomes_of_state(state)]
    }

    /// Whether no choice of `state` leads to another state. A terminal state is a sink too.
    #[inline(always)]
    fn is_sink(self, state: usize) -> bool {
        self.next_of_state(state).iter().all(|next| next.index() == state)
    }

    /// Whether `choice` can lead to a `marked` state.
    #[inline(always)]
    fn leads_to(self, choice: usize, marked: &[bool]) -> bool {
        self.next_of(choice).iter().any(|next| marked[next.index()])
    }

    /// The next state and the probability of each outcome.
    #[inline(always)]
    fn steps_of(self, choice: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let rows = self.rows();
        let outcomes = self.outcomes_of(choice);
        let steps = rows.next[outcomes.clone()].iter().zip(&rows.probabilities[outcomes]);
        steps.map(|(next, &probability)| (next.index(), probability))
    }
}

impl<'a> RowIndexing<'a> for Rows<'a> {
    #[inline(always)]
    fn rows(self) -> Rows<'a> {
        self
    }
}

impl<'a> RowIndexing<'a> for &'a FiniteMdp {
    #[inline(always)]
    fn rows(self) -> Rows<'a> {
        let rows = self.sparse_rows();
        Rows {
            first_choice: rows.first_choice,
            first_outcome: rows.first_outcome,
            next: rows.next,
            probabilities: rows.probabilities,
        }
    }
}
