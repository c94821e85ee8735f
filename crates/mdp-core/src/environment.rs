//! What a learner acts in.

use crate::{ActionId, FiniteMdp, Rng, Simulator, Step, UnavailableAction};

/// A process that keeps its own state, as in Gymnasium. [`Simulated`] makes one of any [`Simulator`].
///
/// It knows no time limit, which belongs to the [`Rollout`](crate::learn::Rollout). It should draw all
/// its randomness from the `rng` that it is given, so that a seed decides a run.
pub trait Environment {
    /// What the learner observes.
    type State: Clone;
    /// What the learner chooses.
    type Action;

    /// Begins an episode, and returns its first state.
    ///
    /// # Errors
    /// If the environment fails.
    fn reset(&mut self, rng: &mut Rng) -> Result<Self::State, EnvironmentError>;

    /// Takes `action` in the current state.
    ///
    /// # Errors
    /// If the state does not offer the action, or the environment fails.
    fn step(
        &mut self,
        action: Self::Action,
        rng: &mut Rng,
    ) -> Result<Step<Self::State>, EnvironmentError>;

    /// Whether `state`, the current one or an earlier one, offers `action`. By default, every state
    /// offers every action.
    fn offers(&self, _state: &Self::State, _action: &Self::Action) -> bool {
        true
    }

    /// Whether an episode that starts in `state` is over at once. By default, none is.
    fn ends_at_start(&self, _state: &Self::State) -> bool {
        false
    }
}

/// An environment or a simulator whose actions `A` can be listed.
pub trait Discrete<A> {
    /// Every action that some state offers, always in the same order.
    fn all_actions(&self) -> Vec<A>;
}

impl Discrete<ActionId> for FiniteMdp {
    fn all_actions(&self) -> Vec<ActionId> {
        (0..self.action_count() as u32).map(ActionId).collect()
    }
}

/// Why an environment gave no next state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum EnvironmentError {
    #[error(transparent)]
    Action(#[from] UnavailableAction),
    #[error("an action was taken before the episode began or after it was over")]
    NotRunning,
    #[error("the episode has not ended, but its state offers no action")]
    NoAction,
    #[error("the environment paid {0}, but a reward must be finite")]
    Reward(f64),
    #[error("the environment failed: {0}")]
    Failed(String),
}

/// A [`Simulator`] as an [`Environment`]: it remembers the current state.
#[derive(Debug)]
pub struct Simulated<'m, M: Simulator> {
    pub(crate) simulator: &'m M,
    pub(crate) state: Option<M::State>,
}

impl<'m, M: Simulator> Simulated<'m, M> {
    /// An environment whose episodes start where `simulator` draws them.
    pub fn new(simulator: &'m M) -> Self {
        Self { simulator, state: None }
    }

    /// The simulator behind it.
    #[inline]
    pub fn simulator(&self) -> &'m M {
        self.simulator
    }
}

impl<M: Simulator<State: Clone>> Environment for Simulated<'_, M> {
    type State = M::State;
    type Action = M::Action;

    #[inline]
    fn reset(&mut self, rng: &mut Rng) -> Result<M::State, EnvironmentError> {
        Ok(self.state.insert(self.simulator.start(rng)).clone())
    }

    #[inline]
    fn step(
        &mut self,
        action: M::Action,
        rng: &mut Rng,
    ) -> Result<Step<M::State>, EnvironmentError> {
        let Some(state) = &mut self.state else {
            return Err(EnvironmentError::NotRunning);
        };
        let step = self.simulator.step(state, action, rng)?;
        state.clone_from(&step.next);
        Ok(step)
    }

    #[inline]
    fn offers(&self, state: &M::State, action: &M::Action) -> bool {
        self.simulator.offers(state, action)
    }

    #[inline]
    fn ends_at_start(&self, state: &M::State) -> bool {
        self.simulator.ends_at_start(state)
    }
}

impl<A, M: Simulator + Discrete<A>> Discrete<A> for Simulated<'_, M> {
    fn all_actions(&self) -> Vec<A> {
        self.simulator.all_actions()
    }
}
