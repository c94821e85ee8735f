//! The proof that another policy earns an answer's values.

use crate::graph::NONE;
use crate::meter::Meter;
use crate::problem::{Answer, Problem, larger};
use crate::residual::ROUND_UP;
use crate::solver::Method;
use crate::submodel::Submodel;
use crate::{Solver, precise, statewise};

/// Taking back some choices changes what the others earn, so the rest are proven again, this often.
const MAX_ATTEMPTS: usize = 3;

/// Puts `policy` into `answer` if the quick proof shows that it earns the values everywhere.
pub(super) fn try_to_adopt(
    solver: &Solver,
    problem: &Problem,
    policy: Vec<u32>,
    answer: &mut Answer,
) -> bool {
    let Some(losses) = losses_in_doubles(solver, problem, &policy, answer) else { return false };
    adopt(answer, policy, &losses);
    true
}

/// Puts `policy` into `answer`, in the states where it earns the values to within the tolerance.
pub(super) fn adopt_where_proven(
    solver: &Solver,
    problem: &Problem,
    mut policy: Vec<u32>,
    answer: &mut Answer,
    meter: &mut Meter,
) {
    for _ in 0..MAX_ATTEMPTS {
        let losses = losses_in_doubles(solver, problem, &policy, answer)
            .or_else(|| losses_by_solving(solver, problem, &policy, answer, meter));
        let Some(losses) = losses else { return };
        let fails = |&state: &usize| losses[state] > solver.tolerance.allowed(answer.values[state]);
        let failures: Vec<usize> = (0..losses.len()).filter(fails).collect();
        if failures.is_empty() {
            return adopt(answer, policy, &losses);
        }
        for state in failures {
            policy[state] = answer.policy[state];
        }
    }
}

fn adopt(answer: &mut Answer, policy: Vec<u32>, losses: &[f64]) {
    for (error, &loss) in answer.errors.iter_mut().zip(losses) {
        *error = larger(*error, loss);
    }
    answer.policy = policy;
}

/// The most that `policy` can lose in each state, from its shortfalls.
fn losses_in_doubles(
    solver: &Solver,
    problem: &Problem,
    policy: &[u32],
    answer: &Answer,
) -> Option<Vec<f64>> {
    // Small models are solved to the last digit, and this proof would give that away.
    if policy.len() <= precise::SMALL {
        return None;
    }
    statewise::losses(problem, answer, policy, solver.tolerance)
}

/// The most that `policy` can lose in each state, from its own proven values.
fn losses_by_solving(
    solver: &Solver,
    problem: &Problem,
    policy: &[u32],
    answer: &Answer,
    meter: &mut Meter,
) -> Option<Vec<f64>> {
    let choice_in = |state: usize| {
        let counts = policy[state] != NONE && answer.values[state].is_finite();
        counts.then_some(policy[state] as usize)
    };
    let chain = Submodel::restriction(problem.mdp, choice_in);
    let earned = solver.answer(&problem.on(&chain.mdp), Method::Precise, meter).ok()?;
    let loss = |state: usize| match choice_in(state) {
        Some(_) => {
            ((answer.values[state] - earned.values[state]).abs() + earned.errors[state]) * ROUND_UP
        }
        None => 0.0,
    };
    Some((0..policy.len()).map(loss).collect())
}
