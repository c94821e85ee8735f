//! Seeded jobs, spread over threads.

use std::fmt;

use mdp_core::Seed;
use rayon::prelude::*;

/// Hears how far a [`Runner`] has come.
pub trait Progress: Sync {
    /// A stage of `jobs` jobs begins.
    fn begin(&self, stage: &str, jobs: usize);
    /// One job is done. Any thread may call this.
    fn advance(&self);
}

/// Runs independent jobs on the current rayon pool, with results that do not depend on its size.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    progress: Option<&'a dyn Progress>,
}

impl<'a> Runner<'a> {
    /// A runner that reports to `progress`.
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self { progress: Some(progress) }
    }

    /// A runner that reports nothing.
    pub fn silent() -> Self {
        Self { progress: None }
    }

    /// Calls `job` with each index below `jobs` and a seed of its own, and returns the results in
    /// order. `stage` only labels the progress: stages that share a `seed` share their streams.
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
        self.progress.inspect(|progress| progress.begin(stage, jobs));
        let run = |index| {
            let result = job(index, seed.child("job", index));
            self.progress.inspect(|progress| progress.advance());
            result
        };
        // Jobs are long and uneven, so an idle thread should be able to take any single one.
        let results: Vec<Result<T, E>> =
            (0..jobs).into_par_iter().with_max_len(1).map(run).collect();
        results.into_iter().collect()
    }

    /// Runs each of the `variants` so many times, and returns each variant's results in order.
    /// The same run has the same seed in every variant, which pairs them.
    ///
    /// # Errors
    /// As [`Self::run`].
    pub fn run_each<V: Sync, T: Send, E: Send>(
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
    pub(crate) fn run_in_batches<V: Sync, T: Send, E: Send>(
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
        let trial = |index: usize| {
            let run = index % runs;
            Trial { variant: &variants[index / runs], run, seed: seed.child("run", run) }
        };
        let batches = self.run(stage, seed, count.div_ceil(size), |index, _| {
            let trials = Vec::from_iter((index * size..count).take(size).map(trial));
            batch(&trials).into_iter().collect::<Result<Vec<T>, E>>()
        })?;
        let mut results = batches.into_iter().flatten();
        Ok(variants.iter().map(|_| results.by_ref().take(runs).collect()).collect())
    }
}

/// One run of one variant.
pub(crate) struct Trial<'a, V> {
    pub(crate) variant: &'a V,
    pub(crate) run: usize,
    pub(crate) seed: Seed,
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("silent", &self.progress.is_none()).finish()
    }
}
