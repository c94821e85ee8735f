//! The flat mixture of section 3, and the outer loop of every fit.

use mdp_core::simd::vectorized;
use mdp_core::{FeatureTable, Seed, ValueSet};
use rand::RngExt;

use crate::level::Level;
use crate::{FitError, Fragments};

/// The default deviation is the values' mean range over this. On mazes of rooms, 4 and 10 both find
/// the rooms less often.
const RANGE_IN_DEVIATIONS: f64 = 7.0;

/// The settings of Foster and Dayan's flat model, equations 4 to 9.
///
/// Each value is drawn from a mixture of Gaussians. The weights belong to the state and are the same
/// in every task; the means belong to the task. A fit takes time in proportion to
/// restarts × iterations × EM steps × states × fragments.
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
    /// The memberships as things stand in the current restart: state by state, a share for each
    /// fragment.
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
    /// On a setting out of range, more fragments than states, or values that are infinite or so
    /// large that their squares are.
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
        self.fit_under(&[vec![1.0; values.state_count()]], values, seed, progress)
    }

    /// Fits `self.fragments` children under each of the frozen `parents`.
    pub(crate) fn fit_under(
        &self,
        parents: &[Vec<f64>],
        values: &ValueSet,
        seed: Seed,
        mut progress: impl FnMut(Iteration),
    ) -> Result<Fragments, FitError> {
        self.check(parents.len(), values)?;
        let variance = self.variance.unwrap_or_else(|| default_variance(values));
        let mut best: Option<Fragments> = None;
        for restart in 0..self.restarts {
            let rng = &mut seed.child("restart", restart).rng();
            let mut level = Level::new(parents, self.fragments, variance, rng);
            for iteration in 0..self.iterations {
                let task = values.task(rng.random_range(0..values.task_count()));
                vectorized(
                    #[inline(always)]
                    || {
                        let levels = level.levels(task, self.em_steps);
                        level.ascend(task, &levels, self.step_size);
                    },
                );
                let done = restart * self.iterations + iteration + 1;
                progress(Iteration { done, total: self.total_iterations(), level: &level });
            }
            let fit = self.summarise(&mut level, values, variance)?;
            if best.as_ref().is_none_or(|best| fit.log_likelihood() > best.log_likelihood()) {
                best = Some(fit);
            }
        }
        best.ok_or(FitError::Zero("restarts"))
    }

    pub(crate) fn total_iterations(&self) -> usize {
        self.restarts.saturating_mul(self.iterations)
    }

    pub(crate) fn check(&self, parents: usize, values: &ValueSet) -> Result<(), FitError> {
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
        let (fragments, states) = (parents.saturating_mul(self.fragments), values.state_count());
        if fragments > states {
            return Err(FitError::TooManyFragments { fragments, states });
        }
        match values.tasks().flatten().position(|value| value.is_infinite()) {
            Some(at) => Err(FitError::InfiniteValue { task: at / states, state: at % states }),
            None => Ok(()),
        }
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

fn default_variance(values: &ValueSet) -> f64 {
    let range = |task: &[f64]| {
        let (low, high) =
            task.iter().fold((task[0], task[0]), |(low, high), &v| (v.min(low), v.max(high)));
        high - low
    };
    let deviation =
        values.tasks().map(range).sum::<f64>() / values.task_count() as f64 / RANGE_IN_DEVIATIONS;
    // Constant values have no scale, and any variance fits them alike.
    if deviation > 0.0 { deviation * deviation } else { 1.0 }
}
