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
        // Small models are solved to the last digit, and a proof in doubles would give that away.
        let mut losses = None;
        if policy.len() > precise::SMALL {
            losses = statewise::losses(problem, answer, &policy, solver.tolerance);
        }
        let losses = losses.or_else(|| losses_by_solving(solver, problem, &policy, answer, meter));
        let Some(losses) = losses else { return false };
        let fails = |&state: &usize| losses[state] > solver.tolerance.allowed(answer.values[state]);
        let failures: Vec<usize> = (0..losses.len()).filter(fails).collect();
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
