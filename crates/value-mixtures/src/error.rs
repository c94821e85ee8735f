//! What can stop a fit.

use mdp_core::observe::Stopped;
use mdp_core::{ShapeError, SolveError};

/// Why a mixture was not fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum FitError {
    #[error("the number of {0} must be at least 1")]
    Zero(&'static str),
    #[error("the {name} must be positive and finite, not {value}")]
    NotPositive { name: &'static str, value: f64 },
    #[error("{fragments} fragments are more than the {states} states; ask for fewer")]
    TooManyFragments { fragments: usize, states: usize },
    #[error("{goals} training goals are over this model's limit of {most}")]
    TooManyGoals { goals: usize, most: usize },
    #[error("the fit overflowed; scale the values towards 1, or raise the variance")]
    Overflow,
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error(transparent)]
    Solve(SolveError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<SolveError> for FitError {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Stopped(stopped) => Self::Stopped(stopped),
            error => Self::Solve(error),
        }
    }
}

impl FitError {
    pub(crate) fn check_count(name: &'static str, count: usize) -> Result<(), Self> {
        if count > 0 { Ok(()) } else { Err(Self::Zero(name)) }
    }

    pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Self> {
        if value > 0.0 && value.is_finite() {
            Ok(())
        } else {
            Err(Self::NotPositive { name, value })
        }
    }
}
