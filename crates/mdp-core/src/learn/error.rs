//! What can stop a learner, and how divergence is recognised.

use crate::hierarchy::HierarchyError;
use crate::{EnvironmentError, FeatureTable, FiniteMdp, StateId};

/// A learner has diverged once an error is this many times the largest reward that it has seen.
/// Weights can swing ever wider for a long time before they overflow.
const DIVERGENCE: f64 = 1e12;

/// Why a learner was not built, or stopped learning.
///
/// Every learner reports a bad setting as [`Self::Setting`], and divergence as [`Self::Diverged`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum LearnError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error(
        "learning had diverged by step {step}; lower the step sizes or scale the features down"
    )]
    Diverged { step: u64 },
    #[error("the features have {rows} rows, but the model has {states} states")]
    FeatureRows { rows: usize, states: usize },
    #[error(
        "the features do not cover a state: it is past the end of their table, has other \
         coordinates, or has run away"
    )]
    Uncovered,
    #[error("a feature vector does not fit the {dimension} features that were declared")]
    VectorSize { dimension: usize },
    #[error("the agent was built for {expected} features, not {found}")]
    OtherFeatures { expected: usize, found: usize },
    #[error("the agent was built for a model with other states or actions")]
    OtherModel,
    #[error("the weights were learned with another hierarchy or other features")]
    OtherWeights,
    #[error("there must be {expected} weights, all finite")]
    Weights { expected: usize },
    #[error("the model has no state {0}")]
    UnknownState(StateId),
    #[error("the learner stopped acting before the episode was over")]
    Unfinished,
    #[error(transparent)]
    Environment(#[from] EnvironmentError),
    #[error(transparent)]
    Hierarchy(HierarchyError),
}

/// An environment's fault looks the same whether or not a hierarchy met it.
impl From<HierarchyError> for LearnError {
    fn from(error: HierarchyError) -> Self {
        match error {
            HierarchyError::Environment(cause) => Self::Environment(cause),
            other => Self::Hierarchy(other),
        }
    }
}

impl LearnError {
    /// Checks the setting called `name`, whose range `allowed` describes.
    ///
    /// # Errors
    /// Unless its `value` `is_allowed`.
    #[inline]
    pub fn check(
        name: &'static str,
        allowed: &'static str,
        value: f64,
        is_allowed: bool,
    ) -> Result<(), Self> {
        if is_allowed { Ok(()) } else { Err(Self::Setting { name, allowed, value }) }
    }

    /// Checks that a setting is finite.
    ///
    /// # Errors
    /// If it is not.
    #[inline]
    pub fn check_finite(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, "finite", value, value.is_finite())
    }

    /// Checks that a setting is finite and not negative.
    ///
    /// # Errors
    /// If it is not.
    #[inline]
    pub fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, "finite and not negative", value, value >= 0.0 && value.is_finite())
    }

    /// Checks that a setting is finite and positive.
    ///
    /// # Errors
    /// If it is not.
    #[inline]
    pub fn check_positive(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, "finite and positive", value, value > 0.0 && value.is_finite())
    }

    /// Checks that a setting is in [0, 1].
    ///
    /// # Errors
    /// If it is not.
    #[inline]
    pub fn check_share(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, "in [0, 1]", value, (0.0..=1.0).contains(&value))
    }

    /// Checks that a learner's `count` of weights is at most 10⁹, which take 8 GB. The count is a
    /// double, so that a product of sizes cannot overflow.
    ///
    /// # Errors
    /// If it is more.
    pub fn check_weights(count: f64) -> Result<(), Self> {
        Self::check("number of weights", "at most 10⁹", count, count <= 1e9)
    }

    /// Checks that `features` have a row for each state of `mdp`.
    ///
    /// # Errors
    /// If they do not.
    pub fn check_rows(features: &FeatureTable, mdp: &FiniteMdp) -> Result<(), Self> {
        let (rows, states) = (features.state_count(), mdp.state_count());
        if rows == states { Ok(()) } else { Err(Self::FeatureRows { rows, states }) }
    }
}

/// Tells temporal-difference errors that have run away from those of a model with large rewards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DivergenceWatch {
    scale: f64,
}

impl DivergenceWatch {
    /// The largest error that is accepted once numbers of this `scale` have been noted.
    pub(super) fn limit(scale: f64) -> f64 {
        DIVERGENCE * scale
    }

    /// Takes note of a reward or an initial value.
    #[inline(always)]
    pub fn saw(&mut self, reward: f64) {
        if reward.abs() > self.scale {
            self.scale = reward.abs();
        }
    }

    /// Whether `error` is finite, and at most 10¹² times the largest number noted.
    #[inline(always)]
    pub fn accepts(self, error: f64) -> bool {
        error.abs() * (1.0 / DIVERGENCE) <= self.scale && error.is_finite()
    }
}
