//! Training a skill from the plans on a shelf: seed it, let it practise, and keep its best version.

mod exercises;
mod experience;
mod practice;
mod rewriting;

use std::collections::BTreeSet;

use mdp_core::Rng;

use crate::library::Shelf;
use crate::model::Trace;
use crate::performer::{Ending, Performer};
use crate::{Bootstrap, Domain, Skill};
use exercises::{Exercise, Exercises};
use experience::{Experience, rehearse, replay};
use practice::practise;

const EPISODES_IN_A_ROUND: u32 = 100;
/// Practice stops after this many rounds without a better exam.
const PATIENCE: u32 = 3;
/// The exercises in an exam, besides the stored plans' own problems.
const EXAM_EXERCISES: usize = 40;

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
    let seeds = lessons.into_iter().flatten().filter(|_| settings.replays > 0);
    let mut memory: BTreeSet<Experience> = seeds.collect();
    while left > 0 && idle_rounds < PATIENCE {
        for _ in 0..left.min(EPISODES_IN_A_ROUND) {
            let exercise = exercises.draw(&performer.model, rng);
            memory.extend(practise(settings, performer, &mut skill, &exercise, rng));
        }
        rehearse(settings, &mut skill, &memory, rng);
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
