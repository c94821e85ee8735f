//! What can go wrong.

use mdp_core::hierarchy::HierarchyError;
use mdp_core::observe::Stopped;
use mdp_core::{ActionId, ModelError, ShapeError, SolveError, StateId};

/// Why a model was not minimised, a hierarchy not planned or a basis not built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum HomomorphismError {
    #[error("the discount {0} is outside [0, 1]")]
    Discount(f64),
    #[error("epsilon must be finite and at least 0, not {0}")]
    Epsilon(f64),
    #[error("an approximate quotient needs a discount from 0 to below 1, not {0}")]
    ApproximationDiscount(f64),
    #[error("block {block} of the quotient has no action {action}")]
    AbstractAction { block: usize, action: ActionId },
    #[error("the policy must give state {0} one of its actions")]
    Policy(StateId),
    #[error(
        "task {task:?} can be in state {state}, where it has nothing to call; let it end there, \
         let a child start there, or keep it from starting there"
    )]
    Stuck { task: String, state: StateId },
    #[error(
        "task {task:?} never ends once it is in state {state}, so it has no model at discount 1; \
         let it end there, keep it from going there, or use a discount below 1"
    )]
    NeverEnds { task: String, state: StateId },
    #[error(
        "task {task:?} can be in state {state}, from where its children can never end it; give it \
         other children, let it end there, or keep it from starting there"
    )]
    CannotEnd { task: String, state: StateId },
    #[error("the root {task:?} cannot start in state {state}, where runs start")]
    CannotStart { task: String, state: StateId },
    #[error("the root reaches its tasks by over {0} chains of calls; share fewer tasks")]
    TooManyChains(usize),
    #[error("the scope or the options are of another model or hierarchy")]
    OtherModel,
    #[error("task {task:?} meets a reward that is not finite from state {state}")]
    Reward { task: String, state: StateId },
    #[error("task {task:?} cannot be solved: {cause}")]
    Task { task: String, cause: SolveError },
    #[error("a task has a reward only for itself and its ancestors")]
    NotAnAncestor,
    #[error(
        "the totals are too large for double precision; use a lower discount or smaller rewards"
    )]
    TooLarge,
    #[error(transparent)]
    Hierarchy(#[from] HierarchyError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error(transparent)]
    Solve(SolveError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<SolveError> for HomomorphismError {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Stopped(stopped) => Self::Stopped(stopped),
            error => Self::Solve(error),
        }
    }
}

impl HomomorphismError {
    pub(crate) fn check_discount(discount: f64) -> Result<(), Self> {
        if (0.0..=1.0).contains(&discount) { Ok(()) } else { Err(Self::Discount(discount)) }
    }

    /// A failure of the solver on `task`. A stop is not the task's fault, and does not name it.
    pub(crate) fn in_task(task: String, cause: SolveError) -> Self {
        match cause {
            SolveError::Stopped(stopped) => Self::Stopped(stopped),
            cause => Self::Task { task, cause },
        }
    }
}
