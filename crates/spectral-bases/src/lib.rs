#![doc = include_str!("../README.md")]

mod cloud_basis;
mod eigen;
mod eigenoptions;
mod error;
mod graph;
mod laplacian;
mod projection;
mod reduction;
mod rrt;
mod state_graph;
mod successor;
mod task_bases;
mod task_graphs;

pub use cloud_basis::CloudBasis;
pub use eigen::{Eigensolver, Method, Spectrum};
pub use eigenoptions::{Eigenoption, Eigenoptions};
pub use error::SpectralError;
pub use graph::{Graph, Weights};
pub use laplacian::Laplacian;
pub use projection::Projection;
pub use rrt::Rrt;
pub use state_graph::{Edge, StateGraph};
pub use successor::{Successor, SuccessorBasis};
pub use task_bases::{CreateBasis, TaskBases};
pub use task_graphs::{TaskGraphs, TaskSamples};
