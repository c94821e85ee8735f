#![doc = include_str!("../README.md")]

mod absorbing;
mod ending;
mod error;
mod goals;
mod graph;
mod linear;
mod meter;
mod precise;
mod problem;
mod reduction;
mod residual;
mod rows;
mod solution;
mod solver;
mod statewise;
mod submodel;
mod sweeps;
mod textbook;
mod ties;
mod tolerance;

pub use absorbing::{AbsorbingChain, Totals};
pub use error::SolveError;
pub use solution::Solution;
pub use solver::{EndlessRuns, Objective, Progress, Solver};
pub use textbook::Sweep;
