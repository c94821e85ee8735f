//! Training a skill from the stored plans of its goal type: seed it, let it practise, and keep
//! its best version.

mod exercises;
mod experience;
mod practice;
mod rewriting;

use std::collections::BTreeSet;

use mdp_core::Rng;

use crate::executor::{Executor, Status};
use crate::library::PlanSet;
use crate::model::Trace;
use crate::{Bootstrap, Domain, Skill};
use exercises::{Exercise, Exercises};
use experience::{Experience, replay, replay_all};
use practice::practise;

/// The episodes of practice between two evaluations, so that evaluating costs less than practising.
const EPISODES_IN_A_ROUND: u32 = 100;
/// Practice stops after this many rounds without a better score.
const PATIENCE: u32 = 3;
/// The random problems in the test set, besides the stored plans' own. They show whether a
/// skill generalises.
const TEST_PROBLEMS: usize = 40;

/// The goals reached, and the primitives taken. More goals is better, and then fewer primitives.
type Score = (usize, std::cmp::Reverse<usize>);

/// A skill for the goal type of `plan_set`, if it turns out better than any that the executor has.
pub(crate) fn train<D: Domain>(
    settings: &Bootstrap,
    executor: &mut Executor<D>,
    plan_set: &PlanSet<D::State>,
    rng: &mut Rng,
) -> Option<Skill> {
    let (mut skill, experiences) = rewriting::with_skills(executor, plan_set);
    if skill.choices.is_empty() {
        return None;
    }
    for _ in 0..settings.replays {
        experiences.iter().for_each(|plan| replay(settings, &mut skill, plan));
    }

    let exercises = Exercises::new(&mut executor.model, plan_set, settings.invents_goals, rng);
    let mut test_set = exercises.stored();
    test_set.extend((0..TEST_PROBLEMS).map(|_| exercises.draw(&executor.model, rng)));
    let (mut best_score, mut best) = evaluate(executor, &skill, &test_set);
    let mut left = settings.practice;
    let mut idle_rounds = 0;
    let mut memory: BTreeSet<Experience> = if settings.replays > 0 {
        experiences.into_iter().flatten().collect()
    } else {
        BTreeSet::new()
    };
    while left > 0 && idle_rounds < PATIENCE {
        for _ in 0..left.min(EPISODES_IN_A_ROUND) {
            let exercise = exercises.draw(&executor.model, rng);
            memory.extend(practise(settings, executor, &mut skill, &exercise, rng));
        }
        replay_all(settings, &mut skill, &memory, rng);
        left = left.saturating_sub(EPISODES_IN_A_ROUND);
        let (score, evaluated) = evaluate(executor, &skill, &test_set);
        idle_rounds = if score > best_score { 0 } else { idle_rounds + 1 };
        if score >= best_score {
            (best_score, best) = (score, evaluated);
        }
    }

    let old = executor.skills.iter().find(|old| old.goal_type() == plan_set.goal_type);
    let is_better = old.is_none_or(|old| evaluate(executor, old, &test_set).0 < best_score);
    (is_better && best_score.0 > 0).then_some(best)
}

/// The greedy skill's score, and a copy of it that knows which of its choices it used.
fn evaluate<D: Domain>(
    executor: &mut Executor<D>,
    skill: &Skill,
    test_set: &[Exercise<D::State>],
) -> (Score, Skill) {
    let mut reached = 0;
    let mut actions = 0;
    let mut evaluated = skill.clone();
    evaluated.used = vec![false; skill.choices.len()];
    for Exercise { start, goal } in test_set {
        let mut trace = Trace::new(start);
        let mut chosen = Vec::new();
        if executor.run(skill, goal, &mut trace, &mut chosen) == Status::Done {
            reached += 1;
            actions += trace.actions.len();
            chosen.into_iter().for_each(|choice| evaluated.used[choice] = true);
        }
    }
    ((reached, std::cmp::Reverse(actions)), evaluated)
}
