#![doc = include_str!("../README.md")]

mod axis;
mod bootstrap;
#[cfg(feature = "compare")]
pub mod compare;
mod contender;
mod curves;
mod failure;
mod greedy;
mod lockstep;
pub mod paper;
mod pictures;
mod protocol;
mod runner;
mod tuned_curves;
mod tuning;

pub use axis::{Axis, log_uniform};
pub use bootstrap::bootstrap_mean;
pub use contender::{Contender, Job, Method, Run};
pub use curves::{Curves, CurvesError};
pub use failure::Failure;
pub use lockstep::Lockstep;
pub use pictures::{hierarchy_diagram, maze_grid, maze_map, policy_arrows};
pub use protocol::Protocol;
pub use runner::{Runner, Trial};
pub use tuned_curves::{ProtocolError, TunedCurves};
pub use tuning::{Search, Tuned, TuningError};
