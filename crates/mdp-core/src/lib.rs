#![doc = include_str!("../README.md")]

mod builder;
pub mod continuous;
mod environment;
pub mod evaluate;
pub mod features;
pub mod hierarchy;
mod ids;
pub mod learn;
pub mod math;
mod mdp;
#[cfg(feature = "serde")]
mod mdp_serde;
mod partition;
mod policy;
mod rbf;
mod seed;
pub mod simd;
mod simulator;
pub mod solve;
mod space;
mod table;
mod value_set;

pub use builder::{MdpBuilder, ModelError};
pub use environment::{Discrete, Environment, EnvironmentError, Simulated};
pub use features::{FeatureBuffer, FeatureTable, FeatureVector, Features};
pub use ids::{ActionId, StateId};
pub use mdp::{Choice, FiniteMdp, Outcome};
pub use partition::Partition;
pub use policy::{Policy, PolicyError};
/// The version of `rand` whose traits [`Rng`] implements.
pub use rand;
pub use rbf::{Rbf, RbfError};
pub use seed::{Rng, Seed};
pub use simulator::{Simulator, Step, UnavailableAction};
pub use solve::{Solution, SolveError, Solver};
pub use space::{SpaceError, StateSpace, Variable};
pub use table::ShapeError;
pub use value_set::ValueSet;
