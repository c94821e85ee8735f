#![doc = include_str!("../README.md")]

mod absorbing;
mod answer;
mod average;
mod backup;
mod criterion;
mod double_double;
mod ending;
mod error;
mod extremes;
mod fast;
mod goals;
mod graph;
mod induction;
mod linear;
mod meter;
mod method;
mod numbers;
mod parallel;
mod precise;
mod problem;
mod reach;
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
mod total;

pub use absorbing::{AbsorbingChain, Totals};
pub use criterion::{Criterion, EndlessRuns, Objective};
pub use error::SolveError;
pub use induction::Stage;
pub use mdp_model::{
    ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, Policy, StateId, observe,
};
pub use reach::Reach;
pub use solution::Solution;
pub use solver::Solver;
pub use textbook::Sweep;
