//! Linear Dyna: the settings, the model that it learns, and the learner.

mod learner;
mod world_model;

pub use learner::DynaLearner;

use mdp_core::Seed;
use mdp_core::learn::LearnError;

use crate::least_squares::Weighting;
use crate::{DynaError, PlanningDistribution, Schedule};

/// How many steps a model looks ahead: the k of Dyna(k).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Horizon {
    /// This many steps, at least 1.
    Steps(u32),
    /// To the end. This model is the vector f∞ alone.
    Infinite,
}

impl Horizon {
    /// The factor (λγ)ᵏ⁻¹γ between F and the λ-model's transitions (section 4.3).
    pub(crate) fn factor(self, discount: f64, lambda: f64) -> Result<f64, LearnError> {
        LearnError::check_share("discount", discount)?;
        LearnError::check_share("model's λ", lambda)?;
        match self {
            Self::Infinite => Ok(0.0),
            Self::Steps(0) => {
                Err(LearnError::Setting { name: "horizon", allowed: "at least 1", value: 0.0 })
            }
            Self::Steps(steps) => Ok(discount * libm::pow(lambda * discount, (steps - 1).into())),
        }
    }
}

/// The settings of Dyna(k) (Algorithm 1), or of gradient single-step Dyna (section 2.2).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Dyna {
    /// `None` for gradient Dyna.
    horizon: Option<Horizon>,
    discount: f64,
    lambda: f64,
    rate: Schedule,
    model_rate: Schedule,
    weighting: Weighting,
    planning_steps: u32,
    planning_rate: Schedule,
    distribution: PlanningDistribution,
}

impl Dyna {
    /// Dyna(k) on the λ-model, with the paper's settings. They suit features of about unit length.
    pub fn new(horizon: Horizon) -> Self {
        Self {
            horizon: Some(horizon),
            discount: 1.0,
            lambda: 0.9,
            rate: Schedule::by_episode(0.1, 100.0),
            model_rate: Schedule::by_step(0.5, 10.0),
            weighting: Weighting::PAPER,
            planning_steps: 1,
            planning_rate: Schedule::constant(0.1),
            distribution: PlanningDistribution::unit_vectors(),
        }
    }

    /// Single-step Dyna that learns F and f by gradient descent (equation 1).
    ///
    /// Planning can be no better than that model, so `model_rate` has no default: it must stay large
    /// until every feature has been seen many times.
    pub fn gradient(model_rate: Schedule) -> Self {
        Self { horizon: None, model_rate, ..Self::new(Horizon::Infinite) }
    }

    /// Sets the discount γ. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the λ of the λ-model. The default is 0.9.
    #[must_use]
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// Sets the step size of TD(0) on real transitions. The default is `by_episode(0.1, 100.0)`.
    #[must_use]
    pub fn rate(self, rate: Schedule) -> Self {
        Self { rate, ..self }
    }

    /// Sets the step size of the one-step model. The default is `by_step(0.5, 10.0)`.
    #[must_use]
    pub fn model_rate(self, model_rate: Schedule) -> Self {
        Self { model_rate, ..self }
    }

    /// Sets the weight of each new transition in A and b, as [`Lstd::recency`](crate::Lstd::recency).
    #[must_use]
    pub fn recency(self, recency: Schedule) -> Self {
        Self { weighting: Weighting { recency, ..self.weighting }, ..self }
    }

    /// Sets the start of A, as [`Lstd::regularisation`](crate::Lstd::regularisation).
    #[must_use]
    pub fn regularisation(self, regularisation: f64) -> Self {
        Self { weighting: Weighting { regularisation, ..self.weighting }, ..self }
    }

    /// Sets the number of planning steps after each real one. The default is 1.
    #[must_use]
    pub fn planning_steps(self, planning_steps: u32) -> Self {
        Self { planning_steps, ..self }
    }

    /// Sets the step size of planning. The default is 0.1.
    #[must_use]
    pub fn planning_rate(self, planning_rate: Schedule) -> Self {
        Self { planning_rate, ..self }
    }

    /// Sets where planning steps start. The default is a random unit vector.
    #[must_use]
    pub fn planning_distribution(self, distribution: PlanningDistribution) -> Self {
        Self { distribution, ..self }
    }

    /// A learner for `dimension` features, with all weights 0. Planning draws from `seed`.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn learner(&self, dimension: usize, seed: Seed) -> Result<DynaLearner, DynaError> {
        DynaLearner::new(self.clone(), dimension, seed)
    }

    fn check(&self, dimension: usize) -> Result<(), DynaError> {
        self.horizon.unwrap_or(Horizon::Steps(1)).factor(self.discount, self.lambda)?;
        self.rate.check("rate")?;
        self.model_rate.check("model's rate")?;
        self.planning_rate.check("planning rate")?;
        self.weighting.check()?;
        self.distribution.check(dimension)
    }
}
