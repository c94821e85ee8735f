#![doc = include_str!("../README.md")]

mod error;
mod krylov;
mod mapping;
mod minimize;
mod options;
mod rounding;

pub use error::HomomorphismError;
pub use krylov::{Krylov, KrylovBasis, Recurrence};
pub use mapping::{Mapping, Violation};
pub use minimize::{Minimizer, Quotient};
pub use options::{OptionModel, Plan, Planner, SolvedTask};
