//! The search over a list of settings, so that every method is tuned alike.

use mdp_core::Seed;
use mdp_core::observe::Stopped;
use mdp_report::mean;

use crate::Runner;
use crate::runner::Trial;

/// The result of [`Runner::tune`].
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<S> {
    /// The candidate with the least mean loss; the first, if several tie.
    pub best: S,
    /// The mean loss of each candidate, in order.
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

impl Runner<'_> {
    /// Tries every candidate on the same `runs` seeds, and keeps the one with the least mean loss.
    /// `loss` gets the candidate, the run's index and its seed; an infinite loss rules a candidate out.
    ///
    /// The seeds come from a branch of `seed` that only tuning uses, so no reported run shares one.
    ///
    /// # Errors
    /// If a run fails, or no candidate has a finite loss.
    pub fn tune<S: Clone + Sync, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        candidates: &[S],
        runs: usize,
        loss: impl Fn(&S, usize, Seed) -> Result<f64, E> + Sync,
    ) -> Result<Tuned<S>, TuningError<E>> {
        self.tune_in_batches(stage, seed, candidates, runs, 1, |trials| {
            trials.iter().map(|trial| loss(trial.variant, trial.run, trial.seed)).collect()
        })
    }

    /// As [`Self::tune`], where `losses` gets up to `batch_size` trials and gives a loss for each.
    pub(crate) fn tune_in_batches<S: Clone + Sync, E: Send + From<Stopped>>(
        &self,
        stage: &str,
        seed: Seed,
        candidates: &[S],
        runs: usize,
        batch_size: usize,
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64, E>> + Sync,
    ) -> Result<Tuned<S>, TuningError<E>> {
        let seed = seed.child("tuning", 0);
        let results = self.run_in_batches(stage, seed, candidates, runs, batch_size, losses);
        let losses: Vec<f64> =
            results.map_err(TuningError::Run)?.iter().map(|runs| mean(runs)).collect();
        let usable = candidates.iter().zip(&losses).filter(|(_, loss)| loss.is_finite());
        let (best, _) = usable.min_by(|a, b| a.1.total_cmp(b.1)).ok_or(TuningError::NoCandidate)?;
        Ok(Tuned { best: best.clone(), losses })
    }
}
