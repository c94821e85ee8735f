#![doc = include_str!("../README.md")]

#[cfg(feature = "diagnosis")]
mod diagnosis;
pub mod features;
pub mod gaussian;
mod rates;
pub mod softmax;

#[cfg(feature = "diagnosis")]
pub use diagnosis::{Diagnosis, DiagnosisError};
pub use rates::Rates;
