//! What can stop a Gaussian learner.

use mdp_core::UnavailableAction;
use mdp_core::learn::LearnError;

/// Why an agent was not built, or stopped learning.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum GaussianError {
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
    #[error(transparent)]
    Learn(#[from] LearnError),
}

impl GaussianError {
    pub(super) fn check_feature_count(found: usize, most: usize) -> Result<(), Self> {
        (1..=most).contains(&found).then_some(()).ok_or(Self::FeatureCount { found, most })
    }
}
