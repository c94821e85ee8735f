//! The proof that another policy earns an answer's values.

use crate::solve::graph::NONE;
use crate::solve::meter::Meter;
use crate::solve::problem::{Answer, Problem, larger};
use crate::solve::residual::{Horizon, ROUND_UP};
use crate::solve::submodel::Submodel;
use crate::solve::{Method, Solver, precise};

/// Taking back some choices changes what the others earn, so the rest are proven again, this often.
const MAX_ATTEMPTS: usize = 3;

/// Puts `policy` into `answer`, in the states where it earns the values to within the tolerance.
/// Returns whether that is all of them.
pub(super) fn adopt(
    solver: &Solver,
    problem: &Problem,
    mut policy: Vec<u32>,
    answer: &mut Answer,
    meter: &mut Meter,
) -> bool {
    for attempt in 0..MAX_ATTEMPTS {
        if policy == answer.policy {
            return attempt == 0;
        }
        let failures = |losses: &[f64]| -> Vec<usize> {
            let fails = |&s: &usize| losses[s] > solver.tolerance.allowed(answer.values[s]);
            (0..losses.len()).filter(fails).collect()
        };
        let quick = losses_by_residuals(problem, &policy, answer);
        let quick = quick.filter(|losses| failures(losses).is_empty());
        let Some(losses) =
            quick.or_else(|| losses_by_solving(solver, problem, &policy, answer, meter))
        else {
            return false;
        };
        let failures = failures(&losses);
        if failures.is_empty() {
            for (error, loss) in answer.errors.iter_mut().zip(losses) {
                *error = larger(*error, loss);
            }
            answer.policy = policy;
            return attempt == 0;
        }
        for state in failures {
            policy[state] = answer.policy[state];
        }
    }
    false
}

/// The choice of `policy` in `state`, unless the state is terminal or its value infinite.
fn choice_in(state: usize, policy: &[u32], answer: &Answer) -> Option<usize> {
    let counts = policy[state] != NONE && answer.values[state].is_finite();
    counts.then_some(policy[state] as usize)
}

/// The most that `policy` can lose in each state, from the largest shortfall of any of its steps.
fn losses_by_residuals(problem: &Problem, policy: &[u32], answer: &Answer) -> Option<Vec<f64>> {
    // Small models are solved to the last digit, and this proof would give that away.
    let horizon = Horizon::new(problem).filter(|_| policy.len() > precise::SMALL)?;
    let size = answer.size();
    let mut residual = 0.0;
    for (state, value) in answer.values.iter().enumerate() {
        if let Some(choice) = choice_in(state, policy, answer) {
            let shortfall = value - answer.look_ahead(problem, choice);
            residual = larger(residual, shortfall + problem.rounding(choice, size));
        }
    }
    let error = horizon.error(residual);
    let loss =
        |state| choice_in(state, policy, answer).map_or(0.0, |_| error(answer.values[state]));
    Some((0..policy.len()).map(loss).collect())
}

/// The most that `policy` can lose in each state, from its own proven values.
fn losses_by_solving(
    solver: &Solver,
    problem: &Problem,
    policy: &[u32],
    answer: &Answer,
    meter: &mut Meter,
) -> Option<Vec<f64>> {
    let chain = Submodel::restriction(problem.mdp, |state| choice_in(state, policy, answer));
    let earned = solver.answer(&problem.on(&chain.mdp), Method::Precise, meter).ok()?;
    let loss = |state: usize| match choice_in(state, policy, answer) {
        Some(_) => {
            ((answer.values[state] - earned.values[state]).abs() + earned.errors[state]) * ROUND_UP
        }
        None => 0.0,
    };
    Some((0..policy.len()).map(loss).collect())
}
