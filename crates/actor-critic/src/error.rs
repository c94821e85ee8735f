//! What can stop a learner.

use mdp_core::{StateId, UnavailableAction};

/// Why an agent was not built, or stopped learning.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum LearnError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("the features have {rows} rows, but the model has {states} states")]
    FeatureRows { rows: usize, states: usize },
    #[error("the agent was built for a model with other states or actions")]
    OtherModel,
    #[error("the model has no state {0}")]
    UnknownState(StateId),
    #[error(
        "learning had diverged by step {step}; lower the learning rates or scale the features down"
    )]
    Diverged { step: u64 },
    #[error("the agent was built for {expected} features, not {found}")]
    OtherFeatures { expected: usize, found: usize },
    #[error("there must be 1 to {most} features, not {found}")]
    FeatureCount { found: usize, most: usize },
    #[error("there must be {expected} weights, all finite")]
    Weights { expected: usize },
    #[error(
        "the features do not cover the state after step {step}; it has run away, or has other coordinates"
    )]
    Uncovered { step: u64 },
    #[error(transparent)]
    Action(#[from] UnavailableAction),
}

impl LearnError {
    pub(crate) fn check_feature_count(found: usize, most: usize) -> Result<(), Self> {
        (1..=most).contains(&found).then_some(()).ok_or(Self::FeatureCount { found, most })
    }

    pub(crate) fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        let error = Self::Setting { name, allowed: "finite and not negative", value };
        (value >= 0.0 && value.is_finite()).then_some(()).ok_or(error)
    }
}
