//! Following long work, and stopping it.
//!
//! The settings of any long call take an [`Observer`] through a setter called `observer`. If it
//! replies [`Stopped`], the call fails with the `Stopped` variant of its error.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// Hears what long work has to say, and may stop it. A closure is one.
///
/// Any thread may call it, and often, so it should be quick. It never changes a result.
pub trait Observer: Sync {
    /// Hears one `event`.
    ///
    /// # Errors
    /// [`Stopped`] asks the work to end. The call that was working then fails with it.
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped>;
}

impl<F: Fn(Event<'_>) -> Result<(), Stopped> + Sync> Observer for F {
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped> {
        self(event)
    }
}

impl Observer for &dyn Observer {
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped> {
        (**self).observe(event)
    }
}

impl fmt::Debug for dyn Observer + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// Gives `observer` a `line` that the user should read.
///
/// # Errors
/// If it asks the work to end.
pub fn note(observer: &dyn Observer, line: fmt::Arguments<'_>) -> Result<(), Stopped> {
    observer.observe(Event::Note(line))
}

/// An observer that drops every event, and stops nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Silent;

impl Observer for Silent {
    fn observe(&self, _event: Event<'_>) -> Result<(), Stopped> {
        Ok(())
    }
}

/// An observer that lets a fixed number of events pass, and stops the work at the next.
///
/// Unlike a time limit, it stops work on one thread at the same point in every run.
#[derive(Debug)]
pub struct EventLimit {
    limit: u64,
    heard: AtomicU64,
}

impl EventLimit {
    /// Lets `limit` events pass.
    pub fn new(limit: u64) -> Self {
        Self { limit, heard: AtomicU64::new(0) }
    }

    /// The events so far, including those that it answered with [`Stopped`].
    pub fn heard(&self) -> u64 {
        self.heard.load(Ordering::Relaxed)
    }
}

impl Observer for EventLimit {
    fn observe(&self, _event: Event<'_>) -> Result<(), Stopped> {
        let earlier = self.heard.fetch_add(1, Ordering::Relaxed);
        if earlier < self.limit { Ok(()) } else { Err(Stopped) }
    }
}

/// The observer asked the work to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was stopped before it was done")]
pub struct Stopped;

/// What an [`Observer`] hears.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A line that the user should read, such as `note: m.csv: these states have no rows`.
    Note(fmt::Arguments<'a>),
    /// How far the work has come.
    Progress(Progress<'a>),
}

/// How far one stage of the work has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, such as `Solving`.
    pub stage: &'a str,
    /// What `done` and `total` count, such as `sweeps`.
    pub unit: &'static str,
    /// The work so far.
    pub done: u64,
    /// All the work of the stage, if that is known.
    pub total: Option<u64>,
    /// The best bound proven so far, if the work proves one.
    pub error_bound: Option<f64>,
}

impl<'a> Progress<'a> {
    /// So much of a `stage` is `done`, in this `unit`.
    pub fn new(stage: &'a str, done: u64, unit: &'static str) -> Self {
        Self { stage, unit, done, total: None, error_bound: None }
    }

    /// Says how much there is to do in all.
    #[must_use]
    pub fn of(self, total: u64) -> Self {
        Self { total: Some(total), ..self }
    }

    /// Says what has been proven so far.
    #[must_use]
    pub fn within(self, error_bound: f64) -> Self {
        Self { error_bound: Some(error_bound), ..self }
    }

    /// Tells `observer`.
    ///
    /// # Errors
    /// If it asks the work to end.
    pub fn report(self, observer: &(impl Observer + ?Sized)) -> Result<(), Stopped> {
        observer.observe(Event::Progress(self))
    }

    /// An observer for an inner step of this work. Whenever that step reports progress, `observer`
    /// hears this progress instead. So it sees one steady count, and can still stop the step.
    pub fn repeated_to(self, observer: &'a dyn Observer) -> impl Observer + 'a {
        move |event: Event<'_>| match event {
            Event::Progress(_) => self.report(observer),
            Event::Note(_) => observer.observe(event),
        }
    }
}
