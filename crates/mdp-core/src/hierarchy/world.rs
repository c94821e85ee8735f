//! What a hierarchy runs on.

use crate::learn::Rollout;
use crate::{Environment, EnvironmentError, Rng, Simulator, Step};

/// What an [`Execution`](super::Execution) acts on: a borrowed [`Simulator`], on which a task can start
/// in any state, or a borrowed [`Rollout`] of an environment. Implement those, not this.
pub trait World {
    /// What the tasks observe.
    type State;
    /// What the primitives do.
    type Action;

    /// Whether `state` offers `action`.
    fn allows(&self, state: &Self::State, action: &Self::Action) -> bool;

    /// Takes `action` in `state`, which is where the last step led.
    ///
    /// # Errors
    /// If the state does not offer the action, or the environment fails.
    fn act(
        &mut self,
        state: &Self::State,
        action: Self::Action,
        rng: &mut Rng,
    ) -> Result<Step<Self::State>, EnvironmentError>;
}

impl<M: Simulator> World for &M {
    type State = M::State;
    type Action = M::Action;

    #[inline]
    fn allows(&self, state: &M::State, action: &M::Action) -> bool {
        self.offers(state, action)
    }

    #[inline]
    fn act(
        &mut self,
        state: &M::State,
        action: M::Action,
        rng: &mut Rng,
    ) -> Result<Step<M::State>, EnvironmentError> {
        Ok(self.step(state, action, rng)?)
    }
}

impl<E: Environment> World for &mut Rollout<'_, E> {
    type State = E::State;
    type Action = E::Action;

    #[inline]
    fn allows(&self, state: &E::State, action: &E::Action) -> bool {
        self.environment().offers(state, action)
    }

    #[inline]
    fn act(
        &mut self,
        _: &E::State,
        action: E::Action,
        rng: &mut Rng,
    ) -> Result<Step<E::State>, EnvironmentError> {
        self.step(action, rng)
    }
}
