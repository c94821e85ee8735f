//! An MDP with what its file says about it.

use std::borrow::Cow;

use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{ActionId, Choice, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

use crate::error::Quoted;
use crate::{Names, ReadError, numeric_id};

/// A named set of states, as model checkers use for goals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The name.
    pub name: String,
    /// The states, ascending.
    pub states: Vec<StateId>,
}

/// One outcome of one action in one state.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub(crate) state: StateId,
    pub(crate) action: ActionId,
    pub(crate) outcome: Outcome,
    pub(crate) done: bool,
}

/// An MDP with its names, its labels and the transitions that end a run.
///
/// [`Model::mdp`] is the model to solve or learn. [`Model::table`] is the model as written, in
/// which a `done` transition still leads to its next state.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) table: FiniteMdp,
    pub(crate) states: Names,
    pub(crate) actions: Names,
    /// One flag for each transition of the table, in order, or empty if none is set.
    pub(crate) done: Vec<bool>,
    pub(crate) labels: Vec<Label>,
    pub(crate) endless_runs: EndlessRuns,
    pub(crate) implied_objective: Option<Objective>,
}

impl Model {
    /// Gives names to the states and actions of `mdp`.
    ///
    /// # Errors
    /// Unless each has one name, which is its own and not empty.
    pub fn new(mdp: FiniteMdp, states: Names, actions: Names) -> Result<Self, ReadError> {
        if states.len() != mdp.state_count() || actions.len() < mdp.action_count() {
            return Err(ReadError::invalid(
                "there must be one name for each state and each action",
            ));
        }
        if let Some(name) = states.unusable().or(actions.unusable()) {
            return Err(ReadError::invalid(format!(
                "the name {} is empty or used twice",
                Quoted(name)
            )));
        }
        Ok(Self::named(mdp, states, actions))
    }

    /// Names the states and actions of `mdp` by their numbers.
    pub fn numbered(mdp: FiniteMdp) -> Self {
        let states = Names::of_numbers(0..mdp.state_count() as u32);
        let actions = Names::of_numbers(0..mdp.action_count() as u32);
        Self::named(mdp, states, actions)
    }

    pub(crate) fn named(table: FiniteMdp, states: Names, actions: Names) -> Self {
        Self {
            table,
            states,
            actions,
            done: Vec::new(),
            labels: Vec::new(),
            endless_runs: EndlessRuns::TotalReward,
            implied_objective: None,
        }
    }

    /// Sets which transitions end the run, whatever their next state offers.
    #[must_use]
    pub fn with_done(self, is_done: impl Fn(StateId, ActionId, Outcome) -> bool) -> Self {
        let done = self.transitions().map(|t| is_done(t.state, t.action, t.outcome)).collect();
        self.with_done_flags(done)
    }

    pub(crate) fn with_done_flags(self, done: Vec<bool>) -> Self {
        Self { done: if done.contains(&true) { done } else { Vec::new() }, ..self }
    }

    /// Replaces the starts, which then weigh the same.
    ///
    /// # Errors
    /// On an unknown state.
    pub fn with_starts(self, starts: &[StateId]) -> Result<Self, ModelError> {
        self.with_start_weights(ascending(starts).into_iter().map(|start| (start, 1.0)))
    }

    /// Replaces the starts by these `weights`, which are scaled to sum to 1.
    ///
    /// # Errors
    /// As [`FiniteMdp::with_starts`].
    pub fn with_start_weights(
        self,
        weights: impl IntoIterator<Item = (StateId, f64)>,
    ) -> Result<Self, ModelError> {
        Ok(Self { table: self.table.with_starts(weights)?, ..self })
    }

    /// Makes every step pay 1, so that a total counts steps.
    ///
    /// # Errors
    /// None in practice, since 1 is finite.
    pub fn counting_steps(self) -> Result<Self, ModelError> {
        Ok(Self { table: self.table.map_rewards(|_| 1.0)?, implied_objective: None, ..self })
    }

    /// Gives the `states` a label, in place of any of that `name`.
    ///
    /// # Errors
    /// On an unknown state, or a name that is empty or holds a quote or a line end.
    pub fn with_label(mut self, name: &str, states: &[StateId]) -> Result<Self, ReadError> {
        if name.is_empty() || name.contains(['"', '\r', '\n']) {
            return Err(ReadError::invalid(format!("{} cannot name a label", Quoted(name))));
        }
        states.iter().try_for_each(|&state| self.table.check_state(state))?;
        self.labels.retain(|label| label.name != name);
        self.labels.push(Label { name: name.to_owned(), states: ascending(states) });
        Ok(self)
    }

    /// Sets what a run without end is worth.
    #[must_use]
    pub fn with_endless_runs(self, endless_runs: EndlessRuns) -> Self {
        Self { endless_runs, ..self }
    }

    /// Makes the `goals` terminal.
    ///
    /// # Errors
    /// On an unknown state.
    pub fn with_goals(self, goals: &[StateId]) -> Result<Self, ModelError> {
        let table = self.table.with_goals(goals)?;
        let flagged = self.transitions().take(self.done.len());
        let done = flagged.filter(|t| !table.is_terminal(t.state)).map(|t| t.done).collect();
        Ok(Self { table, ..self }.with_done_flags(done))
    }

    /// The MDP in which nothing follows a `done` transition.
    ///
    /// Its first states are those of [`Self::state_names`]. Where a `done` transition leads to a state
    /// that is not terminal, it is led instead to one more state, which is terminal and has no name.
    ///
    /// # Errors
    /// If one more state is too many.
    pub fn mdp(&self) -> Result<Cow<'_, FiniteMdp>, ModelError> {
        let is_cut = |done: bool, next: StateId| done && !self.table.is_terminal(next);
        if self.done.is_empty() || !self.transitions().any(|t| is_cut(t.done, t.outcome.next)) {
            return Ok(Cow::Borrowed(&self.table));
        }
        let end = StateId(self.table.state_count() as u32);
        let mut builder = MdpBuilder::new(end.index() + 1);
        builder.reserve(self.table.choice_count(), self.table.transition_count());
        let mut flags = self.done.iter();
        for state in self.table.states() {
            for choice in self.table.choices(state) {
                let outcomes = choice.outcomes().zip(&mut flags).map(|(outcome, &done)| {
                    if is_cut(done, outcome.next) {
                        Outcome { next: end, ..outcome }
                    } else {
                        outcome
                    }
                });
                builder.action(state, choice.action, outcomes)?;
            }
        }
        Ok(Cow::Owned(builder.build()?.with_starts(self.table.starts().iter().copied())?))
    }

    /// The states in which a run can end, ascending: the terminal ones, and those that a `done`
    /// transition leads to.
    pub fn end_states(&self) -> Vec<StateId> {
        let mut is_end = Vec::from_iter(self.table.states().map(|s| self.table.is_terminal(s)));
        for (next, &done) in self.table.sparse_rows().next.iter().zip(&self.done) {
            is_end[next.index()] |= done;
        }
        self.table.states().filter(|state| is_end[state.index()]).collect()
    }

    /// The named states and their transitions as written, with no regard to `done`.
    pub fn table(&self) -> &FiniteMdp {
        &self.table
    }

    /// The name of each state of the [`table`](Self::table).
    pub fn state_names(&self) -> &Names {
        &self.states
    }

    /// The name of each action.
    pub fn action_names(&self) -> &Names {
        &self.actions
    }

    /// The state called `name`, found by looking at each. Failing that, a whole number finds the
    /// state that has it in another spelling, as `2.0` finds `2`.
    pub fn state(&self, name: &str) -> Option<StateId> {
        let index = self.states.iter().position(|known| known == name).or_else(|| {
            let id = numeric_id(name)?;
            self.states.iter().position(|known| numeric_id(known) == Some(id))
        })?;
        Some(StateId(index as u32))
    }

    /// The labels, in the order of their file.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// What the model's format says that a run without end is worth. Pass it to the solver.
    pub fn endless_runs(&self) -> EndlessRuns {
        self.endless_runs
    }

    /// The only objective for which this model is what its file says, if the file had infinite
    /// rewards. Their actions were left out as forbidden, which is right for `-inf` only when
    /// rewards are sought, and for `inf` only when they are costs. Check it before you solve.
    pub fn implied_objective(&self) -> Option<Objective> {
        self.implied_objective
    }

    /// The same model, as if its file had implied this `objective`. No format stores that.
    #[must_use]
    pub fn with_implied_objective(self, objective: Option<Objective>) -> Self {
        Self { implied_objective: objective, ..self }
    }

    /// Whether each outcome of a `choice` of the [`table`](Self::table) is done. The flags never end, so
    /// zip them with the outcomes.
    ///
    /// # Panics
    /// If the table has no such choice.
    pub fn done_flags(&self, choice: Choice<'_>) -> impl Iterator<Item = bool> {
        let first = self.table.sparse_rows().first_outcome[choice.index] as usize;
        (first..).map(|at| self.done.get(at) == Some(&true))
    }

    pub(crate) fn transitions(&self) -> impl Iterator<Item = Transition> {
        let choices = self
            .table
            .states()
            .flat_map(|state| self.table.choices(state).map(move |choice| (state, choice)));
        let outcomes = choices.flat_map(|(state, choice)| {
            choice.outcomes().map(move |outcome| (state, choice.action, outcome))
        });
        let flags = self.done.iter().copied().chain(std::iter::repeat(false));
        outcomes.zip(flags).map(|((state, action, outcome), done)| Transition {
            state,
            action,
            outcome,
            done,
        })
    }
}

/// The `states` in order, each once.
fn ascending(states: &[StateId]) -> Vec<StateId> {
    let mut states = states.to_vec();
    states.sort_unstable();
    states.dedup();
    states
}
