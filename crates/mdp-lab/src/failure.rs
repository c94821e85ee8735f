//! How a command fails.

use std::fmt::Display;
use std::process::ExitCode;

/// Why a command did not finish, as a message for its user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The call or its input is wrong. The exit status is 2.
    #[error("{0}")]
    Input(String),
    /// Anything else. The exit status is 1.
    #[error("{0}")]
    Other(String),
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

/// Prints any failure to standard error, and gives the exit status.
pub fn exit_code(result: Result<(), Failure>) -> ExitCode {
    let Err(failure) = result else { return ExitCode::SUCCESS };
    crate::note(format_args!("error: {failure}"));
    ExitCode::from(match failure {
        Failure::Input(_) => 2,
        Failure::Other(_) => 1,
    })
}
