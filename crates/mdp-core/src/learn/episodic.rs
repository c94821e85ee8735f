//! Learning on a finite model, an episode at a time.

use super::{Episode, LearnError};
use crate::{FiniteMdp, Rng, Simulator, StateId};

/// An agent that learns from episodes of a finite model.
///
/// Each call takes the model, which must have the states and actions that the agent was built for.
pub trait Episodic {
    /// Learns from one episode of at most `limit` steps, from a start that the model draws.
    ///
    /// # Errors
    /// If learning diverges, or the agent was built for another model.
    fn episode(
        &mut self,
        mdp: &FiniteMdp,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        self.episode_from(mdp, mdp.start(rng), limit, rng)
    }

    /// Learns from one episode of at most `limit` steps from `start`. The limit only stops the
    /// episode: the last state keeps its value.
    ///
    /// # Errors
    /// As [`Self::episode`], or if the model has no such state.
    fn episode_from(
        &mut self,
        mdp: &FiniteMdp,
        start: StateId,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        self.watched_episode(mdp, start, limit, rng, |_| {})
    }

    /// As [`Self::episode_from`], and shows `on_reward` each reward in turn.
    ///
    /// # Errors
    /// As [`Self::episode_from`].
    fn watched_episode(
        &mut self,
        mdp: &FiniteMdp,
        start: StateId,
        limit: u32,
        rng: &mut Rng,
        on_reward: impl FnMut(f64),
    ) -> Result<Episode, LearnError>;
}
