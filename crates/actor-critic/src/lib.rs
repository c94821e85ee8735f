#![doc = include_str!("../README.md")]

mod diagnosis;
pub mod features;
pub mod gaussian;
pub mod softmax;

pub use diagnosis::{Diagnosis, DiagnosisError};
