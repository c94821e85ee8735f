#![doc = include_str!("../README.md")]

mod diagnosis;
mod error;
pub mod gaussian;
pub mod softmax;

pub use diagnosis::{Diagnosis, DiagnosisError};
pub use error::LearnError;
