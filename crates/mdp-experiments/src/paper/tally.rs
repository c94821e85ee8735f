//! The progress of a whole paper, as one number.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mdp_core::observe::{Observer, Progress, Stopped};

/// A paper's progress is reported in this many parts, which is finer than any bar.
const PARTS: u64 = 10_000;

/// Adds up the experiments' progress, each weighed by its cost.
pub(super) struct Tally<'a> {
    observer: &'a dyn Observer,
    costs: Vec<f64>,
    state: Mutex<State>,
}

struct State {
    /// The title of the experiment that began last.
    stage: String,
    /// The share of each experiment that is done.
    done: Vec<f64>,
    /// One reply of "stop" ends every experiment.
    reply: Result<(), Stopped>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(observer: &'a dyn Observer, costs: Vec<f64>) -> Self {
        let state = State { stage: String::new(), done: vec![0.0; costs.len()], reply: Ok(()) };
        Self { observer, costs, state: Mutex::new(state) }
    }

    pub(super) fn begin(&self, title: &str) -> Result<(), Stopped> {
        let mut state = self.lock();
        title.clone_into(&mut state.stage);
        self.report(&mut state)
    }

    /// Another `share` of an `experiment` is done.
    pub(super) fn advance(&self, experiment: usize, share: f64) -> Result<(), Stopped> {
        let mut state = self.lock();
        state.done[experiment] = (state.done[experiment] + share).min(1.0);
        self.report(&mut state)
    }

    /// Ends every experiment at its next job.
    pub(super) fn stop(&self) {
        self.lock().reply = Err(Stopped);
    }

    /// The lock is held meanwhile, so that the observer never sees progress go back.
    fn report(&self, state: &mut State) -> Result<(), Stopped> {
        state.reply?;
        let done: f64 = self.costs.iter().zip(&state.done).map(|(cost, done)| cost * done).sum();
        let parts = (done / self.costs.iter().sum::<f64>() * PARTS as f64).round() as u64;
        state.reply = Progress::new(&state.stage, parts, "parts").of(PARTS).report(self.observer);
        state.reply
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
