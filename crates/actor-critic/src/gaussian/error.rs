//! What can stop a run on a simulator.

use mdp_core::UnavailableAction;
use mdp_core::learn::LearnError;

/// Why a [`Run`](super::Run) stopped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GaussianError {
    /// The simulator refused an action.
    #[error(transparent)]
    Action(#[from] UnavailableAction),
    /// Learning diverged, or the settings or the features do not fit.
    #[error(transparent)]
    Learn(#[from] LearnError),
}
