//! The model that Dyna learns from real transitions, and plans with.

use mdp_core::FeatureVector::{self, Dense};
use mdp_core::learn::LearnError;

use super::{Dyna, Horizon};
use crate::error::MOST_FEATURES;
use crate::least_squares::LeastSquares;
use crate::matrix::{LARGEST, Square, dot, stored, try_add};
use crate::schedule::Clock;
use crate::{DynaError, LinearModel, Transition};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct WorldModel {
    rewards: Rewards,
    /// Fᵀ, which Dyna(∞) does without.
    successors: Option<Square>,
    /// What planning multiplies F by.
    factor: f64,
    scratch: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rewards {
    /// The one-step reward f.
    OneStep(Vec<f64>),
    /// The sum of all rewards f∞, from which equation 4 gives that of any k steps.
    Total(LeastSquares),
}

impl WorldModel {
    pub(super) fn new(settings: &Dyna, dimension: usize) -> Result<Self, DynaError> {
        DynaError::check_dimension(dimension, MOST_FEATURES)?;
        let horizon = settings.horizon.unwrap_or(Horizon::Steps(1));
        Ok(Self {
            factor: horizon.factor(settings.discount, settings.lambda)?,
            rewards: match settings.horizon {
                None => Rewards::OneStep(vec![0.0; dimension]),
                Some(_) => Rewards::Total(LeastSquares::new(settings.weighting, dimension)?),
            },
            successors: (horizon != Horizon::Infinite).then(|| Square::diagonal(dimension, 0.0)),
            scratch: vec![0.0; dimension],
        })
    }

    pub(super) fn fits(&self, dimension: usize) -> bool {
        let rewards_fit = match &self.rewards {
            Rewards::OneStep(rewards) => rewards.len() == dimension,
            Rewards::Total(system) => system.fits(dimension),
        };
        let successors_fit = self.successors.iter().all(|matrix| matrix.has_order(dimension));
        rewards_fit && successors_fit && self.scratch.len() == dimension
    }

    /// Returns its multiply-adds.
    #[inline]
    pub(super) fn learn(
        &mut self,
        settings: &Dyna,
        transition: Transition,
        clock: Clock,
    ) -> Result<u64, DynaError> {
        let Transition { features, reward, .. } = transition;
        let rate = settings.model_rate.at(clock);
        let step = clock.step;
        let mut work = match &mut self.rewards {
            Rewards::Total(system) => {
                system.update(settings.discount, transition, features, clock)?
            }
            Rewards::OneStep(rewards) => {
                // Equation 1: f += a(r − fᵀφ)φ.
                let error = reward - dot(features, rewards);
                if !try_add(rewards, rate * error, features) {
                    return Err(LearnError::Diverged { step }.into());
                }
                2 * stored(features)
            }
        };
        if let Some(successors) = &mut self.successors {
            // Equation 1: F += a(φ⁺ − Fφ)φᵀ.
            let error = &mut self.scratch;
            error.fill(0.0);
            transition.next_or_zero().add_to(error, 1.0);
            successors.add_rows_to(error, -1.0, features);
            if !error.iter().all(|entry| (rate * entry).abs() <= LARGEST) {
                return Err(LearnError::Diverged { step }.into());
            }
            successors.add_outer(rate, features, error);
            work += 2 * stored(features) * error.len() as u64;
        }
        Ok(work)
    }

    /// The TD error of the imagined transition from `features` (section 5.2, and equation 8 for
    /// k = ∞), and its multiply-adds.
    #[inline]
    pub(super) fn planning_error(
        &mut self,
        weights: &[f64],
        features: FeatureVector,
    ) -> (f64, u64) {
        let (rewards, total) = match &self.rewards {
            Rewards::OneStep(rewards) => (rewards.as_slice(), None),
            Rewards::Total(system) => (system.solution(), Some(system.solution())),
        };
        let error = dot(features, rewards) - dot(features, weights);
        let work = 2 * stored(features);
        let Some(successors) = &self.successors else { return (error, work) };

        let next = &mut self.scratch;
        next.fill(0.0);
        successors.add_rows_to(next, self.factor, features);
        // By equation 4, the reward of k steps is all rewards, less those from the next features on.
        let later = total.map_or(0.0, |total| dot(Dense(next), total));
        let passes = stored(features) + 1 + u64::from(total.is_some());
        (error + dot(Dense(next), weights) - later, work + passes * next.len() as u64)
    }

    pub(super) fn one_step(&self, discount: f64) -> Option<LinearModel> {
        let successors = self.successors.as_ref()?;
        let rewards = match &self.rewards {
            Rewards::OneStep(rewards) => rewards.clone(),
            Rewards::Total(system) => {
                LinearModel::with_fixed_point(successors, discount, system.solution())
                    .rewards()
                    .into()
            }
        };
        Some(LinearModel::new(successors.clone(), rewards))
    }
}
