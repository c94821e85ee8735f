#![doc = include_str!("../README.md")]

mod builder;
mod compressed_rows;
#[cfg(feature = "serde")]
mod decode;
mod error;
mod feature_table;
mod ids;
pub mod math;
mod mdp;
#[cfg(feature = "serde")]
mod mdp_serde;
pub mod observe;
pub mod parallel;
mod partition;
mod policy;
mod renumber;
mod sampling;
mod seed;
pub mod simd;
pub mod table;
mod value_set;

pub use builder::{Columns, MdpBuilder};
pub use compressed_rows::CompressedRows;
pub use error::ModelError;
pub use feature_table::{FeatureTable, FeatureVector};
pub use ids::{ActionId, StateId};
pub use mdp::{Choice, FiniteMdp, Outcome, SparseRows};
pub use partition::Partition;
pub use policy::{Policy, PolicyError};
pub use seed::{Rng, Seed};
pub use table::ShapeError;
pub use value_set::ValueSet;
