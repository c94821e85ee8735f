//! The recursively optimal plan of a hierarchy, and what is wrong with its tasks.

use std::borrow::Cow;

use mdp_core::StateId;
use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::solve::Objective;
use mdp_report::significant;
use smdp_homomorphism::{Conflict, HomomorphismError, Planner, Scope, SolvedTask};

use super::{Ground, Models, PlanAnswer, Planned, Safety, TaskSummary};
use crate::Failure;
use crate::memory::Needs;
use crate::text::counted;

/// What each solved task keeps: its own model of the whole, the quotient, and its option model.
const MEMORY_OF_A_TASK: Needs = Needs { per_state: 150.0, per_choice: 30.0, per_transition: 40.0 };
/// With this many digits, any two values that the check of an abstraction finds unequal print differently.
const DIGITS: usize = 10;

pub(super) fn plan(ground: &Ground<'_>, hierarchy: &Hierarchy) -> Result<Planned, Failure> {
    let Ground { loaded, observer, .. } = *ground;
    let is_composite = |&task: &TaskId| hierarchy.task(task).action().is_none();
    let count = hierarchy.tasks().filter(is_composite).count();
    // The task in hand needs as much again.
    let work = format_args!("{}: planning {}", loaded.name(), counted(count, "task"));
    MEMORY_OF_A_TASK.times(count + 1).require(&ground.mdp, work)?;

    let mut mdp = Cow::Borrowed(&*ground.mdp);
    if ground.objective == Objective::Min {
        mdp = Cow::Owned(mdp.into_owned().map_rewards(|cost| 0.0 - cost).map_err(Failure::other)?);
    }
    let scope =
        Scope::explore(&mdp, hierarchy, observer).map_err(|error| ground.explain(&error))?;
    let planner = Planner::new(ground.discount).prefer_finishing(true).observer(observer);
    let plan = match planner.plan(&mdp, hierarchy) {
        // The fault may lie in a state that no run reaches, so plan again over the reachable ones.
        Err(
            HomomorphismError::Stuck { .. }
            | HomomorphismError::NeverEnds { .. }
            | HomomorphismError::Task { .. },
        ) => planner.plan_within(&mdp, hierarchy, &scope),
        planned => planned,
    };
    let plan = plan.map_err(|error| ground.explain(&error))?;
    if let Some(&state) = scope.early_ends().first() {
        loaded.note(observer, format_args!(
            "the root {:?} can end in state {:?} while the run goes on. Its values count nothing after that, but the optimum's do; to end the run there, give --goal",
            hierarchy.name(hierarchy.root()),
            loaded.state_name(state),
        ))?;
    }

    let mut tasks = Vec::new();
    for task in from_the_root(hierarchy) {
        let Some(solved) = plan.task(task) else { continue };
        let check = Check { ground, hierarchy, scope: &scope, task, solved };
        check.note_if_endless()?;
        tasks.push(TaskSummary {
            task: hierarchy.name(task).to_owned(),
            states: solved.state_count(),
            blocks: solved.block_count(),
            abstraction: check.abstraction()?,
        });
    }
    let root = plan.root();
    let values =
        mdp.states().map(|state| Some(ground.sign() * root.model().reward(state)?)).collect();
    let call = |state| root.child(state).filter(|_| root.model().covers(state));
    let calls = mdp.states().map(call).collect();
    let models = Models::Tasks(hierarchy.clone(), Box::new(plan));
    Ok(Planned { models, values, calls, tasks, ends_early: !scope.early_ends().is_empty() })
}

impl PlanAnswer<'_> {
    /// The tasks below the root that have an end to reach, but earn nothing from any state.
    pub(crate) fn unpaid_tasks(&self) -> Vec<&str> {
        let Models::Tasks(hierarchy, plan) = &self.models else { return Vec::new() };
        let states = || self.loaded.model.table().states();
        let is_unpaid = |&task: &TaskId| {
            let Some(solved) = plan.task(task) else { return false };
            let definition = hierarchy.task(task);
            !definition.has_own_aim()
                && hierarchy.children(task).len() > 1
                && states().any(|state| definition.is_done(&state))
                && states().all(|state| solved.model().reward(state).unwrap_or(0.0) == 0.0)
        };
        let below_root = from_the_root(hierarchy).into_iter().skip(1);
        below_root.filter(is_unpaid).map(|task| hierarchy.name(task)).collect()
    }
}

/// The composite tasks, in breadth-first order from the root.
pub(super) fn from_the_root(hierarchy: &Hierarchy) -> Vec<TaskId> {
    let mut order = vec![hierarchy.root()];
    let mut is_listed = vec![false; hierarchy.tasks().len()];
    let mut expanded = 0;
    while let Some(&task) = order.get(expanded) {
        expanded += 1;
        for &child in hierarchy.children(task) {
            if hierarchy.task(child).action().is_none() && !is_listed[child.index()] {
                is_listed[child.index()] = true;
                order.push(child);
            }
        }
    }
    order
}

struct Check<'a> {
    ground: &'a Ground<'a>,
    hierarchy: &'a Hierarchy,
    scope: &'a Scope,
    task: TaskId,
    solved: &'a SolvedTask,
}

impl Check<'_> {
    fn name(&self, state: StateId) -> &str {
        self.ground.loaded.state_name(state)
    }

    fn abstraction(&self) -> Result<Option<Safety>, Failure> {
        let Self { ground, hierarchy, task, .. } = *self;
        let Some(abstraction) = hierarchy.task(task).abstraction() else { return Ok(None) };
        let is_reached = |state| self.scope.contains(task, state);
        let conflict = self.solved.conflict(abstraction, is_reached, ground.observer);
        let Some(Conflict { states, child, values, .. }) =
            conflict.map_err(|error| ground.explain(&error))?
        else {
            return Ok(Some(Safety::Safe));
        };
        let subject = child.map_or("it".to_owned(), |at| {
            format!("calling {:?}", hierarchy.name(hierarchy.children(task)[at]))
        });
        let shown = |digits| values.map(|value| significant(ground.sign() * value, digits));
        let [first, second] =
            (4..DIGITS).map(shown).find(|[a, b]| a != b).unwrap_or_else(|| shown(DIGITS));
        let mut message = format!(
            "task {:?} cannot tell state {:?} from state {:?}, but {subject} is worth {first} in one and {second} in the other, so its sees is unsafe",
            hierarchy.name(task),
            self.name(states[0]),
            self.name(states[1]),
        );
        let variables = ground.loaded.variables().map_or(&[][..], |variables| variables.all());
        let differing = variables.iter().filter(|it| it.of(states[0]) != it.of(states[1]));
        let differing = Vec::from_iter(differing.map(|variable| variable.name()));
        if !differing.is_empty() {
            message += &format!("; they differ in {}", differing.join(" and "));
        }
        ground.loaded.note(ground.observer, message)?;
        Ok(Some(Safety::Unsafe))
    }

    /// A task maximises the model's rewards until it ends, so it may do better never to end.
    fn note_if_endless(&self) -> Result<(), Failure> {
        let Self { ground, task, .. } = *self;
        let definition = self.hierarchy.task(task);
        let model = self.solved.model();
        let is_endless = |&state: &StateId| {
            self.scope.contains(task, state)
                && model.covers(state)
                && model.exits(state).next().is_none()
        };
        if ground.discount == 0.0 || !ground.mdp.states().any(|state| definition.is_done(&state)) {
            return Ok(());
        }
        if let Some(state) = ground.mdp.states().find(is_endless) {
            ground.loaded.note(ground.observer, format_args!(
                "from state {:?}, the best policy of task {:?} does not end it; if it could, a bonus would pay it to",
                self.name(state),
                self.hierarchy.name(task),
            ))?;
        }
        Ok(())
    }
}
