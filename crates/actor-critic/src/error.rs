//! What can stop a learner.

use mdp_core::StateId;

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
}

impl LearnError {
    pub(crate) fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        let error = Self::Setting { name, allowed: "finite and not negative", value };
        (value >= 0.0 && value.is_finite()).then_some(()).ok_or(error)
    }
}
