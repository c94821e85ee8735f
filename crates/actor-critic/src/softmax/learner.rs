//! The softmax actor-critic with any features, in any environment that lists its actions.

use mdp_core::learn::{Encoded, Encoder, GROUP, LearnError, Learner, Rollout, td_error};
use mdp_core::{Discrete, Environment, FeatureBuffer, Features, Rng};

use super::rules::{action_odds, draw};
use super::weights::FeatureWeights;
use super::{ActorCritic, Rates};

/// A softmax actor-critic with features `F` and actions `A`. [`ActorCritic::learner`] builds it.
#[derive(Clone, Debug)]
pub struct SoftmaxLearner<F, A> {
    encoder: Encoder<F, A>,
    weights: FeatureWeights,
    /// A 0 for each action, in place of a table's preferences.
    zeros: Vec<f64>,
    gain: f64,
    discount: f64,
    steps: u64,
}

impl<F> ActorCritic<F> {
    /// A learner for any environment that lists its actions, from [`Self::linear`] settings. For a
    /// table, give it an [`Abstraction`](mdp_core::hierarchy::Abstraction) as its features.
    ///
    /// On a finite model, [`Self::agent`] learns the same, and faster.
    ///
    /// # Errors
    /// On a setting out of range, [`Self::tabular`] settings, no action, or over 10⁹ weights.
    pub fn learner<E>(self, environment: &E) -> Result<SoftmaxLearner<F, E::Action>, LearnError>
    where
        E: Environment + Discrete<E::Action>,
        F: Features<E::State>,
    {
        self.check()?;
        let Self { table_rates, blocks, gain, discount } = self;
        let rate = table_rates.critic.max(table_rates.actor);
        let allowed = "0 in `learner`, which has only features (use `linear`, or `agent`)";
        LearnError::check("table's rate", allowed, rate, rate == 0.0)?;
        let (blocks, block_rates): (Vec<F>, Vec<Rates>) = blocks.into_iter().unzip();
        let encoder = Encoder::new(blocks, environment)?;
        let mut weights = FeatureWeights::new(encoder.actions().len());
        for (dimension, rates) in encoder.dimensions().zip(block_rates) {
            weights.add(dimension, rates);
        }
        let zeros = vec![0.0; encoder.actions().len()];
        Ok(SoftmaxLearner { encoder, weights, zeros, gain, discount, steps: 0 })
    }
}

impl<E, F> Learner<E> for SoftmaxLearner<F, E::Action>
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
        let (mut buffer, mut odds) = (FeatureBuffer::default(), Vec::new());
        self.encoder.observe(rollout, &mut buffer, &mut here)?;
        while rollout.is_running() {
            self.steps += 1;
            let total = self.odds(&here, &mut odds);
            let action = here.actions[draw(&odds, total, here.actions.len(), rng)];
            let step = rollout.step(self.encoder.actions()[action.index()].clone(), rng)?;

            // A terminal state has no features, so it is worth 0.
            self.encoder.observe(rollout, &mut buffer, &mut there)?;
            let value = self.weights.value(&here.features);
            let next_value = self.weights.value(&there.features);
            let error = td_error(value, step.reward, self.discount, next_value);
            if !(error + total).is_finite() {
                return Err(LearnError::Diverged { step: self.steps });
            }
            self.weights.update(&here.features, action, error);
            std::mem::swap(&mut here, &mut there);
        }
        Ok(())
    }
}

impl<F, A: Clone> SoftmaxLearner<F, A> {
    /// The critic's value U(x) of a `state` that is not terminal: equation 10.
    ///
    /// # Errors
    /// If the state offers no action or the features do not cover it, or learning has diverged.
    pub fn value<E: Environment<Action = A>>(
        &self,
        environment: &E,
        state: &E::State,
    ) -> Result<f64, LearnError>
    where
        F: Features<E::State>,
    {
        let mut encoded = Encoded::default();
        self.encoder.encode(environment, state, &mut FeatureBuffer::default(), &mut encoded)?;
        self.finite(self.weights.value(&encoded.features))
    }

    /// Each action that `state` offers, with the actor's probability of taking it.
    ///
    /// # Errors
    /// As [`Self::value`].
    pub fn probabilities<E: Environment<Action = A>>(
        &self,
        environment: &E,
        state: &E::State,
    ) -> Result<Vec<(A, f64)>, LearnError>
    where
        F: Features<E::State>,
    {
        let (mut encoded, mut odds) = (Encoded::default(), Vec::new());
        self.encoder.encode(environment, state, &mut FeatureBuffer::default(), &mut encoded)?;
        let scale = self.finite(1.0 / self.odds(&encoded, &mut odds))?;
        let actions = encoded.actions.iter().map(|at| self.encoder.actions()[at.index()].clone());
        Ok(actions.zip(odds.as_flattened().iter().map(|odds| scale * odds)).collect())
    }

    #[inline]
    fn odds(&self, state: &Encoded, odds: &mut Vec<[f64; GROUP]>) -> f64 {
        let table = &self.zeros[..state.actions.len()];
        action_odds(&self.weights, &state.features, &state.actions, table, self.gain, odds)
    }

    fn finite(&self, value: f64) -> Result<f64, LearnError> {
        if value.is_finite() { Ok(value) } else { Err(LearnError::Diverged { step: self.steps }) }
    }
}
