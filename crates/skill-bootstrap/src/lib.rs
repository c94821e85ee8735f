#![doc = include_str!("../README.md")]

mod agent;
mod domain;
mod error;
mod library;
mod model;
mod performer;
mod planner;
mod settings;
mod skill;
mod training;

pub use agent::{Agent, Execution, Lesson, Trial};
pub use domain::{Domain, FeatureSet, Object, Symbol, Term};
pub use error::BootstrapError;
pub use model::Effort;
pub use performer::Selection;
pub use planner::{Operator, Plan};
pub use settings::Bootstrap;
pub use skill::Skill;
