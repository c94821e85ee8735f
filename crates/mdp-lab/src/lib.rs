#![doc = include_str!("../README.md")]

mod commands;
mod console;
mod interrupt;
mod model;
mod output;
mod terminal;
mod threads;
mod values;

pub use commands::{
    Basis, Compare, Completions, Convert, Fragment, List, Minimize, Reproduce, Solve,
};
pub use console::{exit_code, note, print};
pub use mdp_analysis::Failure;
pub use threads::Threads;
