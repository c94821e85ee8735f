//! One module for each command that takes a model, and the small ones: its arguments, and the call that they make.

mod basis;
mod compare;
mod completions;
mod convert;
mod evaluate;
mod fragment;
mod list;
mod minimize;
mod options;
mod plan;
mod solve;

pub use basis::Basis;
pub use compare::Compare;
pub use completions::Completions;
pub use convert::Convert;
pub use evaluate::Evaluate;
pub use fragment::Fragment;
pub use list::List;
pub use minimize::Minimize;
pub use options::Options;
pub use plan::Plan;
pub use solve::Solve;
