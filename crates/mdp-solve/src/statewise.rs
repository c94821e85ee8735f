//! A proof in doubles that gives each state its own error, so that a huge value loosens no other.
//!
//! It looks for errors e with e(s) ≥ residual(s, a) + γ Σ p e(s′). If that holds for every choice,
//! V + e is an upper bound. If it holds for a policy's shortfalls, the policy earns at least V − e.

use mdp_model::CompressedRows;
use mdp_model::observe::Stopped;

use crate::graph::{AdjacencyList, NONE, components};
use crate::meter::Meter;
use crate::problem::{Answer, Problem, larger, largest};
use crate::residual::Horizon;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// Errors that need more sweeps over a component than this are left to the precise method.
const MAX_SWEEPS: usize = 300;

/// What is to be proven of an answer's values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// The policy earns them.
    Earned,
    /// The policy earns them, and no policy earns more.
    Optimal,
}

/// One inequality that the errors must meet.
struct Inequality {
    choice: usize,
    /// With its rounding.
    residual: f64,
    /// The size of that rounding, which is the least that is worth adding to an error.
    rounding: f64,
}

/// Gives `answer` its greedy policy and new errors, if they are within the tolerance.
pub(crate) fn prove_optimal(
    problem: &Problem,
    answer: &mut Answer,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<(), Stopped> {
    if largest(&answer.values).is_infinite() {
        return Ok(());
    }
    // The quick proof chose with the rounding of the largest value, which hides all small gaps.
    let greedy = |state: usize| {
        let q_value = |choice: usize| answer.look_ahead(problem, choice);
        let choices = problem.mdp.choices_of(state);
        let best =
            choices.reduce(|best, other| if q_value(other) > q_value(best) { other } else { best });
        best.map_or(NONE, |choice| choice as u32)
    };
    let policy: Vec<u32> = (0..problem.state_count()).map(greedy).collect();
    if let Some(errors) = errors(problem, answer, &policy, Claim::Optimal, tolerance, meter)? {
        answer.errors = errors;
        answer.policy = policy;
    }
    Ok(())
}

/// The most that `policy` can lose on the values of `answer`, if that is within the tolerance.
pub(crate) fn losses(
    problem: &Problem,
    answer: &Answer,
    policy: &[u32],
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<Option<Vec<f64>>, Stopped> {
    errors(problem, answer, policy, Claim::Earned, tolerance, meter)
}

/// The error of each state, if the `claim` can be proven for `policy` within the tolerance.
/// States of infinite value have error 0.
fn errors(
    problem: &Problem,
    answer: &Answer,
    policy: &[u32],
    claim: Claim,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<Option<Vec<f64>>, Stopped> {
    let allowed: Vec<f64> = answer.values.iter().map(|&value| tolerance.allowed(value)).collect();
    let mut inequalities = CompressedRows::with_capacity(policy.len(), 0);
    for (state, &taken) in policy.iter().enumerate() {
        if taken != NONE && answer.values[state].is_finite() {
            inequalities.push_row(inequalities_of(
                problem,
                answer,
                state,
                taken as usize,
                claim,
                &allowed,
            ));
        } else {
            inequalities.end_row();
        }
    }
    let of = |state: usize| inequalities.row(state);

    let mut errors = first_guess(problem, answer, claim, tolerance, of);
    let needed = |inequality: &Inequality, errors: &[f64]| {
        let inherited = problem.discount * problem.mean_size(inequality.choice, errors);
        let own_rounding =
            problem.rounding_of(inequality.choice, inherited + inequality.residual.abs());
        let is_exact = inherited == 0.0 && inequality.rounding == 0.0;
        if is_exact { inequality.residual } else { inequality.residual + inherited + own_rounding }
    };
    let holds = |state: usize, errors: &[f64]| {
        of(state).iter().all(|inequality| needed(inequality, errors) <= errors[state])
    };
    if !(0..policy.len()).all(|state| holds(state, &errors)) {
        let mut successors = AdjacencyList::new();
        for state in 0..policy.len() {
            let next =
                of(state).iter().flat_map(|inequality| problem.mdp.next_of(inequality.choice));
            next.for_each(|next| successors.push(next.0));
            successors.end_row();
        }
        // A component is left only after a sweep in which all its inequalities held.
        for members in components(&successors).iter() {
            let mut sweeps = 0;
            let mut has_risen = true;
            while std::mem::take(&mut has_risen) {
                for state in members.iter().map(|&state| state as usize) {
                    if !holds(state, &errors) {
                        // Rising a little too far ends the sweeps after finitely many.
                        let generous =
                            |d: &Inequality| needed(d, &errors) + d.residual.abs() + d.rounding;
                        errors[state] = of(state).iter().map(generous).fold(0.0, larger);
                        has_risen = true;
                        if errors[state] > allowed[state] {
                            return Ok(None);
                        }
                    }
                }
                meter.count(members.len())?;
                sweeps += 1;
                if sweeps > MAX_SWEEPS {
                    return Ok(None);
                }
            }
        }
    }
    // The guess is far too high for a huge value. Lowering an error breaks no other inequality.
    for state in 0..policy.len() {
        errors[state] =
            of(state).iter().map(|inequality| needed(inequality, &errors)).fold(0.0, larger);
    }
    let is_within = std::iter::zip(&errors, &allowed).all(|(error, allowed)| error <= allowed);
    Ok(is_within.then_some(errors))
}

/// The inequalities of one state. Those that hold for any `allowed` errors are left out.
fn inequalities_of<'a>(
    problem: &'a Problem,
    answer: &'a Answer,
    state: usize,
    taken: usize,
    claim: Claim,
    allowed: &'a [f64],
) -> impl Iterator<Item = Inequality> + 'a {
    let values = &answer.values;
    let value = answer.values[state];
    let choices =
        if claim == Claim::Optimal { problem.mdp.choices_of(state) } else { taken..taken + 1 };
    choices.filter_map(move |choice| {
        let gain = answer.look_ahead(problem, choice) - value;
        // A loop in which everything is exactly 0 has no rounding to add up.
        let is_zero = value == 0.0
            && problem
                .mdp
                .choice(choice)
                .outcomes()
                .all(|o| o.reward == 0.0 && values[o.next.index()] == 0.0);
        let rounding = if is_zero { 0.0 } else { problem.own_rounding(choice, values, value) };
        if choice != taken {
            let residual = gain + rounding;
            let is_plain = residual + 2.0 * problem.mean_size(choice, allowed) < 0.0;
            return (!is_plain).then_some(Inequality { choice, residual, rounding });
        }
        let shortfall = if claim == Claim::Optimal { gain.abs() } else { larger(0.0, -gain) };
        Some(Inequality { choice, residual: shortfall + rounding, rounding })
    })
}

/// The errors that would hold if no state had a residual too large for the quick proof. Sweeps then
/// need to mend only the states that have one.
fn first_guess<'a>(
    problem: &Problem,
    answer: &Answer,
    claim: Claim,
    tolerance: Tolerance,
    inequalities: impl Fn(usize) -> &'a [Inequality],
) -> Vec<f64> {
    let states = 0..problem.state_count();
    // Optimality is proven here when the sure horizon has failed, as it does beside a huge prize.
    let distrusts_sure_horizon = claim == Claim::Optimal && problem.discount == 1.0;
    let sure = Horizon::new(problem);
    let hoped = Horizon::hoped_for(problem);
    let Some(horizon) = (if distrusts_sure_horizon { hoped.or(sure) } else { sure.or(hoped) })
    else {
        return vec![0.0; states.len()];
    };
    let limit = horizon.residual_for(tolerance, 0.0, answer.size());
    let huge = if claim == Claim::Optimal { outlying_size(&answer.values) } else { f64::INFINITY };
    let ordinary = states.clone().filter(|&state| answer.values[state].abs() <= huge);
    let residuals = ordinary
        .flat_map(&inequalities)
        .map(|inequality| inequality.residual + inequality.rounding);
    let error = horizon.error(residuals.filter(|&residual| residual <= limit).fold(0.0, larger));
    let guess =
        |state| if inequalities(state).is_empty() { 0.0 } else { error(answer.values[state]) };
    states.map(guess).collect()
}

/// A size that is well above that of all but one in a hundred of the `values`.
fn outlying_size(values: &[f64]) -> f64 {
    const WELL_ABOVE: f64 = 4.0;
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    let rank = (sizes.len() - 1) * 99 / 100;
    WELL_ABOVE * *sizes.select_nth_unstable_by(rank, f64::total_cmp).1
}
