//! The plans that are kept, by goal type, and the subgoals within them.

use crate::model::{Model, Trace};
use crate::skill::{self, Choice};
use crate::{Domain, Term};

/// The most plans kept for one goal type, which bounds the cost of training. At most half are the
/// skill's own successes, so that there is room for the problems on which it fails.
const MAX_STORED_PLANS: usize = 40;

/// A longer conjunction has too many roles and too many partial states to be learned as a whole.
pub(crate) const LONGEST_SKILL_GOAL: usize = 8;

/// A goal, and primitives that reach it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Example<S> {
    pub(crate) goal: Vec<Term>,
    pub(crate) trace: Trace<S>,
}

/// The plans for one goal type, of which there is at least one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PlanSet<S> {
    pub(crate) goal_type: Vec<usize>,
    pub(crate) examples: Vec<Example<S>>,
    /// The problems since the last training that no skill solved.
    unlearned: u32,
    trainings: u32,
}

impl<S> PlanSet<S> {
    pub(crate) fn new(goal_type: Vec<usize>) -> Self {
        Self { goal_type, examples: Vec::new(), unlearned: 0, trainings: 0 }
    }

    /// Keeps a plan that the skill made itself, to widen any later practice.
    pub(crate) fn add_success(&mut self, example: Example<S>) {
        if self.examples.len() < MAX_STORED_PLANS / 2 {
            self.examples.push(example);
        }
    }

    /// Keeps a plan that needed search, and says whether to train now. The waits double, so that a
    /// skill that cannot get better costs less and less.
    pub(crate) fn add_unlearned(&mut self, example: Example<S>, plans_for_a_skill: u32) -> bool {
        if self.examples.len() >= MAX_STORED_PLANS.max(plans_for_a_skill as usize) {
            self.examples.remove(0);
        }
        self.examples.push(example);
        self.unlearned = self.unlearned.saturating_add(1);
        let wait = if self.trainings == 0 {
            plans_for_a_skill
        } else {
            2u32.saturating_pow(self.trainings)
        };
        let is_due = self.unlearned >= wait;
        if is_due {
            self.unlearned = 0;
            self.trainings = self.trainings.saturating_add(1);
        }
        is_due
    }

    pub(crate) fn fits<D: Domain>(&self) -> bool {
        let is_whole = |Example { goal, trace }: &Example<S>| {
            skill::goal_type(goal) == self.goal_type
                && trace.states.len() == trace.actions.len() + 1
                && trace.actions.iter().all(|action| action.symbol < D::ACTIONS.len())
        };
        self.goal_type.iter().all(|&predicate| predicate < D::PREDICATES.len())
            && self.examples.iter().all(is_whole)
    }
}

/// The atoms about `goal`'s roles that are false at the start of `trace` and become true, each with the
/// number of actions after which it first does, earliest first.
pub(crate) fn subgoals<D: Domain>(
    model: &Model<D>,
    goal: &[Term],
    trace: &Trace<D::State>,
) -> Vec<(usize, Term)> {
    let mut roles = model.roles(&trace.states[0], goal);
    roles.sort_unstable_by_key(|object| (object.kind, object.index));
    roles.dedup();
    let choices =
        (0..D::PREDICATES.len()).flat_map(|predicate| Choice::all::<D>(true, predicate, &roles));
    let first_true = |atom| {
        let time = trace.states.iter().position(|state| model.domain.holds(state, atom))?;
        (time > 0 && goal != [atom]).then_some((time, atom))
    };
    let mut found: Vec<_> =
        choices.filter_map(|choice| first_true(choice.term::<D>(&roles)?)).collect();
    found.sort_unstable();
    found
}

/// `trace` without the actions that `goal` does not need, and without loops, in O(length²) calls.
///
/// Each action in turn is left out, with any later ones that then cannot be taken. If the goal is
/// still reached, they stay out.
pub(crate) fn relevant_part<D: Domain>(
    model: &mut Model<D>,
    goal: &[Term],
    trace: Trace<D::State>,
) -> Trace<D::State> {
    let mut trace = without_loops(trace);
    let mut kept = 0;
    while kept < trace.actions.len() {
        let mut shorter = trace.prefix(kept);
        let reaches = trace.actions[kept + 1..].iter().any(|&action| {
            model.extend(&mut shorter, action) && model.satisfies(shorter.end(), goal)
        });
        if reaches {
            trace = without_loops(shorter);
        } else {
            kept += 1;
        }
    }
    trace
}

fn without_loops<S: Clone + Eq>(trace: Trace<S>) -> Trace<S> {
    let mut direct = Trace::new(&trace.states[0]);
    for (action, next) in trace.actions.into_iter().zip(trace.states.into_iter().skip(1)) {
        match direct.states.iter().position(|state| *state == next) {
            Some(before) => direct.truncate(before),
            None => direct.push(action, next),
        }
    }
    direct
}
