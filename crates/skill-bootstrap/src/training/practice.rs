//! Episodes in the model, and what they teach about their own goal and about others.

use mdp_core::Rng;
use rand::RngExt;

use super::exercises::Exercise;
use super::experience::{Experience, Outcome, replay};
use crate::executor::{Executor, Status};
use crate::model::Trace;
use crate::{Bootstrap, Domain, FeatureSet, Operator, Skill, Term};

struct Attempt<S> {
    from: S,
    operator: Operator,
    /// `None` if it failed.
    to: Option<S>,
}

/// One ε-greedy episode, from which `skill` learns as it goes. A choice that fails is undone.
pub(super) fn practise<D: Domain>(
    settings: &Bootstrap,
    executor: &mut Executor<D>,
    skill: &mut Skill,
    Exercise { start, goal }: &Exercise<D::State>,
    rng: &mut Rng,
) -> Vec<Experience> {
    let mut state = start.clone();
    let mut episode = Vec::new();
    let mut attempts = Vec::new();
    for _ in 0..settings.decisions {
        let features = FeatureSet::of(executor.model.domain, &state, goal);
        let choice = epsilon_greedy(
            skill.values(&features, &mut executor.values),
            settings.exploration,
            rng,
        );
        let mut result = Outcome::Failure;
        if let Some(operator) =
            skill.choices[choice].operator::<D>(&executor.model.roles(&state, goal))
        {
            let mut trace = Trace::new(&state);
            let is_done = executor.step(&operator, &mut trace) == Status::Done;
            let to = is_done.then(|| trace.end().clone());
            attempts.push(Attempt { from: state.clone(), operator, to });
            if is_done {
                state = trace.end().clone();
                result = Outcome::at(executor, &state, goal);
            }
        }
        let experience = Experience { features, choice, result };
        experience.update(settings, skill, &mut executor.values);
        let has_arrived = experience.result == Outcome::Goal;
        episode.push(experience);
        if has_arrived {
            replay(settings, skill, &episode);
            break;
        }
    }
    if let [atom] = goal[..]
        && settings.invents_goals
    {
        episode.extend(hindsight(executor, skill, atom, &attempts));
    }
    episode
}

/// Hindsight experience replay: the `attempts`, relabelled as if their goal had been another atom of
/// `aim`'s predicate that held on the way.
fn hindsight<D: Domain>(
    executor: &Executor<D>,
    skill: &Skill,
    aim: Term,
    attempts: &[Attempt<D::State>],
) -> Vec<Experience> {
    let model = &executor.model;
    let mut experiences = Vec::new();
    let Some(first) = attempts.first() else { return experiences };
    let mut atoms = model.terms(&first.from, D::PREDICATES, aim.symbol);
    atoms.retain(|&atom| {
        atom != aim && attempts.iter().any(|attempt| model.domain.holds(&attempt.from, atom))
    });
    for goal in atoms.chunks(1) {
        for Attempt { from, operator, to } in attempts {
            let roles = model.roles(from, goal);
            let mut choices = skill.choices.iter();
            if !model.satisfies(from, goal)
                && let Some(choice) = choices
                    .position(|choice| choice.operator::<D>(&roles).as_ref() == Some(operator))
            {
                experiences.push(Experience {
                    features: FeatureSet::of(model.domain, from, goal),
                    choice,
                    result: to
                        .as_ref()
                        .map_or(Outcome::Failure, |to| Outcome::at(executor, to, goal)),
                });
            }
        }
    }
    experiences
}

fn epsilon_greedy(values: &[f64], exploration: f64, rng: &mut Rng) -> usize {
    let best = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let explores = rng.random_bool(exploration);
    let mut allowed = (0..values.len()).filter(|&at| explores || values[at] >= best);
    let drawn = rng.random_range(0..allowed.clone().count() as u32);
    allowed.nth(drawn as usize).unwrap_or(0)
}
