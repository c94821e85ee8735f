//! Actor-critics for continuous actions, as in Rohanimanesh, Roy and Tedrake (2009).
//!
//! They work on any simulator or environment whose action is `[f64; A]`, with any features of its
//! states. The paper is written for costs, and this module for rewards.
//!
//! Learning diverges if the features are too large for the rates, so look at their
//! [`Diagnosis`](crate::Diagnosis) first.

mod agent;
mod critic;
mod error;
mod learner;
mod policy;
mod run;
mod settings;

pub use agent::Agent;
pub use error::GaussianError;
pub use learner::GaussianLearner;
pub use policy::{Deviation, GaussianPolicy};
pub use run::{Run, Transition};
pub use settings::ActorCritic;

pub use crate::Rates;
