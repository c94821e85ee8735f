//! What all learners have in common.

use super::{Episode, LearnError, Rollout};
use crate::{Environment, FiniteMdp, Rng, Simulated, Simulator};

/// Anything that learns by acting in environments of type `E`. It owns its features and hierarchy.
///
/// It is called once an episode, so a `dyn Learner` costs nothing in the loop over steps.
pub trait Learner<E: Environment> {
    /// Acts and learns for as long as `rollout` [is running](Rollout::is_running). To train a learner,
    /// call [`Rollout::train`] or [`Episodic::episode`], which call this.
    ///
    /// # Errors
    /// [`LearnError::Diverged`] if the weights run away, or any fault of the environment or the features.
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, E>,
        rng: &mut Rng,
    ) -> Result<(), LearnError>;
}

impl<E: Environment> Rollout<'_, E> {
    /// Lets `learner` act until the episode is over.
    ///
    /// # Errors
    /// If the discount is not in [0, 1], or the learner fails or leaves the episode unfinished.
    pub fn train(
        &mut self,
        learner: &mut (impl Learner<E> + ?Sized),
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        LearnError::check_share("discount", self.discount)?;
        if self.is_running() {
            learner.learn_episode(self, rng)?;
        }
        // Where steps cost something, giving up would otherwise look like a good return.
        if self.is_running() {
            return Err(LearnError::Unfinished);
        }
        Ok(self.episode())
    }
}

/// Trains any [`Learner`] on a simulator, in one call for each episode.
pub trait Episodic<M: Simulator = FiniteMdp> {
    /// Learns from one episode of at most `limit` steps, from a start that the simulator draws.
    ///
    /// # Errors
    /// If learning diverges, or the learner was built for another model.
    fn episode(&mut self, simulator: &M, limit: u32, rng: &mut Rng) -> Result<Episode, LearnError> {
        self.episode_from(simulator, simulator.start(rng), limit, rng)
    }

    /// Learns from one episode of at most `limit` steps from `start`. The limit only stops the
    /// episode: the last state keeps its value.
    ///
    /// # Errors
    /// As [`Self::episode`], or if the model has no such state.
    fn episode_from(
        &mut self,
        simulator: &M,
        start: M::State,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError>;
}

impl<M, L> Episodic<M> for L
where
    M: Simulator<State: Clone>,
    L: for<'m> Learner<Simulated<'m, M>> + ?Sized,
{
    fn episode_from(
        &mut self,
        simulator: &M,
        start: M::State,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        let mut environment = Simulated { simulator, state: Some(start.clone()) };
        Rollout::at(&mut environment, start, limit).train(self, rng)
    }
}
