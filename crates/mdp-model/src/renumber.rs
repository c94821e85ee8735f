//! The same model, with its states in another order.

use std::hint::black_box;

use crate::{FiniteMdp, ModelError, StateId};

/// This many states are fetched from memory together.
const BATCH: usize = 64;

impl FiniteMdp {
    /// The model whose state `i` is this one's `order[i]`. Actions and outcomes keep their order.
    ///
    /// ```
    /// use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};
    ///
    /// let mut builder = MdpBuilder::new(2);
    /// builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(1), 1.0, -1.0)])?;
    /// let swapped = builder.build()?.renumbered(&[StateId(1), StateId(0)])?;
    /// assert!(swapped.is_terminal(StateId(0)));
    /// assert_eq!(swapped.choice(0).next, [StateId(0)]);
    /// # Ok::<(), mdp_model::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// Unless `order` lists each state once.
    pub fn renumbered(&self, order: &[StateId]) -> Result<Self, ModelError> {
        const UNLISTED: StateId = StateId(u32::MAX);
        let mut names = vec![UNLISTED; self.state_count()];
        for (name, &state) in (0..).zip(order) {
            self.check_state(state)?;
            names[state.index()] = StateId(name);
        }
        if order.len() != names.len() || names.contains(&UNLISTED) {
            return Err(ModelError::NotAnOrder);
        }
        let mut copy = Self {
            first_choice: Vec::with_capacity(self.first_choice.len()),
            actions: Vec::with_capacity(self.actions.len()),
            first_outcome: Vec::with_capacity(self.first_outcome.len()),
            next: Vec::with_capacity(self.next.len()),
            probabilities: Vec::with_capacity(self.next.len()),
            rewards: Vec::with_capacity(self.next.len()),
            action_count: self.action_count,
            layout: 0,
            starts: Vec::new(),
            cumulative_starts: Vec::new(),
        };
        copy.first_choice.push(0);
        copy.first_outcome.push(0);
        for batch in order.chunks(BATCH) {
            self.prefetch(batch);
            for &state in batch {
                let choices = self.choice_range(state);
                let offsets = &self.first_outcome[choices.start..=choices.end];
                let start = copy.next.len() as u32;
                for (&action, end) in self.actions[choices].iter().zip(&offsets[1..]) {
                    copy.actions.push(action);
                    copy.first_outcome.push(start + (end - offsets[0]));
                }
                for outcome in offsets[0] as usize..offsets[offsets.len() - 1] as usize {
                    copy.next.push(self.next[outcome]);
                    copy.probabilities.push(self.probabilities[outcome]);
                    copy.rewards.push(self.rewards[outcome]);
                }
                copy.first_choice.push(copy.actions.len() as u32);
            }
        }
        copy.next.iter_mut().for_each(|next| *next = names[next.index()]);
        copy.layout = crate::builder::layout(&copy.first_choice, &copy.actions);
        copy.with_starts(self.starts.iter().map(|&(state, p)| (names[state.index()], p)))
    }

    /// Brings the rows of scattered `states` into the cache. These loads wait for memory side by side,
    /// where those of the copy, which branches on them, would wait one after another.
    fn prefetch(&self, states: &[StateId]) {
        let mut bits = 0;
        for &state in states {
            let choices = self.choice_range(state);
            let (first, end) = (self.first_outcome[choices.start], self.first_outcome[choices.end]);
            bits ^= self.actions.get(choices.start).map_or(0, |action| u64::from(action.0));
            for outcome in [first as usize, end as usize] {
                if let Some(next) = self.next.get(outcome) {
                    bits ^= u64::from(next.0) ^ self.probabilities[outcome].to_bits();
                    bits ^= self.rewards[outcome].to_bits();
                }
            }
        }
        black_box(bits);
    }
}

#[cfg(test)]
mod tests {
    use crate::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

    /// A ring whose states have none, one or two actions, under the given names.
    fn ring(name: impl Fn(u32) -> StateId) -> FiniteMdp {
        let mut builder = MdpBuilder::new(100);
        for state in 0..100 {
            for action in 0..state % 3 {
                let step =
                    |by: u32| Outcome::new(name((state + by) % 100), 0.5, (state + by).into());
                builder
                    .action(name(state), ActionId(2 * action), [step(1), step(action)])
                    .expect("valid");
            }
        }
        builder.build().expect("valid").with_starts([(name(5), 1.0)]).expect("valid")
    }

    #[test]
    fn it_equals_the_model_built_under_the_new_names() {
        // 7 × 43 = 301, so each map undoes the other.
        let order: Vec<StateId> = (0..100).map(|place| StateId(place * 43 % 100)).collect();
        assert_eq!(ring(StateId).renumbered(&order), Ok(ring(|state| StateId(state * 7 % 100))));
    }

    #[test]
    fn each_state_must_come_once() {
        for order in [vec![StateId(0); 100], (0..99).map(StateId).collect()] {
            assert_eq!(ring(StateId).renumbered(&order), Err(ModelError::NotAnOrder));
        }
    }
}
