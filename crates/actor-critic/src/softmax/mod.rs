//! The softmax actor-critic of Foster and Dayan (2002), for discrete actions.
//!
//! The paper writes its equations for costs. Here they are for rewards, so a positive error δ is good
//! news and the actor adds it. The same rule on costs must subtract δ, which the paper's equations 15
//! and 16 do not show.

mod agent;
mod goal_trainee;
mod goals;
mod learner;
mod lockstep;
mod rules;
mod settings;
mod weights;

pub use agent::Agent;
pub use goal_trainee::GoalTrainee;
pub use goals::{GoalAgent, GoalRates};
pub use learner::SoftmaxLearner;
pub use lockstep::SoftmaxRule;
pub use settings::ActorCritic;

pub use crate::Rates;
