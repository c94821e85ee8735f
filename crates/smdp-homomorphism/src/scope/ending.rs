//! Whether each task can end, by a search backwards from where it does.

use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::observe::{Observer, Progress};
use mdp_core::{ActionId, CompressedRows, FiniteMdp, StateId};

use super::chains::Chains;
use super::{Scope, termination};
use crate::HomomorphismError;

/// Checks the tasks from the leaves up, so that the error names the lowest one at fault.
///
/// A trap of the model itself is no fault of a task that can otherwise end.
pub(super) fn check(
    mdp: &FiniteMdp,
    hierarchy: &Hierarchy,
    scope: &Scope,
    observer: &dyn Observer,
) -> Result<(), HomomorphismError> {
    let steps = mdp.states().flat_map(|state| {
        mdp.choices(state).flat_map(move |choice| {
            choice.next.iter().map(move |next| (next.0, (state, choice.action)))
        })
    });
    let steps_into = CompressedRows::from_pairs(mdp.state_count(), steps);
    let backwards = Backwards { mdp, hierarchy, steps_into };
    for task in hierarchy.tasks().filter(|&task| hierarchy.task(task).action().is_none()) {
        Progress::new("Checking the hierarchy", task.index() as u64, "tasks").report(observer)?;
        let mut ends = Vec::new();
        let mut has_own_end = false;
        for state in mdp.states() {
            let is_own_end = hierarchy.termination(task, &state)? > 0.0;
            has_own_end |= is_own_end;
            if is_own_end || mdp.is_terminal(state) {
                ends.push(state);
            }
        }
        if !has_own_end {
            continue;
        }
        let can_end = backwards.by_children(task, &ends)?;
        let states = || mdp.states().filter(|&state| scope.contains(task, state));
        let mut endless = states().filter(|state| !can_end[state.index()]);
        let fault = if states().any(|state| can_end[state.index()]) {
            let could_end = backwards.by_actions(ends);
            endless.find(|state| could_end[state.index()])
        } else {
            endless.next()
        };
        if let Some(state) = fault {
            let task = hierarchy.name(task).to_owned();
            return Err(HomomorphismError::CannotEnd { task, state });
        }
    }
    Ok(())
}

struct Backwards<'a> {
    mdp: &'a FiniteMdp,
    hierarchy: &'a Hierarchy,
    /// For each state, the states and actions that can lead to it.
    steps_into: CompressedRows<(StateId, ActionId)>,
}

/// A moment in a run, for the last task of some chain.
#[derive(Clone, Copy)]
enum Moment {
    /// A child has just returned.
    Arriving,
    /// The task has not ended, and calls a child.
    Choosing,
}

impl Backwards<'_> {
    /// The states from which some actions can lead to one of the `open` ones.
    fn by_actions(&self, mut open: Vec<StateId>) -> Vec<bool> {
        let mut can_end = vec![false; self.mdp.state_count()];
        while let Some(next) = open.pop() {
            for &(state, _) in self.steps_into.row(next.index()) {
                if !std::mem::replace(&mut can_end[state.index()], true) {
                    open.push(state);
                }
            }
        }
        can_end
    }

    /// The states from which some calls of `top` can return to one of its `ends`.
    fn by_children(&self, top: TaskId, ends: &[StateId]) -> Result<Vec<bool>, HomomorphismError> {
        let Self { mdp, hierarchy, .. } = *self;
        let chains = Chains::below(hierarchy, top)?;
        let chance_to_end = |chain, state| termination(mdp, hierarchy, chains.task(chain), state);
        // For each chain and state, whether the top task can still end from each moment.
        let mut can_end = vec![vec![[false; 2]; mdp.state_count()]; chains.len()];
        let mut open = Vec::from_iter(ends.iter().map(|&end| (Moment::Arriving, Chains::TOP, end)));
        while let Some((moment, chain, state)) = open.pop() {
            if std::mem::replace(&mut can_end[chain][state.index()][moment as usize], true) {
                continue;
            }
            let task = chains.task(chain);
            match moment {
                Moment::Arriving => {
                    for longer in chains.longer(chain) {
                        if chance_to_end(longer, state)? > 0.0 {
                            open.push((Moment::Arriving, longer, state));
                        }
                    }
                    for &(before, action) in self.steps_into.row(state.index()) {
                        let is_known = can_end[chain][before.index()][Moment::Choosing as usize];
                        if !is_known && self.can_take(task, before, action) {
                            open.push((Moment::Choosing, chain, before));
                        }
                    }
                }
                Moment::Choosing => {
                    if chance_to_end(chain, state)? < 1.0 {
                        open.push((Moment::Arriving, chain, state));
                    }
                    if let Some((parent, position)) = chains.caller(chain)
                        && hierarchy
                            .choices(mdp, chains.task(parent), &state)
                            .any(|at| at == position)
                    {
                        open.push((Moment::Choosing, parent, state));
                    }
                }
            }
        }
        Ok(can_end[Chains::TOP].iter().map(|moments| moments[Moment::Choosing as usize]).collect())
    }

    fn can_take(&self, task: TaskId, state: StateId, action: ActionId) -> bool {
        let children = self.hierarchy.children(task);
        let mut choices = self.hierarchy.choices(self.mdp, task, &state);
        choices.any(|position| self.hierarchy.task(children[position]).action() == Some(&action))
    }
}
