//! A Gaussian agent with its features, which learns in any environment.

use mdp_core::learn::{LearnError, Learner, Rollout, checked_vector};
use mdp_core::{Environment, FeatureBuffer, Features, Rng};

use super::Agent;
use super::critic::{Experience, Memory};
use super::run::OwnedVector;

/// An [`Agent`] that owns its features `F`, and is a [`Learner`]. [`Agent::with_features`] builds it.
///
/// Over episodes that end, it learns just as a [`Run`](super::Run) does. A time-out empties its traces.
#[derive(Clone, Debug)]
pub struct GaussianLearner<F, const A: usize> {
    agent: Agent<A>,
    features: F,
    memory: Memory,
}

impl<const A: usize> Agent<A> {
    /// A learner that sees states through `features`, which must be as many as the agent was built for.
    pub fn with_features<F>(self, features: F) -> GaussianLearner<F, A> {
        GaussianLearner { memory: Memory::new(self.critic.len()), agent: self, features }
    }
}

impl<F, const A: usize> GaussianLearner<F, A> {
    /// The agent as it stands.
    pub fn agent(&self) -> &Agent<A> {
        &self.agent
    }
}

impl<E, F, const A: usize> Learner<E> for GaussianLearner<F, A>
where
    E: Environment<Action = [f64; A]>,
    F: Features<E::State>,
{
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, E>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let Self { agent, features, memory } = self;
        let dimension = features.dimension();
        agent.check(dimension)?;
        let (mut here, mut buffer) = (OwnedVector::default(), FeatureBuffer::default());
        here.set(checked_vector(features, dimension, rollout.state(), &mut buffer)?);
        while rollout.is_running() {
            agent.count_step()?;
            let (action, score) = agent.policy.sample_with_score(here.get(), rng);
            let step = rollout.step(action, rng)?;
            let taken = Experience { features: here.get(), score, reward: step.reward };
            if step.terminal {
                return agent.update(taken, None, memory);
            }
            let there = checked_vector(features, dimension, &step.next, &mut buffer)?;
            agent.update(taken, Some(there), memory)?;
            here.set(there);
        }
        // The next start does not follow from these actions, so they get no credit for it.
        memory.clear();
        Ok(())
    }
}
