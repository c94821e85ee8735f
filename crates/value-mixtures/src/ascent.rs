//! The paper's search: stochastic gradient ascent from random starts.

use mdp_core::observe::Stopped;
use mdp_core::simd::portable::{Simd, dispatch};
use mdp_core::{FeatureTable, Seed, ValueSet, parallel};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::data::Data;
use crate::level::Level;
use crate::progress::{Iteration, OnIteration};
use crate::{FitError, Fragments};

/// The levels are fitted on at most this many states, or this many for each fragment if that is more.
const SAMPLE: usize = 2048;
const SAMPLE_FOR_EACH_FRAGMENT: usize = 32;
/// This many states are assigned together, which keeps their tables in the cache.
const CHUNK: usize = 256;

/// The settings that only gradient ascent has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AscentSettings {
    pub(crate) iterations: usize,
    pub(crate) em_steps: usize,
    pub(crate) step_size: f64,
    pub(crate) restarts: usize,
}

impl Default for AscentSettings {
    fn default() -> Self {
        Self { iterations: 300, em_steps: 10, step_size: 1.0, restarts: 10 }
    }
}

/// Gradient ascent for one level, with settings that have been checked.
pub(crate) struct Ascent {
    pub(crate) fragments: usize,
    pub(crate) variance: Option<f64>,
    pub(crate) settings: AscentSettings,
}

impl Ascent {
    /// Fits `self.fragments` children under each of the frozen parents of `data`.
    pub(crate) fn fit_to(
        &self,
        data: &Data,
        seed: Seed,
        progress: OnIteration,
    ) -> Result<Fragments, FitError> {
        dispatch!(mdp_core::simd::level(), simd => self.fit_with(simd, data, seed, progress))
    }

    fn fit_with<S: Simd>(
        &self,
        simd: S,
        data: &Data,
        seed: Seed,
        progress: OnIteration,
    ) -> Result<Fragments, FitError> {
        let parents = data.parents.len();
        let states = data.values.state_count();
        let total = self.total_iterations(parents, states, !data.coordinates.is_empty());
        let report = |done, level: &Level<S>| {
            progress(Iteration { done, total, memberships: Some(&|| level.memberships()) })
        };
        let size = self.sample_size(parents);
        if states <= size {
            return self.likeliest(simd, data, seed, report);
        }
        let sample = data.sample(size, &mut seed.child("sample", 0).rng())?;
        let levels = self.likeliest(simd, &sample, seed, report)?.levels;
        let before = total - states.div_ceil(CHUNK);
        self.assign(simd, data, levels, seed, |done| {
            progress(Iteration { done: before + done, total, memberships: None })
        })
    }

    /// The best of the restarts.
    fn likeliest<S: Simd>(
        &self,
        simd: S,
        data: &Data,
        seed: Seed,
        mut report: impl FnMut(usize, &Level<S>) -> Result<(), Stopped>,
    ) -> Result<Fragments, FitError> {
        let values = &*data.values;
        let variance = self.variance.unwrap_or(data.default_variance());
        let mut best: Option<Fragments> = None;
        let mut done = 0;
        // From a random start, planes often settle on a trend across the true fragments. So each
        // restart is made again with the slopes held at 0 for the first quarter.
        let mut delays = vec![0];
        if !data.coordinates.is_empty() {
            delays.push(self.settings.iterations / 4);
        }
        let restarts =
            |delay: usize| (0..self.settings.restarts).map(move |restart| (delay, restart));
        for (delay, restart) in delays.into_iter().flat_map(restarts) {
            let rng = &mut seed.child("restart", restart).rng();
            let mut level = Level::new(simd, &data.parents, self.fragments, variance, rng);
            for iteration in 0..self.settings.iterations {
                if iteration == delay {
                    level = level.sloped(&data.coordinates);
                }
                let task = values.task(rng.random_range(0..values.task_count()));
                simd.vectorize(
                    #[inline(always)]
                    || {
                        let levels = level.levels(task, self.settings.em_steps);
                        level.ascend(task, &levels, self.settings.step_size);
                    },
                );
                done += 1;
                report(done, &level)?;
            }
            let fit = self.summarise(simd, &mut level, values, variance)?;
            if best.as_ref().is_none_or(|best| fit.log_likelihood() > best.log_likelihood()) {
                best = Some(fit);
            }
        }
        best.ok_or(FitError::Zero("restarts"))
    }

    /// The memberships that go with these `levels`. With the levels fixed, no state depends on another.
    fn assign<S: Simd>(
        &self,
        simd: S,
        data: &Data,
        levels: Vec<f64>,
        seed: Seed,
        mut report: impl FnMut(usize) -> Result<(), Stopped>,
    ) -> Result<Fragments, FitError> {
        let states = data.values.state_count();
        let tasks = data.values.task_count();
        let variance = self.variance.unwrap_or(data.default_variance());
        let fragments = data.parents.len() * self.fragments;
        let rng = &mut seed.child("assign", 0).rng();
        let mut order = Vec::from_iter(levels.chunks_exact(levels.len() / tasks).enumerate());
        order.shuffle(rng);
        let mut memberships = Vec::with_capacity(states * fragments);
        let mut total = 0.0;
        for (done, chunk) in (1..).zip(parallel::ranges(states, CHUNK)) {
            let Data { values, parents, coordinates, .. } = data.select(&Vec::from_iter(chunk))?;
            let mut level =
                Level::new(simd, &parents, self.fragments, variance, rng).sloped(&coordinates);
            simd.vectorize(
                #[inline(always)]
                || {
                    for &(task, levels) in
                        order.iter().cycle().take(self.settings.iterations.max(tasks))
                    {
                        level.ascend(values.task(task), levels, self.settings.step_size);
                    }
                    for &(task, levels) in &order {
                        total += level.log_likelihood(values.task(task), levels);
                    }
                },
            );
            memberships.extend(level.memberships());
            report(done)?;
        }
        if !total.is_finite() {
            return Err(FitError::Overflow);
        }
        let memberships = FeatureTable::dense(fragments, memberships)?;
        let log_likelihood = total / (tasks * states) as f64;
        Ok(Fragments { memberships, levels, variance, log_likelihood })
    }

    fn sample_size(&self, parents: usize) -> usize {
        SAMPLE.max(SAMPLE_FOR_EACH_FRAGMENT.saturating_mul(parents).saturating_mul(self.fragments))
    }

    /// The reports of progress in a fit of this many `states` under this many `parents`.
    pub(crate) fn total_iterations(
        &self,
        parents: usize,
        states: usize,
        has_slopes: bool,
    ) -> usize {
        let chunks = if states > self.sample_size(parents) { states.div_ceil(CHUNK) } else { 0 };
        // With slopes, each restart is made twice.
        let runs = self.settings.restarts.saturating_mul(if has_slopes { 2 } else { 1 });
        runs.saturating_mul(self.settings.iterations).saturating_add(chunks)
    }

    /// The fit that `level` stands for: its memberships, with the levels and the likelihood of every task.
    fn summarise<S: Simd>(
        &self,
        simd: S,
        level: &mut Level<S>,
        values: &ValueSet,
        variance: f64,
    ) -> Result<Fragments, FitError> {
        let mut all_levels = Vec::new();
        let mut total = 0.0;
        for task in values.tasks() {
            simd.vectorize(
                #[inline(always)]
                || {
                    let levels = level.levels(task, self.settings.em_steps);
                    total += level.log_likelihood(task, &levels);
                    all_levels.extend(levels);
                },
            );
        }
        if !total.is_finite() {
            return Err(FitError::Overflow);
        }
        Ok(Fragments {
            memberships: FeatureTable::dense(level.fragments(), level.memberships())?,
            levels: all_levels,
            variance,
            log_likelihood: total / (values.task_count() * values.state_count()) as f64,
        })
    }
}
