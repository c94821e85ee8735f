//! Algorithm 1: each task of a hierarchy is solved and modelled, from the leaves to the root.

mod abstraction;
mod model;
mod node;
mod plan;
mod policy;

pub use abstraction::Conflict;
use mdp_core::FiniteMdp;
use mdp_core::hierarchy::{Hierarchy, HierarchyError, MarkovOption};
use mdp_core::observe::{Observer, Progress, Silent};
pub use model::OptionModel;
use node::Node;
pub use plan::{Plan, SolvedTask};

use crate::{HomomorphismError, Minimizer, Scope};

/// Finds the recursively optimal policy of a hierarchy, and the exact model of each of its tasks.
///
/// Each task is solved on the quotient of its own option MDP, whose actions are its children. Below
/// discount 1, a tie goes to the child that the task lists first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planner<O = Silent> {
    discount: f64,
    recoding: bool,
    prefers_finishing: bool,
    epsilon: Option<f64>,
    observer: O,
}

impl Planner {
    /// Plans at `discount`, in [0, 1], on exact quotients with recoding.
    pub fn new(discount: f64) -> Self {
        Self { discount, recoding: true, prefers_finishing: false, epsilon: None, observer: Silent }
    }
}

impl<O: Observer> Planner<O> {
    /// As [`Minimizer::recoding`].
    #[must_use]
    pub fn recoding(self, recoding: bool) -> Self {
        Self { recoding, ..self }
    }

    /// Sets whether a tie goes first to the child that is done in the fewest calls, in the sense of
    /// [`Task::until`](mdp_core::hierarchy::Task::until). Where steps are free, all children of a
    /// subtask tie, and the one listed first may lead nowhere.
    #[must_use]
    pub fn prefer_finishing(self, prefers_finishing: bool) -> Self {
        Self { prefers_finishing, ..self }
    }

    /// Chooses policies on [approximate](Minimizer::approximate) quotients. The models and values
    /// are still exactly those of the policies chosen.
    #[must_use]
    pub fn approximate(self, epsilon: f64) -> Self {
        Self { epsilon: Some(epsilon), ..self }
    }

    /// Tells `observer` how many tasks are solved, also while each is minimised and solved.
    /// If it replies `Stopped`, the call fails with [`HomomorphismError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Planner<&dyn Observer> {
        let Self { discount, recoding, prefers_finishing, epsilon, .. } = self;
        Planner { discount, recoding, prefers_finishing, epsilon, observer }
    }

    /// Solves and models every task of `hierarchy`.
    ///
    /// # Errors
    /// On a setting out of range, or a task that can get stuck or cannot be solved. At discount 1,
    /// also on a task that may never end.
    pub fn plan(&self, mdp: &FiniteMdp, hierarchy: &Hierarchy) -> Result<Plan, HomomorphismError> {
        self.solve_tasks(mdp, hierarchy, None)
    }

    /// As [`plan`](Self::plan), but only for the states of each task that a run can come to. So a
    /// task may be stuck or endless in any other state.
    ///
    /// # Errors
    /// As [`plan`](Self::plan), and if the `scope` is of another model or hierarchy.
    pub fn plan_within(
        &self,
        mdp: &FiniteMdp,
        hierarchy: &Hierarchy,
        scope: &Scope,
    ) -> Result<Plan, HomomorphismError> {
        if !scope.is_for(mdp, hierarchy) {
            return Err(HomomorphismError::OtherModel);
        }
        self.solve_tasks(mdp, hierarchy, Some(scope))
    }

    fn solve_tasks(
        &self,
        mdp: &FiniteMdp,
        hierarchy: &Hierarchy,
        scope: Option<&Scope>,
    ) -> Result<Plan, HomomorphismError> {
        let is_primitive = |task| hierarchy.task(task).action().is_some();
        let total = hierarchy.tasks().filter(|&task| !is_primitive(task)).count() as u64;
        let progress = |done| Progress::new("Planning", done, "tasks").of(total);
        let mut done = 0;
        let mut solve_task = |task, solved_tasks: &[Option<SolvedTask>]| {
            let node = Node { mdp, hierarchy, scope, task, solved_tasks, discount: self.discount };
            let solved = self.solve_task(&node, &progress(done).repeated_to(&self.observer))?;
            done += 1;
            progress(done).report(&self.observer)?;
            Ok::<_, HomomorphismError>(solved)
        };
        let mut solved_tasks = Vec::new();
        for task in hierarchy.tasks().take(hierarchy.root().index()) {
            solved_tasks.push(if is_primitive(task) {
                None
            } else {
                Some(solve_task(task, &solved_tasks)?)
            });
        }
        Ok(Plan { root: solve_task(hierarchy.root(), &solved_tasks)?, below: solved_tasks })
    }

    /// Solves and models one `option` over the actions of `mdp`. Its children are those actions.
    ///
    /// # Errors
    /// As [`plan`](Self::plan), and if the option is for another number of states.
    pub fn plan_option(
        &self,
        mdp: &FiniteMdp,
        option: &MarkovOption,
    ) -> Result<SolvedTask, HomomorphismError> {
        let name = "option";
        let (expected, found) = (mdp.state_count(), option.state_count());
        if expected != found {
            return Err(HierarchyError::OptionSize { name: name.into(), expected, found }.into());
        }
        let actions = (0..mdp.action_count()).map(|action| action.to_string());
        let builder = Hierarchy::builder().actions(actions).option(name, option.clone());
        Ok(self.plan(mdp, &builder.build(name)?)?.root)
    }

    /// Lemmas 6.1 to 6.3: the policy, the transition model, and each ancestor's reward.
    fn solve_task(
        &self,
        node: &Node,
        observer: &dyn Observer,
    ) -> Result<SolvedTask, HomomorphismError> {
        HomomorphismError::check_discount(self.discount)?;
        let mut minimizer = Minimizer::new().recoding(self.recoding);
        if let Some(epsilon) = self.epsilon {
            minimizer = minimizer.approximate(epsilon, self.discount);
        }
        let termination = node.termination()?;
        let option_mdp = node.option_mdp(&termination)?;
        let quotient = minimizer.observer(observer).minimize(&option_mdp)?;
        let policy = policy::choose(node, &quotient, self.prefers_finishing, observer)?;
        let model = node.model(&termination, &option_mdp, &policy, observer)?;
        let values = node.values(&model);
        Ok(SolvedTask { option_mdp, quotient, policy, model, values })
    }
}
