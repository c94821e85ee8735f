#![doc = include_str!("../README.md")]

mod console;
mod failure;
mod reproduce;
mod threads;

pub use console::{note, print};
pub use failure::{Failure, exit_code};
pub use reproduce::Reproduce;
pub use threads::Threads;
