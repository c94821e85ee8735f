#![doc = include_str!("../README.md")]

pub mod continuous;
mod environment;
pub mod evaluate;
pub mod features;
pub mod hierarchy;
pub mod learn;
mod rbf;
mod simulator;
mod space;

pub use environment::{Discrete, Environment, EnvironmentError, Simulated};
pub use features::{FeatureBuffer, FeatureTable, FeatureVector, Features};
/// The version of `rand` whose traits [`Rng`] implements.
pub use rand;
pub use rbf::{Rbf, RbfError};
pub use simulator::{Simulator, Step, UnavailableAction};
pub use space::{SpaceError, StateSpace, Variable};

#[cfg(feature = "serde")]
pub use mdp_model::deserialize_checked;
pub use mdp_model::{
    ActionId, Choice, Columns, CompressedRows, FiniteMdp, MdpBuilder, ModelError, Outcome,
    Partition, Policy, PolicyError, Rng, Seed, ShapeError, SparseRows, StateId, ValueSet, math,
    observe, parallel, simd, table,
};
pub use mdp_solve::{self as solve, Solution, SolveError, Solver};
