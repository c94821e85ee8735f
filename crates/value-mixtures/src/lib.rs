#![doc = include_str!("../README.md")]

mod error;
mod flat;
mod fragments;
mod hierarchical;
mod kernels;
mod level;

pub use error::FitError;
pub use flat::{FlatMixture, Iteration};
pub use fragments::Fragments;
pub use hierarchical::{HierarchicalFragments, HierarchicalMixture};
