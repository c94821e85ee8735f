//! What a command has to say while it works.

use std::fmt;

use mdp_core::observe::{self, Event, Stopped};

/// Hears notes and progress. Work that comes as counted jobs is reported as events.
pub trait Observer: observe::Observer {
    /// A line that the user should read, such as `note: m.csv: these states have no rows`.
    fn note(&self, line: fmt::Arguments<'_>);

    /// How far work of unknown length has come. This is called often, so format it only to show it.
    fn working(&self, news: fmt::Arguments<'_>);
}

/// An observer that drops everything, the notes too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl observe::Observer for Silent {
    fn observe(&self, _event: Event<'_>) -> Result<(), Stopped> {
        Ok(())
    }
}

impl Observer for Silent {
    fn note(&self, _line: fmt::Arguments<'_>) {}

    fn working(&self, _news: fmt::Arguments<'_>) {}
}
