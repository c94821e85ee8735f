#![doc = include_str!("../README.md")]

mod garnet;
pub mod maze;
pub mod taxi;

pub use garnet::{GarnetError, garnet};
