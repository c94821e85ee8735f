//! Proofs that hold for any model. They trust nothing about how the values were found.

use super::advantage::Advantage;
use super::policy::Part;
use super::{Estimate, Wide};
use crate::simd::vectorized;
use crate::solve::linear::{System, is_far_from_underflow};
use crate::solve::problem::{Answer, Problem, larger, largest};
use crate::solve::residual::ROUND_UP;

/// Whether the policy ends its runs and no step of it falls short of the values. Then it earns at
/// least them.
pub(super) fn is_lower_bound(problem: &Problem, Estimate { values, policy }: &Estimate) -> bool {
    let (states, places) = Part::whole(problem);
    let whole = Part { states: &states, places: &places };
    let holds = |state: usize| {
        let advantage = Advantage::new(problem, state, policy[state] as usize, values);
        advantage.gain >= advantage.error
    };
    ends_at_zero(problem, values)
        && whole.members().all(holds)
        && whole.stuck(problem, policy).is_empty()
}

/// Whether no choice gains on the `values`. Then no policy earns more than them.
pub(super) fn is_upper_bound(problem: &Problem, values: &[Wide]) -> bool {
    ends_at_zero(problem, values) && loses_everywhere(problem, values, 0.0, |_, _| false)
}

fn ends_at_zero(problem: &Problem, values: &[Wide]) -> bool {
    problem.terminals().all(|state| values[state as usize] == Wide::default())
}

/// Whether each choice that is not `exempt` would lower its state's value by at least `margin`.
/// A choice that can never end is in no policy that counts.
fn loses_everywhere(
    problem: &Problem,
    values: &[Wide],
    margin: f64,
    exempt: impl Fn(usize, usize) -> bool,
) -> bool {
    vectorized(
        #[inline(always)]
        || {
            for state in 0..values.len() {
                for choice in problem.mdp.choices_of(state) {
                    if exempt(state, choice)
                        || Advantage::is_plainly_below(problem, (state, choice), values, margin)
                    {
                        continue;
                    }
                    let Advantage { gain, error, leaving, .. } =
                        Advantage::new(problem, state, choice, values);
                    if !(leaving == 0.0 || gain + error + margin * leaving <= 0.0) {
                        return false;
                    }
                }
            }
            true
        },
    )
}

/// The answer midway between two proven bounds.
pub(super) fn between(lower: &Estimate, upper: &[Wide]) -> Answer {
    let (values, errors): (Vec<f64>, Vec<f64>) = std::iter::zip(&lower.values, upper)
        .map(|(&low, &high)| {
            let holds_zero = low.high <= 0.0 && high.high >= 0.0;
            let value = if holds_zero { 0.0 } else { (low * 0.5 + high * 0.5).high };
            (value, largest(&[(high - value.into()).high, (low - value.into()).high]))
        })
        .unzip();
    let bound = largest(&errors) * ROUND_UP;
    Answer { values, bound, policy: lower.policy.clone(), look_aheads: None }
}

/// Evaluates `policy` by elimination alone, whose error does not grow with the length of the runs,
/// and proves it optimal if every other choice is worse by more than that error.
pub(super) fn by_elimination(problem: &Problem, policy: &[u32]) -> Option<Answer> {
    let (states, places) = Part::whole(problem);
    let whole = Part { states: &states, places: &places };
    let choices = || whole.members().map(|state| problem.mdp.choice(policy[state] as usize));
    let is_sound = |numbers: &[f64]| numbers.iter().all(|&number| is_far_from_underflow(number));
    if !(choices().all(|choice| is_sound(choice.probabilities) && is_sound(choice.rewards))
        && is_sound(&[problem.discount])
        && whole.stuck(problem, policy).is_empty())
    {
        return None;
    }
    let roundings = choices().map(|choice| choice.next.len() + 2).sum();
    let mut system = System::new(whole.matrix(problem, policy), 0);
    let mut total_of = |sign: f64| {
        let mean = |choice: crate::Choice| -> f64 {
            choice.outcomes().map(|o| o.probability * larger(0.0, sign * o.reward)).sum()
        };
        system.solve_with_bound(&choices().map(mean).collect::<Vec<_>>(), roundings)
    };
    let ((gains, error), (losses, _)) = (total_of(problem.sign)?, total_of(-problem.sign)?);
    let bound = (error + f64::EPSILON) * (largest(&gains) + largest(&losses)) * ROUND_UP;

    let mut values = vec![0.0; problem.state_count()];
    for (place, state) in whole.members().enumerate() {
        values[state] = gains[place] - losses[place];
    }
    let wide: Vec<Wide> = values.iter().map(|&value| value.into()).collect();
    let is_taken = |state: usize, choice: usize| {
        let (a, b) = (problem.mdp.choice(choice), problem.mdp.choice(policy[state] as usize));
        a.outcomes().eq(b.outcomes())
    };
    (bound.is_finite() && loses_everywhere(problem, &wide, 3.0 * bound, is_taken)).then(|| Answer {
        values,
        bound,
        policy: policy.to_vec(),
        look_aheads: None,
    })
}
