//! The settings of a feudal learner.

use mdp_core::learn::{DivergenceWatch, Exploration, LearnError};

use crate::{FeudalAgent, Regions};

/// The settings of feudal Q-learning, which all managers share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feudal {
    pub(crate) step_size: f64,
    pub(crate) exploration: Exploration,
    pub(crate) initial_value: f64,
    pub(crate) patience: f64,
    pub(crate) penalty: f64,
    pub(crate) learns_from_disobedience: bool,
}

impl Feudal {
    /// A learner with this `step_size`.
    pub fn new(step_size: f64) -> Self {
        Self {
            step_size,
            exploration: Exploration::EpsilonGreedy(0.1),
            initial_value: 0.0,
            patience: 4.0,
            penalty: 4.0,
            learns_from_disobedience: false,
        }
    }

    /// Sets how managers choose. The default is ε-greedy with ε = 0.1.
    #[must_use]
    pub fn exploration(self, exploration: Exploration) -> Self {
        Self { exploration, ..self }
    }

    /// Sets every Q-value before learning. The default is 0.
    #[must_use]
    pub fn initial_value(self, initial_value: f64) -> Self {
        Self { initial_value, ..self }
    }

    /// Sets after how many steps an order lapses, for each state of the region. The default is 4.
    #[must_use]
    pub fn patience(self, patience: f64) -> Self {
        Self { patience, ..self }
    }

    /// Sets how many steps it costs a manager to fail its order, for each state of its region. The
    /// default is 4.
    #[must_use]
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty, ..self }
    }

    /// Sets whether a manager also learns from an order to move that ended somewhere else. By default
    /// it does not, so that a novice below cannot discredit a good order. A failed search and a lapsed
    /// order always teach, or an impossible order would be given for ever.
    #[must_use]
    pub fn learn_from_disobedience(self, learns_from_disobedience: bool) -> Self {
        Self { learns_from_disobedience, ..self }
    }

    /// An agent for `regions` that has learned nothing.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn agent<'a>(&self, regions: &'a Regions) -> Result<FeudalAgent<'a>, LearnError> {
        let value = self.initial_value;
        LearnError::check_not_negative("step size", self.step_size)?;
        LearnError::check_finite("initial value", value)?;
        LearnError::check_positive("patience", self.patience)?;
        LearnError::check_not_negative("penalty", self.penalty)?;
        self.exploration.check()?;
        let mut watch = DivergenceWatch::default();
        for size in [1.0, value, self.penalty] {
            watch.saw(size);
        }
        let table = vec![value; regions.value_count];
        Ok(FeudalAgent { settings: *self, regions, table, watch, steps: 0 })
    }
}
