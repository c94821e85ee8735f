//! How a command fails.

use std::fmt::Display;

use mdp_core::observe::Stopped;

/// Why a command did not finish, as a message for its user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The call or its input is wrong. The exit status is 2.
    #[error("{0}")]
    Input(String),
    /// Anything else. The exit status is 1.
    #[error("{0}")]
    Other(String),
    /// The observer asked the work to end. The exit status is 1.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Failure {
    /// A wrong call or wrong input.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// Any other failure.
    pub fn other(message: impl Display) -> Self {
        Self::Other(message.to_string())
    }
}
