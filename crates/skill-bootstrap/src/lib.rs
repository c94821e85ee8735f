#![doc = include_str!("../README.md")]

mod agent;
mod attributes;
mod domain;
mod effects;
mod error;
mod executor;
mod library;
mod macros;
mod model;
mod planner;
mod settings;
mod skill;
mod training;

pub use agent::{Agent, Execution, Lesson, Trial};
pub use attributes::Attributes;
pub use domain::{Domain, FeatureSet, Object, Operator, Symbol, Term};
pub use effects::Effects;
pub use error::BootstrapError;
pub use executor::Selection;
pub use macros::{MacroPlan, Macros};
pub use model::Effort;
pub use planner::Plan;
pub use settings::Bootstrap;
pub use skill::Skill;
