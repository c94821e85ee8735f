//! One search for a learner's settings, and the runs that measure its winner.

use std::sync::Mutex;

use mdp_core::Seed;
use mdp_core::learn::LearnError;
use mdp_experiments::paper::{Context, Result};
use mdp_experiments::{Search, Trial, TuningError};
use mdp_report::mean;

use crate::settings::Budget;
use crate::training::mean_of_rows;

/// A run stops once its loss is this many times the least so far, which rounding cannot explain.
const SURELY_WORSE: f64 = 1.0 + 1e-9;

pub(crate) struct OneSearch<'a, F> {
    pub(crate) context: Context<'a>,
    pub(crate) budget: Budget,
    /// Which of the budget's searches it is.
    pub(crate) number: usize,
    pub(crate) batch_size: usize,
    /// Gives the curve of each trial. It also gets the number of the search, and the stride of the goals.
    pub(crate) curves: &'a F,
}

impl<F> OneSearch<'_, F> {
    /// The best candidate, and the mean curve of its runs on fresh seeds. `round` gives the candidates
    /// of each round from 1, by the best so far, or `None` after the last.
    pub(crate) fn run<C: Clone + PartialEq + Sync>(
        &self,
        round: impl Fn(usize, Option<&C>) -> Option<Vec<C>>,
    ) -> Result<(C, Vec<f64>)>
    where
        F: Fn(&[Trial<C>], usize, usize) -> Vec<Result<Vec<f64>>> + Sync,
    {
        let measure = |candidate: &C| -> Result<(C, Vec<f64>)> {
            let curves = |trials: &[Trial<C>]| (self.curves)(trials, self.number, 1);
            let only = std::slice::from_ref(candidate);
            let runs = self.context.with_runner(|runner| {
                runner.run_in_batches(
                    "",
                    self.seed(),
                    only,
                    self.budget.runs,
                    self.batch_size,
                    curves,
                )
            })?;
            Ok((candidate.clone(), mean_of_rows(&runs[0])))
        };
        let mut measured = measure(&self.ranking(&round, true)?[0]);
        // Rates at the edge of stability may pass the search, and diverge on another goal.
        if has_diverged(&measured) {
            for candidate in &self.ranking(&round, false)?[1..] {
                measured = measure(candidate);
                if !has_diverged(&measured) {
                    break;
                }
            }
        }
        measured
    }

    /// The candidates that were not ruled out, from the best down. If `only_the_best` matters, a run
    /// stops once it cannot beat one that has finished. Which runs that stops depends on the threads,
    /// but the best is never among them.
    fn ranking<C: Clone + PartialEq + Sync>(
        &self,
        round: &impl Fn(usize, Option<&C>) -> Option<Vec<C>>,
        only_the_best: bool,
    ) -> Result<Vec<C>>
    where
        F: Fn(&[Trial<C>], usize, usize) -> Vec<Result<Vec<f64>>> + Sync,
    {
        let least = Mutex::new(f64::INFINITY);
        let losses = |trials: &[Trial<C>]| {
            let bound = least.lock().map_or(f64::INFINITY, |least| SURELY_WORSE * *least);
            let trials = Vec::from_iter(trials.iter().map(|it| it.bounded(bound)));
            let curves = (self.curves)(&trials, self.number, self.budget.goal_stride);
            let losses = Vec::from_iter(curves.into_iter().map(loss));
            if only_the_best && let Ok(mut least) = least.lock() {
                *least = losses.iter().flatten().copied().fold(*least, f64::min);
            }
            losses
        };
        let search = Search::new(1).batch_size(self.batch_size).drop_hopeless();
        let round = |number: usize, best: Option<&C>| round(number + 1, best);
        match self.context.with_runner(|runner| search.rank(runner, self.seed(), round, losses)) {
            Ok(ranking) => Ok(ranking.into_iter().map(|(candidate, _)| candidate).collect()),
            Err(TuningError::Run(error)) => Err(error),
            Err(other) => Err(other.to_string().into()),
        }
    }

    fn seed(&self) -> Seed {
        self.context.seed.child("search", self.number)
    }
}

/// The mean steps of a tuning run. Divergence rules the rates out.
fn loss(curve: Result<Vec<f64>>) -> Result<f64> {
    if has_diverged(&curve) { Ok(f64::INFINITY) } else { Ok(mean(&curve?)) }
}

fn has_diverged<T>(result: &Result<T>) -> bool {
    let error = result.as_ref().err().and_then(|error| error.downcast_ref());
    matches!(error, Some(LearnError::Diverged { .. }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_best_replaces_a_winner_that_diverges_although_its_run_was_stopped() {
        // A candidate is its own loss, and stops early as a learner does. The best diverges when measured.
        let curves = |trials: &[Trial<f64>], _, stride: usize| {
            let curve = |trial: &Trial<f64>| match *trial.variant {
                10.0 if stride == 1 => Err(LearnError::Diverged { step: 0 }.into()),
                steps => Ok(vec![if steps > trial.hopeless { f64::INFINITY } else { steps }]),
            };
            trials.iter().map(curve).collect::<Vec<Result<_>>>()
        };
        let budget = Budget { searches: 1, runs: 1, goal_stride: 2 };
        let context = Context::silent(Seed::new(0));
        let search = OneSearch { context, budget, number: 0, batch_size: 1, curves: &curves };
        let rounds = [vec![14.0], vec![10.0], vec![12.0, 11.0]];
        assert_eq!(
            search.run(|round, _| rounds.get(round - 1).cloned()).unwrap(),
            (11.0, vec![11.0])
        );
    }
}
