//! Training a skill from the plans on a shelf: seed it, let it practise, and keep its best version.

mod exercises;
mod rewriting;

use mdp_core::Rng;
use rand::RngExt;

use crate::library::Shelf;
use crate::model::Trace;
use crate::performer::{Ending, Performer};
use crate::{Bootstrap, Domain, FeatureSet, Skill, Term};
use exercises::{Exercise, Exercises};

const EPISODES_IN_A_ROUND: u32 = 100;
/// Practice stops after this many rounds without a better exam.
const PATIENCE: u32 = 3;
/// The exercises in an exam, besides the stored plans' own problems.
const EXAM_EXERCISES: usize = 40;

/// One choice of a skill, and what came of it.
struct Experience {
    features: Vec<u64>,
    choice: usize,
    result: Aftermath,
}

enum Aftermath {
    Goal,
    Failure,
    /// The features of the state that followed.
    State(Vec<u64>),
}

impl Aftermath {
    fn at<D: Domain>(performer: &Performer<D>, state: &D::State, goal: &[Term]) -> Self {
        match performer.model.satisfies(state, goal) {
            true => Self::Goal,
            false => Self::State(FeatureSet::of(performer.model.domain, state, goal)),
        }
    }
}

/// More goals reached is better, and then fewer primitives.
type Mark = (usize, std::cmp::Reverse<usize>);

/// A skill for the `shelf`'s goal type, if it turns out better than any that the performer has.
pub(crate) fn train<D: Domain>(
    settings: &Bootstrap,
    performer: &mut Performer<D>,
    shelf: &Shelf<D::State>,
    rng: &mut Rng,
) -> Option<Skill> {
    let (mut skill, lessons) = rewriting::with_skills(performer, shelf);
    if skill.choices.is_empty() {
        return None;
    }
    for _ in 0..settings.replays {
        lessons.iter().for_each(|plan| replay(settings, &mut skill, plan));
    }

    let exercises = Exercises::new(&mut performer.model, shelf, settings.invents_goals, rng);
    let mut exam = exercises.stored();
    exam.extend((0..EXAM_EXERCISES).map(|_| exercises.draw(&performer.model, rng)));
    let (mut best_mark, mut best) = examine(performer, &skill, &exam);
    let (mut left, mut idle_rounds) = (settings.practice, 0);
    while left > 0 && idle_rounds < PATIENCE {
        for _ in 0..left.min(EPISODES_IN_A_ROUND) {
            let exercise = exercises.draw(&performer.model, rng);
            practise(settings, performer, &mut skill, &exercise, rng);
        }
        left = left.saturating_sub(EPISODES_IN_A_ROUND);
        let (mark, examined) = examine(performer, &skill, &exam);
        idle_rounds = if mark > best_mark { 0 } else { idle_rounds + 1 };
        if mark >= best_mark {
            (best_mark, best) = (mark, examined);
        }
    }

    let old = performer.skills.iter().find(|old| old.goal_type() == shelf.goal_type);
    let is_better = old.is_none_or(|old| examine(performer, old, &exam).0 < best_mark);
    (is_better && best_mark.0 > 0).then_some(best)
}

fn update(
    settings: &Bootstrap,
    skill: &mut Skill,
    Experience { features, choice, result }: &Experience,
) {
    let target = match result {
        Aftermath::Goal => 1.0,
        Aftermath::Failure => 0.0,
        Aftermath::State(next) => settings.discount * skill.value(next),
    };
    skill.learn(features, *choice, target, settings.rate);
}

/// Going backwards carries the reward to the start in one pass.
fn replay(settings: &Bootstrap, skill: &mut Skill, episode: &[Experience]) {
    episode.iter().rev().for_each(|experience| update(settings, skill, experience));
}

/// One ε-greedy episode in the model. A choice that fails is worth 0, and is undone.
fn practise<D: Domain>(
    settings: &Bootstrap,
    performer: &mut Performer<D>,
    skill: &mut Skill,
    Exercise { start, goal }: &Exercise<D::State>,
    rng: &mut Rng,
) {
    let (mut state, mut episode) = (start.clone(), Vec::new());
    for _ in 0..settings.decisions {
        let features = FeatureSet::of(performer.model.domain, &state, goal);
        let choice = epsilon_greedy(&skill.values(&features), settings.exploration, rng);
        let operator = skill.choices[choice].operator::<D>(&performer.model.roles(&state, goal));
        let mut trace = Trace::new(&state);
        let mut result = Aftermath::Failure;
        if operator.is_some_and(|operator| performer.step(&operator, &mut trace) == Ending::Done) {
            state = trace.end().clone();
            result = Aftermath::at(performer, &state, goal);
        }
        let experience = Experience { features, choice, result };
        update(settings, skill, &experience);
        if matches!(experience.result, Aftermath::Goal) {
            return replay(settings, skill, &episode);
        }
        episode.push(experience);
    }
}

fn epsilon_greedy(values: &[f64], exploration: f64, rng: &mut Rng) -> usize {
    let best = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let explores = rng.random_bool(exploration);
    let allowed: Vec<usize> =
        (0..values.len()).filter(|&at| explores || values[at] >= best).collect();
    allowed[rng.random_range(0..allowed.len() as u32) as usize]
}

/// The greedy skill's mark, and a copy of it that knows which of its choices it used.
fn examine<D: Domain>(
    performer: &mut Performer<D>,
    skill: &Skill,
    exam: &[Exercise<D::State>],
) -> (Mark, Skill) {
    let (mut reached, mut actions, mut examined) = (0, 0, skill.clone());
    examined.used = vec![false; skill.choices.len()];
    for Exercise { start, goal } in exam {
        let (mut trace, mut chosen) = (Trace::new(start), Vec::new());
        if performer.run(skill, goal, &mut trace, &mut chosen) == Ending::Done {
            reached += 1;
            actions += trace.actions.len();
            chosen.into_iter().for_each(|choice| examined.used[choice] = true);
        }
    }
    ((reached, std::cmp::Reverse(actions)), examined)
}
