//! Results on standard output; notes and progress on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mdp_experiments::Progress;

use crate::Failure;

/// Writes a result to standard output. A reader that has left, such as `head`, is no failure.
///
/// # Errors
/// If the output cannot be written.
pub fn print(result: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    match result(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(line: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{line}");
}

/// A bar for each stage on a terminal, or a line for each stage in a log.
#[derive(Debug)]
pub(crate) struct StageBar(ProgressBar);

impl StageBar {
    pub(crate) fn new() -> Self {
        let style =
            ProgressStyle::with_template("{msg:40!} {wide_bar} {pos:>5}/{len:5} {elapsed:>4}");
        let style = style.expect("the template is well formed");
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for StageBar {
    fn begin(&self, stage: &str, jobs: usize) {
        if self.0.is_hidden() {
            note(stage);
        }
        self.0.set_message(stage.to_owned());
        self.0.set_position(0);
        self.0.set_length(jobs as u64);
    }

    fn advance(&self) {
        self.0.inc(1);
    }
}
