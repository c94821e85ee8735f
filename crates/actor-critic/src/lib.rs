#![doc = include_str!("../README.md")]

mod diagnosis;
pub mod features;
pub mod gaussian;
mod rates;
pub mod softmax;

pub use diagnosis::{Diagnosis, DiagnosisError};
pub use rates::Rates;
