//! The two learners behind one interface, and the settings that are tuned.

use std::fmt;

use actor_critic::softmax::{self, ActorCritic, Rates};
use mdp_core::learn::{self, Exploration, QAgent, QLearning, Rollout};
use mdp_core::math::exp;
use mdp_core::{FeatureTable, FiniteMdp, Policy, Rng, Simulated};

use super::CompareError;
use super::task::Task;

pub(super) const STEP_SIZES: [f64; 2] = [0.02, 1.0];
pub(super) const EPSILONS: [f64; 2] = [0.002, 0.5];
pub(super) const ACTOR_RATES: [f64; 2] = [0.01, 20.0];
/// The features' part of each step over the table's.
pub(super) const FEATURE_ODDS: [f64; 2] = [0.01, 100.0];

/// The method that every representation is given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Learner {
    /// ε-greedy Q-learning, from values of 0.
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

/// The settings that tuning chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// Of the values, for the table and the features together.
    pub step_size: f64,
    /// Q-learning's ε, or the actor's rate times the mean size of a reward.
    pub policy_rate: f64,
    /// The part of each update that goes to the features. The rest goes to the table.
    pub feature_share: f64,
}

impl Tuning {
    /// The settings at a `point` of the unit cube, whose axes are logarithmic.
    pub(super) fn at(point: [f64; 3], learner: Learner, has_features: bool) -> Self {
        let along = |[low, high]: [f64; 2], at: f64| high * exp((1.0 - at) * libm::log(low / high));
        let policy_rates = if learner == Learner::QLearning { EPSILONS } else { ACTOR_RATES };
        let odds = if has_features { along(FEATURE_ODDS, point[2]) } else { 0.0 };
        Self {
            step_size: along(STEP_SIZES, point[0]),
            policy_rate: along(policy_rates, point[1]),
            // Both parts are then exact. Rounding would break ties that the table alone keeps.
            feature_share: (1024.0 * odds / (1.0 + odds)).round() / 1024.0,
        }
    }
}

pub(super) enum AnyLearner {
    Q(QAgent),
    Softmax(softmax::Agent),
}

/// `None` stands for divergence, which rules out a setting but not the comparison.
type Learned<T> = Result<Option<T>, CompareError>;

fn unless_diverged<T>(result: Result<T, learn::LearnError>) -> Learned<T> {
    match result {
        Err(learn::LearnError::Diverged { .. }) => Ok(None),
        other => other.map(Some).map_err(CompareError::learning),
    }
}

impl AnyLearner {
    pub(super) fn new(
        learner: Learner,
        Tuning { step_size, policy_rate, feature_share }: Tuning,
        features: Option<&FeatureTable>,
        mdp: &FiniteMdp,
        task: &Task,
    ) -> Result<Self, CompareError> {
        let (features, table_share) = (features.into_iter().cloned(), 1.0 - feature_share);
        match learner {
            Learner::QLearning => {
                let table = QLearning::tabular(step_size * table_share)
                    .exploration(Exploration::EpsilonGreedy(policy_rate))
                    .discount(task.discount);
                let all = features
                    .fold(table, |all, block| all.augment(block, step_size * feature_share));
                all.agent(mdp).map(Self::Q).map_err(CompareError::learning)
            }
            Learner::ActorCritic => {
                let rates = |share| Rates {
                    critic: share * step_size,
                    actor: share * policy_rate / task.reward_scale,
                };
                let table = ActorCritic::tabular(rates(table_share)).discount(task.discount);
                let all =
                    features.fold(table, |all, block| all.augment(block, rates(feature_share)));
                all.agent(mdp).map(Self::Softmax).map_err(CompareError::learning)
            }
        }
    }

    /// Learns from one episode, and gives its discounted return and its steps.
    pub(super) fn episode(
        &mut self,
        mdp: &FiniteMdp,
        task: &Task,
        rng: &mut Rng,
    ) -> Learned<(f64, u32)> {
        let learner: &mut dyn learn::Learner<_> = match self {
            Self::Q(agent) => agent,
            Self::Softmax(agent) => agent,
        };
        let mut environment = Simulated::new(mdp);
        let rollout = Rollout::start(&mut environment, task.step_limit, rng);
        let mut rollout = rollout.map_err(CompareError::learning)?.discount(task.discount);
        let episode = unless_diverged(rollout.train(learner, rng))?;
        Ok(episode.map(|episode| (rollout.discounted_return(), episode.steps)))
    }

    /// The policy that takes a best or most probable action, and picks evenly among ties.
    pub(super) fn greedy<'a>(&self, mdp: &'a FiniteMdp) -> Learned<Policy<'a>> {
        let soft = match self {
            Self::Q(agent) => return unless_diverged(agent.policy(mdp)),
            Self::Softmax(agent) => unless_diverged(agent.policy(mdp))?,
        };
        let harden = |soft: Policy| {
            let row = |state| {
                let shares = soft.probabilities(state);
                let best = shares.iter().copied().fold(0.0, f64::max);
                let ties = shares.iter().filter(|&&share| share == best).count() as f64;
                shares.iter().map(move |&share| f64::from(share == best) / ties)
            };
            Policy::new(mdp, mdp.states().flat_map(row).collect()).map_err(CompareError::learning)
        };
        soft.map(harden).transpose()
    }
}
