//! What came of a skill's choices, and the Q-learning update from that.

use std::collections::BTreeSet;

use mdp_core::Rng;
use rand::seq::SliceRandom;

use crate::model::Model;
use crate::{Bootstrap, Domain, FeatureSet, Skill, Term};

/// The passes of experience replay after each round of practice. They cost no calls of the model.
const REPLAY_PASSES: usize = 10;

/// One choice of a skill, and what came of it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Experience {
    pub(super) features: Vec<u64>,
    pub(super) choice: usize,
    pub(super) result: Outcome,
}

/// Where a choice led.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Goal,
    Failure,
    /// The features of the state that followed.
    State(Vec<u64>),
}

impl Outcome {
    pub(super) fn at<D: Domain>(model: &Model<D>, state: &D::State, goal: &[Term]) -> Self {
        if model.satisfies(state, goal) {
            Self::Goal
        } else {
            Self::State(FeatureSet::of(model.domain, state, goal))
        }
    }
}

impl Experience {
    /// Moves Q(s, a) towards 1 at the goal, 0 after a failure, and otherwise γ max Q(s′, ·).
    pub(super) fn update(&self, settings: &Bootstrap, skill: &mut Skill, buffer: &mut Vec<f64>) {
        let target = match &self.result {
            Outcome::Goal => 1.0,
            Outcome::Failure => 0.0,
            Outcome::State(next) => settings.discount * skill.value(next, buffer),
        };
        skill.learn(&self.features, self.choice, target, settings.rate);
    }
}

/// Learns from an `episode` backwards, which carries the reward to the start in one pass.
pub(super) fn replay(settings: &Bootstrap, skill: &mut Skill, episode: &[Experience]) {
    let mut buffer = Vec::new();
    episode.iter().rev().for_each(|experience| experience.update(settings, skill, &mut buffer));
}

/// Experience replay: learns again from everything in `memory`, in random order.
pub(super) fn replay_all(
    settings: &Bootstrap,
    skill: &mut Skill,
    memory: &BTreeSet<Experience>,
    rng: &mut Rng,
) {
    let mut order: Vec<&Experience> = memory.iter().collect();
    let mut buffer = Vec::new();
    for _ in 0..REPLAY_PASSES {
        order.shuffle(rng);
        order.iter().for_each(|experience| experience.update(settings, skill, &mut buffer));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Choice;

    #[test]
    fn values_are_the_discount_to_the_power_of_the_choices_left_and_zero_for_a_failure() {
        let settings = Bootstrap { rate: 1.0, discount: 0.5, ..Bootstrap::new() };
        let mut skill = Skill::untrained(vec![0], vec![Choice::primitive(0), Choice::primitive(1)]);
        let episode = [
            (0, 0, Outcome::State(vec![1])),
            (1, 0, Outcome::State(vec![2])),
            (2, 1, Outcome::Failure),
            (2, 0, Outcome::Goal),
        ];
        let episode = episode.map(|(state, choice, result)| Experience {
            features: vec![state],
            choice,
            result,
        });
        replay(&settings, &mut skill, &episode);
        let values = [0, 1, 2].map(|state| skill.values(&[state], &mut Vec::new()).to_vec());
        assert_eq!(values, [[0.25, 0.0], [0.5, 0.0], [1.0, 0.0]]);
    }
}
