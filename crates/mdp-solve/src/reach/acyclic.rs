//! Probabilities in a model whose only cycles are loops on one state, as in a protocol with a deadline.
//!
//! One backup a state finds its value, its error, its ties and the quickest of them.

use mdp_model::CompressedRows;
use mdp_model::observe::Stopped;

use crate::answer::Answer;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::ties::Ties;

/// The chance of a goal from a state, or by one choice.
#[derive(Clone, Copy)]
struct Chance {
    probability: f64,
    /// It is 0 exactly where the graph decides the probability.
    error: f64,
    /// The expected steps to an end.
    steps: f64,
}

impl Chance {
    const IDLE: Self = Self { probability: 0.0, error: 0.0, steps: f64::INFINITY };

    fn is_exactly(self, probability: f64) -> bool {
        self.probability == probability && self.error == 0.0
    }
}

/// The goals must be terminal, and no component may have several states.
pub(super) fn solve(
    problem: &Problem,
    is_goal: &[bool],
    meter: &mut Meter,
) -> Result<(Answer, Ties), Stopped> {
    let (mdp, sign) = (problem.mdp, problem.sign);
    let at_an_end = |&is: &bool| Chance { probability: is.into(), error: 0.0, steps: 0.0 };
    let mut chances = Vec::from_iter(is_goal.iter().map(at_an_end));
    let mut policy = vec![NONE; chances.len()];
    let mut is_tied = vec![false; mdp.choice_count()];
    let ideal = if sign > 0.0 { 1.0 } else { 0.0 };
    let mut own = Vec::new();
    for state in problem.components().order().iter().map(|&state| state as usize) {
        meter.count(1)?;
        let choices = mdp.choices_of(state);
        own.clear();
        own.extend(choices.clone().map(|choice| repeated(problem, state, choice, &chances)));
        // A choice that only rounds to the ideal is not as good as one that is sure of it.
        let is_ideal = own.iter().flatten().any(|it| it.is_exactly(ideal));
        let is_ideal = is_ideal || sign < 0.0 && own.iter().any(Option::is_none);
        let worth = |it: &Option<Chance>| sign * it.unwrap_or(Chance::IDLE).probability;
        let best = own.iter().map(worth).fold(f64::NEG_INFINITY, larger);
        let mut found = Chance { probability: sign * best, error: 0.0, steps: f64::INFINITY };
        let mut shortfall = 0.0;
        for (choice, option) in choices.clone().zip(&own) {
            let chance = option.unwrap_or(Chance::IDLE);
            let gap = best - worth(option);
            if is_ideal && !chance.is_exactly(ideal) {
                continue;
            }
            found.error = larger(found.error, chance.error - gap);
            // Only a gap that this one step's rounding explains may be paid, so that gaps never compound.
            let is_affordable = gap <= problem.relative_rounding(choice) * chance.probability;
            if is_affordable && (policy[state] == NONE || chance.steps < found.steps) {
                policy[state] = choice as u32;
                found.steps = chance.steps;
                shortfall = gap + chance.error;
            }
        }
        found.error = larger(found.error, shortfall);
        for (choice, option) in choices.zip(&own) {
            is_tied[choice] = match option {
                None => true,
                Some(chance) if is_ideal => chance.is_exactly(ideal),
                Some(chance) => best - worth(option) <= chance.error + found.error,
            };
        }
        // A state that only idles is an end, like a terminal one.
        if own.iter().any(Option::is_some) {
            chances[state] = found;
        }
    }

    let mut tied = CompressedRows::with_capacity(chances.len(), chances.len());
    for state in 0..chances.len() {
        tied.push_row(mdp.choices_of(state).filter(|&choice| is_tied[choice]).map(|it| it as u32));
    }
    let (values, errors) = chances.iter().map(|it| (sign * it.probability, it.error)).unzip();
    Ok((Answer::new(values, errors, policy), tied.into()))
}

/// What taking `choice` until `state` is left gives, or `None` if it never leaves.
#[inline(always)]
fn repeated(problem: &Problem, state: usize, choice: usize, chances: &[Chance]) -> Option<Chance> {
    let mut sum = Chance { probability: 0.0, error: 0.0, steps: 1.0 };
    let mut moving = 0.0;
    let (mut are_zero, mut are_one) = (true, true);
    for (next, probability) in problem.mdp.steps_of(choice).filter(|&(next, _)| next != state) {
        let later = chances[next];
        moving += probability;
        sum.probability += probability * later.probability;
        sum.error += probability * later.error;
        sum.steps += probability * later.steps;
        are_zero &= later.is_exactly(0.0);
        are_one &= later.is_exactly(1.0);
    }
    if moving == 0.0 {
        return None;
    }
    let steps = sum.steps / moving;
    if are_zero || are_one {
        return Some(Chance { probability: are_one.into(), error: 0.0, steps });
    }
    // No term is negative, so the rounding is a part of the sum. The least error covers underflow.
    let part = problem.relative_rounding(choice);
    let error = sum.error + part * (sum.probability + sum.error) + f64::MIN_POSITIVE;
    Some(Chance { probability: (sum.probability / moving).min(1.0), error: error / moving, steps })
}
