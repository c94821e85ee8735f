//! Task hierarchies and options.
//!
//! ```
//! use mdp_core::hierarchy::{Hierarchy, Task};
//! use mdp_core::{ActionId, StateId};
//!
//! // A corridor with a key in cell 0 and a door in cell 4.
//! let ends = [StateId(0), StateId(4)];
//! let hierarchy: Hierarchy = Hierarchy::builder()
//!     .task("root", Task::calling(["go", "use"]))
//!     .parameterised("go", ["key", "door"], |end| {
//!         Task::calling(["left", "right"]).until(move |&cell| cell == ends[end])
//!     })
//!     .actions(["left", "right", "use"])
//!     .build("root")?;
//!
//! let children = hierarchy.children(hierarchy.root()).iter().map(|&child| hierarchy.name(child));
//! assert!(children.eq(["go(key)", "go(door)", "use"]));
//! assert_eq!(hierarchy.task(hierarchy.find("use")?).action(), Some(&ActionId(2)));
//! # Ok::<(), mdp_core::hierarchy::HierarchyError>(())
//! ```

mod builder;
mod error;
mod execution;
mod option;
mod option_set;
mod task;
mod world;

use std::fmt;
use std::sync::Arc;

pub use builder::HierarchyBuilder;
pub use error::HierarchyError;
pub use execution::{Call, Execution, Move};
pub use option::{Aim, MarkovOption};
pub use option_set::{OptionPolicy, OptionSet};
pub use task::{Abstraction, Task};
pub use world::World;

use crate::{ActionId, Simulator, StateId};

/// A task of one [`Hierarchy`]. Every child has a lower id than its parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TaskId(u32);

impl TaskId {
    /// The identifier as a position in a slice.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An acyclic graph of tasks over states `S`, whose leaves are primitive actions `A`.
///
/// Each instance of a parameterised task is a task of its own. Accessors index like slices: they
/// panic on an id that is not of this hierarchy. A clone shares the tasks, so it is cheap.
pub struct Hierarchy<S = StateId, A = ActionId> {
    /// Children first, so the root is last.
    nodes: Arc<[Node<S, A>]>,
}

struct Node<S, A> {
    name: String,
    family: String,
    parameter: usize,
    task: Task<S, A>,
    children: Vec<TaskId>,
    guards: Vec<Option<task::Guard<S>>>,
}

impl<S, A> Hierarchy<S, A> {
    /// A builder without tasks.
    pub fn builder() -> HierarchyBuilder<S, A> {
        HierarchyBuilder::new()
    }

    /// The task that solves the whole problem.
    pub fn root(&self) -> TaskId {
        TaskId(self.nodes.len() as u32 - 1)
    }

    /// The tasks that the root can reach, from the leaves up: each comes after its children.
    pub fn tasks(
        &self,
    ) -> impl ExactSizeIterator<Item = TaskId> + DoubleEndedIterator + Clone + use<S, A> {
        (0..self.nodes.len() as u32).map(TaskId)
    }

    /// The definition of a task.
    #[inline]
    pub fn task(&self, task: TaskId) -> &Task<S, A> {
        &self.nodes[task.index()].task
    }

    /// The name with any parameter, such as `navigate(R)`.
    pub fn name(&self, task: TaskId) -> &str {
        &self.nodes[task.index()].name
    }

    /// The name without the parameter, such as `navigate`.
    pub fn family(&self, task: TaskId) -> &str {
        &self.nodes[task.index()].family
    }

    /// What a task may call, in the order in which it lists them. Empty for a primitive.
    #[inline]
    pub fn children(&self, task: TaskId) -> &[TaskId] {
        &self.nodes[task.index()].children
    }

    /// The task with this [`Self::name`].
    ///
    /// # Errors
    /// If there is none.
    pub fn find(&self, name: &str) -> Result<TaskId, HierarchyError> {
        let found = self.tasks().find(|&task| self.name(task) == name);
        found.ok_or_else(|| HierarchyError::UnknownTask(name.to_owned()))
    }

    /// The tasks with this [`Self::name`] or [`Self::family`].
    ///
    /// # Errors
    /// If there is none.
    pub fn find_all(&self, name: &str) -> Result<Vec<TaskId>, HierarchyError> {
        let matches = |&task: &TaskId| self.name(task) == name || self.family(task) == name;
        let found: Vec<_> = self.tasks().filter(matches).collect();
        if found.is_empty() { Err(HierarchyError::UnknownTask(name.to_owned())) } else { Ok(found) }
    }

    /// The positions among [`Self::children`] of those that `task` can call in `state`: its policy
    /// and guards allow them, they can start, and the simulator offers them if they are actions.
    #[inline]
    pub fn choices<'a>(
        &'a self,
        simulator: &'a impl Simulator<State = S, Action = A>,
        task: TaskId,
        state: &'a S,
    ) -> impl Iterator<Item = usize> {
        self.choices_where(task, state, |action| simulator.offers(state, action))
    }

    /// As [`Self::choices`], where `is_offered` says which actions the state offers.
    #[inline]
    pub fn choices_where<'a>(
        &'a self,
        task: TaskId,
        state: &'a S,
        is_offered: impl Fn(&A) -> bool,
    ) -> impl Iterator<Item = usize> {
        let node = &self.nodes[task.index()];
        let fixed = node.task.policy.as_ref().map(|policy| policy(state));
        let mut positions = 0..node.children.len();
        // This is the inner loop of every learner, and a `filter` would not be inlined.
        std::iter::from_fn(
            #[inline(always)]
            move || {
                for position in positions.by_ref() {
                    let child = &self.nodes[node.children[position].index()];
                    let guard = node.guards[position].as_ref();
                    if fixed.is_none_or(|chosen| chosen == Some(position))
                        && guard.is_none_or(|guard| guard(state, child.parameter))
                        && child.task.can_start(state)
                    {
                        match child.task.action() {
                            Some(action) if !is_offered(action) => {}
                            _ => return Some(position),
                        }
                    }
                }
                None
            },
        )
    }

    /// β: the chance that `task` ends when a child returns to `state`, which is not terminal. It is
    /// 1 for a primitive.
    ///
    /// # Errors
    /// If the task gives a number that is not a probability.
    #[inline]
    pub fn termination(&self, task: TaskId, state: &S) -> Result<f64, HierarchyError> {
        match self.task(task).chance_of_ending(state) {
            chance if (0.0..=1.0).contains(&chance) => Ok(chance),
            chance => Err(HierarchyError::Termination { task: self.name(task).to_owned(), chance }),
        }
    }
}

impl<S, A> Clone for Hierarchy<S, A> {
    fn clone(&self) -> Self {
        Self { nodes: Arc::clone(&self.nodes) }
    }
}

/// Tasks hold closures, which cannot be compared. So a hierarchy equals only its clones.
impl<S, A> PartialEq for Hierarchy<S, A> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.nodes, &other.nodes)
    }
}

impl<S, A> fmt::Debug for Hierarchy<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |task| self.children(task).iter().map(|&c| self.name(c)).collect::<Vec<_>>();
        f.debug_map()
            .entries(self.tasks().rev().map(|task| (self.name(task), names(task))))
            .finish()
    }
}
