//! The one search for settings, so that every method is tuned alike.

use mdp_core::Seed;
use mdp_core::observe::Stopped;
use mdp_report::mean;

use crate::{Runner, Trial};

/// A run is hopeless once it has lost so many times as much as the best candidate did on its seed.
const HOPELESS: f64 = 1.5;

/// The result of a [`Search`].
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<S> {
    /// The candidate with the least mean loss; the first, if several tie.
    pub best: S,
    /// The mean loss of each candidate, in order. It is infinite for one that was ruled out.
    pub losses: Vec<f64>,
}

/// Why a search found nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TuningError<E> {
    /// There was no candidate or no run, or every candidate diverged.
    #[error("no candidate setting has a finite loss")]
    NoCandidate,
    /// A run failed.
    #[error("a tuning run failed: {0}")]
    Run(E),
}

/// Tries rounds of candidates, all on the same seeds, and keeps the one with the least mean loss.
///
/// The seeds come from a branch that only tuning uses, so no reported run shares one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    runs: usize,
    batch_size: usize,
    drops_hopeless: bool,
}

impl Search {
    /// A search that gives each candidate so many `runs`.
    pub fn new(runs: usize) -> Self {
        Self { runs, batch_size: 1, drops_hopeless: false }
    }

    /// Sets the most trials whose losses are asked for at once. The default is 1.
    #[must_use]
    pub fn batch_size(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    /// Rules out a candidate that loses over 1.5 times as much in a run as the best of the earlier
    /// rounds did. A loss that only grows during a run can then stop at [`Trial::hopeless`].
    #[must_use]
    pub fn drop_hopeless(self) -> Self {
        Self { drops_hopeless: true, ..self }
    }

    /// Runs the search. `propose` gets the best candidate so far and gives the next round, or none to
    /// end. `losses` gives one for each trial, and an infinite one rules its candidate out.
    ///
    /// # Errors
    /// If a run fails, or no candidate has a finite loss.
    pub fn run<S: Sync, E: Send + From<Stopped>>(
        self,
        runner: Runner,
        stage: &str,
        seed: Seed,
        mut propose: impl FnMut(Option<&S>) -> Vec<S>,
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64, E>> + Sync,
    ) -> Result<Tuned<S>, TuningError<E>> {
        let seed = seed.child("tuning", 0);
        let (mut best, mut least) = (None, f64::INFINITY);
        let mut hopeless = vec![f64::INFINITY; self.runs];
        let mut means = Vec::new();
        loop {
            let round = propose(best.as_ref());
            if round.is_empty() {
                return Ok(Tuned { best: best.ok_or(TuningError::NoCandidate)?, losses: means });
            }
            let bounds = hopeless.clone();
            let bounded = |trials: &[Trial<S>]| {
                losses(&Vec::from_iter(
                    trials.iter().map(|it| Trial { hopeless: bounds[it.run], ..*it }),
                ))
            };
            let results =
                runner.run_in_batches(stage, seed, &round, self.runs, self.batch_size, bounded);
            for (candidate, runs) in round.into_iter().zip(results.map_err(TuningError::Run)?) {
                // The verdict is the same whether or not the run stopped early.
                let is_hopeless = runs.iter().zip(&bounds).any(|(loss, bound)| loss > bound);
                let loss = if is_hopeless { f64::INFINITY } else { mean(&runs) };
                means.push(loss);
                if loss.is_finite() && loss < least {
                    (best, least) = (Some(candidate), loss);
                    if self.drops_hopeless {
                        let bound =
                            |&loss: &f64| if loss > 0.0 { HOPELESS * loss } else { f64::INFINITY };
                        hopeless = runs.iter().map(bound).collect();
                    }
                }
            }
        }
    }
}

impl Runner<'_> {
    /// A [`Search`] of one round, of these `candidates`. `loss` gets the candidate, the run's index
    /// and its seed.
    ///
    /// # Errors
    /// As [`Search::run`].
    pub fn tune<S: Clone + Sync, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        candidates: &[S],
        runs: usize,
        loss: impl Fn(&S, usize, Seed) -> Result<f64, E> + Sync,
    ) -> Result<Tuned<S>, TuningError<E>> {
        let mut left = candidates.to_vec();
        let losses = |trials: &[Trial<S>]| {
            trials.iter().map(|it| loss(it.variant, it.run, it.seed)).collect()
        };
        Search::new(runs).run(*self, stage, seed, |_| std::mem::take(&mut left), losses)
    }
}
