//! Seeded jobs, spread over threads.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use mdp_core::Seed;
use mdp_core::observe::{Observer, Progress, Silent, Stopped};
use rayon::prelude::*;

/// Runs independent jobs on the current rayon pool, with results that do not depend on its size.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    observer: &'a dyn Observer,
}

/// One run of one variant.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trial<'a, V> {
    /// What to run.
    pub variant: &'a V,
    /// The number of the run, from 0.
    pub run: usize,
    /// The seed that this run has in every variant.
    pub seed: Seed,
    /// The loss above which a [`Search`](crate::Search) needs to know no more. It may be infinite.
    pub hopeless: f64,
}

impl<'a, V> Trial<'a, V> {
    /// That `run` of the stage that has this `seed`.
    pub(crate) fn new(variant: &'a V, run: usize, seed: Seed) -> Self {
        Self { variant, run, seed: seed.child("run", run), hopeless: f64::INFINITY }
    }

    /// The same trial, which may also give up once its loss is sure to be above `bound`.
    #[must_use]
    pub fn bounded(&self, bound: f64) -> Self {
        Self { hopeless: self.hopeless.min(bound), ..*self }
    }
}

impl<'a> Runner<'a> {
    /// A runner that tells `observer` of each job that is done. If that asks to stop, no more begin.
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer }
    }

    /// A runner that reports nothing.
    pub fn silent() -> Self {
        Self::new(&Silent)
    }

    pub(crate) fn observer(&self) -> &'a dyn Observer {
        self.observer
    }

    /// Calls `job` with each index below `jobs` and a seed of its own, and returns the results in
    /// order. `stage` only labels the progress: stages that share a `seed` share their streams.
    ///
    /// The jobs' error may be of any type, with no way to say "stopped", so this one method runs to
    /// the end whatever the observer replies.
    ///
    /// # Errors
    /// That of the failed job with the lowest index.
    pub fn run<T: Send, E: Send>(
        &self,
        stage: &str,
        seed: Seed,
        jobs: usize,
        job: impl Fn(usize, Seed) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.spread(stage, seed, jobs, job, || None)
    }

    /// As [`Self::run`], for jobs whose error can say that the observer stopped them.
    ///
    /// # Errors
    /// That of the first job that failed, or [`Stopped`].
    pub(crate) fn run_until_stopped<T: Send, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        jobs: usize,
        job: impl Fn(usize, Seed) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.spread(stage, seed, jobs, job, || Some(Stopped.into()))
    }

    /// Runs each of the `variants` so many times, and returns each variant's results in order.
    /// The same run has the same seed in every variant, which pairs them.
    ///
    /// # Errors
    /// That of the first job that failed, or [`Stopped`].
    pub fn run_each<V: Sync, T: Send, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        variants: &[V],
        runs: usize,
        job: impl Fn(&V, usize, Seed) -> Result<T, E> + Sync,
    ) -> Result<Vec<Vec<T>>, E> {
        self.run_in_batches(stage, seed, variants, runs, 1, |trials| {
            trials.iter().map(|trial| job(trial.variant, trial.run, trial.seed)).collect()
        })
    }

    /// As [`Self::run_each`], where `batch` gets up to `batch_size` trials and gives a result for each.
    ///
    /// # Errors
    /// As [`Self::run_each`].
    ///
    /// # Panics
    /// If `batch` gives another number of results than it got trials.
    pub fn run_in_batches<V: Sync, T: Send, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        variants: &[V],
        runs: usize,
        batch_size: usize,
        batch: impl Fn(&[Trial<V>]) -> Vec<Result<T, E>> + Sync,
    ) -> Result<Vec<Vec<T>>, E> {
        let count = variants.len() * runs;
        let size = batch_size.clamp(1, count.max(1));
        let trial = |index: usize| Trial::new(&variants[index / runs], index % runs, seed);
        let job = |index: usize, _| {
            let trials = Vec::from_iter((index * size..count).take(size).map(trial));
            let results = batch(&trials);
            assert_eq!(results.len(), trials.len(), "a batch must give one result for each trial");
            results.into_iter().collect::<Result<Vec<T>, E>>()
        };
        let batches = self.run_until_stopped(stage, seed, count.div_ceil(size), job)?;
        let mut results = batches.into_iter().flatten();
        Ok(variants.iter().map(|_| results.by_ref().take(runs).collect()).collect())
    }

    /// Runs the jobs. Once the observer has asked to stop, the rest fail with the error that
    /// `stopped` gives, if it gives one.
    fn spread<T: Send, E: Send>(
        &self,
        stage: &str,
        seed: Seed,
        jobs: usize,
        job: impl Fn(usize, Seed) -> Result<T, E> + Sync,
        stopped: impl Fn() -> Option<E> + Sync,
    ) -> Result<Vec<T>, E> {
        let results = Vec::from_iter((0..jobs).map(|_| Mutex::new(None)));
        self.for_each(stage, jobs, &|index, must_stop| {
            let result = if must_stop && let Some(error) = stopped() {
                Err(error)
            } else {
                job(index, seed.child("job", index))
            };
            *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        let results = results.into_iter();
        results.filter_map(|it| it.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
    }

    /// Calls `job` with each index, and whether the observer has asked to stop. It is not generic, so
    /// that rayon is compiled once and not for each stage of each paper.
    fn for_each(&self, stage: &str, jobs: usize, job: &(dyn Fn(usize, bool) + Sync)) {
        let done = AtomicU64::new(0);
        let must_stop = AtomicBool::new(false);
        let report = |done: u64| {
            if Progress::new(stage, done, "jobs").of(jobs as u64).report(self.observer).is_err() {
                must_stop.store(true, Ordering::Relaxed);
            }
        };
        report(0);
        // Jobs are long and uneven, so an idle thread should be able to take any single one.
        (0..jobs).into_par_iter().with_max_len(1).for_each(|index| {
            let was_stopped = must_stop.load(Ordering::Relaxed);
            job(index, was_stopped);
            if !was_stopped {
                report(done.fetch_add(1, Ordering::Relaxed) + 1);
            }
        });
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").finish_non_exhaustive()
    }
}
