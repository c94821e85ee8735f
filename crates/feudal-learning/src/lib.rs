#![doc = include_str!("../README.md")]

mod agent;
mod regions;
mod settings;

pub use agent::FeudalAgent;
pub use regions::{Regions, RegionsError};
pub use settings::Feudal;
