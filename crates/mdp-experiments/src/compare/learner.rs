//! A table plus features, as a contender.

use std::fmt;

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::learn::lockstep::{LANES, PackedMdp, StepSizes, Trainee, UpdateRule};
use mdp_core::learn::{Exploration, LearnError, QLearning};
use mdp_core::{FiniteMdp, Seed, Simulated};

use super::features::{Built, Source};
use super::task::Task;
use crate::lockstep::train_in_lockstep;
use crate::{Axis, Contender, Job, Protocol, Run};

/// The step size of the values, which the table and the features share.
const STEP_SIZE: Axis = Axis::logarithmic("step size", 0.02, 1.0);
const EPSILON: Axis = Axis::logarithmic("epsilon", 0.002, 0.5);
/// In units of one over the mean size of a reward.
const ACTOR_RATE: Axis = Axis::logarithmic("actor rate", 0.01, 20.0);
/// The features' part of each update over the table's.
pub(super) const FEATURE_ODDS: Axis = Axis::logarithmic("feature odds", 0.01, 100.0);
/// The features' share is a multiple of one over this, so that it and the table's are exact in `f32`.
/// Rounding errors would break ties that the table alone keeps.
const SHARE_GRID: f64 = 1024.0;
/// Several times the lanes, so that few stand idle at the end of a batch.
const BATCH_SIZE: usize = 5 * LANES;

/// The method that every representation is given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Learner {
    /// ε-greedy Q-learning.
    QLearning,
    /// Foster and Dayan's softmax actor-critic.
    ActorCritic,
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::QLearning => "q-learning",
            Self::ActorCritic => "actor-critic",
        })
    }
}

/// A job's settings by name.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub(super) step_size: f64,
    /// Q-learning's ε, or the actor's rate.
    pub(super) policy_rate: f64,
    pub(super) initial_value: f64,
    /// The part of each update that goes to the features. The rest goes to the table.
    pub(super) feature_share: f64,
}

impl Tuning {
    /// The axes that every contender has. [`FEATURE_ODDS`] may follow them.
    pub(super) fn axes(task: &Task, learner: Learner) -> Vec<Axis> {
        let policy_rate = if learner == Learner::QLearning { EPSILON } else { ACTOR_RATE };
        let [low, high] = task.initial_values;
        vec![STEP_SIZE, policy_rate, Axis::linear("initial value", low, high)]
    }

    pub(super) fn of(job: &Job) -> Self {
        let odds = job.settings.get(3).copied().unwrap_or(0.0);
        Self {
            step_size: job.settings[0],
            policy_rate: job.settings[1],
            initial_value: job.settings[2],
            feature_share: (SHARE_GRID * odds / (1.0 + odds)).round() / SHARE_GRID,
        }
    }
}

/// A learner with a table and, unless it is the baseline, some features.
pub(super) struct WithFeatures<'a> {
    task: &'a Task,
    learner: Learner,
    built: &'a Built,
    axes: Vec<Axis>,
}

impl<'a> WithFeatures<'a> {
    pub(super) fn new(task: &'a Task, learner: Learner, built: &'a Built) -> Self {
        let mut axes = Tuning::axes(task, learner);
        if !matches!(built.source, Source::Nothing) {
            axes.push(FEATURE_ODDS);
        }
        Self { task, learner, built, axes }
    }

    /// Runs the `jobs`. `tabular` makes a trainee without features, whose step sizes are set here.
    fn train<R: UpdateRule>(
        &self,
        protocol: &Protocol<Simulated<FiniteMdp>>,
        jobs: &[Job],
        tabular: impl Fn(Tuning, &PackedMdp, Seed) -> Result<Trainee<R>, LearnError>,
        step_sizes: impl Fn(Tuning) -> StepSizes,
    ) -> Vec<Result<Run, LearnError>> {
        let mdp = self.built.recoded.as_ref().unwrap_or(&self.task.mdp);
        let is_drawn = matches!(self.built.source, Source::Noise { .. });
        let mut shared: Option<(Seed, Trainee<R>)> = None;
        train_in_lockstep(protocol, mdp, jobs, |job, model| {
            let (seed, holder) = match shared.take() {
                Some((seed, holder)) if seed == job.seed || !is_drawn => (seed, holder),
                _ => (job.seed, self.feature_holder(model, job.seed)?),
            };
            let tuning = Tuning::of(job);
            let mut trainee = tabular(tuning, model, job.seed)?.with_features_of(&holder)?;
            shared = Some((seed, holder));

            let StepSizes { state, action } = step_sizes(tuning);
            let shares = [1.0 - tuning.feature_share, tuning.feature_share];
            for (parts, whole) in trainee.parts_mut().into_iter().zip([state, action]) {
                for ((_, step_size), share) in parts.zip(shares) {
                    *step_size = (share * whole) as f32;
                }
            }
            Ok(trainee)
        })
    }

    /// A trainee that only holds the features, for the others to share.
    fn feature_holder<R>(&self, model: &PackedMdp, seed: Seed) -> Result<Trainee<R>, LearnError> {
        let idle = StepSizes { state: 0.0, action: 0.0 };
        let features = self.built.source.features(model.mdp(), seed.child("noise", 0))?;
        let blocks = Vec::from_iter(features.iter().map(|table| (&**table, idle)));
        Trainee::new(model, idle, &blocks, 0.0, [0.0; 3], seed)
    }
}

impl<'m> Contender<Simulated<'m, FiniteMdp>> for WithFeatures<'_> {
    fn name(&self) -> &str {
        &self.built.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, Simulated<'m, FiniteMdp>>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>> {
        let Task { discount, reward_scale, .. } = *self.task;
        match self.learner {
            Learner::QLearning => {
                let tabular = |tuning: Tuning, model: &PackedMdp, seed| {
                    QLearning::tabular(0.0)
                        .exploration(Exploration::EpsilonGreedy(tuning.policy_rate))
                        .initial_value(tuning.initial_value)
                        .discount(discount)
                        .trainee(model, seed)
                };
                let step_sizes = |it: Tuning| StepSizes { state: 0.0, action: it.step_size };
                self.train(protocol, jobs, tabular, step_sizes)
            }
            Learner::ActorCritic => {
                let tabular = |tuning: Tuning, model: &PackedMdp, seed| {
                    let settings = ActorCritic::tabular(Rates { critic: 0.0, actor: 0.0 });
                    let mut trainee = settings.discount(discount).trainee(model, seed)?;
                    let [critic, _] = trainee.parts_mut();
                    critic.for_each(|(values, _)| values.fill(tuning.initial_value as f32));
                    Ok(trainee)
                };
                let step_sizes = |it: Tuning| StepSizes {
                    state: it.step_size,
                    action: it.policy_rate / reward_scale,
                };
                self.train(protocol, jobs, tabular, step_sizes)
            }
        }
    }
}
