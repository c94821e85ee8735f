//! Proofs that hold for any model. They trust nothing about how the values were found.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::Estimate;
use super::advantage::Advantage;
use super::policy::Subset;
use crate::answer::Answer;
use crate::double_double::DoubleDouble;
use crate::linear::{System, is_far_from_underflow};
use crate::meter::Meter;
use crate::numbers::{larger, largest};
use crate::problem::Problem;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;

/// Whether the policy ends its runs and no step of it falls short of the values. Then it earns at
/// least them.
pub(super) fn is_lower_bound(
    problem: &Problem,
    Estimate { values, policy, .. }: &Estimate,
) -> bool {
    let (states, places) = Subset::whole(problem);
    let whole = Subset { states: &states, places: &places };
    let holds = |state: usize| {
        let advantage = Advantage::new(problem, state, policy[state] as usize, values);
        advantage.gain >= advantage.error
    };
    ends_at_zero(problem, values)
        && whole.members().all(holds)
        && whole.stuck(problem, policy).is_empty()
}

/// Whether no choice gains on the `values`. Then no policy earns more than them.
pub(super) fn is_upper_bound(problem: &Problem, values: &[DoubleDouble]) -> bool {
    ends_at_zero(problem, values) && loses_everywhere(problem, values, |_, _| Some(0.0))
}

fn ends_at_zero(problem: &Problem, values: &[DoubleDouble]) -> bool {
    problem.terminals().all(|state| values[state as usize] == DoubleDouble::default())
}

/// Whether each choice falls short of its state's value by at least `margin(state, choice)`.
/// `None` exempts a choice. One that can never end is in no policy that counts.
fn loses_everywhere(
    problem: &Problem,
    values: &[DoubleDouble],
    margin: impl Fn(usize, usize) -> Option<f64>,
) -> bool {
    vectorized(
        #[inline(always)]
        || {
            for state in 0..values.len() {
                for choice in problem.mdp.choices_of(state) {
                    let Some(margin) = margin(state, choice) else { continue };
                    if Advantage::is_plainly_below(problem, state, choice, values, margin) {
                        continue;
                    }
                    let Advantage { gain, error, leaving, .. } =
                        Advantage::new(problem, state, choice, values);
                    if !(leaving == 0.0 || gain + error + margin <= 0.0) {
                        return false;
                    }
                }
            }
            true
        },
    )
}

/// The answer midway between two proven bounds.
pub(super) fn between(lower: &Estimate, upper: &[DoubleDouble]) -> Answer {
    let (values, errors): (Vec<f64>, Vec<f64>) = std::iter::zip(&lower.values, upper)
        .map(|(&low, &high)| {
            let holds_zero = low.high <= 0.0 && high.high >= 0.0;
            let value = if holds_zero { 0.0 } else { (low * 0.5 + high * 0.5).high };
            (value, largest(&[(high - value.into()).high, (low - value.into()).high]) * ROUND_UP)
        })
        .unzip();
    Answer::precise(values, errors, lower.policy.clone())
}

/// Evaluates `policy` by elimination alone, whose error does not grow with the length of the runs,
/// and proves it optimal if every other choice is worse by more than that error.
pub(super) fn by_elimination(
    problem: &Problem,
    policy: &[u32],
    meter: &mut Meter,
) -> Result<Option<Answer>, Stopped> {
    let (states, places) = Subset::whole(problem);
    let whole = Subset { states: &states, places: &places };
    let choices = || whole.members().map(|state| problem.mdp.choice(policy[state] as usize));
    let is_sound = |numbers: &[f64]| numbers.iter().all(|&number| is_far_from_underflow(number));
    if !(choices().all(|choice| is_sound(choice.probabilities) && is_sound(choice.rewards))
        && is_sound(&[problem.discount])
        && whole.stuck(problem, policy).is_empty())
    {
        return Ok(None);
    }
    let roundings = choices().map(|choice| choice.next.len() + 2).sum();
    let mut system = System::new(whole.matrix(problem, policy), 0, meter)?;
    let mut total_of = |sign: f64| {
        let mean = |choice: mdp_model::Choice| -> f64 {
            choice.outcomes().map(|o| o.probability * larger(0.0, sign * o.reward)).sum()
        };
        system.solve_with_bound(&choices().map(mean).collect::<Vec<_>>(), roundings, meter)
    };
    let Some((gains, error)) = total_of(problem.sign)? else { return Ok(None) };
    let Some((losses, _)) = total_of(-problem.sign)? else { return Ok(None) };

    let mut values = vec![0.0; problem.state_count()];
    let mut errors = values.clone();
    for (place, state) in whole.members().enumerate() {
        values[state] = gains[place] - losses[place];
        errors[state] = (error + f64::EPSILON) * (gains[place] + losses[place]) * ROUND_UP;
    }
    // The errors can hide this much of a choice's gain. Staying put hides only what is discounted.
    let uncertainty = |state: usize, choice: usize| {
        let taken = problem.mdp.choice(policy[state] as usize);
        if problem.mdp.choice(choice).outcomes().eq(taken.outcomes()) {
            return None;
        }
        let moves = problem.mdp.steps_of(choice).filter(|&(next, _)| next != state);
        let by_moves: f64 = moves.map(|(next, p)| p * (errors[next] + errors[state])).sum();
        Some(1.5 * (by_moves + (1.0 - problem.discount) * errors[state]))
    };
    let extended: Vec<DoubleDouble> = values.iter().map(|&value| value.into()).collect();
    let is_proven =
        largest(&errors).is_finite() && loses_everywhere(problem, &extended, uncertainty);
    Ok(is_proven.then(|| Answer::precise(values, errors, policy.to_vec())))
}
