//! Tuned learning curves, for any contender in any environment.

use mdp_core::learn::LearnError;
use mdp_core::observe::Stopped;
use mdp_core::{Environment, Seed};
use mdp_report::mean;

use crate::axis::candidates;
use crate::{
    Contender, Curves, CurvesError, Job, Protocol, Run, Runner, Search, Trial, TuningError,
};

/// What [`Protocol::run`] found for one contender.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TunedCurves {
    /// The contender's name.
    pub name: String,
    /// The name of each axis, with the value that tuning chose.
    pub settings: Vec<(&'static str, f64)>,
    /// Each candidate's values, with its mean return in tuning, or `None` if it diverged.
    pub search: Vec<(Vec<f64>, Option<f64>)>,
    /// The return of each reported run in every episode, counted from 1.
    pub curves: Curves,
}

/// Why a contender has no curves.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum ProtocolError {
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error("every candidate setting diverged; tune over smaller step sizes")]
    AllDiverged,
    #[error("a batch must give one result for each job, with a finite return for each episode")]
    Batch,
    #[error(transparent)]
    Curves(#[from] CurvesError),
}

impl<E: Environment> Protocol<'_, E> {
    /// Tunes `contender` for the highest mean return, and then runs its best settings on seeds that
    /// tuning has not seen. A candidate that diverges in any of its runs is ruled out.
    ///
    /// Contenders that get the same `seed` have the same budget and the same seeds, so their curves
    /// are paired, as [`Curves::minus`] needs.
    ///
    /// # Errors
    /// On a setting out of range, or if a run fails or every candidate diverges. A reported run that
    /// diverges is an error too, since leaving it out would flatter the contender.
    pub fn run(
        &self,
        contender: &(impl Contender<E> + ?Sized),
        seed: Seed,
        runner: Runner,
    ) -> Result<TunedCurves, ProtocolError> {
        self.check()?;
        let name = contender.name();
        let batch_size = contender.batch_size();
        let candidates = candidates(contender.axes(), self.candidates)?;
        let run = |trials: &[Trial<Vec<f64>>]| {
            let jobs = Vec::from_iter(trials.iter().map(|it| Job::new(it.variant, it.seed)));
            self.run_batch(contender, &jobs)
        };
        let loss = |trials: &[Trial<Vec<f64>>]| {
            let losses = run(trials).into_iter().map(|run| match run {
                Ok(run) => Ok(-mean(&run.returns)),
                Err(ProtocolError::Learn(LearnError::Diverged { .. })) => Ok(f64::INFINITY),
                Err(other) => Err(other),
            });
            losses.collect()
        };
        let stage = format!("Tuning: {name}");
        let mut left = candidates.clone();
        let tuned = Search::new(self.tuning_runs)
            .batch_size(batch_size)
            .run(runner, &stage, seed, |_| std::mem::take(&mut left), loss)
            .map_err(|error| match error {
                TuningError::NoCandidate => ProtocolError::AllDiverged,
                TuningError::Run(cause) => cause,
            })?;

        let stage = format!("Learning: {name}");
        let best = std::slice::from_ref(&tuned.best);
        let runs = runner.run_in_batches(&stage, seed, best, self.runs, batch_size, run)?;
        let episodes = (1..=self.episodes).map(|episode| episode as f64);
        let scores = tuned.losses.iter().map(|loss| loss.is_finite().then_some(-loss));
        Ok(TunedCurves {
            name: name.to_owned(),
            settings: contender.axes().iter().map(|axis| axis.name()).zip(tuned.best).collect(),
            search: candidates.into_iter().zip(scores).collect(),
            curves: Curves::new(
                episodes,
                runs.into_iter().flatten().map(|run| run.returns).collect(),
            )?,
        })
    }

    /// The contender's result for each of the `jobs`, checked, since the contender may be anyone's.
    pub(crate) fn run_batch(
        &self,
        contender: &(impl Contender<E> + ?Sized),
        jobs: &[Job],
    ) -> Vec<Result<Run, ProtocolError>> {
        let results = contender.run_batch(self, jobs);
        if results.len() != jobs.len() {
            return vec![Err(ProtocolError::Batch); jobs.len()];
        }
        let checked = |(result, job): (Result<Run, LearnError>, &Job)| {
            let run = result?;
            let is_whole = run.returns.len() == self.episodes || job.is_hopeless(&run.returns);
            let is_finite = run.returns.iter().chain(&run.final_return).all(|it| it.is_finite());
            if !is_whole || !is_finite || run.steps.len() != run.returns.len() {
                return Err(ProtocolError::Batch);
            }
            Ok(run)
        };
        results.into_iter().zip(jobs).map(checked).collect()
    }
}
