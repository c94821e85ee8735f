#![doc = include_str!("../README.md")]

mod bootstrap;
pub mod compare;
mod curves;
pub mod paper;
mod pictures;
mod runner;
mod tuning;

pub use bootstrap::bootstrap_mean;
pub use curves::{Curves, CurvesError};
pub use pictures::{hierarchy_diagram, maze_grid, maze_map, policy_arrows};
pub use runner::{Progress, Runner};
pub use tuning::{Tuned, TuningError};
