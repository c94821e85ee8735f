//! TD(λ), with accumulating traces.

use mdp_core::FeatureVector;
use mdp_core::learn::LearnError;

use crate::matrix::{dot, stored, try_add};
use crate::schedule::Clock;
use crate::{DynaError, Evaluator, Schedule, Transition};

/// The settings of TD(λ).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Td {
    rate: Schedule,
    discount: f64,
    lambda: f64,
}

impl Td {
    /// TD(0) with this step size, and no discount.
    pub fn new(rate: Schedule) -> Self {
        Self { rate, discount: 1.0, lambda: 0.0 }
    }

    /// Sets the discount γ.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the decay λ of the eligibility trace.
    #[must_use]
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// A learner for `dimension` features, with all weights 0.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn learner(&self, dimension: usize) -> Result<TdLearner, DynaError> {
        DynaError::check_dimension(dimension, u32::MAX as usize)?;
        let (weights, trace) = (vec![0.0; dimension], Trace::new(self.lambda, dimension));
        TdState { settings: *self, weights, trace, clock: Clock::START, work: 0 }.try_into()
    }
}

/// TD(λ). With λ = 0, a step costs only as much as its vectors have entries.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "TdState")
)]
pub struct TdLearner(TdState);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct TdState {
    settings: Td,
    weights: Vec<f64>,
    trace: Trace,
    clock: Clock,
    work: u64,
}

impl TryFrom<TdState> for TdLearner {
    type Error = DynaError;

    fn try_from(state: TdState) -> Result<Self, DynaError> {
        state.settings.rate.check("rate")?;
        LearnError::check_share("discount", state.settings.discount)?;
        LearnError::check_share("trace's λ", state.settings.lambda)?;
        DynaError::check_vector(FeatureVector::Dense(&state.weights), state.weights.len())?;
        if state.trace.fits(state.weights.len()) {
            Ok(Self(state))
        } else {
            Err(DynaError::Damaged)
        }
    }
}

impl Evaluator for TdLearner {
    fn observe(&mut self, transition: Transition) -> Result<(), DynaError> {
        let TdState { settings, weights, trace, clock, work } = &mut self.0;
        transition.check(weights.len())?;
        let direction = trace.with(settings.discount * settings.lambda, transition.features);
        *work +=
            td_update(weights, settings.rate, settings.discount, transition, direction, *clock)?;
        *work += trace.keep();
        clock.tick();
        if transition.next.is_none() {
            self.cut_episode();
        }
        Ok(())
    }

    fn cut_episode(&mut self) {
        self.0.trace.clear();
        self.0.clock.end_episode();
    }

    fn weights(&self) -> &[f64] {
        &self.0.weights
    }

    fn multiply_adds(&self) -> u64 {
        self.0.work
    }
}

/// The TD error δ = r + γθᵀφ⁺ − θᵀφ of section 2.1.
#[inline]
pub(crate) fn td_error(weights: &[f64], discount: f64, transition: Transition) -> f64 {
    transition.reward + discount * dot(transition.next_or_zero(), weights)
        - dot(transition.features, weights)
}

/// The update θ += αδz of section 2.1, where z is `direction`. Returns its multiply-adds.
#[inline]
pub(crate) fn td_update(
    weights: &mut [f64],
    rate: Schedule,
    discount: f64,
    transition: Transition,
    direction: FeatureVector,
    clock: Clock,
) -> Result<u64, DynaError> {
    let error = td_error(weights, discount, transition);
    if !try_add(weights, rate.at(clock) * error, direction) {
        return Err(LearnError::Diverged { step: clock.step }.into());
    }
    Ok(stored(transition.features) + stored(transition.next_or_zero()) + stored(direction))
}

/// An eligibility trace z. It is empty for λ = 0, where z is φ itself and may stay sparse.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Trace {
    kept: Vec<f64>,
    /// Apart from `kept`, so that a refused transition leaves no mark.
    proposed: Vec<f64>,
}

impl Trace {
    pub(crate) fn new(lambda: f64, dimension: usize) -> Self {
        let zeros = vec![0.0; if lambda > 0.0 { dimension } else { 0 }];
        Self { kept: zeros.clone(), proposed: zeros }
    }

    pub(crate) fn fits(&self, dimension: usize) -> bool {
        [0, dimension].contains(&self.kept.len()) && self.proposed.len() == self.kept.len()
    }

    /// `decay` × z + φ, which becomes z only by [`Self::keep`].
    #[inline]
    pub(crate) fn with<'a>(
        &'a mut self,
        decay: f64,
        features: FeatureVector<'a>,
    ) -> FeatureVector<'a> {
        if self.kept.is_empty() {
            return features;
        }
        self.proposed.iter_mut().zip(&self.kept).for_each(|(new, old)| *new = decay * old);
        features.add_to(&mut self.proposed, 1.0);
        FeatureVector::Dense(&self.proposed)
    }

    /// Returns the multiply-adds that the new trace took.
    #[inline]
    pub(crate) fn keep(&mut self) -> u64 {
        std::mem::swap(&mut self.kept, &mut self.proposed);
        self.kept.len() as u64
    }

    pub(crate) fn clear(&mut self) {
        self.kept.fill(0.0);
    }
}
