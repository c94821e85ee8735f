//! What can go wrong with graphs and their spectra.

use mdp_core::continuous::CloudError;
use mdp_core::hierarchy::HierarchyError;
use mdp_core::observe::Stopped;
use mdp_core::{ModelError, ShapeError, SolveError, StateId, UnavailableAction};

/// Why a graph or a basis was not built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SpectralError {
    #[error("there is no vertex {vertex}: the graph has {vertices}, numbered from 0")]
    UnknownVertex { vertex: usize, vertices: usize },
    #[error("the abstraction parts state {0} from another state of its vertex")]
    FinerAbstraction(StateId),
    #[error("there is no state {0}")]
    UnknownState(StateId),
    #[error(
        "the edge from {from} to {to} weighs {weight}; a weight must be 0 or from 1e-100 to 1e100"
    )]
    Weight { from: usize, to: usize, weight: f64 },
    #[error(
        "a graph with {vertices} vertices has 1 to {vertices} eigenvectors to give, not {count}"
    )]
    Count { count: usize, vertices: usize },
    #[error("{what} would have {size} entries, and the limit is {limit}")]
    TooLarge { what: &'static str, size: usize, limit: usize },
    #[error(
        "the graph is too well connected: its factorisation would have over {limit} entries, and the eigenvectors could not be found without one"
    )]
    TooConnected { limit: usize },
    #[error("task {0:?} has no transitions to build a graph from; sample more episodes")]
    NoTransitions(String),
    #[error("the discount must be at least 0 and below 1, not {0}")]
    Discount(f64),
    #[error("{count} eigenoptions were asked for, and the model has {most}")]
    OptionCount { count: usize, most: usize },
    #[error("the eigensolver failed: {0}")]
    NotConverged(&'static str),
    #[error(transparent)]
    Hierarchy(#[from] HierarchyError),
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error(transparent)]
    Cloud(#[from] CloudError),
    #[error(transparent)]
    Action(#[from] UnavailableAction),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Solve(SolveError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<SolveError> for SpectralError {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Stopped(stopped) => Self::Stopped(stopped),
            error => Self::Solve(error),
        }
    }
}

impl SpectralError {
    pub(crate) fn check_discount(discount: f64) -> Result<(), Self> {
        if (0.0..1.0).contains(&discount) { Ok(()) } else { Err(Self::Discount(discount)) }
    }

    pub(crate) fn check_size(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, size, limit }) }
    }
}
