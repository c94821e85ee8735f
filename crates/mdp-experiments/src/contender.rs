//! A method as an experiment sees it: a name, settings to tune, and a way to run them.

use std::fmt;

use mdp_core::learn::{LearnError, Learner};
use mdp_core::{Environment, Policy, Seed};

use crate::greedy::greedy_return;
use crate::{Axis, Protocol};

/// One run that a [`Contender`] is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Job<'a> {
    /// A value for each of the contender's axes, in order.
    pub settings: &'a [f64],
    /// The source of all the run's randomness.
    pub seed: Seed,
    /// The numbers of episodes after which to evaluate the greedy policy, for a contender that can do
    /// so exactly. They ascend to the end of the run. Tuning asks for none.
    pub checkpoints: &'a [usize],
    /// The return from which a policy counts as near the optimum. It is infinite if that is not known.
    pub target: f64,
    /// The optimal return of an episode, and the regret past which tuning has no use for the run.
    pub(crate) regret_limit: Option<(f64, f64)>,
}

impl<'a> Job<'a> {
    /// A run with these `settings`, which asks for no evaluation.
    pub fn new(settings: &'a [f64], seed: Seed) -> Self {
        Self { settings, seed, checkpoints: &[], target: f64::INFINITY, regret_limit: None }
    }

    /// Whether a run that began with these `returns` is ruled out whatever follows, and so may stop.
    pub fn is_hopeless(&self, returns: &[f64]) -> bool {
        let Some((optimum, limit)) = self.regret_limit else { return false };
        let mut regret = 0.0;
        returns.iter().any(|earned| {
            regret += optimum - earned;
            regret > limit
        })
    }
}

/// How one [`Job`] went.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The return of every episode.
    pub returns: Vec<f64>,
    /// The primitive steps of every episode.
    pub steps: Vec<u32>,
    /// The exact return of the greedy policy at the last of the [`Job::checkpoints`], if it is known.
    pub final_return: Option<f64>,
    /// The first checkpoint at which that return was at least the [`Job::target`].
    pub near_optimal_after: Option<usize>,
}

impl Run {
    /// Adds an episode.
    pub fn record(&mut self, discounted_return: f64, steps: u32) {
        self.returns.push(discounted_return);
        self.steps.push(steps);
    }

    /// Evaluates the greedy policy, if `job` asks for that after the episodes so far. `policy` gives
    /// any policy of the learner's on a model with starts, and its most probable actions are taken.
    ///
    /// # Errors
    /// Those of `policy`.
    pub fn evaluate<'m, E: Environment>(
        &mut self,
        job: &Job,
        protocol: &Protocol<E>,
        policy: impl FnOnce() -> Result<Policy<'m>, LearnError>,
    ) -> Result<(), LearnError> {
        self.evaluate_with(job, |floor| {
            greedy_return(&policy()?, protocol.discount, protocol.step_limit, floor)
        })
    }

    /// As [`Self::evaluate`], for a learner whose policy is not flat. `exact_return` gives the return
    /// within the step limit. If that is below its argument, it may give any number that is too.
    ///
    /// # Errors
    /// Those of `exact_return`.
    pub(crate) fn evaluate_with(
        &mut self,
        job: &Job,
        exact_return: impl FnOnce(f64) -> Result<f64, LearnError>,
    ) -> Result<(), LearnError> {
        let episodes = self.returns.len();
        let is_last = job.checkpoints.last() == Some(&episodes);
        let is_waiting = self.near_optimal_after.is_none() && job.target.is_finite();
        if !(is_last || (is_waiting && job.checkpoints.contains(&episodes))) {
            return Ok(());
        }
        let value = exact_return(if is_last { f64::NEG_INFINITY } else { job.target })?;
        if is_waiting && value >= job.target {
            self.near_optimal_after = Some(episodes);
        }
        if is_last {
            self.final_return = Some(value);
        }
        Ok(())
    }
}

/// A method that a [`Protocol`] can tune and measure in environments of type `E`.
///
/// [`Method`] makes one that trains any learner one by one, and [`Lockstep`](crate::Lockstep) one that
/// advances several together.
pub trait Contender<E: Environment>: Sync {
    /// What results call it.
    fn name(&self) -> &str;

    /// The settings to tune.
    fn axes(&self) -> &[Axis];

    /// The most jobs that [`Self::run_batch`] gets at once. The default is 1.
    fn batch_size(&self) -> usize {
        1
    }

    /// For each of the `jobs`, how the run went, or what stopped it.
    ///
    /// A job's result must depend on that job alone, and not on the others in its batch.
    fn run_batch(
        &self,
        protocol: &Protocol<'_, E>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>>;
}

type Build<'a, E> =
    dyn Fn(&[f64], &E, Seed) -> Result<Box<dyn Learner<E> + 'a>, LearnError> + Sync + 'a;

/// A [`Contender`] whose learners a closure builds. It trains them one by one.
pub struct Method<'a, E: Environment> {
    name: String,
    axes: Vec<Axis>,
    build: Box<Build<'a, E>>,
}

impl<'a, E: Environment> Method<'a, E> {
    /// `build` gets a value for each of the `axes`, the environment, and a seed for any first weights.
    pub fn new<const N: usize, L: Learner<E> + 'a>(
        name: impl Into<String>,
        axes: [Axis; N],
        build: impl Fn([f64; N], &E, Seed) -> Result<L, LearnError> + Sync + 'a,
    ) -> Self {
        let build: Box<Build<'a, E>> = Box::new(move |settings, environment, seed| {
            Ok(Box::new(build(one_for_each_axis(settings)?, environment, seed)?))
        });
        Self { name: name.into(), axes: axes.to_vec(), build }
    }
}

impl<E: Environment> Contender<E> for Method<'_, E> {
    fn name(&self) -> &str {
        &self.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, E>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>> {
        let train = |job: &Job| {
            protocol.train(job, |environment, seed| (self.build)(job.settings, environment, seed))
        };
        jobs.iter().map(train).collect()
    }
}

impl<E: Environment> fmt::Debug for Method<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut method = f.debug_struct("Method");
        method.field("name", &self.name).field("axes", &self.axes).finish_non_exhaustive()
    }
}

pub(crate) fn one_for_each_axis<const N: usize>(settings: &[f64]) -> Result<[f64; N], LearnError> {
    settings.try_into().map_err(|_| LearnError::Setting {
        name: "number of settings",
        allowed: "that of the axes",
        value: settings.len() as f64,
    })
}
