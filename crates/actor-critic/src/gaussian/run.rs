//! A run in which an agent learns on a simulator.

use mdp_core::learn::checked_vector;
use mdp_core::{FeatureBuffer, FeatureVector, Features, Rng, Simulator};

use super::critic::{Experience, Memory};
use super::{Agent, GaussianError};

/// One step of a [`Run`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition<S, const A: usize> {
    /// Where the action was taken.
    pub state: S,
    /// The action as drawn, whatever the simulator made of it.
    pub action: [f64; A],
    /// What it paid.
    pub reward: f64,
    /// Whether it ended an episode, so that the run has drawn a new start.
    pub terminal: bool,
}

/// An agent learning on one simulator, a step at a time. After its first steps it allocates nothing.
#[derive(Debug)]
pub struct Run<'a, M: Simulator, F: ?Sized, const A: usize> {
    agent: &'a mut Agent<A>,
    simulator: &'a M,
    features: &'a F,
    state: M::State,
    /// The features of `state`, kept so that each state's are computed once.
    here: OwnedVector,
    buffer: FeatureBuffer,
    memory: Memory,
}

/// A feature vector that outlives its buffer.
#[derive(Debug, Default)]
pub(super) struct OwnedVector {
    is_sparse: bool,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl OwnedVector {
    #[inline]
    pub(super) fn set(&mut self, vector: FeatureVector) {
        let (indices, values) = match vector {
            FeatureVector::Dense(values) => (None, values),
            FeatureVector::Sparse { indices, values } => (Some(indices), values),
        };
        self.is_sparse = indices.is_some();
        indices.unwrap_or_default().clone_into(&mut self.indices);
        values.clone_into(&mut self.values);
    }

    #[inline]
    pub(super) fn get(&self) -> FeatureVector<'_> {
        let Self { is_sparse, indices, values } = self;
        if *is_sparse {
            FeatureVector::Sparse { indices, values }
        } else {
            FeatureVector::Dense(values)
        }
    }
}

impl<const A: usize> Agent<A> {
    /// Learns for this many `steps` from a start that the simulator draws, and returns the sum of the
    /// rewards. The last state keeps its value.
    ///
    /// # Errors
    /// As [`Self::run`] and [`Run::step`].
    pub fn learn<M: Simulator<Action = [f64; A]>>(
        &mut self,
        simulator: &M,
        features: &(impl Features<M::State> + ?Sized),
        steps: u64,
        rng: &mut Rng,
    ) -> Result<f64, GaussianError> {
        let mut run = self.run(simulator, features, simulator.start(rng))?;
        (0..steps).try_fold(0.0, |sum, _| Ok(sum + run.step(rng)?.reward))
    }

    /// A run from a `start` that is not terminal, with empty traces.
    ///
    /// # Errors
    /// If the agent was built for another number of features, or they do not cover the start.
    pub fn run<'a, M: Simulator<Action = [f64; A]>, F: Features<M::State> + ?Sized>(
        &'a mut self,
        simulator: &'a M,
        features: &'a F,
        start: M::State,
    ) -> Result<Run<'a, M, F, A>, GaussianError> {
        let dimension = features.dimension();
        self.check(dimension)?;
        let (mut here, mut buffer) = (OwnedVector::default(), FeatureBuffer::default());
        here.set(checked_vector(features, dimension, &start, &mut buffer)?);
        let memory = Memory::new(self.critic.len());
        Ok(Run { agent: self, simulator, features, state: start, here, buffer, memory })
    }
}

impl<M: Simulator<Action = [f64; A]>, F: Features<M::State> + ?Sized, const A: usize>
    Run<'_, M, F, A>
{
    /// The agent as it stands.
    pub fn agent(&self) -> &Agent<A> {
        self.agent
    }

    /// The features of the state in which the next action will be taken.
    pub fn features(&self) -> FeatureVector<'_> {
        self.here.get()
    }

    /// Acts once, and learns from it. A terminal state is worth 0 to a state-value critic; to the
    /// average reward, the new start that follows is just the next state.
    ///
    /// # Errors
    /// If learning has diverged, now or earlier, the simulator refuses the action, or the features do
    /// not cover the next state.
    #[inline]
    pub fn step(&mut self, rng: &mut Rng) -> Result<Transition<M::State, A>, GaussianError> {
        let agent = &mut *self.agent;
        agent.count_step()?;
        let features = self.here.get();
        let (action, score) = agent.policy.sample_with_score(features, rng);
        let step = self.simulator.step(&self.state, action, rng)?;
        let next = if step.terminal { self.simulator.start(rng) } else { step.next };
        let dimension = agent.policy.feature_count();
        let there = checked_vector(self.features, dimension, &next, &mut self.buffer)?;

        let taken = Experience { features, score, reward: step.reward };
        agent.update(taken, (!step.terminal).then_some(there), &mut self.memory)?;
        self.here.set(there);
        let state = std::mem::replace(&mut self.state, next);
        Ok(Transition { state, action, reward: step.reward, terminal: step.terminal })
    }
}
