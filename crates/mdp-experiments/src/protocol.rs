//! An environment, and the budgets that every contender gets in it.

use std::fmt;

use mdp_core::learn::{LearnError, Learner, Rollout};
use mdp_core::{Environment, Rng, Seed};

use crate::{Job, Run};

/// The most runs of one stage.
const MAX_JOBS: f64 = 1e7;
/// The most returns that the curves of a stage hold, which take 8 GB.
const MAX_RETURNS: f64 = 1e9;
/// How many times a tuning run is checked for being hopeless. Each check takes a learner out of its lane.
const HOPELESS_CHECKS: usize = 8;

/// An environment, and how every [`Contender`](crate::Contender) is tuned and measured in it.
pub struct Protocol<'a, E> {
    new_environment: Box<dyn Fn() -> E + Sync + 'a>,
    pub(crate) episodes: usize,
    pub(crate) step_limit: u32,
    pub(crate) discount: f64,
    pub(crate) candidates: usize,
    pub(crate) tuning_runs: usize,
    pub(crate) runs: usize,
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

    /// The most primitive steps of an episode.
    pub fn step_limit(&self) -> u32 {
        self.step_limit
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

    /// Trains one learner for `job`. `build` makes it from the environment and a seed for any first
    /// weights.
    ///
    /// # Errors
    /// If the learner cannot be built or diverges, or the environment fails.
    pub fn train<'l>(
        &self,
        job: &Job,
        build: impl FnOnce(&E, Seed) -> Result<Box<dyn Learner<E> + 'l>, LearnError>,
    ) -> Result<Run, LearnError> {
        let mut environment = self.environment();
        let mut learner = build(&environment, job.seed.child("learner", 0))?;
        self.train_in(&mut environment, job, &mut *learner, |_, _| Ok(()))
    }

    /// Runs the episodes of `job`, and calls `look` after each [stretch](Self::next_stretch).
    pub(crate) fn train_in<F: Environment, L: Learner<F> + ?Sized>(
        &self,
        environment: &mut F,
        job: &Job,
        learner: &mut L,
        look: impl Fn(&L, &mut Run) -> Result<(), LearnError>,
    ) -> Result<Run, LearnError> {
        let mut rng = job.seed.rng();
        let mut run = Run::default();
        while let Some(episodes) = self.next_stretch(job, &run) {
            for _ in 0..episodes {
                let mut rollout =
                    Rollout::start(environment, self.step_limit, &mut rng)?.discount(self.discount);
                let episode = rollout.train(learner, &mut rng)?;
                run.record(rollout.discounted_return(), episode.steps);
            }
            look(learner, &mut run)?;
        }
        Ok(run)
    }

    /// How many episodes `run` should take before it is looked at again, to be
    /// [evaluated](Run::evaluate) or given up. `None` once it is over.
    pub fn next_stretch(&self, job: &Job, run: &Run) -> Option<usize> {
        let done = run.returns.len();
        if done >= self.episodes || job.is_hopeless(&run.returns) {
            return None;
        }
        let checkpoint = job.checkpoints.iter().find(|&&checkpoint| checkpoint > done);
        let due = checkpoint.unwrap_or(&self.episodes) - done;
        if job.regret_limit.is_some() {
            return Some(due.min(self.episodes.div_ceil(HOPELESS_CHECKS)));
        }
        Some(due)
    }

    pub(crate) fn check(&self) -> Result<(), LearnError> {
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
