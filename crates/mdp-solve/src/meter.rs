//! How far a solve has come.

/// How far a solve has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work so far, in passes over the model.
    pub sweeps: u64,
    /// The best bound proven so far, which is infinite at first.
    pub error_bound: f64,
}

/// Counts work, and reports once for each pass over the model.
pub(crate) struct Meter<'a> {
    report: Option<&'a mut dyn FnMut(Progress)>,
    progress: Progress,
    pass: usize,
    unreported: usize,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(state_count: usize, report: &'a mut dyn FnMut(Progress)) -> Self {
        let progress = Progress { sweeps: 0, error_bound: f64::INFINITY };
        Self { report: Some(report), progress, pass: state_count, unreported: 0 }
    }

    /// A meter that nobody reads.
    pub(crate) fn silent() -> Self {
        let progress = Progress { sweeps: 0, error_bound: f64::INFINITY };
        Self { report: None, progress, pass: 1 << 20, unreported: 0 }
    }

    /// Meters a side problem, which adds to the work and says nothing of the bound.
    pub(crate) fn aside<T>(&mut self, work: impl FnOnce(&mut Meter) -> T) -> T {
        let (pass, mut reported) = (self.pass, 0);
        work(&mut Meter::new(pass, &mut |progress| {
            self.count((progress.sweeps - reported) as usize * pass);
            reported = progress.sweeps;
        }))
    }

    /// Notes that so many states were updated.
    #[inline]
    pub(crate) fn count(&mut self, states: usize) {
        self.unreported += states;
        if self.unreported >= self.pass {
            self.progress.sweeps += (self.unreported / self.pass) as u64;
            self.unreported %= self.pass;
            if let Some(report) = &mut self.report {
                report(self.progress);
            }
        }
    }

    /// Notes a proof, which took a pass.
    pub(crate) fn proved(&mut self, bound: f64) {
        self.progress.error_bound = self.progress.error_bound.min(bound);
        self.count(self.pass);
    }
}
