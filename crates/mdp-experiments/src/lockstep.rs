//! A contender whose runs and candidates learn in lockstep.

use std::fmt;

use mdp_core::learn::LearnError;
use mdp_core::learn::lockstep::{Batch, LANES, PackedMdp, Trained, Trainee, UpdateRule};
use mdp_core::{FiniteMdp, Seed, Simulated};

use crate::contender::one_for_each_axis;
use crate::{Axis, Contender, Job, Protocol};

type Build<'a, R> = dyn Fn(&[f64], &PackedMdp, Seed) -> Result<Trainee<R>, LearnError> + Sync + 'a;

/// A [`Contender`] on a finite model, whose [`Trainee`]s a closure builds.
pub struct Lockstep<'a, R> {
    name: String,
    axes: Vec<Axis>,
    build: Box<Build<'a, R>>,
}

impl<'a, R: UpdateRule> Lockstep<'a, R> {
    /// `build` gets a value for each of the `axes`, the model, and the seed of the run.
    pub fn new<const N: usize>(
        name: impl Into<String>,
        axes: [Axis; N],
        build: impl Fn([f64; N], &PackedMdp, Seed) -> Result<Trainee<R>, LearnError> + Sync + 'a,
    ) -> Self {
        let build: Box<Build<'a, R>> =
            Box::new(move |settings, model, seed| build(one_for_each_axis(settings)?, model, seed));
        Self { name: name.into(), axes: axes.to_vec(), build }
    }
}

impl<'m, R: UpdateRule> Contender<Simulated<'m, FiniteMdp>> for Lockstep<'_, R> {
    fn name(&self) -> &str {
        &self.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// More jobs than lanes, so that a lane whose run was short finds another.
    fn batch_size(&self) -> usize {
        2 * LANES
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, Simulated<'m, FiniteMdp>>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Vec<f64>, LearnError>> {
        let model = match PackedMdp::new(protocol.environment().simulator()) {
            Ok(model) => model,
            Err(error) => return vec![Err(error); jobs.len()],
        };
        let mut batch = Batch::new(&model, protocol.step_limit).discount(protocol.discount);
        let mut results = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            let trainee = (self.build)(job.settings, &model, job.seed);
            let pushed =
                trainee.and_then(|trainee| batch.push(trainee, protocol.episodes(), index));
            results.push(pushed.map(|()| Vec::new()));
        }
        while let Some(Trained { tag: index, scores, .. }) = batch.pop() {
            results[index] =
                scores.map(|scores| scores.iter().map(|it| it.discounted_return).collect());
        }
        results
    }
}

impl<R> fmt::Debug for Lockstep<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut contender = f.debug_struct("Lockstep");
        contender.field("name", &self.name).field("axes", &self.axes).finish_non_exhaustive()
    }
}
