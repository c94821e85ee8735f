#![doc = include_str!("../README.md")]

mod cholesky;
mod data;
mod error;
mod flat;
mod fragments;
mod goals;
mod hierarchical;
mod kernels;
mod level;
mod linear;
mod search;

pub use error::FitError;
pub use flat::{FlatMixture, Iteration};
pub use fragments::Fragments;
pub use goals::TrainingGoals;
pub use hierarchical::{HierarchicalFragments, HierarchicalMixture};
pub use linear::{LinearFragments, LinearMixture};
pub use search::{ChosenFragments, FragmentSearch};
