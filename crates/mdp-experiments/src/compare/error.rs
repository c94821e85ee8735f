//! What can stop a comparison.

use mdp_core::learn::LearnError;
use mdp_core::observe::Stopped;
use mdp_core::{ModelError, SolveError};
use mdp_report::{FigureError, StatisticsError};

use crate::{CurvesError, ProtocolError};

/// Why nothing was compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum CompareError {
    #[error("the number of {name} must be from {least} to {most}, not {value}")]
    Count { name: &'static str, value: usize, least: usize, most: usize },
    #[error("features cannot be called {name:?}: {cause}")]
    Name { name: String, cause: &'static str },
    #[error("options cannot be called {name:?}: {cause}")]
    OptionsName { name: String, cause: &'static str },
    #[error("a learner cannot be called {name:?}: {cause}")]
    LearnerName { name: String, cause: &'static str },
    #[error("options and hierarchies are learned by Q-learning, so the table must be too")]
    NeedsQLearning,
    #[error("every episode starts in a terminal state, so there is nothing to learn")]
    NothingToLearn,
    #[error("the optimal return is not finite, since some run never ends")]
    Endless,
    #[error("no verdict is possible without {name}, which failed: {cause}")]
    Yardstick { name: String, cause: String },
    #[error("learning failed: {0}")]
    Learning(String),
    #[error(transparent)]
    Setting(#[from] LearnError),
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

impl From<ModelError> for CompareError {
    fn from(error: ModelError) -> Self {
        Self::Solve(error.into())
    }
}

impl CompareError {
    pub(super) fn learning(cause: impl ToString) -> Self {
        Self::Learning(cause.to_string())
    }

    /// The baseline or the control called `name` has no runs.
    pub(super) fn yardstick(name: &str, cause: ProtocolError) -> Self {
        match cause {
            ProtocolError::Stopped(stopped) => stopped.into(),
            ProtocolError::Learn(setting @ LearnError::Setting { .. }) => setting.into(),
            _ => Self::Yardstick { name: name.to_owned(), cause: cause.to_string() },
        }
    }

    pub(super) fn check_count(
        name: &'static str,
        value: usize,
        [least, most]: [usize; 2],
    ) -> Result<(), Self> {
        if (least..=most).contains(&value) {
            return Ok(());
        }
        Err(Self::Count { name, value, least, most })
    }
}
