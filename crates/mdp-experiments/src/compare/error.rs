//! What can stop a comparison.

use mdp_core::SolveError;
use mdp_core::observe::Stopped;
use mdp_report::{FigureError, StatisticsError};

use super::Representation;
use crate::CurvesError;

/// Why representations were not compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum CompareError {
    #[error("the number of {name} must be from {least} to {most}, not {value}")]
    Count { name: &'static str, value: usize, least: usize, most: usize },
    #[error("every episode starts in a terminal state, so there is nothing to learn")]
    NothingToLearn,
    #[error("the optimal return is not finite, since some run never ends")]
    Endless,
    #[error("the {representation} features cannot be built: {cause}")]
    Features { representation: Representation, cause: String },
    #[error("learning failed: {0}")]
    Learning(String),
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Statistics(#[from] StatisticsError),
    #[error(transparent)]
    Curves(#[from] CurvesError),
    #[error(transparent)]
    Figure(#[from] FigureError),
}

impl CompareError {
    pub(super) fn learning(cause: impl ToString) -> Self {
        Self::Learning(cause.to_string())
    }
}
