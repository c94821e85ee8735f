//! The agent's only way to the domain's model, so that every call of it is counted.

use std::ops::AddAssign;

use crate::{Domain, Object, Symbol, Term};

/// What some work cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Calls of [`Domain::apply`], refused ones and those inside skills too.
    pub model_calls: u64,
    /// Calls of [`Domain::heuristic`].
    pub heuristic_calls: u64,
    /// States whose successors a search listed.
    pub expansions: u64,
    /// Skills that a search simulated, and that did not reach their goal.
    pub failed_skills: u64,
    /// Searches that were begun again without skills.
    pub fall_backs: u64,
}

impl AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.model_calls += other.model_calls;
        self.heuristic_calls += other.heuristic_calls;
        self.expansions += other.expansions;
        self.failed_skills += other.failed_skills;
        self.fall_backs += other.fall_backs;
    }
}

/// Primitive actions, and the states before, between and after them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Trace<S> {
    pub(crate) states: Vec<S>,
    pub(crate) actions: Vec<Term>,
}

impl<S: Clone> Trace<S> {
    pub(crate) fn new(start: &S) -> Self {
        Self { states: vec![start.clone()], actions: Vec::new() }
    }

    pub(crate) fn end(&self) -> &S {
        &self.states[self.actions.len()]
    }

    pub(crate) fn push(&mut self, action: Term, next: S) {
        self.actions.push(action);
        self.states.push(next);
    }

    /// Keeps the first `actions` actions, and the states around them.
    pub(crate) fn truncate(&mut self, actions: usize) {
        self.actions.truncate(actions);
        self.states.truncate(actions + 1);
    }

    pub(crate) fn prefix(&self, actions: usize) -> Self {
        Self { states: self.states[..=actions].into(), actions: self.actions[..actions].into() }
    }
}

pub(crate) struct Model<'a, D> {
    pub(crate) domain: &'a D,
    pub(crate) effort: Effort,
}

impl<'a, D: Domain> Model<'a, D> {
    pub(crate) fn new(domain: &'a D) -> Self {
        Self { domain, effort: Effort::default() }
    }

    pub(crate) fn apply(&mut self, state: &D::State, action: Term) -> Option<D::State> {
        self.effort.model_calls += 1;
        self.domain.apply(state, action)
    }

    /// Takes `action` at the end of `trace`, if it can be taken.
    pub(crate) fn extend(&mut self, trace: &mut Trace<D::State>, action: Term) -> bool {
        let Some(next) = self.apply(trace.end(), action) else { return false };
        trace.push(action, next);
        true
    }

    pub(crate) fn heuristic(&mut self, state: &D::State, goal: &[Term]) -> u32 {
        self.effort.heuristic_calls += 1;
        self.domain.heuristic(state, goal)
    }

    pub(crate) fn satisfies(&self, state: &D::State, goal: &[Term]) -> bool {
        goal.iter().all(|&atom| self.domain.holds(state, atom))
    }

    /// The symbol at `place` among `symbols`, with every choice of arguments.
    pub(crate) fn terms(&self, state: &D::State, symbols: &[Symbol], place: usize) -> Vec<Term> {
        let lists = argument_lists(symbols[place].parameters, |kind| {
            (0..self.domain.count(state, kind)).collect()
        });
        lists.iter().map(|arguments| Term::padded(place, arguments)).collect()
    }

    pub(crate) fn actions(&self, state: &D::State) -> Vec<Term> {
        (0..D::ACTIONS.len()).flat_map(|place| self.terms(state, D::ACTIONS, place)).collect()
    }

    /// The objects that matter to `goal`: its arguments, then their properties. A place in this list
    /// is a role, and means the same in every goal of one type.
    pub(crate) fn roles(&self, state: &D::State, goal: &[Term]) -> Vec<Object> {
        let arguments = |atom: &Term| {
            let kinds = D::PREDICATES[atom.symbol].parameters.iter();
            kinds.zip(atom.arguments).map(|(&kind, index)| Object { kind, index })
        };
        let own = goal.iter().flat_map(arguments);
        own.clone().chain(own.flat_map(|object| self.domain.properties(state, object))).collect()
    }
}

/// Every way to fill parameters of these `kinds`, where `choices` lists the fillers of a kind.
pub(crate) fn argument_lists(
    kinds: &[usize],
    choices: impl Fn(usize) -> Vec<usize>,
) -> Vec<Vec<usize>> {
    let mut lists: Vec<Vec<usize>> = vec![Vec::new()];
    for &kind in kinds {
        let choices = choices(kind);
        let mut longer = Vec::new();
        for list in &lists {
            longer.extend(choices.iter().map(|&next| [&list[..], &[next][..]].concat()));
        }
        lists = longer;
    }
    lists
}
