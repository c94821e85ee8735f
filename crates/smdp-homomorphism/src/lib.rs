#![doc = include_str!("../README.md")]

mod error;
mod krylov;
mod mapping;
mod minimize;
mod options;
mod q_learning;
mod rounding;
mod scope;
mod smdp;
mod sweeps;

pub use error::HomomorphismError;
pub use krylov::{Krylov, KrylovBasis, Recurrence};
pub use mapping::{Mapping, Violation};
pub use minimize::{Minimizer, Quotient};
pub use options::{Conflict, OptionModel, Plan, Planner, SolvedTask};
pub use q_learning::{SampledQ, SampledQAgent};
pub use scope::Scope;
pub use smdp::Smdp;
pub use sweeps::{SweepCounter, SweepWork};
