#![doc = include_str!("../README.md")]

mod basis;
mod compare;
mod completions;
mod console;
mod convert;
mod failure;
mod fragment;
mod interrupt;
mod list;
mod memory;
mod minimize;
mod model;
mod output;
mod reproduce;
mod solve;
mod threads;

pub use basis::Basis;
pub use compare::Compare;
pub use completions::Completions;
pub use console::{note, print};
pub use convert::Convert;
pub use failure::{Failure, exit_code};
pub use fragment::Fragment;
pub use list::List;
pub use minimize::Minimize;
pub use reproduce::Reproduce;
pub use solve::Solve;
pub use threads::Threads;
