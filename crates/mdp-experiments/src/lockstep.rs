//! A contender whose runs and candidates learn in lockstep.

use std::fmt;

use mdp_core::learn::LearnError;
use mdp_core::learn::lockstep::{Batch, LANES, PackedMdp, Trained, Trainee, UpdateRule};
use mdp_core::{Environment, FiniteMdp, Seed, Simulated};

use crate::contender::one_for_each_axis;
use crate::{Axis, Contender, Job, Protocol, Run};

type Build<'a, R> = dyn Fn(&[f64], &PackedMdp, Seed) -> Result<Trainee<R>, LearnError> + Sync + 'a;

/// A [`Contender`] on a finite model, whose [`Trainee`]s a closure builds. Where a job asks for it,
/// their greedy policies are evaluated exactly.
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
    ) -> Vec<Result<Run, LearnError>> {
        let mdp = protocol.environment().simulator();
        train_in_lockstep(protocol, mdp, jobs, |job, model| {
            (self.build)(job.settings, model, job.seed)
        })
    }
}

/// Runs the `jobs` on `mdp`, each with the trainee that `build` makes for it.
pub(crate) fn train_in_lockstep<E: Environment, R: UpdateRule>(
    protocol: &Protocol<E>,
    mdp: &FiniteMdp,
    jobs: &[Job],
    mut build: impl FnMut(&Job, &PackedMdp) -> Result<Trainee<R>, LearnError>,
) -> Vec<Result<Run, LearnError>> {
    let model = match PackedMdp::new(mdp) {
        Ok(model) => model,
        Err(error) => return vec![Err(error); jobs.len()],
    };
    let mut batch = Batch::new(&model, protocol.step_limit).discount(protocol.discount);
    // Queues the next stretch of a run, or gives the run back if it is over.
    let go_on = |batch: &mut Batch<R, _>, trainee, index: usize, run: Run| {
        let Some(episodes) = protocol.next_stretch(&jobs[index], &run) else {
            return Ok(Some(run));
        };
        batch.push(trainee, episodes, (index, run)).map(|()| None)
    };
    let mut results = vec![Ok(None); jobs.len()];
    let mut waiting = 0..jobs.len();
    loop {
        // Only the trainees in the lanes exist, which bounds the memory on a large model.
        if batch.has_room()
            && let Some(index) = waiting.next()
        {
            results[index] = build(&jobs[index], &model)
                .and_then(|trainee| go_on(&mut batch, trainee, index, Run::default()));
        } else if let Some(Trained { trainee, tag: (index, mut run), scores, .. }) = batch.pop() {
            results[index] = scores.and_then(|scores| {
                scores.iter().for_each(|score| run.record(score.discounted_return, score.steps));
                run.evaluate(&jobs[index], protocol, || trainee.policy(&model))?;
                go_on(&mut batch, trainee, index, run)
            });
        } else {
            return results.into_iter().map(|run| run.map(Option::unwrap_or_default)).collect();
        }
    }
}

impl<R> fmt::Debug for Lockstep<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut contender = f.debug_struct("Lockstep");
        contender.field("name", &self.name).field("axes", &self.axes).finish_non_exhaustive()
    }
}
