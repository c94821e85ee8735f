//! What can go wrong.

use mdp_core::observe::Stopped;
use mdp_core::{ModelError, SolveError};

/// Why no options were found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum DiscoveryError {
    #[error("the regions are of {found} states, but the model has {expected}")]
    Regions { expected: usize, found: usize },
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("an option's policy was not found: {0}")]
    Solve(#[from] SolveError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
