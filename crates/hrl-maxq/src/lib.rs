#![doc = include_str!("../README.md")]

mod acting;
mod agent;
mod decomposition;
mod learning;
mod representation;
mod settings;

pub use acting::Control;
pub use agent::{Agent, Weights};
pub use decomposition::{Decomposition, Term};
pub use settings::Maxq;
