//! Results on standard output, and notes on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use mdp_report::is_terminal_command;

use crate::Failure;

/// What a pipe holds, so that a long result takes few system calls.
const BUFFER_BYTES: usize = 1 << 16;

/// Writes a summary to standard output. A reader that has left, such as `head`, is no failure.
///
/// # Errors
/// If the output cannot be written.
pub fn print(summary: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    to_standard_output(|out| {
        let mut text = Vec::new();
        summary(&mut text)?;
        out.write_all(harmless(&String::from_utf8_lossy(&text)).as_bytes())
    })
}

/// Writes a result to standard output as one line of JSON.
pub(crate) fn print_json(answer: &impl serde::Serialize) -> Result<(), Failure> {
    to_standard_output(|out| {
        answer.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, HarmlessJson))?;
        writeln!(out)
    })
}

fn to_standard_output(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(line: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", harmless(&line.to_string()));
}

/// Prints any failure to standard error, and gives the exit status.
pub fn exit_code(result: Result<(), Failure>) -> ExitCode {
    exit_status(result).into()
}

pub(crate) fn exit_status(result: Result<(), Failure>) -> u8 {
    let Err(failure) = result else { return 0 };
    note(format_args!("error: {failure}"));
    if matches!(failure, Failure::Input(_)) { 2 } else { 1 }
}

/// Lines of `text` that may hold names from a user's file, without any command to the terminal.
fn harmless(text: &str) -> String {
    text.replace(|c| is_terminal_command(c) && c != '\n' && c != '\t', "�")
}

/// JSON escapes only the first 32 control characters. This escapes the other commands too.
struct HarmlessJson;

impl serde_json::ser::Formatter for HarmlessJson {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return out.write_all(text.as_bytes());
        }
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| is_terminal_command(c)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
