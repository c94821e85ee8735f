//! One episode in progress.

use super::LearnError;
use crate::{Choice, Environment, EnvironmentError, FiniteMdp, Outcome, Rng, Simulated, Step};

/// How one episode went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode {
    /// The primitive actions taken.
    pub steps: u32,
    /// The sum of the rewards, without discount.
    pub reward: f64,
    /// Whether it ended within its limit.
    pub finished: bool,
}

/// One episode in an environment, as a learner sees it.
///
/// It keeps the time limit and the score, so that every learner is stopped and measured alike. The
/// limit only stops the episode: no step is terminal because of it.
#[derive(Debug)]
pub struct Rollout<'e, E: Environment> {
    environment: &'e mut E,
    state: E::State,
    limit: u32,
    episode: Episode,
    pub(super) discount: f64,
    /// What the next reward counts for: γᵗ.
    weight: f64,
    discounted_return: f64,
}

impl<'e, E: Environment> Rollout<'e, E> {
    /// Resets `environment` for an episode of at most `limit` steps.
    ///
    /// # Errors
    /// If the environment fails.
    pub fn start(environment: &'e mut E, limit: u32, rng: &mut Rng) -> Result<Self, LearnError> {
        let state = environment.reset(rng)?;
        Ok(Self::at(environment, state, limit))
    }

    /// An episode in an `environment` that is in `state` already.
    pub(super) fn at(environment: &'e mut E, state: E::State, limit: u32) -> Self {
        let finished = environment.ends_at_start(&state);
        let episode = Episode { steps: 0, reward: 0.0, finished };
        Self {
            environment,
            state,
            limit,
            episode,
            discount: 1.0,
            weight: 1.0,
            discounted_return: 0.0,
        }
    }

    /// Sets the discount of [`Self::discounted_return`], which no learner sees. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Whether the episode has neither ended nor reached its limit.
    #[inline(always)]
    pub fn is_running(&self) -> bool {
        !self.episode.finished && self.episode.steps < self.limit
    }

    /// The current state.
    #[inline(always)]
    pub fn state(&self) -> &E::State {
        &self.state
    }

    /// The environment, to ask which actions it offers.
    #[inline(always)]
    pub fn environment(&self) -> &E {
        self.environment
    }

    /// The steps and the rewards so far.
    #[inline(always)]
    pub fn episode(&self) -> Episode {
        self.episode
    }

    /// The discounted sum of the rewards so far.
    pub fn discounted_return(&self) -> f64 {
        self.discounted_return
    }

    /// The steps that the limit still allows.
    pub fn steps_left(&self) -> u32 {
        self.limit.saturating_sub(self.episode.steps)
    }

    /// Takes `action` in the current state.
    ///
    /// # Errors
    /// If the episode is over, or the environment fails or pays a reward that is not finite.
    #[inline]
    pub fn step(
        &mut self,
        action: E::Action,
        rng: &mut Rng,
    ) -> Result<Step<E::State>, EnvironmentError> {
        if !self.is_running() {
            return Err(EnvironmentError::NotRunning);
        }
        let step = self.environment.step(action, rng)?;
        if !step.reward.is_finite() {
            return Err(EnvironmentError::Reward(step.reward));
        }
        self.state.clone_from(&step.next);
        self.record(step.reward, step.terminal);
        Ok(step)
    }

    #[inline(always)]
    fn record(&mut self, reward: f64, terminal: bool) {
        self.episode.steps += 1;
        self.episode.reward += reward;
        self.episode.finished = terminal;
        self.discounted_return += self.weight * reward;
        self.weight *= self.discount;
    }
}

impl Rollout<'_, Simulated<'_, FiniteMdp>> {
    /// The fast form of [`Self::step`], which neither searches nor checks. The episode must be
    /// running, and `choice` must be one of the current state's.
    #[inline(always)]
    pub fn take(&mut self, choice: Choice<'_>, rng: &mut Rng) -> Outcome {
        let outcome = choice.sample(rng);
        self.record(outcome.reward, self.environment.simulator.is_terminal(outcome.next));
        self.state = outcome.next;
        self.environment.state = Some(outcome.next);
        outcome
    }
}
