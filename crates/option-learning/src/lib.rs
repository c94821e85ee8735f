#![doc = include_str!("../README.md")]

mod agent;
mod learning;
mod settings;

pub use agent::{Call, OptionAgent};
pub use settings::{OptionLearning, Update};
