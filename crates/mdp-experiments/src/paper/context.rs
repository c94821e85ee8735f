//! What an experiment runs with: its seed, and the threads.

use std::error::Error;
use std::fmt;

use mdp_core::Seed;
use mdp_core::observe::{Event, Progress};

use super::Result;
use super::tally::Tally;
use crate::{Runner, Search, Trial, Tuned, TuningError};

/// What an experiment is given besides its settings. Its stages run as those of a [`Runner`] do.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The root of all the paper's seeds. It is the same in every experiment.
    pub seed: Seed,
    /// The paper's progress, and the place of this experiment in it.
    tally: Option<(&'a Tally<'a>, usize)>,
    share: f64,
}

impl<'a> Context<'a> {
    /// A context that reports to nobody, for running one experiment by hand.
    pub fn silent(seed: Seed) -> Self {
        Self { seed, tally: None, share: 0.0 }
    }

    pub(super) fn new(seed: Seed, tally: &'a Tally<'a>, experiment: usize) -> Self {
        Self { seed, tally: Some((tally, experiment)), share: 0.0 }
    }

    /// The same context, with a branch of its seed.
    #[must_use]
    pub fn branch(self, label: &str) -> Self {
        Self { seed: self.seed.child(label, 0), ..self }
    }

    /// Says that each stage of the returned context takes about this `share` of the experiment's
    /// time. It only paces the progress bar, so a short stage need not say.
    #[must_use]
    pub fn share(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// Lends a [`Runner`] to `work`, for the stages that need more than [`Self::run`] and
    /// [`Self::run_each`].
    pub fn with_runner<T>(self, work: impl FnOnce(Runner) -> T) -> T {
        let observer = |event: Event| {
            let share = match event {
                Event::Progress(Progress { done: 1.., total: Some(jobs), .. }) => {
                    self.share / jobs as f64
                }
                _ => 0.0,
            };
            self.tally.map_or(Ok(()), |(tally, experiment)| tally.advance(experiment, share))
        };
        work(Runner::new(&observer))
    }

    /// As [`Runner::run`].
    ///
    /// # Errors
    /// That of the first job that failed, or [`Stopped`](mdp_core::observe::Stopped).
    pub fn run<T: Send>(
        self,
        seed: Seed,
        jobs: usize,
        job: impl Fn(usize, Seed) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.with_runner(|runner| runner.run_until_stopped("", seed, jobs, job))
    }

    /// As [`Runner::run_each`].
    ///
    /// # Errors
    /// As [`Self::run`].
    pub fn run_each<V: Sync, T: Send>(
        self,
        seed: Seed,
        variants: &[V],
        runs: usize,
        job: impl Fn(&V, usize, Seed) -> Result<T> + Sync,
    ) -> Result<Vec<Vec<T>>> {
        self.with_runner(|runner| runner.run_each("", seed, variants, runs, job))
    }

    /// As [`Runner::tune`].
    ///
    /// # Errors
    /// As [`Self::run`], or if no candidate has a finite loss.
    pub fn tune<S: Clone + Sync>(
        self,
        seed: Seed,
        candidates: &[S],
        runs: usize,
        loss: impl Fn(&S, usize, Seed) -> Result<f64> + Sync,
    ) -> Result<Tuned<S>> {
        let tuned = self.with_runner(|runner| runner.tune("", seed, candidates, runs, loss));
        tuned.map_err(boxed)
    }

    /// As [`Self::tune`], but a candidate must earn its later runs: see [`Search::screen`].
    ///
    /// # Errors
    /// As [`Self::tune`].
    pub fn screen<S: Clone + Sync>(
        self,
        seed: Seed,
        candidates: &[S],
        runs: usize,
        loss: impl Fn(&S, usize, Seed) -> Result<f64> + Sync,
    ) -> Result<Tuned<S>> {
        // Each run is a stage.
        let context = self.share(self.share / runs as f64);
        let search = Search::new(runs).screen();
        context
            .with_runner(|runner| search.one_round(runner, "", seed, candidates, loss))
            .map_err(boxed)
    }

    /// As [`Search::run`].
    ///
    /// # Errors
    /// As [`Self::tune`].
    pub fn search<S: Sync>(
        self,
        search: Search,
        seed: Seed,
        propose: impl FnMut(Option<&S>) -> Vec<S>,
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64>> + Sync,
    ) -> Result<Tuned<S>> {
        self.with_runner(|runner| search.run(runner, "", seed, propose, losses)).map_err(boxed)
    }
}

fn boxed(error: TuningError<Box<dyn Error + Send + Sync>>) -> Box<dyn Error + Send + Sync> {
    match error {
        TuningError::Run(cause) => cause,
        other => other.to_string().into(),
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("seed", &self.seed).finish_non_exhaustive()
    }
}
