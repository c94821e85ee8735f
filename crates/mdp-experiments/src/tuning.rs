//! The one search for settings, so that every method is tuned alike.

use mdp_core::Seed;
use mdp_core::observe::Stopped;
use mdp_report::mean;

use crate::{Runner, Trial};

/// A run is hopeless once its loss is this many times the best candidate's on the same seed.
const HOPELESS: f64 = 1.5;

/// Screening stops at this many candidates, since the best few differ too little for a few runs to tell.
const FINALISTS: usize = 4;

/// The result of a [`Search`].
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<S> {
    /// The candidate with the least mean loss; the first, if several tie.
    pub best: S,
    /// The mean loss of each candidate, in order. It is infinite for one that was ruled out or
    /// screened out.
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
    screens: bool,
}

impl Search {
    /// A search that gives each candidate so many `runs`.
    pub fn new(runs: usize) -> Self {
        Self { runs, batch_size: 1, drops_hopeless: false, screens: false }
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

    /// Screens each round by successive halving: after runs 1, 2, 4, 8 and so on, only the better half
    /// by mean loss goes on, but at least four. A candidate that is ruled out gets no more runs, and if
    /// that befalls all that went on, the others are screened again. The winner has had every run.
    #[must_use]
    pub fn screen(self) -> Self {
        Self { screens: true, ..self }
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
            // The verdict is the same whether or not the run stopped early.
            let bounded = |trials: &[Trial<S>]| {
                let trials = trials.iter().map(|it| Trial { hopeless: bounds[it.run], ..*it });
                let trials = Vec::from_iter(trials);
                let judge = |(loss, trial): (Result<f64, E>, &Trial<S>)| {
                    loss.map(|loss| if loss > trial.hopeless { f64::INFINITY } else { loss })
                };
                losses(&trials).into_iter().zip(&trials).map(judge).collect()
            };
            let results = if self.screens {
                self.halve(runner, stage, seed, &round, bounded)
            } else {
                runner.run_in_batches(stage, seed, &round, self.runs, self.batch_size, bounded)
            };
            for (candidate, runs) in round.into_iter().zip(results.map_err(TuningError::Run)?) {
                let loss = if runs.len() < self.runs { f64::INFINITY } else { mean(&runs) };
                means.push(loss);
                if loss.is_finite() && loss < least {
                    (best, least) = (Some(candidate), loss);
                    if self.drops_hopeless {
                        hopeless = runs.iter().map(|&loss| hopeless_loss(loss)).collect();
                    }
                }
            }
        }
    }

    /// As [`Self::run`], but it tries no candidate twice, and gives all that were not ruled out, with
    /// their losses, from the best down. `round` gets a number from 0 and the best so far, and gives
    /// `None` after the last.
    ///
    /// # Errors
    /// As [`Self::run`].
    pub fn rank<S: Clone + PartialEq + Sync, E: Send + From<Stopped>>(
        self,
        runner: Runner,
        seed: Seed,
        round: impl Fn(usize, Option<&S>) -> Option<Vec<S>>,
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64, E>> + Sync,
    ) -> Result<Vec<(S, f64)>, TuningError<E>> {
        let mut number = 0;
        let mut tried = Vec::new();
        let propose = |best: Option<&S>| {
            // An empty round would end the search, so one with nothing new is passed over.
            while let Some(mut candidates) = round(number, best) {
                number += 1;
                candidates.retain(|candidate| !tried.contains(candidate));
                if !candidates.is_empty() {
                    tried.extend_from_slice(&candidates);
                    return candidates;
                }
            }
            Vec::new()
        };
        let losses = self.run(runner, "", seed, propose, losses)?.losses;
        let mut ranking = Vec::from_iter(tried.into_iter().zip(losses));
        ranking.retain(|(_, loss)| loss.is_finite());
        ranking.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(ranking)
    }

    /// As [`Self::run`], but each run is a search of its own, and `propose` gets the run's index first.
    /// The trials of all runs share their batches. There is no screening.
    ///
    /// It gives each run's best candidate, or `None` where none has a finite loss.
    ///
    /// # Errors
    /// If a trial fails.
    pub fn run_separately<S: Sync, E: Send + From<Stopped>>(
        self,
        runner: Runner,
        stage: &str,
        seed: Seed,
        mut propose: impl FnMut(usize, Option<&S>) -> Vec<S>,
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64, E>> + Sync,
    ) -> Result<Vec<Option<S>>, E> {
        let seed = seed.child("tuning", 0);
        let mut best = Vec::from_iter((0..self.runs).map(|_| None));
        let mut least = vec![f64::INFINITY; self.runs];
        loop {
            let mut round = Vec::new();
            for run in 0..self.runs {
                let hopeless =
                    if self.drops_hopeless { hopeless_loss(least[run]) } else { f64::INFINITY };
                let candidates = propose(run, best[run].as_ref());
                round.extend(candidates.into_iter().map(|candidate| (candidate, run, hopeless)));
            }
            if round.is_empty() {
                return Ok(best);
            }
            let of_batch = |places: &[Trial<(S, usize, f64)>]| {
                let trials = places.iter().map(|place| {
                    let (candidate, run, hopeless) = place.variant;
                    Trial { hopeless: *hopeless, ..Trial::new(candidate, *run, seed) }
                });
                losses(&Vec::from_iter(trials))
            };
            // Batches of one size leave no small last one, whose lanes would stand idle.
            let size = round.len().div_ceil(round.len().div_ceil(self.batch_size.max(1)));
            let results = runner.run_in_batches(stage, seed, &round, 1, size, of_batch)?;
            for ((candidate, run, _), loss) in round.into_iter().zip(results.concat()) {
                if loss.is_finite() && loss < least[run] {
                    (best[run], least[run]) = (Some(candidate), loss);
                }
            }
        }
    }

    /// Runs a search of these `candidates`. `loss` gets one, the run's index and its seed.
    pub(crate) fn one_round<S: Clone + Sync, E: Send + From<Stopped>>(
        self,
        runner: Runner,
        stage: &str,
        seed: Seed,
        candidates: &[S],
        loss: impl Fn(&S, usize, Seed) -> Result<f64, E> + Sync,
    ) -> Result<Tuned<S>, TuningError<E>> {
        let mut left = candidates.to_vec();
        let losses = |trials: &[Trial<S>]| {
            trials.iter().map(|it| loss(it.variant, it.run, it.seed)).collect()
        };
        self.run(runner, stage, seed, |_| std::mem::take(&mut left), losses)
    }

    /// The losses of each candidate of the `round`, in as many runs as it has earned.
    fn halve<S: Sync, E: Send + From<Stopped>>(
        self,
        runner: Runner,
        stage: &str,
        seed: Seed,
        round: &[S],
        losses: impl Fn(&[Trial<S>]) -> Vec<Result<f64, E>> + Sync,
    ) -> Result<Vec<Vec<f64>>, E> {
        let mut results = vec![Vec::new(); round.len()];
        let is_in_contention = |runs: &[f64]| runs.iter().all(|loss| loss.is_finite());
        loop {
            let mut field =
                Vec::from_iter((0..round.len()).filter(|&at| is_in_contention(&results[at])));
            if field.is_empty() {
                return Ok(results);
            }
            for run in 0..self.runs {
                if run.is_power_of_two() {
                    let so_far = |at: usize| mean(&results[at][..run]);
                    field.sort_by(|&a, &b| so_far(a).total_cmp(&so_far(b)));
                    field.truncate(field.len().div_ceil(2).max(FINALISTS));
                }
                let due =
                    Vec::from_iter(field.iter().copied().filter(|&at| results[at].len() == run));
                let of_this_run = |places: &[Trial<usize>]| {
                    let trial =
                        |place: &Trial<usize>| Trial::new(&round[*place.variant], run, seed);
                    losses(&Vec::from_iter(places.iter().map(trial)))
                };
                let new =
                    runner.run_in_batches(stage, seed, &due, 1, self.batch_size, of_this_run)?;
                due.into_iter().zip(new).for_each(|(at, loss)| results[at].extend(loss));
                field.retain(|&at| is_in_contention(&results[at]));
            }
            if !field.is_empty() {
                return Ok(results);
            }
        }
    }
}

/// The loss past which a run is hopeless, where the best candidate lost `least`.
fn hopeless_loss(least: f64) -> f64 {
    if least > 0.0 { HOPELESS * least } else { f64::INFINITY }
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
        Search::new(runs).one_round(*self, stage, seed, candidates, loss)
    }
}
