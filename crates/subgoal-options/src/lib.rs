#![doc = include_str!("../README.md")]

mod betweenness;
mod bottlenecks;
mod error;
mod exits;
mod graph;
mod subgoal;

pub use betweenness::betweenness;
pub use bottlenecks::{Bottleneck, bottlenecks, options_to};
pub use error::DiscoveryError;
pub use exits::{Exit, exits};
