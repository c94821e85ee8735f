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
use crate::search::Choice;
use crate::settings::Learning;
use crate::world::World;

/// A move costs 1, unless it enters the goal.
pub(crate) const GOAL_REWARD: f64 = 0.0;
/// The bound of a run that is reported, and so never gives up.
pub(crate) const UNBOUNDED: f64 = f64::INFINITY;

/// This many goals are learned side by side. Their early checkpoints then come first, and show soonest
/// that a run is hopeless.
const GOALS_AT_ONCE: usize = 6 * LANES;
/// No actor is measured at under this share of the optimal steps, which allows for the measure's error.
const LEAST_SHARE: f64 = 0.99;
/// A time-out of this many times the optimal steps takes next to nothing off their mean.
const AMPLE_TIME: f64 = 10.0;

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
    /// For each goal, mean steps that no actor can get under.
    floors: Vec<f64>,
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
        let floor = |costs: &[f64]| {
            let is_ample =
                costs.iter().all(|cost| AMPLE_TIME * (cost + 1.0) <= f64::from(learning.time_out));
            // The costs leave out the last move, which every state but the goal must make.
            let steps = mean(costs) + 1.0 - 1.0 / costs.len() as f64;
            if is_ample { LEAST_SHARE * steps } else { 0.0 }
        };
        let floors = world.costs.tasks().map(floor).collect();
        Ok(Self { learning, model: PackedMdp::new(&world.mdp)?, evaluator, floors })
    }

    /// Mean steps that no actor can get under, on average over these `goals`.
    pub(crate) fn floor(&self, goals: impl Iterator<Item = StateId>) -> f64 {
        mean(&Vec::from_iter(goals.map(|goal| self.floors[goal.index()])))
    }

    /// The curve of each of a search's `trials`, on one in `stride` of the `goals`. A trial's choice
    /// changes the `printed` rates of the table and of the blocks of `features`.
    pub(crate) fn trials<const N: usize>(
        &self,
        trials: &[Trial<Choice>],
        goals: &[StateId],
        stride: usize,
        printed: [Rates; N],
        features: &[&FeatureTable],
    ) -> Vec<Result<Vec<f64>>> {
        let goals = || goals.iter().copied().step_by(stride);
        let curve = |trial: &Trial<Choice>| {
            let learner = self.learning.learner(&trial.variant.rates(printed), features);
            self.run_over_goals(&learner, goals(), trial.seed, trial.hopeless)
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
        let points = (goals.len() * self.learning.checkpoints()) as f64;
        let floor = self.floor(goals.iter().copied());
        let mut waiting = goals.into_iter().enumerate();
        let mut under_way = 0;
        let untrained = learner.trainee(&self.model, seed)?;
        let mut batch = Batch::new(&self.model, time_out);
        loop {
            while under_way < GOALS_AT_ONCE
                && let Some((curve, goal)) = waiting.next()
            {
                let trainee = untrained.clone().seed(seed.child("goal", goal.index()));
                let first = Checkpoint { goal, curve, number: 0 };
                batch.push(trainee.goal(goal, GOAL_REWARD)?, checkpoint_every, first)?;
                under_way += 1;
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
            } else {
                under_way -= 1;
            }
            measurements.add(trainee, checkpoint)?;
            if floor + measurements.total_excess / points > hopeless {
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
    /// For each curve and for all, by how much the points so far exceed their floors.
    excess: Vec<f64>,
    total_excess: f64,
    frozen: Vec<Trainee<SoftmaxRule>>,
    checkpoints: Vec<Checkpoint>,
    workspace: Workspace,
}

impl<'a> Measurements<'a> {
    pub(crate) fn new(training: &'a Training<'a>, curves: usize) -> Self {
        Self {
            training,
            curves: vec![vec![0.0; training.learning.checkpoints()]; curves],
            excess: vec![0.0; curves],
            total_excess: 0.0,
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

    /// By how much the points of one `curve` that have been measured exceed their floors, in all.
    pub(crate) fn excess(&self, curve: usize) -> f64 {
        self.excess[curve]
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Vec<f64>>> {
        self.measure()?;
        Ok(self.curves)
    }

    fn measure(&mut self) -> Result<()> {
        let Training { model, evaluator, floors, .. } = self.training;
        let policies = Trainee::policies(std::mem::take(&mut self.frozen), model)?;
        let goals = Vec::from_iter(self.checkpoints.iter().map(|checkpoint| checkpoint.goal));
        let steps = evaluator.mean_steps(&policies, &goals, &mut self.workspace);
        for (Checkpoint { goal, curve, number }, steps) in self.checkpoints.drain(..).zip(steps) {
            self.curves[curve][number] += steps;
            self.excess[curve] += steps - floors[goal.index()];
            self.total_excess += steps - floors[goal.index()];
        }
        Ok(())
    }
}

/// Section 3.2's control: memberships from logits that are uniform in [0, 0.5).
fn random_memberships(fragments: usize, rng: &mut Rng) -> Vec<f64> {
    let odds: Vec<f64> = (0..fragments).map(|_| exp(rng.random_range(0.0..0.5))).collect();
    odds.iter().map(|share| share / odds.iter().sum::<f64>()).collect()
}

/// Random memberships for every state, as many as there are of these `fragments`.
pub(crate) fn random_like(fragments: &FeatureTable, seed: Seed) -> Result<FeatureTable> {
    let rng = &mut seed.child("random fragments", 0).rng();
    let count = fragments.dimension();
    let rows = (0..fragments.state_count()).flat_map(|_| random_memberships(count, rng));
    Ok(FeatureTable::dense(count, rows.collect())?)
}

/// A random hierarchy over so many `states`, from its lowest level up. `children` has the fragments of
/// the top level, and then the children of each fragment, level by level.
pub(crate) fn random_hierarchy(
    states: usize,
    children: impl IntoIterator<Item = usize>,
    seed: Seed,
) -> Result<Vec<FeatureTable>> {
    let rng = &mut seed.rng();
    let mut levels = Vec::new();
    let mut parents = vec![1.0; states];
    for count in children {
        let mut shares = Vec::new();
        for parent in parents {
            shares.extend(random_memberships(count, rng).into_iter().map(|child| parent * child));
        }
        levels.insert(0, FeatureTable::dense(shares.len() / states, shares.clone())?);
        parents = shares;
    }
    Ok(levels)
}

pub(crate) fn mean_of_rows(rows: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| mean(&rows.iter().map(|row| row[index]).collect::<Vec<_>>());
    (0..rows.first().map_or(0, Vec::len)).map(column).collect()
}
