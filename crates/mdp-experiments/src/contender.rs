//! A method as an experiment sees it: a name, settings to tune, and a way to run them.

use std::fmt;

use mdp_core::learn::{LearnError, Learner};
use mdp_core::{Environment, Seed};

use crate::{Axis, Protocol};

/// One run of a [`Contender`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job<'a> {
    /// A value for each of the contender's axes, in order.
    pub settings: &'a [f64],
    /// The source of all the run's randomness.
    pub seed: Seed,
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

    /// For each of the `jobs`, the return of every episode, or what stopped that run.
    ///
    /// A job's result must depend on that job alone, and not on the others in its batch.
    fn run_batch(
        &self,
        protocol: &Protocol<'_, E>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Vec<f64>, LearnError>>;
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
    ) -> Vec<Result<Vec<f64>, LearnError>> {
        let train = |job: &Job| {
            protocol
                .train(job.seed, |environment, seed| (self.build)(job.settings, environment, seed))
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
    let (name, value) = ("number of settings", settings.len() as f64);
    settings.try_into().map_err(|_| LearnError::Setting {
        name,
        allowed: "that of the axes",
        value,
    })
}
