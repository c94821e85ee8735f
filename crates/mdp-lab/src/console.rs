//! Results on standard output; notes and progress on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mdp_experiments::Progress;

use crate::Failure;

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
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Whether a terminal would obey `c` and not show it. The ranges turn the direction of writing.
fn is_command(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Lines of `text` that may hold names from a user's file, without any command to the terminal.
fn harmless(text: &str) -> String {
    text.replace(|c| is_command(c) && c != '\n' && c != '\t', "�")
}

/// JSON escapes only the first 32 control characters. This escapes the other commands too.
struct HarmlessJson;

impl serde_json::ser::Formatter for HarmlessJson {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| is_command(c)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

/// A count with its noun, such as "1 state" or "2 states".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name on one short line of a terminal.
pub(crate) fn printable(name: &str) -> String {
    const WIDEST_NAME: usize = 40;
    let shown = name.chars().take(WIDEST_NAME).map(|c| if is_command(c) { '�' } else { c });
    shown.chain(name.chars().nth(WIDEST_NAME).map(|_| '…')).collect()
}

/// Writes a line to standard error.
pub fn note(line: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", harmless(&line.to_string()));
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

/// News of work whose length is not known: a spinner on a terminal, or ever rarer lines in a log.
/// Short work shows nothing.
#[derive(Debug)]
pub(crate) struct Spinner {
    bar: ProgressBar,
    started: Instant,
    next_news: Duration,
}

impl Spinner {
    pub(crate) fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now(), next_news: Duration::from_secs(1) }
    }

    pub(crate) fn update(&mut self, news: impl FnOnce() -> String) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_news {
            return;
        }
        let line = format!("{} ({} s)", news(), elapsed.as_secs());
        if self.bar.is_hidden() {
            note(line);
            self.next_news = elapsed + elapsed.min(Duration::from_secs(30));
        } else {
            self.bar.set_message(line);
            self.bar.tick();
            self.next_news = elapsed + Duration::from_millis(100);
        }
    }
}
