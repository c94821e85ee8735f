//! How far a solve must go, and how far it has come.

use super::problem::{Answer, largest};
use super::{Progress, SolveError};

const DEFAULT_ABSOLUTE: f64 = 1e-6;
const DEFAULT_RELATIVE: f64 = 1e-10;

/// The user's tolerance, or `None` for the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tolerance(pub(super) Option<f64>);

impl Tolerance {
    /// The largest bound that counts as success, for values up to `largest` in size.
    fn allowed(self, largest: f64) -> f64 {
        self.0.unwrap_or(DEFAULT_ABSOLUTE.max(DEFAULT_RELATIVE * largest))
    }

    /// The bound to work towards. By default small values get six digits too, or any action would do.
    pub(super) fn aim(self, largest: f64) -> f64 {
        self.0.unwrap_or(self.allowed(largest).min(DEFAULT_ABSOLUTE * largest))
    }

    pub(super) fn is_met_by(self, answer: &Answer) -> bool {
        answer.bound.is_finite() && answer.bound <= self.aim(largest(&answer.values))
    }

    pub(super) fn accept(self, answer: Answer) -> Result<Answer, SolveError> {
        let size = largest(&answer.values);
        let tolerance = self.allowed(size);
        if size.is_finite() && answer.bound <= tolerance {
            Ok(answer)
        } else if size >= f64::MAX / 4.0 {
            Err(SolveError::Overflow)
        } else {
            Err(SolveError::NotConverged { error_bound: answer.bound, tolerance })
        }
    }
}

/// Counts work, and reports once for each pass over the model.
pub(super) struct Meter<'a> {
    report: &'a mut dyn FnMut(Progress),
    progress: Progress,
    pass: usize,
    unreported: usize,
}

impl<'a> Meter<'a> {
    pub(super) fn new(state_count: usize, report: &'a mut dyn FnMut(Progress)) -> Self {
        let progress = Progress { sweeps: 0, error_bound: f64::INFINITY };
        Self { report, progress, pass: state_count, unreported: 0 }
    }

    /// Notes that so many states were updated.
    #[inline]
    pub(super) fn count(&mut self, states: usize) {
        self.unreported += states;
        if self.unreported >= self.pass {
            self.progress.sweeps += (self.unreported / self.pass) as u64;
            self.unreported %= self.pass;
            (self.report)(self.progress);
        }
    }

    /// Notes a proof, which took a pass.
    pub(super) fn proved(&mut self, bound: f64) {
        self.progress.error_bound = self.progress.error_bound.min(bound);
        self.count(self.pass);
    }
}
