//! EM for the mixture, from memberships that are already near the answer.
//!
//! The likelihood alone would give each state to the fragment with the nearest levels, and so the
//! near corner of a large room to the small room next door. A Dirichlet prior on each state's
//! memberships, as strong as all its values together, keeps the borders at the bottlenecks.

use mdp_core::math::exp;
use mdp_core::{FeatureTable, StateId, parallel};

use crate::cloud::Embedding;
use crate::priors::{Entry, Priors};
use crate::progress::{Iteration, OnIteration};
use crate::{FitError, Fragments};

/// The prior about halves the memberships' error in each round.
pub(crate) const ROUNDS: usize = 8;
/// The most tasks that are worked on at once, each with a table of its own.
const MOST_TASKS_AT_ONCE: usize = 8;
/// A thread adds up or takes logarithms of this many entries at a time.
const ENTRIES_IN_A_PIECE: usize = 1 << 13;

/// A fit of one level. Each task is measured from its own origin, in its own deviations.
pub(crate) struct Em<'a> {
    embedding: &'a Embedding<'a>,
    /// The frozen upper level, whose residuals are fitted.
    top: Option<&'a Fragments>,
    /// The levels above that one, which have had their share of the values too.
    higher: &'a [Fragments],
    priors: Priors,
    deviation: f64,
    variance: f64,
    /// πᵢ(x) πⱼ|ᵢ(x) for each entry of the priors.
    memberships: Vec<f64>,
}

impl<'a> Em<'a> {
    pub(crate) fn flat(embedding: &'a Embedding, priors: Priors, variance: Option<f64>) -> Self {
        let deviation = variance.map_or(embedding.scales.default_deviation(), f64::sqrt);
        let variance = variance.unwrap_or(deviation * deviation);
        let memberships = priors.entries.iter().map(|entry| entry.prior).collect();
        Self { embedding, top: None, higher: &[], priors, deviation, variance, memberships }
    }

    pub(crate) fn under(
        top: &'a Fragments,
        higher: &'a [Fragments],
        embedding: &'a Embedding,
        priors: Priors,
        variance: f64,
    ) -> Self {
        Self { top: Some(top), higher, ..Self::flat(embedding, priors, Some(variance)) }
    }

    pub(crate) fn fit(mut self, progress: OnIteration) -> Result<Fragments, FitError> {
        let states = self.embedding.values.state_count();
        let tasks = self.embedding.values.task_count();
        let fragments = self.priors.fragments;
        let entries = self.priors.entries.len();
        let mut levels =
            parallel::map(0..tasks, |task| self.levels(&self.values(task), &self.memberships))
                .concat();

        // Sums over the tasks keep their order, so the size of a batch changes no bit.
        let batch = parallel::threads().min(MOST_TASKS_AT_ONCE);
        let mut posteriors = vec![vec![0.0; entries]; batch];
        for done in 1..=ROUNDS {
            let log_memberships = self.log_memberships();
            let mut mean_posterior = vec![0.0; entries];
            for (levels, first) in levels.chunks_mut(batch * fragments).zip((0..).step_by(batch)) {
                let posteriors = &mut posteriors[..levels.len() / fragments];
                let work = levels.chunks_exact_mut(fragments).zip(&mut *posteriors).zip(first..);
                parallel::for_each(work, |((levels, posterior), task)| {
                    let values = self.values(task);
                    self.e_step(&values, levels, &log_memberships, posterior);
                    levels.copy_from_slice(&self.levels(&values, posterior));
                });
                parallel::for_each(
                    mean_posterior.chunks_mut(ENTRIES_IN_A_PIECE).enumerate(),
                    |(piece, means)| {
                        for posterior in &*posteriors {
                            for (mean, q) in
                                means.iter_mut().zip(&posterior[piece * ENTRIES_IN_A_PIECE..])
                            {
                                *mean += q / tasks as f64;
                            }
                        }
                    },
                );
            }
            self.update_memberships(&mean_posterior);
            progress(Iteration {
                done,
                total: ROUNDS,
                memberships: Some(&|| self.dense_memberships()),
            })?;
        }

        let log_memberships = self.log_memberships();
        let mut log_likelihood = -0.5 * libm::log(std::f64::consts::TAU);
        drop(posteriors);
        let totals = parallel::map(levels.chunks_exact(fragments).enumerate(), |(task, levels)| {
            self.e_step(&self.values(task), levels, &log_memberships, &mut vec![0.0; entries])
        });
        for ((task, levels), total) in levels.chunks_exact_mut(fragments).enumerate().zip(totals) {
            let deviation = self.embedding.scales.deviation(task, self.deviation);
            log_likelihood += (total / states as f64 - libm::log(deviation)) / tasks as f64;
            let origin =
                if self.top.is_some() { 0.0 } else { self.embedding.scales.tasks[task].origin() };
            levels.iter_mut().for_each(|level| *level = origin + *level * deviation);
        }
        if !(log_likelihood.is_finite() && self.variance.is_finite()) {
            return Err(FitError::Overflow);
        }
        let memberships = FeatureTable::dense(fragments, self.dense_memberships())?;
        Ok(Fragments { memberships, levels, variance: self.variance, log_likelihood })
    }

    /// The values of `task`, or what the upper levels leave of them.
    fn values(&self, task: usize) -> Vec<f64> {
        let Embedding { values, scales, .. } = self.embedding;
        let scale = scales.tasks[task];
        let deviation = scales.deviation(task, self.deviation);
        let stretch = scales.unit(task) / deviation;
        let mut values =
            Vec::from_iter(values.task(task).iter().map(|&v| stretch * scale.standardise(v)));
        if let Some(top_levels) = self.top.and_then(|top| top.levels().nth(task)) {
            for entry in &self.priors.entries {
                let level = top_levels[entry.fragment / self.priors.children];
                // The priors of one parent's children sum to the parent's membership.
                values[entry.state] -= entry.prior * (level - scale.origin()) / deviation;
            }
        }
        for level in self.higher {
            let Some(levels) = level.levels().nth(task) else { continue };
            for (state, value) in (0..).map(StateId).zip(&mut values) {
                *value -= level.features().row(state).dot(levels) / deviation;
            }
        }
        values
    }

    /// Writes the responsibilities q of equation 7 or 18. Returns Σₓ ln P[V(x)], less its constant.
    fn e_step(
        &self,
        values: &[f64],
        levels: &[f64],
        log_memberships: &[f64],
        posterior: &mut [f64],
    ) -> f64 {
        let (mut first, mut total) = (0, 0.0);
        for entries in self.priors.entries.chunk_by(|a, b| a.state == b.state) {
            let scores = &mut posterior[first..][..entries.len()];
            for (at, entry) in entries.iter().enumerate() {
                let gap = values[entry.state] - levels[entry.fragment];
                scores[at] = log_memberships[first + at] - 0.5 * gap * gap;
            }
            total += softmax(scores);
            first += entries.len();
        }
        total
    }

    /// The weighted means of equation 8 or 19. A fragment with no weight stays at the task's mean.
    fn levels(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.priors.fragments];
        for (entry, weight) in self.priors.entries.iter().zip(weights) {
            sums[entry.fragment].0 += weight * values[entry.state];
            sums[entry.fragment].1 += weight;
        }
        let mean = sums.iter().map(|sum| sum.0).sum::<f64>() / values.len() as f64;
        let level =
            |(sum, mass): (f64, f64)| if mass > f64::MIN_POSITIVE { sum / mass } else { mean };
        sums.into_iter().map(level).collect()
    }

    /// The M step under the prior p: πⱼ|ᵢ(x) ∝ pᵢⱼ(x) + the mean of qᵢⱼ(x) over the tasks.
    fn update_memberships(&mut self, mean_posterior: &[f64]) {
        let family = |entry: &Entry| (entry.state, entry.fragment / self.priors.children);
        let mut first = 0;
        for siblings in self.priors.entries.chunk_by(|a, b| family(a) == family(b)) {
            let count = |at: usize| siblings[at].prior + mean_posterior[first + at];
            let total: f64 = (0..siblings.len()).map(count).sum();
            for (at, entry) in siblings.iter().enumerate() {
                self.memberships[first + at] = entry.parent * count(at) / total;
            }
            first += siblings.len();
        }
    }

    fn log_memberships(&self) -> Vec<f64> {
        let mut logarithms = self.memberships.clone();
        parallel::for_each(logarithms.chunks_mut(ENTRIES_IN_A_PIECE), |piece| {
            piece.iter_mut().for_each(|entry| *entry = libm::log(*entry));
        });
        logarithms
    }

    fn dense_memberships(&self) -> Vec<f64> {
        let fragments = self.priors.fragments;
        let mut dense = vec![0.0; self.embedding.values.state_count() * fragments];
        for (entry, &membership) in self.priors.entries.iter().zip(&self.memberships) {
            dense[entry.state * fragments + entry.fragment] = membership;
        }
        dense
    }
}

/// Replaces one state's `scores` by their softmax, and returns ln Σ exp(score).
fn softmax(scores: &mut [f64]) -> f64 {
    // Most states have one fragment, and need no exponential.
    if let [only] = scores {
        return std::mem::replace(only, 1.0);
    }
    let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = exp(*score - largest));
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    largest + libm::log(sum)
}
