//! The states whose chance of reaching a goal is exactly 0 or 1 (Baier and Katoen, 2008, section 10.6).
//!
//! Each search first tries a few passes over the model, which mostly suffice. Only otherwise is the
//! graph turned round, to search it backwards.

use std::cell::LazyCell;

use crate::Objective;
use crate::graph::{ChoiceGraph, Components, EndComponents, traps};
use crate::problem::Problem;
use crate::rows::{RowIndexing as _, Rows};

/// The search for sure states mostly ends in two rounds, but a chain of loops loses one in each.
/// After this many, the end components decide at once.
const MOST_ROUNDS: usize = 4;
/// Turning the graph round costs about as much as this many passes.
const PASSES: usize = 6;

/// What the graph decides of the best chance to reach a goal.
pub(super) struct Certainty {
    pub(super) is_zero: Vec<bool>,
    pub(super) is_one: Vec<bool>,
}

impl Certainty {
    /// The goals must be terminal.
    pub(super) fn new(problem: &Problem, is_goal: &[bool], objective: Objective) -> Self {
        let rows = problem.mdp.rows();
        let graph = LazyCell::new(|| ChoiceGraph::new(rows));
        let search = Search { rows, components: problem.components(), graph: &|| &*graph };
        if objective == Objective::Min {
            let is_zero = negated(search.forced_towards(is_goal.to_vec()));
            let is_one = negated(search.reaching(is_zero.clone()));
            return Self { is_zero, is_one };
        }
        let is_zero = negated(search.reaching(is_goal.to_vec()));
        let mut is_unsure = is_zero.clone();
        let mut rounds = 0;
        loop {
            rounds += 1;
            is_unsure = if rounds < MOST_ROUNDS {
                search.forced_towards(is_unsure)
            } else {
                let loops = EndComponents::new(&graph, vec![true; rows.choice_count()]);
                traps(&graph, &loops, |state| is_goal[state]).0
            };
            let is_one = search.reaching_safely(is_goal, &is_unsure);
            if is_one.iter().zip(&is_unsure).all(|(one, unsure)| one != unsure) {
                return Self { is_zero, is_one };
            }
            is_unsure = negated(is_one);
        }
    }

    /// Whether a `choice` of a decided `state` keeps its certainty.
    pub(super) fn is_kept_by(&self, rows: Rows, state: usize, choice: usize) -> bool {
        let alike = if self.is_one[state] { &self.is_one } else { &self.is_zero };
        rows.next_of(choice).iter().all(|next| alike[next.index()])
    }
}

fn negated(mut flags: Vec<bool>) -> Vec<bool> {
    flags.iter_mut().for_each(|flag| *flag = !*flag);
    flags
}

struct Search<'a, 'b> {
    rows: Rows<'a>,
    components: &'b Components,
    graph: &'b dyn Fn() -> &'b ChoiceGraph<'a>,
}

impl Search<'_, '_> {
    /// The `marked` states, and those that can lead to one.
    fn reaching(&self, mut marked: Vec<bool>) -> Vec<bool> {
        let joins = |state: usize, marked: &[bool]| {
            self.rows.next_of_state(state).iter().any(|next| marked[next.index()])
        };
        if !self.components.spread(&mut marked, PASSES, |_| true, joins).is_complete {
            (self.graph)().steps_to(&mut marked, |_| true);
        }
        marked
    }

    /// The states that can reach a goal by choices that never lead to an unsure state.
    fn reaching_safely(&self, is_goal: &[bool], is_unsure: &[bool]) -> Vec<bool> {
        let rows = self.rows;
        let mut marked = is_goal.to_vec();
        let is_safe = |choice| !rows.leads_to(choice, is_unsure);
        let joins = |state: usize, marked: &[bool]| {
            rows.choices_of(state).any(|choice| rows.leads_to(choice, marked) && is_safe(choice))
        };
        if !self.components.spread(&mut marked, PASSES, |s| !is_unsure[s], joins).is_complete {
            let is_safe = Vec::from_iter((0..rows.choice_count()).map(is_safe));
            (self.graph)().steps_to(&mut marked, |choice| is_safe[choice]);
        }
        marked
    }

    /// The `marked` states, and each state all of whose choices can lead to one.
    fn forced_towards(&self, mut marked: Vec<bool>) -> Vec<bool> {
        let rows = self.rows;
        let acts = |state: usize| !rows.choices_of(state).is_empty();
        let joins =
            |state, marked: &[bool]| rows.choices_of(state).all(|c| rows.leads_to(c, marked));
        if !self.components.spread(&mut marked, PASSES, acts, joins).is_complete {
            let counts = rows.first_choice.windows(2).map(|ends| ends[1] - ends[0]);
            (self.graph)().mark_forced(&mut marked, counts.collect());
        }
        marked
    }
}
