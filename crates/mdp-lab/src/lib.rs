#![doc = include_str!("../README.md")]

#[cfg(feature = "analysis")]
mod cli;
#[cfg(feature = "analysis")]
mod commands;
mod console;
mod interrupt;
#[cfg(feature = "analysis")]
mod model;
#[cfg(feature = "analysis")]
mod output;
#[cfg(feature = "analysis")]
mod question;
mod reproduce;
mod terminal;
mod threads;
#[cfg(feature = "analysis")]
mod values;

#[cfg(feature = "analysis")]
pub use cli::main;
#[cfg(feature = "analysis")]
pub use commands::{
    Basis, Compare, Completions, Convert, Evaluate, Fragment, List, Minimize, Options, Plan, Solve,
};
pub use console::{exit_code, note, print};
pub use mdp_experiments::Failure;
pub use reproduce::{Reproduce, plan_of, summarise_report, write_report};
pub use threads::Threads;
