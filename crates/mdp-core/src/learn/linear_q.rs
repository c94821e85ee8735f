//! Q-learning with any features, in any environment that lists its actions.

use super::exploration::Best;
use super::gradient_step;
use super::q_learning::{add_feature, q_error};
use super::{
    DivergenceWatch, Encoded, Encoder, Exploration, LearnError, Learner, QLearning, Rollout,
};
use crate::{Discrete, Environment, FeatureBuffer, Features, Rng};

/// A Q-learner with features `F` and actions `A`. [`QLearning::learner`] builds it.
#[derive(Clone, Debug)]
pub struct QLearner<F, A> {
    encoder: Encoder<F, A>,
    /// By feature.
    step_sizes: Vec<f64>,
    /// By feature, then by action.
    weights: Vec<f64>,
    exploration: Exploration,
    discount: f64,
    initial_value: f64,
    watch: DivergenceWatch,
    steps: u64,
}

impl<F> QLearning<F> {
    /// A learner for any environment that lists its actions, from [`Self::linear`] settings. For a
    /// table, give it an [`Abstraction`](crate::hierarchy::Abstraction) as its features.
    ///
    /// On a finite model, [`Self::agent`] learns the same, and faster.
    ///
    /// # Errors
    /// On a setting out of range, [`Self::tabular`] settings, no action, or over 10⁹ weights.
    pub fn learner<E>(self, environment: &E) -> Result<QLearner<F, E::Action>, LearnError>
    where
        E: Environment + Discrete<E::Action>,
        F: Features<E::State>,
    {
        self.check()?;
        let Self { table_step, blocks, exploration, discount, initial_value } = self;
        let allowed = "0 in `learner`, which has only features (use `linear`, or `agent`)";
        LearnError::check("table's step size", allowed, table_step, table_step == 0.0)?;
        let (blocks, block_steps): (Vec<F>, Vec<f64>) = blocks.into_iter().unzip();
        let encoder = Encoder::new(blocks, environment)?;
        let mut step_sizes = Vec::new();
        for (dimension, step_size) in encoder.dimensions().zip(block_steps) {
            step_sizes.resize(step_sizes.len() + dimension, step_size);
        }
        let mut watch = DivergenceWatch::default();
        watch.saw(initial_value);
        Ok(QLearner {
            weights: vec![0.0; step_sizes.len() * encoder.actions().len()],
            encoder,
            step_sizes,
            exploration,
            discount,
            initial_value,
            watch,
            steps: 0,
        })
    }
}

impl<E, F> Learner<E> for QLearner<F, E::Action>
where
    E: Environment<Action: Clone>,
    F: Features<E::State>,
{
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, E>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let (mut here, mut there) = (Encoded::default(), Encoded::default());
        let (mut buffer, mut values) = (FeatureBuffer::default(), Vec::new());
        let action_count = self.encoder.actions().len();
        self.encoder.observe(rollout, &mut buffer, &mut here)?;
        while rollout.is_running() {
            self.fill_values(&here, &mut values);
            let position = self.exploration.choose(&values, rng);
            let (action, value) = (here.actions[position].index(), values[position]);
            let step = rollout.step(self.encoder.actions()[action].clone(), rng)?;
            self.steps += 1;

            self.encoder.observe(rollout, &mut buffer, &mut there)?;
            self.fill_values(&there, &mut values);
            let best_next = Best::of(&values).value;
            let error = q_error(value, step.reward, self.discount, best_next, step.terminal);
            self.watch.saw(step.reward);
            if !self.watch.accepts(error) {
                return Err(LearnError::Diverged { step: self.steps });
            }
            for &(feature, size) in &here.features {
                self.weights[feature * action_count + action] +=
                    gradient_step(self.step_sizes[feature], 1.0, error) * size;
            }
            std::mem::swap(&mut here, &mut there);
        }
        Ok(())
    }
}

impl<F, A: Clone> QLearner<F, A> {
    /// Changes how actions are chosen from now on, for a schedule.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn set_exploration(&mut self, exploration: Exploration) -> Result<(), LearnError> {
        exploration.check()?;
        self.exploration = exploration;
        Ok(())
    }

    /// Each action that `state` offers, with its Q-value.
    ///
    /// # Errors
    /// If the state offers no action or the features do not cover it, or learning has diverged.
    pub fn action_values<E: Environment<Action = A>>(
        &self,
        environment: &E,
        state: &E::State,
    ) -> Result<Vec<(A, f64)>, LearnError>
    where
        F: Features<E::State>,
    {
        let (mut encoded, mut values) = (Encoded::default(), Vec::new());
        self.encoder.encode(environment, state, &mut FeatureBuffer::default(), &mut encoded)?;
        self.fill_values(&encoded, &mut values);
        if !values.iter().all(|&value| self.watch.accepts(value)) {
            return Err(LearnError::Diverged { step: self.steps });
        }
        let actions = encoded.actions.iter().map(|at| self.encoder.actions()[at.index()].clone());
        Ok(actions.zip(values).collect())
    }

    /// Q(s, a) = Q₀ + Σᵢ φᵢ(s) wᵢₐ, for each action that the state offers.
    #[inline]
    fn fill_values(&self, state: &Encoded, values: &mut Vec<f64>) {
        let action_count = self.encoder.actions().len();
        values.clear();
        values.resize(state.actions.len(), self.initial_value);
        for &(feature, size) in &state.features {
            let weights = &self.weights[feature * action_count..][..action_count];
            add_feature(values, &state.actions, size, weights);
        }
    }
}
