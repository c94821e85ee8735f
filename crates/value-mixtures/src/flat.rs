//! The flat mixture of section 3, and the outer loop of every fit.

use mdp_core::simd::vectorized;
use mdp_core::{FeatureTable, Seed, ValueSet};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::data::Data;
use crate::level::Level;
use crate::{FitError, Fragments};

/// The levels are fitted on at most so many states, or so many for each fragment if that is more.
const SAMPLE: usize = 2048;
const SAMPLE_FOR_EACH_FRAGMENT: usize = 32;
/// So many states are assigned together, which keeps their tables in the cache.
const CHUNK: usize = 256;

/// The settings of Foster and Dayan's flat model, equations 4 to 9.
///
/// Each value is drawn from a mixture of Gaussians. The weights belong to the state and are the same
/// in every task; the means belong to the task. A fit takes time in proportion to
/// restarts × iterations × EM steps × states × fragments. Beyond 2,048 states, that is spent on a
/// random sample of them, and every state then climbs once more with the levels held fixed.
///
/// An infinite value, as where a goal cannot be reached, counts as one a little beyond all the
/// finite values of its task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlatMixture {
    pub(crate) fragments: usize,
    pub(crate) variance: Option<f64>,
    iterations: usize,
    em_steps: usize,
    step_size: f64,
    restarts: usize,
}

/// A fit in progress, after one step of gradient ascent.
pub struct Iteration<'a> {
    /// The steps taken so far, over all restarts and levels.
    pub done: usize,
    /// The steps of the whole fit.
    pub total: usize,
    pub(crate) level: &'a Level,
}

impl Iteration<'_> {
    /// The memberships as things stand in the current restart: for each state that is being
    /// fitted, a share for each fragment.
    pub fn memberships(&self) -> Vec<f64> {
        self.level.memberships()
    }
}

impl std::fmt::Debug for Iteration<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Iteration({} of {})", self.done, self.total)
    }
}

impl FlatMixture {
    /// A mixture of so many `fragments`, with defaults that suit values of any scale.
    pub fn new(fragments: usize) -> Self {
        Self {
            fragments,
            variance: None,
            iterations: 300,
            em_steps: 10,
            step_size: 1.0,
            restarts: 10,
        }
    }

    /// Sets the variance ω of every Gaussian. The default is (R/7)², where R is the mean range of
    /// the value functions. The paper's 10 suits only mazes of its own size.
    pub fn variance(self, variance: f64) -> Self {
        Self { variance: Some(variance), ..self }
    }

    /// Sets the steps of gradient ascent, each on one task drawn at random. The default is 300.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Sets the EM steps that find a task's levels. The default is the paper's 10.
    pub fn em_steps(self, em_steps: usize) -> Self {
        Self { em_steps, ..self }
    }

    /// Sets the step size of equation 9. The default is 1.
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size, ..self }
    }

    /// Sets the number of independent fits, of which the likeliest is kept. The default is 10; the
    /// paper makes 1.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Fits the mixture to `values`.
    ///
    /// # Errors
    /// On a setting out of range, more fragments than states, or values so large that their
    /// squares overflow.
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<Fragments, FitError> {
        self.fit_with_progress(values, seed, |_| {})
    }

    /// As [`Self::fit`], and calls `progress` after every iteration.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn fit_with_progress(
        &self,
        values: &ValueSet,
        seed: Seed,
        progress: impl FnMut(Iteration),
    ) -> Result<Fragments, FitError> {
        self.fit_to(&Data::new(values)?, seed, progress)
    }

    /// Fits `self.fragments` children under each of the frozen parents of `data`.
    pub(crate) fn fit_to(
        &self,
        data: &Data,
        seed: Seed,
        mut progress: impl FnMut(Iteration),
    ) -> Result<Fragments, FitError> {
        let (parents, states) = (data.parents.len(), data.values.state_count());
        self.check(parents, states)?;
        let total = self.total_iterations(parents, states);
        let mut report = |done, level: &Level| progress(Iteration { done, total, level });
        let size = self.sample_size(parents);
        if states <= size {
            return self.likeliest(data, seed, report);
        }
        let sample = data.sample(size, &mut seed.child("sample", 0).rng())?;
        let levels = self.likeliest(&sample, seed, &mut report)?.levels;
        let before = total - states.div_ceil(CHUNK);
        self.assign(data, levels, seed, |done, level| report(before + done, level))
    }

    /// The best of the restarts.
    fn likeliest(
        &self,
        data: &Data,
        seed: Seed,
        mut report: impl FnMut(usize, &Level),
    ) -> Result<Fragments, FitError> {
        let (values, variance) = (&*data.values, self.variance.unwrap_or(data.default_variance()));
        let mut best: Option<Fragments> = None;
        // From a random start, planes often settle on a trend across the true fragments. So each
        // restart is made again with the slopes held at 0 for the first quarter.
        let delays = [0, self.iterations / 4].into_iter().take(1 + data.coordinates.len());
        for (delay, restart) in
            delays.flat_map(|delay| (0..self.restarts).map(move |at| (delay, at)))
        {
            let rng = &mut seed.child("restart", restart).rng();
            let mut level = Level::new(&data.parents, self.fragments, variance, rng);
            for iteration in 0..self.iterations {
                if iteration == delay {
                    level = level.sloped(data.coordinates.clone());
                }
                let task = values.task(rng.random_range(0..values.task_count()));
                vectorized(
                    #[inline(always)]
                    || {
                        let levels = level.levels(task, self.em_steps);
                        level.ascend(task, &levels, self.step_size);
                    },
                );
                report(restart * self.iterations + iteration + 1, &level);
            }
            let fit = self.summarise(&mut level, values, variance)?;
            if best.as_ref().is_none_or(|best| fit.log_likelihood() > best.log_likelihood()) {
                best = Some(fit);
            }
        }
        best.ok_or(FitError::Zero("restarts"))
    }

    /// The memberships that go with these `levels`. With the levels fixed, no state depends on another.
    pub(crate) fn assign(
        &self,
        data: &Data,
        levels: Vec<f64>,
        seed: Seed,
        mut report: impl FnMut(usize, &Level),
    ) -> Result<Fragments, FitError> {
        let (states, tasks) = (data.values.state_count(), data.values.task_count());
        let variance = self.variance.unwrap_or(data.default_variance());
        let (fragments, rng) =
            (data.parents.len() * self.fragments, &mut seed.child("assign", 0).rng());
        let mut order = Vec::from_iter(levels.chunks_exact(levels.len() / tasks).enumerate());
        order.shuffle(rng);
        let (mut memberships, mut total) = (Vec::with_capacity(states * fragments), 0.0);
        for (done, first) in (1..).zip((0..states).step_by(CHUNK)) {
            let Data { values, parents, coordinates, .. } =
                data.select(&Vec::from_iter(first..states.min(first + CHUNK)))?;
            let mut level = Level::new(&parents, self.fragments, variance, rng).sloped(coordinates);
            vectorized(
                #[inline(always)]
                || {
                    for &(task, levels) in order.iter().cycle().take(self.iterations.max(tasks)) {
                        level.ascend(values.task(task), levels, self.step_size);
                    }
                    for &(task, levels) in &order {
                        total += level.log_likelihood(values.task(task), levels);
                    }
                },
            );
            memberships.extend(level.memberships());
            report(done, &level);
        }
        if !total.is_finite() {
            return Err(FitError::Overflow);
        }
        let memberships = FeatureTable::dense(fragments, memberships)?;
        Ok(Fragments {
            memberships,
            levels,
            variance,
            log_likelihood: total / (tasks * states) as f64,
        })
    }

    fn sample_size(&self, parents: usize) -> usize {
        SAMPLE.max(SAMPLE_FOR_EACH_FRAGMENT.saturating_mul(parents).saturating_mul(self.fragments))
    }

    /// The reports of progress in a fit of so many `states` under so many `parents`.
    pub(crate) fn total_iterations(&self, parents: usize, states: usize) -> usize {
        let chunks = if states > self.sample_size(parents) { states.div_ceil(CHUNK) } else { 0 };
        self.restarts.saturating_mul(self.iterations).saturating_add(chunks)
    }

    pub(crate) fn check(&self, parents: usize, states: usize) -> Result<(), FitError> {
        let counts = [
            ("fragments", self.fragments),
            ("iterations", self.iterations),
            ("EM steps", self.em_steps),
        ];
        if let Some((name, _)) = counts.into_iter().find(|&(_, count)| count == 0) {
            return Err(FitError::Zero(name));
        }
        for (name, value) in
            [("variance", self.variance.unwrap_or(1.0)), ("step size", self.step_size)]
        {
            if !(value > 0.0 && value.is_finite()) {
                return Err(FitError::NotPositive { name, value });
            }
        }
        let fragments = parents.saturating_mul(self.fragments);
        if fragments > states {
            return Err(FitError::TooManyFragments { fragments, states });
        }
        Ok(())
    }

    fn summarise(
        &self,
        level: &mut Level,
        values: &ValueSet,
        variance: f64,
    ) -> Result<Fragments, FitError> {
        let (mut all_levels, mut total) = (Vec::new(), 0.0);
        for task in values.tasks() {
            vectorized(
                #[inline(always)]
                || {
                    let levels = level.levels(task, self.em_steps);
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
