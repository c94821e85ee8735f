//! The [`Learner`] interface, what learners share, and Q-learning.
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

mod encoder;
mod error;
mod exploration;
mod learner;
mod linear_q;
pub mod lockstep;
mod q_learning;
mod q_lockstep;
mod real;
mod rollout;

pub use encoder::{Encoded, Encoder, checked_vector};
pub use error::{DivergenceWatch, LearnError};
pub use exploration::Exploration;
pub use learner::{Episodic, Learner};
pub use linear_q::QLearner;
pub use q_learning::{QAgent, QLearning};
pub use q_lockstep::QRule;
pub use real::{GROUP, Real, gradient_step, largest, position_at, softmax, td_error};
pub use rollout::{Episode, Rollout};
