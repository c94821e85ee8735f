//! Flat Q-learning, and what learners share.
//!
//! ```
//! use mdp_core::learn::{Episodic, Exploration, QLearning};
//! use mdp_core::{ActionId, MdpBuilder, Outcome, Seed, StateId};
//!
//! // A loop that pays 1 for ever is worth 10, however early each episode is cut.
//! let mut builder = MdpBuilder::new(1);
//! builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)])?;
//! let mdp = builder.build()?;
//!
//! let settings = QLearning::tabular(0.5).discount(0.9).exploration(Exploration::EpsilonGreedy(0.2));
//! let (mut agent, mut rng) = (settings.agent(&mdp)?, Seed::new(0).rng());
//! for _ in 0..200 {
//!     agent.episode(&mdp, 5, &mut rng)?;
//! }
//! assert!((agent.values(&mdp)?[0] - 10.0).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod episodic;
mod exploration;
mod q_learning;

pub use episodic::Episodic;
pub use exploration::Exploration;
pub use q_learning::{QAgent, QLearning};

use crate::StateId;

/// A learner has diverged once an error is so many times the largest reward that it has seen.
/// Weights can swing ever wider for a long time before they overflow.
const DIVERGENCE: f64 = 1e12;

/// How one episode went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode {
    /// The primitive actions taken.
    pub steps: u32,
    /// The sum of the rewards, without discount.
    pub reward: f64,
    /// Whether it ended within its limit.
    pub finished: bool,
}

/// Why an agent was not built, or stopped learning.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum LearnError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("the features have {rows} rows, but the model has {states} states")]
    FeatureRows { rows: usize, states: usize },
    #[error("the agent was built for a model with other states or actions")]
    OtherModel,
    #[error("the model has no state {0}")]
    UnknownState(StateId),
    #[error(
        "learning had diverged by step {step}; lower the step sizes or scale the features down"
    )]
    Diverged { step: u64 },
}

impl LearnError {
    /// Checks that a setting is finite and not negative.
    ///
    /// # Errors
    /// If it is not.
    pub fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        let error = Self::Setting { name, allowed: "finite and not negative", value };
        (value >= 0.0 && value.is_finite()).then_some(()).ok_or(error)
    }

    /// Checks that a setting is in [0, 1].
    ///
    /// # Errors
    /// If it is not.
    pub fn check_share(name: &'static str, value: f64) -> Result<(), Self> {
        let error = Self::Setting { name, allowed: "in [0, 1]", value };
        (0.0..=1.0).contains(&value).then_some(()).ok_or(error)
    }
}

/// Tells temporal-difference errors that have run away from those of a model with large rewards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DivergenceWatch {
    scale: f64,
}

impl DivergenceWatch {
    /// Takes note of a reward or an initial value.
    #[inline(always)]
    pub fn saw(&mut self, reward: f64) {
        if reward.abs() > self.scale {
            self.scale = reward.abs();
        }
    }

    /// Whether `error` is finite, and at most 10¹² times the largest number noted.
    #[inline(always)]
    pub fn accepts(self, error: f64) -> bool {
        error.abs() * (1.0 / DIVERGENCE) <= self.scale && error.is_finite()
    }
}
