//! Notes and progress on standard error: a bar or a spinner on a terminal, or a few lines in a log.

mod pace;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mdp_core::observe::{Event, Observer, Progress, Stopped};

use crate::note;
use pace::Pace;

/// The observer of every command. It never stops the work, since Ctrl-C ends the whole process.
#[derive(Debug, Default)]
pub(crate) struct Terminal {
    display: Mutex<Option<Display>>,
}

impl Terminal {
    /// Takes any bar off the screen, so that text can follow.
    #[cfg(feature = "analysis")]
    pub(crate) fn clear(&self) {
        *self.display() = None;
    }

    fn display(&self) -> MutexGuard<'_, Option<Display>> {
        self.display.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Terminal {
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped> {
        let mut display = self.display();
        match (event, &*display) {
            (Event::Note(line), Some(Display { bar: Some(bar), .. })) => bar.suspend(|| note(line)),
            (Event::Note(line), _) => note(line),
            (Event::Progress(progress), _) => {
                display.get_or_insert_with(Display::new).show(progress)
            }
            _ => {}
        }
        Ok(())
    }
}

/// The progress of one command, from its first report on.
#[derive(Debug)]
struct Display {
    started: Instant,
    pace: Pace,
    /// `None` until there is something to draw, and always in a log.
    bar: Option<ProgressBar>,
}

impl Display {
    fn new() -> Self {
        let is_log = ProgressBar::no_length().is_hidden();
        Self { started: Instant::now(), pace: Pace::new(is_log), bar: None }
    }

    fn show(&mut self, progress: Progress<'_>) {
        let Some(status) = self.pace.update(progress, self.started.elapsed()) else { return };
        if self.pace.is_log() {
            return note(status);
        }
        let template = match progress.total {
            Some(_) => "{msg:40!} {wide_bar} {percent:>3}% {prefix:>12}",
            None => "{spinner} {wide_msg}",
        };
        let bar = self
            .bar
            .get_or_insert_with(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        bar.set_style(ProgressStyle::with_template(template).expect("the template is well formed"));
        if let Some(total) = progress.total {
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(progress.done);
            });
            bar.set_prefix(status.time_left());
            bar.set_message(progress.stage.to_owned());
        } else {
            bar.set_message(status.to_string());
            bar.tick();
        }
    }
}
