//! The states that each task of a hierarchy can come to, and the faults that it meets there.

mod chains;
mod ending;

use chains::Chains;
use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::observe::{Observer, Progress};
use mdp_core::{FiniteMdp, StateId};

use crate::HomomorphismError;

/// The observer hears of the search after this many states, which take a few milliseconds.
const STATES_BETWEEN_REPORTS: u64 = 1 << 15;

/// The states in which each task can have to choose, under any policy, in a run from the model's
/// starts. If the model has none, runs start wherever the root can.
///
/// A task that several parents share is followed apart for each chain of calls from the root, since
/// it returns only to the parent that called it. So the sets are exact, and the time is that of one
/// pass over the model for each chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// By task, then by state. Empty for a primitive.
    runs_in: Vec<Vec<bool>>,
    early_ends: Vec<StateId>,
}

impl Scope {
    /// Follows every run of `hierarchy` on `mdp`, and checks it.
    ///
    /// # Errors
    /// If the root cannot start in a start, or a task can come to a state where it has nothing to
    /// call. If a task that has states to end in can never end, or can come to a state from which
    /// the model's actions could end it but its own children cannot.
    pub fn explore(
        mdp: &FiniteMdp,
        hierarchy: &Hierarchy,
        observer: &dyn Observer,
    ) -> Result<Self, HomomorphismError> {
        let chains = Chains::below(hierarchy, hierarchy.root())?;
        let mut search = Search {
            mdp,
            hierarchy,
            chains: &chains,
            is_seen: vec![Vec::new(); chains.len()],
            open: Vec::new(),
            early_ends: Vec::new(),
        };
        search.start()?;
        let mut expanded = 0;
        // Breadth first, so that a fault is named at a state near a start.
        while !search.open.is_empty() {
            for (chain, state) in std::mem::take(&mut search.open) {
                if expanded % STATES_BETWEEN_REPORTS == 0 {
                    Progress::new("Checking the hierarchy", expanded, "states").report(observer)?;
                }
                expanded += 1;
                search.expand(chain, state)?;
            }
        }

        let Search { is_seen, mut early_ends, .. } = search;
        let mut runs_in = vec![Vec::new(); hierarchy.tasks().len()];
        for (chain, seen) in is_seen.into_iter().enumerate() {
            let row = &mut runs_in[chains.task(chain).index()];
            row.resize(mdp.state_count(), false);
            row.iter_mut().zip(seen).for_each(|(runs, is_seen)| *runs |= is_seen);
        }
        early_ends.sort_unstable();
        early_ends.dedup();
        let scope = Self { runs_in, early_ends };
        ending::check(mdp, hierarchy, &scope, observer)?;
        Ok(scope)
    }

    /// Whether `task` can have to choose in `state`.
    pub fn contains(&self, task: TaskId, state: StateId) -> bool {
        self.runs_in.get(task.index()).and_then(|row| row.get(state.index())) == Some(&true)
    }

    /// The states, ascending, in which the root can end although the run goes on.
    pub fn early_ends(&self) -> &[StateId] {
        &self.early_ends
    }

    pub(crate) fn is_for(&self, mdp: &FiniteMdp, hierarchy: &Hierarchy) -> bool {
        self.runs_in.len() == hierarchy.tasks().len()
            && self.runs_in[hierarchy.root().index()].len() == mdp.state_count()
    }
}

/// β of `task` in `state`. Every task ends where the run does.
pub(crate) fn termination(
    mdp: &FiniteMdp,
    hierarchy: &Hierarchy,
    task: TaskId,
    state: StateId,
) -> Result<f64, HomomorphismError> {
    if mdp.is_terminal(state) { Ok(1.0) } else { Ok(hierarchy.termination(task, &state)?) }
}

struct Search<'a> {
    mdp: &'a FiniteMdp,
    hierarchy: &'a Hierarchy,
    chains: &'a Chains,
    /// By chain, then by state. Empty until the chain is first called.
    is_seen: Vec<Vec<bool>>,
    open: Vec<(usize, StateId)>,
    early_ends: Vec<StateId>,
}

impl Search<'_> {
    fn start(&mut self) -> Result<(), HomomorphismError> {
        let (mdp, root) = (self.mdp, self.hierarchy.root());
        let can_start = |state: &StateId| self.hierarchy.task(root).can_start(state);
        let mut starts = Vec::from_iter(mdp.starts().iter().map(|start| start.0));
        if starts.is_empty() {
            starts.extend(mdp.states().filter(can_start));
        }
        starts.retain(|&start| !mdp.is_terminal(start));
        if let Some(&state) = starts.iter().find(|start| !can_start(start)) {
            let task = self.hierarchy.name(root).to_owned();
            return Err(HomomorphismError::CannotStart { task, state });
        }
        starts.into_iter().for_each(|start| self.visit(Chains::TOP, start));
        Ok(())
    }

    fn visit(&mut self, chain: usize, state: StateId) {
        let is_seen = &mut self.is_seen[chain];
        is_seen.resize(self.mdp.state_count(), false);
        if !std::mem::replace(&mut is_seen[state.index()], true) {
            self.open.push((chain, state));
        }
    }

    /// Makes every call that the last task of `chain` can make in `state`.
    fn expand(&mut self, chain: usize, state: StateId) -> Result<(), HomomorphismError> {
        let (mdp, hierarchy) = (self.mdp, self.hierarchy);
        let task = self.chains.task(chain);
        let mut is_stuck = true;
        for position in hierarchy.choices(mdp, task, &state) {
            is_stuck = false;
            if let Some(longer) = self.chains.through(chain, position) {
                self.visit(longer, state);
                continue;
            }
            let action = hierarchy.task(hierarchy.children(task)[position]).action();
            let choice = action.and_then(|&action| mdp.find_choice(state, action));
            for &next in choice.map_or(&[][..], |choice| choice.next) {
                if !mdp.is_terminal(next) {
                    self.arrive(chain, next)?;
                }
            }
        }
        if is_stuck {
            return Err(HomomorphismError::Stuck { task: hierarchy.name(task).to_owned(), state });
        }
        Ok(())
    }

    /// A step has led to `state`. The tasks of `chain` that end there return, from the last one up.
    fn arrive(&mut self, mut chain: usize, state: StateId) -> Result<(), HomomorphismError> {
        loop {
            let chance = self.hierarchy.termination(self.chains.task(chain), &state)?;
            if chance < 1.0 {
                self.visit(chain, state);
            }
            if chance == 0.0 {
                return Ok(());
            }
            let Some((parent, _)) = self.chains.caller(chain) else {
                self.early_ends.push(state);
                return Ok(());
            };
            chain = parent;
        }
    }
}
