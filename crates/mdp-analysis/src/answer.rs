//! What every command returns.

use std::io::{self, Write};

use crate::{Failure, Folder};

/// The result of a command. It serialises as the command's JSON.
pub trait Answer: serde::Serialize {
    /// Writes a few lines for a person to read.
    ///
    /// # Errors
    /// If `out` fails.
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()>;

    /// Stages its tables and pictures in `folder`.
    ///
    /// # Errors
    /// If a file cannot be written, or would replace an input.
    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure>;
}
