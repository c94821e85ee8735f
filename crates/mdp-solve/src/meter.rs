//! Counting the work of a solve, for its observer.

use mdp_model::observe::{Observer, Progress, Stopped};

/// Counts updates of states, and reports once for each pass over the model.
pub(crate) struct Meter<'a> {
    observer: &'a dyn Observer,
    sweeps: u64,
    /// How many sweeps the work will take at most, if that is known.
    total: Option<u64>,
    /// The best bound proven so far, which is infinite at first.
    error_bound: f64,
    /// Whether the work is on a side problem, whose bounds say nothing of the user's model.
    is_aside: bool,
    state_count: usize,
    unreported: usize,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(state_count: usize, observer: &'a dyn Observer) -> Self {
        Self {
            observer,
            sweeps: 0,
            total: None,
            error_bound: f64::INFINITY,
            is_aside: false,
            state_count,
            unreported: 0,
        }
    }

    /// Says that the work takes at most so many `sweeps`.
    pub(crate) fn expect(&mut self, sweeps: u64) {
        self.total = Some(sweeps);
    }

    /// Counts from 0 again, for work that starts over.
    pub(crate) fn restart(&mut self) {
        self.sweeps = 0;
    }

    /// Meters a side problem, which adds to the work and leaves the bound as it is.
    pub(crate) fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_aside = std::mem::replace(&mut self.is_aside, true);
        let result = work(self);
        self.is_aside = was_aside;
        result
    }

    /// Counts updates of this many `states`.
    #[inline]
    pub(crate) fn count(&mut self, states: usize) -> Result<(), Stopped> {
        self.unreported += states;
        if self.unreported < self.state_count { Ok(()) } else { self.report() }
    }

    /// Counts a proof of this `bound`, which took one pass.
    pub(crate) fn proved(&mut self, bound: f64) -> Result<(), Stopped> {
        if !self.is_aside {
            self.error_bound = self.error_bound.min(bound);
        }
        self.count(self.state_count)
    }

    fn report(&mut self) -> Result<(), Stopped> {
        self.sweeps += (self.unreported / self.state_count) as u64;
        self.unreported %= self.state_count;
        let mut progress = Progress::new("Solving", self.sweeps, "sweeps");
        if let Some(total) = self.total {
            progress = Progress::new("Solving", self.sweeps.min(total), "steps").of(total);
        }
        if self.error_bound.is_finite() {
            progress = progress.within(self.error_bound);
        }
        progress.report(self.observer)
    }
}
