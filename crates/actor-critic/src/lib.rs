#![doc = include_str!("../README.md")]

mod error;
pub mod softmax;

pub use error::LearnError;
