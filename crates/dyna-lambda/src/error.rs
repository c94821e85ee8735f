//! What can stop a learner.

use mdp_core::learn::LearnError;
use mdp_core::{FeatureVector, UnavailableAction};

/// A matrix of this order takes 2 GiB.
pub(crate) const MOST_FEATURES: usize = 16_384;

/// Why a learner was not built, or did not take a transition. A bad setting and divergence are
/// [`LearnError`]s, as for every learner.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum DynaError {
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error("the number of features must be from 1 to {most}, not {found}")]
    Dimension { found: usize, most: usize },
    #[error("a feature or a reward is not finite")]
    NotFinite,
    #[error("planning needs one weight for each row, none negative and at least one positive")]
    PlanningWeights,
    #[error(
        "transition {step} would make the matrix A singular to working precision, so it was left \
         out; raise the regularisation, scale the features down or lower the recency weight"
    )]
    Singular { step: u64 },
    #[error(
        "by transition {step}, recency weighting has forgotten all about feature {feature} and the \
         inverse of A is overflowing; lower the recency weight, or drop features that never occur"
    )]
    Overflow { step: u64, feature: usize },
    #[error("the policy chose an action that its state does not offer")]
    Action(#[from] UnavailableAction),
    #[error("the parts of a stored learner do not fit each other")]
    Damaged,
}

/// For a [`Controller`](crate::Controller), which fails as every learner does.
impl From<DynaError> for LearnError {
    fn from(error: DynaError) -> Self {
        match error {
            DynaError::Learn(error) => error,
            DynaError::Singular { step } | DynaError::Overflow { step, .. } => {
                Self::Diverged { step }
            }
            DynaError::Dimension { found, .. } => Self::Setting {
                name: "number of features",
                allowed: "at least 1, and at most 16,384 for a learner that keeps a matrix",
                value: found as f64,
            },
            DynaError::NotFinite => Self::Uncovered,
            DynaError::Action(error) => Self::Environment(error.into()),
            DynaError::PlanningWeights | DynaError::Damaged => Self::OtherWeights,
        }
    }
}

impl DynaError {
    pub(crate) fn check_dimension(found: usize, most: usize) -> Result<(), Self> {
        if (1..=most).contains(&found) { Ok(()) } else { Err(Self::Dimension { found, most }) }
    }

    #[inline]
    pub(crate) fn check_vector(vector: FeatureVector, dimension: usize) -> Result<(), Self> {
        if !vector.fits(dimension) {
            return Err(LearnError::VectorSize { dimension }.into());
        }
        let (FeatureVector::Dense(values) | FeatureVector::Sparse { values, .. }) = vector;
        if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Self::NotFinite) }
    }
}
