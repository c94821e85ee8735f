//! Episodes in the model, and what they teach about their own goal and about others.

use mdp_core::Rng;
use rand::RngExt;

use super::exercises::Exercise;
use super::experience::{Experience, Outcome, replay};
use crate::executor::{Executor, Status};
use crate::model::{Model, Trace};
use crate::skill::Choice;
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
        let values = skill.values(&features, &mut executor.values);
        let choice = epsilon_greedy(values, settings.exploration, rng);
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
                result = Outcome::at(&executor.model, &state, goal);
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
        episode.extend(hindsight(&executor.model, skill, atom, &attempts));
    }
    episode
}

/// Hindsight experience replay: the `attempts`, relabelled as if their goal had been another atom of
/// `aim`'s predicate that held on the way.
fn hindsight<D: Domain>(
    model: &Model<D>,
    skill: &Skill,
    aim: Term,
    attempts: &[Attempt<D::State>],
) -> Vec<Experience> {
    let mut experiences = Vec::new();
    let Some(first) = attempts.first() else { return experiences };
    let mut atoms = model.terms(&first.from, D::PREDICATES, aim.symbol);
    atoms.retain(|&atom| {
        atom != aim && attempts.iter().any(|attempt| model.domain.holds(&attempt.from, atom))
    });
    for goal in atoms.chunks(1) {
        for Attempt { from, operator, to } in attempts {
            let roles = model.roles(from, goal);
            let is_taken =
                |choice: &Choice| choice.operator::<D>(&roles).as_ref() == Some(operator);
            if !model.satisfies(from, goal)
                && let Some(choice) = skill.choices.iter().position(is_taken)
            {
                let features = FeatureSet::of(model.domain, from, goal);
                let result = match to {
                    Some(to) => Outcome::at(model, to, goal),
                    None => Outcome::Failure,
                };
                experiences.push(Experience { features, choice, result });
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
