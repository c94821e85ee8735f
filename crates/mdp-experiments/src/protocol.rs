//! Tuned learning curves, for any contender in any environment.

use std::fmt;

use mdp_core::learn::{LearnError, Learner, Rollout};
use mdp_core::observe::Stopped;
use mdp_core::{Environment, Rng, Seed};
use mdp_report::mean;

use crate::axis::candidates;
use crate::{Contender, Curves, CurvesError, Job, Runner, Search, Trial, TuningError};

/// The most runs of one stage, and the most returns that its curves hold, which take 8 GB.
const MAX_JOBS: f64 = 1e7;
const MAX_RETURNS: f64 = 1e9;

/// An environment, and how every [`Contender`] is tuned and measured in it.
pub struct Protocol<'a, E> {
    new_environment: Box<dyn Fn() -> E + Sync + 'a>,
    episodes: usize,
    pub(crate) step_limit: u32,
    pub(crate) discount: f64,
    candidates: usize,
    tuning_runs: usize,
    runs: usize,
}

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

impl<'a, E: Environment> Protocol<'a, E> {
    /// Runs of so many `episodes`, each of at most `step_limit` steps. Every run gets an environment
    /// of its own from `new_environment`.
    pub fn new(
        new_environment: impl Fn() -> E + Sync + 'a,
        episodes: usize,
        step_limit: u32,
    ) -> Self {
        Self {
            new_environment: Box::new(new_environment),
            episodes,
            step_limit,
            discount: 1.0,
            candidates: 32,
            tuning_runs: 5,
            runs: 20,
        }
    }

    /// Sets the discount of the measured returns. A learner has its own. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets how many settings each contender tries. The default is 32.
    #[must_use]
    pub fn candidates(self, candidates: usize) -> Self {
        Self { candidates, ..self }
    }

    /// Sets the runs of each candidate. The default is 5.
    #[must_use]
    pub fn tuning_runs(self, tuning_runs: usize) -> Self {
        Self { tuning_runs, ..self }
    }

    /// Sets the reported runs, at least 2. The default is 20.
    #[must_use]
    pub fn runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// A fresh environment, for a contender that runs its own batches.
    pub fn environment(&self) -> E {
        (self.new_environment)()
    }

    /// The episodes of a run.
    pub fn episodes(&self) -> usize {
        self.episodes
    }

    /// Begins one of the protocol's episodes, with its limit and its discount.
    ///
    /// # Errors
    /// If the environment fails.
    pub fn start<'e>(
        &self,
        environment: &'e mut E,
        rng: &mut Rng,
    ) -> Result<Rollout<'e, E>, LearnError> {
        Ok(Rollout::start(environment, self.step_limit, rng)?.discount(self.discount))
    }

    /// Trains one learner, and gives the return of every episode. `build` makes it from the
    /// environment and a seed for any first weights.
    ///
    /// # Errors
    /// If the learner cannot be built or diverges, or the environment fails.
    pub fn train<'l>(
        &self,
        seed: Seed,
        build: impl FnOnce(&E, Seed) -> Result<Box<dyn Learner<E> + 'l>, LearnError>,
    ) -> Result<Vec<f64>, LearnError> {
        let mut environment = self.environment();
        let mut learner = build(&environment, seed.child("learner", 0))?;
        let (mut rng, mut returns) = (seed.rng(), Vec::new());
        for _ in 0..self.episodes {
            let mut rollout = self.start(&mut environment, &mut rng)?;
            rollout.train(&mut *learner, &mut rng)?;
            returns.push(rollout.discounted_return());
        }
        Ok(returns)
    }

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
        let (name, batch_size) = (contender.name(), contender.batch_size());
        let candidates = candidates(contender.axes(), self.candidates)?;
        let loss = |trials: &[Trial<Vec<f64>>]| {
            let losses = self.run_batch(contender, trials).into_iter().map(|run| match run {
                Ok(returns) => Ok(-mean(&returns)),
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

        let (stage, best) = (format!("Learning: {name}"), std::slice::from_ref(&tuned.best));
        let runs = runner.run_in_batches(&stage, seed, best, self.runs, batch_size, |trials| {
            self.run_batch(contender, trials)
        })?;
        let episodes = (1..=self.episodes).map(|episode| episode as f64);
        let scores = tuned.losses.iter().map(|loss| loss.is_finite().then_some(-loss));
        Ok(TunedCurves {
            name: name.to_owned(),
            settings: contender.axes().iter().map(|axis| axis.name()).zip(tuned.best).collect(),
            search: candidates.into_iter().zip(scores).collect(),
            curves: Curves::new(episodes, runs.into_iter().flatten().collect())?,
        })
    }

    /// The contender's result for each of the `trials`, checked, since the contender may be anyone's.
    fn run_batch(
        &self,
        contender: &(impl Contender<E> + ?Sized),
        trials: &[Trial<Vec<f64>>],
    ) -> Vec<Result<Vec<f64>, ProtocolError>> {
        let jobs =
            Vec::from_iter(trials.iter().map(|it| Job { settings: it.variant, seed: it.seed }));
        let results = contender.run_batch(self, &jobs);
        if results.len() != jobs.len() {
            return vec![Err(ProtocolError::Batch); jobs.len()];
        }
        let checked = |result: Result<Vec<f64>, LearnError>| {
            let returns = result?;
            if returns.len() != self.episodes || !returns.iter().all(|it| it.is_finite()) {
                return Err(ProtocolError::Batch);
            }
            Ok(returns)
        };
        results.into_iter().map(checked).collect()
    }

    fn check(&self) -> Result<(), LearnError> {
        for (name, count) in [
            ("number of episodes", self.episodes),
            ("step limit", self.step_limit as usize),
            ("number of candidates", self.candidates),
            ("number of tuning runs", self.tuning_runs),
        ] {
            LearnError::check(name, "at least 1", count as f64, count >= 1)?;
        }
        let runs = self.runs as f64;
        LearnError::check(
            "number of runs",
            "from 2 to 10⁷",
            runs,
            (2.0..=MAX_JOBS).contains(&runs),
        )?;
        let jobs = self.candidates as f64 * self.tuning_runs as f64;
        LearnError::check(
            "number of candidates times tuning runs",
            "at most 10⁷",
            jobs,
            jobs <= MAX_JOBS,
        )?;
        let returns = runs * self.episodes as f64;
        LearnError::check(
            "number of runs times episodes",
            "at most 10⁹",
            returns,
            returns <= MAX_RETURNS,
        )?;
        LearnError::check_share("discount", self.discount)
    }
}

impl<E> fmt::Debug for Protocol<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Protocol")
            .field("episodes", &self.episodes)
            .field("step_limit", &self.step_limit)
            .field("discount", &self.discount)
            .field("candidates", &self.candidates)
            .field("tuning_runs", &self.tuning_runs)
            .field("runs", &self.runs)
            .finish_non_exhaustive()
    }
}
