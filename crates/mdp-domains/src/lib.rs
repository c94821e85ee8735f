#![doc = include_str!("../README.md")]

mod boyan;
mod garnet;
mod hanoi;
pub mod maze;
pub mod taxi;

pub use boyan::{BoyanChain, BoyanError};
pub use garnet::{GarnetError, garnet};
pub use hanoi::hanoi;
