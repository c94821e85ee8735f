//! Why a model was not read.

use std::{fmt, io};

use mdp_core::ModelError;

/// The kind of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes could not be read.
    Io(io::ErrorKind),
    /// The text is not UTF-8.
    Encoding,
    /// The input does not follow its format, or is cut short or damaged.
    Malformed,
    /// The input follows its format, but is no MDP.
    Invalid,
    /// The input is beyond the [`limits`](crate::limits).
    TooLarge,
    /// The table has no probabilities, and may be a [log](crate::log) of samples.
    Samples,
    /// One of several reward structures must be chosen, or the chosen one is not there.
    RewardStructure,
}

/// Why a model was not read. The message names the line, state and action where it can, and the
/// caller, who knows the file, adds its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ReadError {
    kind: ErrorKind,
    line: Option<u64>,
    message: String,
}

impl ReadError {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into() }
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn too_large(limit: impl fmt::Display, what: &str) -> Self {
        Self::new(ErrorKind::TooLarge, format!("this is over the limit of {limit} {what}"))
    }

    /// Names the line, unless one is named already or `line` is 0, which stands for none.
    pub(crate) fn at(self, line: u64) -> Self {
        // The choice of a reward structure is the fault of no line.
        let has_a_line = line > 0 && self.kind != ErrorKind::RewardStructure;
        if has_a_line && self.line.is_none() { Self { line: Some(line), ..self } } else { self }
    }

    /// Adds a likely cause to the message.
    pub(crate) fn suspecting(self, cause: impl fmt::Display) -> Self {
        Self { message: format!("{}. {cause}", self.message), ..self }
    }

    pub(crate) fn in_choice(self, state: &str, action: &str) -> Self {
        let message =
            format!("state {}, action {}: {}", Quoted(state), Quoted(action), self.message);
        Self { message, ..self }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::new(ErrorKind::Io(error.kind()), error.to_string()))
    }
}

impl From<ModelError> for ReadError {
    fn from(error: ModelError) -> Self {
        Self::invalid(error.to_string())
    }
}

/// A user's text inside a message: quoted, short, and without control characters.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.floor_char_boundary(80)];
        write!(f, "{shown:?}{}", if shown.len() < self.0.len() { "…" } else { "" })
    }
}
