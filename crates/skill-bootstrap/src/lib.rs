#![doc = include_str!("../README.md")]

mod agent;
mod domain;
mod error;
mod executor;
mod library;
mod model;
mod planner;
mod settings;
mod skill;
mod training;

pub use agent::{Agent, Execution, Lesson, Trial};
pub use domain::{Domain, FeatureSet, Object, Operator, Symbol, Term};
pub use error::BootstrapError;
pub use executor::Selection;
pub use model::Effort;
pub use planner::Plan;
pub use settings::Bootstrap;
pub use skill::Skill;
