//! Sampling from a model, for methods that need no transition table.

use crate::{ActionId, FiniteMdp, Outcome, Rng, StateId};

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

/// A function of its own, so that the usual case of `offers` is small enough to inline.
#[inline(never)]
fn is_offered_elsewhere(mdp: &FiniteMdp, state: StateId, action: ActionId) -> bool {
    mdp.find_choice(state, action).is_some()
}

impl Simulator for FiniteMdp {
    type State = StateId;
    type Action = ActionId;

    /// As [`FiniteMdp::sample_start`].
    #[inline]
    fn start(&self, rng: &mut Rng) -> StateId {
        self.sample_start(rng)
    }

    #[inline]
    fn offers(&self, state: &StateId, action: &ActionId) -> bool {
        // Most models offer every action everywhere.
        let is_in_place =
            self.contains(*state) && self.actions(*state).get(action.index()) == Some(action);
        is_in_place || is_offered_elsewhere(self, *state, *action)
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
