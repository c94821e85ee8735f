//! Stored plans, which are all primitives, rewritten as the choices of a skill.

use super::experience::{Experience, Outcome};
use crate::executor::{Executor, Status};
use crate::library::{Example, PlanSet};
use crate::model::Trace;
use crate::skill::{self, Choice};
use crate::{Domain, FeatureSet, Operator, Skill};

/// An untrained skill for the `plan_set`, and its plans as that skill's experience.
///
/// The skill may choose any primitive, but only those calls of skills that can replace part of some plan.
pub(super) fn with_skills<D: Domain>(
    executor: &mut Executor<D>,
    plan_set: &PlanSet<D::State>,
) -> (Skill, Vec<Vec<Experience>>) {
    let first = &plan_set.examples[0];
    let roles = executor.model.roles(&first.trace.states[0], &first.goal);
    let primitives =
        (0..D::ACTIONS.len()).flat_map(|action| Choice::all::<D>(false, action, &roles));
    let mut choices: Vec<Choice> = primitives.collect();

    let mut calls = Vec::new();
    for other in executor.skills {
        if let &[predicate] = other.goal_type()
            && plan_set.goal_type != [predicate]
            && !skill::can_call(executor.skills, other, &plan_set.goal_type)
        {
            calls.extend(Choice::all::<D>(true, predicate, &roles));
        }
    }
    let plans = plan_set
        .examples
        .iter()
        .map(|example| rewrite(executor, example, &calls, &mut choices))
        .collect();
    (Skill::untrained(plan_set.goal_type.clone(), choices), plans)
}

fn rewrite<D: Domain>(
    executor: &mut Executor<D>,
    example: &Example<D::State>,
    calls: &[Choice],
    choices: &mut Vec<Choice>,
) -> Vec<Experience> {
    let Example { goal, trace } = example;
    let mut time = 0;
    let mut plan = Vec::new();
    while let Some(&action) = trace.actions.get(time) {
        let state = &trace.states[time];
        let (choice, end) = match longest_call(executor, example, time, calls) {
            Some((call, end)) => {
                if !choices.contains(call) {
                    choices.push(call.clone());
                }
                (choices.iter().position(|choice| choice == call), end)
            }
            None => {
                let roles = executor.model.roles(state, goal);
                let taken = Some(Operator::Primitive(action));
                (choices.iter().position(|choice| choice.operator::<D>(&roles) == taken), time + 1)
            }
        };
        // An action on an object that has no role is not among the choices of the skill, so it is skipped.
        if let Some(choice) = choice {
            let features = FeatureSet::of(executor.model.domain, state, goal);
            let result = Outcome::at(&executor.model, &trace.states[end], goal);
            plan.push(Experience { features, choice, result });
        }
        time = end;
    }
    plan
}

/// The call that can stand for the longest stretch of the plan from `time`, and the end of that stretch.
///
/// A stretch ends where the call's atom first holds. The call stands for it only if, when simulated,
/// it ends in a state that has the same features for the plan's goal: otherwise it missed something.
fn longest_call<'a, D: Domain>(
    executor: &mut Executor<D>,
    Example { goal, trace }: &Example<D::State>,
    time: usize,
    calls: &'a [Choice],
) -> Option<(&'a Choice, usize)> {
    let domain = executor.model.domain;
    let state = &trace.states[time];
    let roles = executor.model.roles(state, goal);
    let stretch = |call: &'a Choice| {
        let atom = call.term::<D>(&roles)?;
        let length = trace.states[time..].iter().position(|state| domain.holds(state, atom))?;
        (length > 0).then_some((call, atom, time + length))
    };
    let mut stretches: Vec<_> = calls.iter().filter_map(stretch).collect();
    stretches.sort_by_key(|&(_, _, end)| std::cmp::Reverse(end));
    stretches.into_iter().find_map(|(call, atom, end)| {
        let mut simulated = Trace::new(state);
        let stands_for_it = executor.step(&Operator::Skill(vec![atom]), &mut simulated)
            == Status::Done
            && FeatureSet::of(domain, simulated.end(), goal)
                == FeatureSet::of(domain, &trace.states[end], goal);
        stands_for_it.then_some((call, end))
    })
}
