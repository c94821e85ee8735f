//! Notes and progress on standard error: a bar on a terminal, or a few lines in a log.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mdp_analysis::Observer;
use mdp_core::observe::{self, Event, Progress, Stopped};

use crate::note;

#[derive(Debug, Default)]
pub(crate) struct Terminal {
    stages: Mutex<Option<ProgressBar>>,
    spinner: Mutex<Option<Spinner>>,
}

impl Terminal {
    /// Takes any bar off the screen, so that text can follow.
    pub(crate) fn clear(&self) {
        *lock(&self.stages) = None;
        *lock(&self.spinner) = None;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Observer for Terminal {
    fn note(&self, line: fmt::Arguments<'_>) {
        self.clear();
        note(line);
    }

    fn working(&self, news: fmt::Arguments<'_>) {
        lock(&self.spinner).get_or_insert_with(Spinner::new).update(news);
    }
}

impl observe::Observer for Terminal {
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped> {
        if let Event::Progress(Progress { stage, done, total: Some(total), .. }) = event {
            let mut stages = lock(&self.stages);
            let bar = stages.get_or_insert_with(|| {
                let template = "{msg:40!} {wide_bar} {percent:>3}% {eta:>4} left";
                let style = ProgressStyle::with_template(template);
                let style = style.expect("the template is well formed");
                ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
            });
            if bar.message() != stage {
                if bar.is_hidden() {
                    note(stage);
                }
                bar.set_message(stage.to_owned());
            }
            bar.set_length(total);
            bar.set_position(done);
        }
        Ok(())
    }
}

/// News of work whose length is not known: a spinner on a terminal, or ever rarer lines in a log.
/// Short work shows nothing.
#[derive(Debug)]
struct Spinner {
    bar: ProgressBar,
    started: Instant,
    next_news: Duration,
}

impl Spinner {
    fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now(), next_news: Duration::from_secs(1) }
    }

    fn update(&mut self, news: fmt::Arguments<'_>) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_news {
            return;
        }
        let line = format!("{news} ({} s)", elapsed.as_secs());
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
