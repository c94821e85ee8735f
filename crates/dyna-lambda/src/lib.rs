#![doc = include_str!("../README.md")]

mod controller;
mod dyna;
mod error;
mod evaluator;
#[cfg(feature = "exact")]
mod exact;
mod least_squares;
mod lstd;
mod matrix;
mod model;
mod planning;
mod schedule;
mod td;

pub use controller::Controller;
pub use dyna::{Dyna, DynaLearner, Horizon};
pub use error::DynaError;
pub use evaluator::{Evaluator, Transition, run_episode};
#[cfg(feature = "exact")]
pub use exact::{ExactError, ExactModels};
pub use lstd::{Lstd, LstdLearner};
pub use model::LinearModel;
pub use planning::PlanningDistribution;
pub use schedule::Schedule;
pub use td::{Td, TdLearner};
