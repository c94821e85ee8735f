//! Episodes in the model, and what they teach about their own goal and about others.

use mdp_core::Rng;
use rand::RngExt;

use super::exercises::Exercise;
use super::experience::{Aftermath, Experience, replay};
use crate::model::Trace;
use crate::performer::{Ending, Performer};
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
    performer: &mut Performer<D>,
    skill: &mut Skill,
    Exercise { start, goal }: &Exercise<D::State>,
    rng: &mut Rng,
) -> Vec<Experience> {
    let (mut state, mut episode, mut attempts) = (start.clone(), Vec::new(), Vec::new());
    for _ in 0..settings.decisions {
        let features = FeatureSet::of(performer.model.domain, &state, goal);
        let choice = epsilon_greedy(&skill.values(&features), settings.exploration, rng);
        let mut result = Aftermath::Failure;
        if let Some(operator) =
            skill.choices[choice].operator::<D>(&performer.model.roles(&state, goal))
        {
            let mut trace = Trace::new(&state);
            let is_done = performer.step(&operator, &mut trace) == Ending::Done;
            let to = is_done.then(|| trace.end().clone());
            attempts.push(Attempt { from: state.clone(), operator, to });
            if is_done {
                state = trace.end().clone();
                result = Aftermath::at(performer, &state, goal);
            }
        }
        let experience = Experience { features, choice, result };
        experience.teach(settings, skill);
        let has_arrived = experience.result == Aftermath::Goal;
        episode.push(experience);
        if has_arrived {
            replay(settings, skill, &episode);
            break;
        }
    }
    if let [atom] = goal[..]
        && settings.invents_goals
    {
        episode.extend(hindsight(performer, skill, atom, &attempts));
    }
    episode
}

/// The `attempts` told again as experience for each other atom of `aim`'s predicate that held on the way.
fn hindsight<D: Domain>(
    performer: &Performer<D>,
    skill: &Skill,
    aim: Term,
    attempts: &[Attempt<D::State>],
) -> Vec<Experience> {
    let (model, mut lessons) = (&performer.model, Vec::new());
    let Some(first) = attempts.first() else { return lessons };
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
                lessons.push(Experience {
                    features: FeatureSet::of(model.domain, from, goal),
                    choice,
                    result: to
                        .as_ref()
                        .map_or(Aftermath::Failure, |to| Aftermath::at(performer, to, goal)),
                });
            }
        }
    }
    lessons
}

fn epsilon_greedy(values: &[f64], exploration: f64, rng: &mut Rng) -> usize {
    let best = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let explores = rng.random_bool(exploration);
    let allowed: Vec<usize> =
        (0..values.len()).filter(|&at| explores || values[at] >= best).collect();
    allowed[rng.random_range(0..allowed.len() as u32) as usize]
}
