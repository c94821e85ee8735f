//! How far a fit has come.

use mdp_core::observe::{Observer, Progress, Stopped};

/// A fit in progress, after one round of EM or one step of gradient ascent.
pub(crate) struct Iteration<'a> {
    /// The steps taken so far, over all restarts.
    pub(crate) done: usize,
    /// The steps of the whole fit.
    pub(crate) total: usize,
    /// Computes the current memberships. `None` in a step that only extends a fit beyond its sample.
    pub(crate) memberships: Option<&'a dyn Fn() -> Vec<f64>>,
}

/// What a fit calls after each iteration.
pub(crate) type OnIteration<'a> = &'a mut dyn FnMut(Iteration) -> Result<(), Stopped>;

impl Iteration<'_> {
    pub(crate) fn report(&self, observer: &dyn Observer) -> Result<(), Stopped> {
        Progress::new("Fitting", self.done as u64, "iterations")
            .of(self.total as u64)
            .report(observer)
    }
}
