//! What can stop a MAXQ learner.

use mdp_core::hierarchy::HierarchyError;
use mdp_core::learn::LearnError;

/// Why an agent was not built, or stopped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum MaxqError {
    #[error(
        "task {0:?} has no way to see a state; give it an abstraction or features, or set a default abstraction"
    )]
    NoRepresentation(String),
    #[error("task {0:?} would need more than 10⁹ weights; let it see less")]
    TooLarge(String),
    #[error("task {0:?} met a state that its features do not cover")]
    Uncovered(String),
    #[error("the weights were learned with another hierarchy or other features")]
    OtherWeights,
    #[error("the task belongs to another hierarchy")]
    ForeignTask,
    #[error(transparent)]
    Hierarchy(#[from] HierarchyError),
    #[error(transparent)]
    Learn(#[from] LearnError),
}
