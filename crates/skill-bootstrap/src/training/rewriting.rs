//! Stored plans, which are all primitives, told again as the choices of a skill.

use super::experience::{Aftermath, Experience};
use crate::library::{Example, Shelf};
use crate::model::Trace;
use crate::performer::{Ending, Performer};
use crate::skill::{self, Choice};
use crate::{Domain, FeatureSet, Operator, Skill};

/// An untrained skill for the `shelf`, and its plans as that skill's experience.
///
/// The skill may choose any primitive, but only those calls of skills that some plan bears out.
pub(super) fn with_skills<D: Domain>(
    performer: &mut Performer<D>,
    shelf: &Shelf<D::State>,
) -> (Skill, Vec<Vec<Experience>>) {
    let first = &shelf.examples[0];
    let roles = performer.model.roles(&first.trace.states[0], &first.goal);
    let primitives =
        (0..D::ACTIONS.len()).flat_map(|action| Choice::all::<D>(false, action, &roles));
    let mut choices: Vec<Choice> = primitives.collect();

    let mut calls = Vec::new();
    for other in performer.skills {
        if let &[predicate] = other.goal_type()
            && shelf.goal_type != [predicate]
            && !skill::can_call(performer.skills, other, &shelf.goal_type)
        {
            calls.extend(Choice::all::<D>(true, predicate, &roles));
        }
    }
    let plans = shelf
        .examples
        .iter()
        .map(|example| rewrite(performer, example, &calls, &mut choices))
        .collect();
    (Skill::untrained(shelf.goal_type.clone(), choices), plans)
}

fn rewrite<D: Domain>(
    performer: &mut Performer<D>,
    example: &Example<D::State>,
    calls: &[Choice],
    choices: &mut Vec<Choice>,
) -> Vec<Experience> {
    let Example { goal, trace } = example;
    let (mut time, mut plan) = (0, Vec::new());
    while let Some(&action) = trace.actions.get(time) {
        let state = &trace.states[time];
        let (choice, end) = match longest_call(performer, example, time, calls) {
            Some((call, end)) => {
                if !choices.contains(call) {
                    choices.push(call.clone());
                }
                (choices.iter().position(|choice| choice == call), end)
            }
            None => {
                let (roles, taken) =
                    (performer.model.roles(state, goal), Some(Operator::Primitive(action)));
                (choices.iter().position(|choice| choice.operator::<D>(&roles) == taken), time + 1)
            }
        };
        // An action on an object that has no role is beyond the skill.
        if let Some(choice) = choice {
            let features = FeatureSet::of(performer.model.domain, state, goal);
            plan.push(Experience {
                features,
                choice,
                result: Aftermath::at(performer, &trace.states[end], goal),
            });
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
    performer: &mut Performer<D>,
    Example { goal, trace }: &Example<D::State>,
    time: usize,
    calls: &'a [Choice],
) -> Option<(&'a Choice, usize)> {
    let (domain, state) = (performer.model.domain, &trace.states[time]);
    let roles = performer.model.roles(state, goal);
    let stretch = |call: &'a Choice| {
        let atom = call.term::<D>(&roles)?;
        let length = trace.states[time..].iter().position(|state| domain.holds(state, atom))?;
        (length > 0).then_some((call, atom, time + length))
    };
    let mut stretches: Vec<_> = calls.iter().filter_map(stretch).collect();
    stretches.sort_by_key(|&(_, _, end)| std::cmp::Reverse(end));
    stretches.into_iter().find_map(|(call, atom, end)| {
        let mut simulated = Trace::new(state);
        let stands_for_it = performer.step(&Operator::Skill(vec![atom]), &mut simulated)
            == Ending::Done
            && FeatureSet::of(domain, simulated.end(), goal)
                == FeatureSet::of(domain, &trace.states[end], goal);
        stands_for_it.then_some((call, end))
    })
}
