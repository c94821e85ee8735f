//! Recursive LSTD(λ).

use mdp_core::learn::LearnError;

use crate::least_squares::{LeastSquares, Weighting};
use crate::schedule::Clock;
use crate::td::Trace;
use crate::{DynaError, Evaluator, Schedule, Transition};

/// The settings of recursive LSTD(λ).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lstd {
    discount: f64,
    lambda: f64,
    weighting: Weighting,
}

impl Default for Lstd {
    fn default() -> Self {
        Self::new()
    }
}

impl Lstd {
    /// LSTD(0) with no discount, in which all transitions count the same.
    pub fn new() -> Self {
        Self { discount: 1.0, lambda: 0.0, weighting: Weighting::PAPER }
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

    /// Sets the weight β of each new transition in A and b (equation 6). The default is
    /// [`Schedule::AVERAGE`]; a constant forgets the past within about 1/β transitions.
    #[must_use]
    pub fn recency(self, recency: Schedule) -> Self {
        Self { weighting: Weighting { recency, ..self.weighting }, ..self }
    }

    /// Starts A at −`regularisation` × I. The default, 0.1, suits features of about unit length.
    #[must_use]
    pub fn regularisation(self, regularisation: f64) -> Self {
        Self { weighting: Weighting { regularisation, ..self.weighting }, ..self }
    }

    /// A learner for `dimension` features, with all weights 0.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn learner(&self, dimension: usize) -> Result<LstdLearner, DynaError> {
        let system = LeastSquares::new(self.weighting, dimension)?;
        let trace = Trace::new(self.lambda, dimension);
        LstdState { settings: *self, system, trace, clock: Clock::START, work: 0 }.try_into()
    }
}

/// Recursive LSTD(λ), whose weights are −A⁻¹b after every transition.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "LstdState")
)]
pub struct LstdLearner(LstdState);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct LstdState {
    settings: Lstd,
    system: LeastSquares,
    trace: Trace,
    clock: Clock,
    work: u64,
}

impl TryFrom<LstdState> for LstdLearner {
    type Error = DynaError;

    fn try_from(state: LstdState) -> Result<Self, DynaError> {
        LearnError::check_share("discount", state.settings.discount)?;
        LearnError::check_share("trace's λ", state.settings.lambda)?;
        let dimension = state.system.solution().len();
        let fits = state.system.fits(dimension) && state.trace.fits(dimension);
        if fits { Ok(Self(state)) } else { Err(DynaError::Damaged) }
    }
}

impl LstdLearner {
    /// The rows of A⁻¹.
    pub fn inverse(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        (0..self.weights().len()).map(|row| self.0.system.inverse().row(row))
    }
}

impl Evaluator for LstdLearner {
    fn observe(&mut self, transition: Transition) -> Result<(), DynaError> {
        let LstdState { settings, system, trace, clock, work } = &mut self.0;
        transition.check(system.solution().len())?;
        let direction = trace.with(settings.discount * settings.lambda, transition.features);
        *work += system.update(settings.discount, transition, direction, *clock)?;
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
        self.0.system.solution()
    }

    fn multiply_adds(&self) -> u64 {
        self.0.work
    }
}
