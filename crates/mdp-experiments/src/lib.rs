#![doc = include_str!("../README.md")]

mod curves;
mod pictures;
mod runner;
mod tuning;

pub use curves::{Curves, CurvesError};
pub use pictures::{hierarchy_diagram, maze_grid, maze_map, policy_arrows};
pub use runner::{Progress, Runner};
pub use tuning::{Tuned, TuningError};
