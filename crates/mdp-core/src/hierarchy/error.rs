//! What can be wrong with a hierarchy.

use crate::{EnvironmentError, StateId};

/// Why tasks do not form a hierarchy, or it cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum HierarchyError {
    #[error("there is no task {0:?}")]
    UnknownTask(String),
    #[error("task {task:?} calls {child:?}, which is not a task of the hierarchy")]
    UnknownChild { task: String, child: String },
    #[error("two tasks are called {0:?}")]
    RepeatedName(String),
    #[error("task {task:?} lists {child:?} twice")]
    RepeatedChild { task: String, child: String },
    #[error("task {0:?} has nothing to call; give it a child")]
    NoChildren(String),
    #[error("{0:?} is a primitive action, so it cannot call a task")]
    PrimitiveWithChildren(String),
    #[error("the root {0:?} must be one task that calls others")]
    Root(String),
    #[error("a task must not call itself, but {}", .0.join(" calls "))]
    Cycle(Vec<String>),
    #[error(
        "task {0:?} has not ended, but has nothing to call in the state that it reached; \
         let it end there, or let a child start there"
    )]
    Stuck(String),
    #[error("task {task:?} cannot call its child number {position} in this state")]
    Unavailable { task: String, position: usize },
    #[error("the simulator refused the action {0:?}; say where it can start")]
    Refused(String),
    #[error("task {task:?} ends with chance {chance}, which is not a probability")]
    Termination { task: String, chance: f64 },
    #[error("task {0:?} met a state that its abstraction does not cover")]
    Abstraction(String),
    #[error("option {name:?} covers {found} states, but the model has {expected}")]
    OptionSize { name: String, expected: usize, found: usize },
    #[error("option {name:?} must give state {state} at most one action, and one that it offers")]
    OptionPolicy { name: String, state: StateId },
    #[error(
        "task {0:?} has no way to see a state; give it an abstraction or features, or set a default abstraction"
    )]
    NoRepresentation(String),
    #[error("with task {0:?} there would be more than 10⁹ weights; let the tasks see less")]
    TooLarge(String),
    #[error(
        "task {0:?} met a state that its features do not cover, or whose vector has another size"
    )]
    Uncovered(String),
    #[error("the task belongs to another hierarchy")]
    ForeignTask,
    #[error(transparent)]
    Environment(EnvironmentError),
}
