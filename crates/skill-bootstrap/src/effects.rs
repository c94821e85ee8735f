//! What each skill does to the attributes, learned from its own runs.

use std::collections::BTreeMap;

use mdp_core::Rng;
use rand::seq::IndexedRandom;

use crate::domain::MOST_ARGUMENTS;
use crate::executor::{Executor, Status};
use crate::library::PlanSet;
use crate::model::Trace;
use crate::{Attributes, Effort, Object, Operator, Term};

/// A skill is run this many times for each stored plan, from states along it and for random arguments.
/// That shows it in states and for goals that no stored plan began with.
const RUNS_FOR_A_PLAN: usize = 8;

/// The values that skills leave in attributes. [`Agent::learn_effects`](crate::Agent::learn_effects)
/// learns them, and [`Domain::assume`](crate::Domain::assume) can answer with [`Self::predict`].
///
/// For each attribute of the agent and of a skill's arguments, it keeps the rule that was most often
/// right: the value stays, becomes an argument, becomes a constant, or follows a table by one argument.
/// If an attribute equalled an argument before every success, the skill is taken to need that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// By predicate, for each skill that ever succeeded.
    skills: BTreeMap<usize, SkillEffects>,
    effort: Effort,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct SkillEffects {
    /// Each attribute that must equal an argument, with that argument's place.
    conditions: Vec<(Slot, usize)>,
    /// Each attribute that does not stay.
    rules: Vec<(Slot, Rule)>,
}

/// One attribute, as a skill sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    /// The argument that has it, or `None` for the agent.
    owner: Option<usize>,
    place: usize,
}

/// The value of an attribute after a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Rule {
    Argument(usize),
    Constant(usize),
    Table { argument: usize, values: BTreeMap<usize, usize> },
}

/// What one run did to one attribute.
struct Change {
    atom: Term,
    before: usize,
    after: usize,
}

impl Effects {
    pub(crate) fn learn<D: Attributes>(
        executor: &mut Executor<D>,
        library: &[PlanSet<D::State>],
        rng: &mut Rng,
    ) -> Self {
        let mut skills: BTreeMap<usize, SkillEffects> = BTreeMap::new();
        for plan_set in library {
            let [predicate] = plan_set.goal_type[..] else { continue };
            for (slot, changes) in observe(executor, plan_set, rng) {
                let skill = skills.entry(predicate).or_default();
                for argument in varied_arguments(&changes) {
                    if changes.iter().all(|it| it.before == it.atom.arguments[argument]) {
                        skill.conditions.push((slot, argument));
                    }
                }
                if let Some(rule) = best_rule(&changes) {
                    skill.rules.push((slot, rule));
                }
            }
        }
        Self { skills, effort: executor.model.effort }
    }

    /// Roughly the state after the skill for `atom`. It is `None` if that skill never succeeded, or
    /// lacks what it needs. It asks nothing of the model.
    pub fn predict<D: Attributes>(
        &self,
        domain: &D,
        state: &D::State,
        atom: Term,
    ) -> Option<D::State> {
        let SkillEffects { conditions, rules } = self.skills.get(&atom.symbol)?;
        for &(slot, argument) in conditions {
            let values = domain.attributes(state, object::<D>(atom, slot.owner));
            if values.get(slot.place) != Some(&atom.arguments[argument]) {
                return None;
            }
        }
        let mut next = state.clone();
        for (slot, rule) in rules {
            let value = match rule {
                Rule::Argument(argument) => Some(&atom.arguments[*argument]),
                Rule::Constant(value) => Some(value),
                Rule::Table { argument, values } => values.get(&atom.arguments[*argument]),
            };
            if let Some(&value) = value {
                domain.set_attribute(&mut next, object::<D>(atom, slot.owner), slot.place, value);
            }
        }
        Some(next)
    }

    /// What learning them cost.
    pub fn effort(&self) -> Effort {
        self.effort
    }
}

/// The argument of `atom` that is the `owner` of a [`Slot`].
fn object<D: Attributes>(atom: Term, owner: Option<usize>) -> Option<Object> {
    let at = owner?;
    let kind = *D::PREDICATES.get(atom.symbol)?.parameters.get(at)?;
    Some(Object { kind, index: atom.arguments[at] })
}

/// Runs the skill of `plan_set` in the model, and notes what each success did to each attribute.
fn observe<D: Attributes>(
    executor: &mut Executor<D>,
    plan_set: &PlanSet<D::State>,
    rng: &mut Rng,
) -> BTreeMap<Slot, Vec<Change>> {
    let domain = executor.model.domain;
    let mut changes: BTreeMap<Slot, Vec<Change>> = BTreeMap::new();
    for example in &plan_set.examples {
        let states = &example.trace.states;
        let own = example.goal[0];
        let atoms = executor.model.terms(&states[0], D::PREDICATES, own.symbol);
        let mut problems = vec![(&states[0], own)];
        for _ in 1..RUNS_FOR_A_PLAN {
            if let (Some(start), Some(&atom)) = (states.choose(rng), atoms.choose(rng)) {
                problems.push((start, atom));
            }
        }
        for (start, atom) in problems {
            let mut trace = Trace::new(start);
            if executor.step(&Operator::Skill(vec![atom]), &mut trace) != Status::Done {
                continue;
            }
            let arguments = 0..D::PREDICATES[atom.symbol].parameters.len();
            for owner in [None].into_iter().chain(arguments.map(Some)) {
                let object = object::<D>(atom, owner);
                let [before, after] = [start, trace.end()].map(|it| domain.attributes(it, object));
                for (place, (before, after)) in before.into_iter().zip(after).enumerate() {
                    let change = Change { atom, before, after };
                    changes.entry(Slot { owner, place }).or_default().push(change);
                }
            }
        }
    }
    changes
}

/// The arguments that differ between the `changes`. Any other could match an attribute by accident.
fn varied_arguments(changes: &[Change]) -> impl Iterator<Item = usize> {
    let differs =
        |at: usize, pair: &[Change]| pair[0].atom.arguments[at] != pair[1].atom.arguments[at];
    (0..MOST_ARGUMENTS).filter(move |&at| changes.windows(2).any(|pair| differs(at, pair)))
}

/// The rule that gets most of the `changes` right, the simplest among equals, or `None` if it is best
/// to say that the value stays.
fn best_rule(changes: &[Change]) -> Option<Rule> {
    let mut candidates = Vec::new();
    for argument in varied_arguments(changes) {
        let hits = changes.iter().filter(|it| it.after == it.atom.arguments[argument]).count();
        candidates.push((Rule::Argument(argument), hits));
    }
    let (constant, hits) = commonest(changes, |_| 0);
    candidates.push((Rule::Constant(*constant.get(&0)?), hits));
    for argument in varied_arguments(changes) {
        let (values, hits) = commonest(changes, |change| change.atom.arguments[argument]);
        candidates.push((Rule::Table { argument, values }, hits));
    }

    let mut best = None;
    let mut most_hits = changes.iter().filter(|change| change.after == change.before).count();
    for (rule, hits) in candidates {
        if hits > most_hits {
            (best, most_hits) = (Some(rule), hits);
        }
    }
    best
}

/// The commonest new value for each `key`, and how many of the `changes` that gets right. The first
/// hit of each key does not count, since it would be right by construction.
fn commonest(
    changes: &[Change],
    key: impl Fn(&Change) -> usize,
) -> (BTreeMap<usize, usize>, usize) {
    let mut counts: BTreeMap<usize, BTreeMap<usize, usize>> = BTreeMap::new();
    for change in changes {
        *counts.entry(key(change)).or_default().entry(change.after).or_default() += 1;
    }
    let mut values = BTreeMap::new();
    let mut hits = 0;
    for (key, counts) in counts {
        if let Some((value, count)) = counts.into_iter().max_by_key(|&(_, count)| count) {
            values.insert(key, value);
            hits += count - 1;
        }
    }
    (values, hits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_rule_is_found_again_and_a_table_must_do_more_than_remember() {
        let fit = |runs: usize, after: fn(usize, usize) -> usize| {
            let change = |run: usize| {
                let (argument, before) = (run % 4, 10 + run);
                Change { atom: Term::new(0, [9, argument]), before, after: after(argument, before) }
            };
            best_rule(&Vec::from_iter((0..runs).map(change)))
        };
        assert_eq!(fit(12, |_, before| before), None);
        assert_eq!(fit(12, |argument, _| argument), Some(Rule::Argument(1)));
        assert_eq!(fit(12, |_, _| 7), Some(Rule::Constant(7)));
        let values = BTreeMap::from([(0, 4), (1, 5), (2, 6), (3, 7)]);
        assert_eq!(fit(12, |argument, _| argument + 4), Some(Rule::Table { argument: 1, values }));
        assert_eq!(fit(4, |argument, _| argument + 4), None);
    }
}
