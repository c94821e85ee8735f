//! Random draws from a model.

use rand::RngExt;

use crate::{Choice, FiniteMdp, Outcome, Rng, StateId};

impl Choice<'_> {
    /// Draws one of the outcomes.
    #[inline(always)]
    pub fn sample(self, rng: &mut Rng) -> Outcome {
        let mut drawn = 0;
        if let [all_but_last @ .., _] = self.probabilities
            && !all_but_last.is_empty()
        {
            // Counting has no branch for the processor to mispredict.
            let draw = rng.random::<f64>();
            let mut sum = 0.0;
            for probability in all_but_last {
                sum += probability;
                drawn += usize::from(sum <= draw);
            }
        }
        Outcome::new(self.next[drawn], self.probabilities[drawn], self.rewards[drawn])
    }
}

impl FiniteMdp {
    /// Draws from the start distribution or, if there is none, evenly from the states that are not
    /// terminal.
    pub fn sample_start(&self, rng: &mut Rng) -> StateId {
        if let [all_but_last @ .., _] = self.cumulative_starts.as_slice() {
            let draw = rng.random::<f64>();
            // Starts usually weigh the same, and then no search is needed.
            let guess = ((draw * self.starts.len() as f64) as usize).min(all_but_last.len());
            let is_right = all_but_last[..guess].last().is_none_or(|&sum| sum <= draw)
                && all_but_last.get(guess).is_none_or(|&sum| draw < sum);
            let at =
                if is_right { guess } else { all_but_last.partition_point(|&sum| sum <= draw) };
            return self.starts[at].0;
        }
        loop {
            let state = StateId(rng.random_range(0..self.state_count() as u32));
            if !self.is_terminal(state) || self.choice_count() == 0 {
                return state;
            }
        }
    }
}
