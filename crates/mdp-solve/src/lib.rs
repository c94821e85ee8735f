#![doc = include_str!("../README.md")]

mod absorbing;
mod answer;
mod criterion;
mod ending;
mod error;
mod extremes;
mod fast;
mod goals;
mod graph;
mod linear;
mod meter;
mod numbers;
mod parallel;
mod precise;
mod problem;
mod reduction;
mod residual;
mod rows;
mod settings;
mod solution;
mod solver;
mod statewise;
mod submodel;
mod textbook;
mod ties;
mod tolerance;

pub use absorbing::{AbsorbingChain, Totals};
pub use criterion::{EndlessRuns, Objective};
pub use error::SolveError;
pub use solution::Solution;
pub use solver::Solver;
pub use textbook::Sweep;
