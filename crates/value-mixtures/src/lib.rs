#![doc = include_str!("../README.md")]

mod ascent;
mod clarity;
mod cloud;
mod communities;
mod data;
mod deep;
mod em;
mod error;
mod flat;
mod fragments;
mod goals;
mod hierarchical;
mod kernels;
mod kmeans;
mod level;
mod linear;
mod neighbourhood;
mod paths;
mod planes;
mod plateaus;
mod priors;
mod progress;
mod scale;
mod search;
mod start;

pub use deep::DeepMixture;
pub use error::FitError;
pub use flat::FlatMixture;
pub use fragments::Fragments;
pub use goals::{GoalSpread, TrainingGoals};
pub use hierarchical::{HierarchicalFragments, HierarchicalMixture};
pub use linear::{LinearFragments, LinearMixture};
pub use search::{ChosenFragments, FragmentSearch, Survey};
