//! How the paper trains and measures an actor-critic. Goals and runs learn in lockstep.

use actor_critic::softmax::{ActorCritic, Rates, SoftmaxRule};
use mdp_core::learn::lockstep::{Batch, LANES, PackedMdp, Trained, Trainee};
use mdp_core::math::exp;
use mdp_core::{FeatureTable, Rng, Seed, StateId};
use mdp_experiments::Trial;
use mdp_experiments::paper::Result;
use mdp_report::mean;
use rand::RngExt;

use crate::evaluation::{Evaluator, Workspace};
use crate::settings::Learning;
use crate::world::World;

/// A move costs 1, unless it enters the goal.
pub(crate) const GOAL_REWARD: f64 = 0.0;
/// The bound of a run that is reported, and so never gives up.
pub(crate) const UNBOUNDED: f64 = f64::INFINITY;

impl Learning {
    /// A learner with a table and one block for each of the `features`. The first rates are the table's.
    pub(crate) fn learner(self, rates: &[Rates], features: &[&FeatureTable]) -> ActorCritic {
        let mut learner = ActorCritic::tabular(rates[0]).gain(self.gain);
        for (&block, &rates) in features.iter().zip(&rates[1..]) {
            learner = learner.augment(block.clone(), rates);
        }
        learner
    }

    pub(crate) fn checkpoints(self) -> usize {
        self.trials / self.checkpoint_every
    }
}

/// One maze, ready for learners.
pub(crate) struct Training<'a> {
    pub(crate) learning: Learning,
    pub(crate) model: PackedMdp<'a>,
    evaluator: Evaluator<'a>,
}

/// Which measurement comes next for a trainee.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    pub(crate) goal: StateId,
    pub(crate) curve: usize,
    pub(crate) number: usize,
}

impl<'a> Training<'a> {
    pub(crate) fn new(world: &'a World, learning: Learning) -> Result<Self> {
        let evaluator = Evaluator::new(&world.mdp, learning.time_out);
        Ok(Self { learning, model: PackedMdp::new(&world.mdp)?, evaluator })
    }

    /// The curve of each of a search's `trials`, on one in `stride` of the `goals`.
    pub(crate) fn trials<C: Copy>(
        &self,
        trials: &[Trial<C>],
        goals: &[StateId],
        stride: usize,
        learner: impl Fn(C) -> ActorCritic,
    ) -> Vec<Result<Vec<f64>>> {
        let goals = || goals.iter().copied().step_by(stride);
        let curve = |it: &Trial<C>| {
            self.run_over_goals(&learner(*it.variant), goals(), it.seed, it.hopeless)
        };
        trials.iter().map(curve).collect()
    }

    /// One simulation run: a new learner for each of the `goals`, and the mean of their curves. It
    /// gives up, with an infinite curve, once the mean steps are sure to be above `hopeless`.
    pub(crate) fn run_over_goals(
        &self,
        learner: &ActorCritic,
        goals: impl IntoIterator<Item = StateId>,
        seed: Seed,
        hopeless: f64,
    ) -> Result<Vec<f64>> {
        let Learning { time_out, checkpoint_every, .. } = self.learning;
        let goals = Vec::from_iter(goals);
        let mut measurements = Measurements::new(self, goals.len());
        let mut waiting = goals.into_iter().enumerate();
        let untrained = learner.trainee(&self.model, seed)?;
        let mut batch = Batch::new(&self.model, time_out);
        loop {
            while batch.has_room()
                && let Some((curve, goal)) = waiting.next()
            {
                let trainee = untrained.clone().seed(seed.child("goal", goal.index()));
                let first = Checkpoint { goal, curve, number: 0 };
                batch.push(trainee.goal(goal, GOAL_REWARD)?, checkpoint_every, first)?;
            }
            let Some(Trained { trainee, tag: checkpoint, scores, .. }) = batch.pop() else { break };
            scores?;
            let number = checkpoint.number + 1;
            if number < self.learning.checkpoints() {
                batch.push(
                    trainee.clone(),
                    checkpoint_every,
                    Checkpoint { number, ..checkpoint },
                )?;
            }
            measurements.add(trainee, checkpoint)?;
            if measurements.least_mean() > hopeless {
                return Ok(vec![f64::INFINITY]);
            }
        }
        Ok(mean_of_rows(&measurements.finish()?))
    }
}

/// Learning curves. Frozen actors wait here until there are enough to measure together.
pub(crate) struct Measurements<'a> {
    training: &'a Training<'a>,
    curves: Vec<Vec<f64>>,
    total: f64,
    frozen: Vec<Trainee<SoftmaxRule>>,
    checkpoints: Vec<Checkpoint>,
    workspace: Workspace,
}

impl<'a> Measurements<'a> {
    pub(crate) fn new(training: &'a Training<'a>, curves: usize) -> Self {
        Self {
            training,
            curves: vec![vec![0.0; training.learning.checkpoints()]; curves],
            total: 0.0,
            frozen: Vec::new(),
            checkpoints: Vec::new(),
            workspace: Workspace::default(),
        }
    }

    /// Adds the mean steps of the `frozen` actor to the point of a curve that `checkpoint` names.
    pub(crate) fn add(
        &mut self,
        frozen: Trainee<SoftmaxRule>,
        checkpoint: Checkpoint,
    ) -> Result<()> {
        self.frozen.push(frozen);
        self.checkpoints.push(checkpoint);
        if self.frozen.len() == LANES {
            self.measure()?;
        }
        Ok(())
    }

    /// The sum of the points of one `curve` that have been measured.
    pub(crate) fn sum(&self, curve: usize) -> f64 {
        self.curves[curve].iter().sum()
    }

    /// The mean of all points, if those that are still to come were 0.
    fn least_mean(&self) -> f64 {
        self.total / (self.curves.len() * self.training.learning.checkpoints()) as f64
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Vec<f64>>> {
        self.measure()?;
        Ok(self.curves)
    }

    fn measure(&mut self) -> Result<()> {
        let Training { model, evaluator, .. } = self.training;
        let policies = Trainee::policies(std::mem::take(&mut self.frozen), model)?;
        let goals = Vec::from_iter(self.checkpoints.iter().map(|checkpoint| checkpoint.goal));
        let steps = evaluator.mean_steps(&policies, &goals, &mut self.workspace);
        for (Checkpoint { curve, number, .. }, steps) in self.checkpoints.drain(..).zip(steps) {
            self.curves[curve][number] += steps;
            self.total += steps;
        }
        Ok(())
    }
}

/// Section 3.2's control: memberships from logits that are uniform in [0, 0.5).
pub(crate) fn random_memberships(fragments: usize, rng: &mut Rng) -> Vec<f64> {
    let odds: Vec<f64> = (0..fragments).map(|_| exp(rng.random_range(0.0..0.5))).collect();
    odds.iter().map(|share| share / odds.iter().sum::<f64>()).collect()
}

/// Random memberships for every state, as many as there are of these `fragments`.
pub(crate) fn random_like(fragments: &FeatureTable, seed: Seed) -> Result<FeatureTable> {
    let (rng, count) = (&mut seed.child("random fragments", 0).rng(), fragments.dimension());
    let rows = (0..fragments.state_count()).flat_map(|_| random_memberships(count, rng));
    Ok(FeatureTable::dense(count, rows.collect())?)
}

pub(crate) fn mean_of_rows(rows: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| mean(&rows.iter().map(|row| row[index]).collect::<Vec<_>>());
    (0..rows.first().map_or(0, Vec::len)).map(column).collect()
}
