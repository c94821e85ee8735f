//! Sampling from a model, for methods that need no transition table.

use rand::RngExt;

use crate::{ActionId, Choice, FiniteMdp, Outcome, Rng, StateId};

/// A process that can be sampled one step at a time.
///
/// It holds no state of its own and knows no time limit: a time-out belongs to whoever runs the
/// episode, and is never a terminal state. [`Simulated`](crate::Simulated) makes an environment of it.
pub trait Simulator {
    /// What the agent observes.
    type State;
    /// What the agent chooses.
    type Action;

    /// Draws the first state of an episode.
    fn start(&self, rng: &mut Rng) -> Self::State;

    /// Whether `state` offers `action`. By default, every state offers every action.
    fn offers(&self, _state: &Self::State, _action: &Self::Action) -> bool {
        true
    }

    /// Whether an episode that starts in `state` is over at once. By default, none is.
    fn ends_at_start(&self, _state: &Self::State) -> bool {
        false
    }

    /// Draws the result of `action` in `state`.
    ///
    /// # Errors
    /// If the state does not offer the action.
    fn step(
        &self,
        state: &Self::State,
        action: Self::Action,
        rng: &mut Rng,
    ) -> Result<Step<Self::State>, UnavailableAction>;
}

/// The result of one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<S> {
    /// The state reached.
    pub next: S,
    /// The reward received.
    pub reward: f64,
    /// Whether the episode is over, so that `next` is worth 0.
    pub terminal: bool,
}

/// An action was tried in a state that does not offer it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the state does not offer this action")]
pub struct UnavailableAction;

impl Choice<'_> {
    /// Draws one of the outcomes.
    #[inline(always)]
    pub fn sample(self, rng: &mut Rng) -> Outcome {
        let mut drawn = 0;
        if let [all_but_last @ .., _] = self.probabilities
            && !all_but_last.is_empty()
        {
            // Counting has no branch for the processor to mispredict.
            let (draw, mut sum) = (rng.random::<f64>(), 0.0);
            for probability in all_but_last {
                sum += probability;
                drawn += usize::from(sum <= draw);
            }
        }
        Outcome::new(self.next[drawn], self.probabilities[drawn], self.rewards[drawn])
    }
}

impl Simulator for FiniteMdp {
    type State = StateId;
    type Action = ActionId;

    /// Draws from the start distribution or, if there is none, evenly from the states that are not
    /// terminal.
    fn start(&self, rng: &mut Rng) -> StateId {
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

    #[inline]
    fn offers(&self, state: &StateId, action: &ActionId) -> bool {
        self.find_choice(*state, *action).is_some()
    }

    #[inline]
    fn ends_at_start(&self, state: &StateId) -> bool {
        self.contains(*state) && self.is_terminal(*state)
    }

    #[inline]
    fn step(
        &self,
        state: &StateId,
        action: ActionId,
        rng: &mut Rng,
    ) -> Result<Step<StateId>, UnavailableAction> {
        let choice = self.find_choice(*state, action).ok_or(UnavailableAction)?;
        let Outcome { next, reward, .. } = choice.sample(rng);
        Ok(Step { next, reward, terminal: self.is_terminal(next) })
    }
}
