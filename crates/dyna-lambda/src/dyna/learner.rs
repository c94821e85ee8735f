//! The loop of Algorithm 1: learn from a real transition, then plan.

use mdp_core::learn::LearnError;
use mdp_core::{FeatureVector, Rng, Seed};

use super::Dyna;
use super::world_model::WorldModel;
use crate::matrix::{stored, try_add};
use crate::schedule::Clock;
use crate::td::td_update;
use crate::{DynaError, Evaluator, LinearModel, Transition};

/// Linear Dyna: TD(0) on each real transition, and on others imagined with a learned model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "DynaState")
)]
pub struct DynaLearner(DynaState);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct DynaState {
    settings: Dyna,
    weights: Vec<f64>,
    model: WorldModel,
    rng: Rng,
    clock: Clock,
    work: u64,
}

impl TryFrom<DynaState> for DynaLearner {
    type Error = DynaError;

    fn try_from(state: DynaState) -> Result<Self, DynaError> {
        let dimension = state.weights.len();
        state.settings.check(dimension)?;
        DynaError::check_vector(FeatureVector::Dense(&state.weights), dimension)?;
        if state.model.fits(dimension) { Ok(Self(state)) } else { Err(DynaError::Damaged) }
    }
}

impl DynaLearner {
    pub(super) fn new(settings: Dyna, dimension: usize, seed: Seed) -> Result<Self, DynaError> {
        let model = WorldModel::new(&settings, dimension)?;
        let (weights, rng) = (vec![0.0; dimension], seed.rng());
        DynaState { settings, weights, model, rng, clock: Clock::START, work: 0 }.try_into()
    }

    /// Takes one more planning step, from these imagined `features`.
    ///
    /// # Errors
    /// If they are malformed, or the weights diverge.
    pub fn plan_from(&mut self, features: FeatureVector) -> Result<(), DynaError> {
        let DynaState { settings, weights, model, clock, work, .. } = &mut self.0;
        DynaError::check_vector(features, weights.len())?;
        *work += plan(weights, model, features, settings.planning_rate.at(*clock), *clock)?;
        Ok(())
    }

    /// The learned F and f. Dyna(k) derives f by equation 4, and Dyna(∞) has no such model.
    pub fn one_step_model(&self) -> Option<LinearModel> {
        self.0.model.one_step(self.0.settings.discount)
    }
}

impl Evaluator for DynaLearner {
    fn observe(&mut self, transition: Transition) -> Result<(), DynaError> {
        let DynaState { settings, weights, model, rng, clock, work } = &mut self.0;
        transition.check(weights.len())?;
        // The model goes first, because only it can refuse a transition.
        *work += model.learn(settings, transition, *clock)?;
        let Dyna { rate, discount, .. } = *settings;
        *work += td_update(weights, rate, discount, transition, transition.features, *clock)?;

        let rate = settings.planning_rate.at(*clock);
        let mut place = [0];
        for _ in 0..settings.planning_steps {
            let features = settings.distribution.draw(weights.len(), &mut place, rng);
            *work += plan(weights, model, features, rate, *clock)?;
        }
        clock.tick();
        if transition.next.is_none() {
            clock.end_episode();
        }
        Ok(())
    }

    fn cut_episode(&mut self) {
        self.0.clock.end_episode();
    }

    fn weights(&self) -> &[f64] {
        &self.0.weights
    }

    fn multiply_adds(&self) -> u64 {
        self.0.work
    }
}

/// TD(0) on an imagined transition of k steps (section 5.2). Returns its multiply-adds.
#[inline]
fn plan(
    weights: &mut [f64],
    model: &mut WorldModel,
    features: FeatureVector,
    rate: f64,
    clock: Clock,
) -> Result<u64, DynaError> {
    let (error, work) = model.planning_error(weights, features);
    if !try_add(weights, rate * error, features) {
        return Err(LearnError::Diverged { step: clock.step }.into());
    }
    Ok(work + stored(features))
}
