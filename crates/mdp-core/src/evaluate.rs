//! What a fixed policy earns: in all, or within a time limit.

use crate::{Outcome, Policy, Solution, SolveError, Solver};

/// Why a policy was not evaluated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum EvaluationError {
    #[error("the discount {0} is outside [0, 1]")]
    Discount(f64),
    #[error("the return overflows; scale the rewards down")]
    Overflow,
}

/// The expected return of `policy` from each state, with the settings of `solver`.
///
/// # Errors
/// Those of [`Solver::solve`].
pub fn exact(policy: &Policy, solver: &Solver) -> Result<Solution, SolveError> {
    solver.evaluate(policy)
}

/// The expected discounted reward of the first `limit` steps, from each state.
///
/// It takes at most `limit` passes over the model.
///
/// # Errors
/// If the discount is outside [0, 1], or a return overflows.
pub fn truncated_return(
    policy: &Policy,
    discount: f64,
    limit: u32,
) -> Result<Vec<f64>, EvaluationError> {
    if !(0.0..=1.0).contains(&discount) {
        return Err(EvaluationError::Discount(discount));
    }
    let returns = backward_induction(policy, discount, limit, |outcome| outcome.reward);
    returns
        .iter()
        .all(|value| value.is_finite())
        .then_some(returns)
        .ok_or(EvaluationError::Overflow)
}

/// The exact mean of min(steps to a terminal state, `limit`), from each state.
///
/// It takes at most `limit` passes over the model.
pub fn truncated_steps(policy: &Policy, limit: u32) -> Vec<f64> {
    backward_induction(policy, 1.0, limit, |_| 1.0)
}

/// V(t + 1) = r + γ P V(t), from V(0) = 0.
fn backward_induction(
    policy: &Policy,
    discount: f64,
    limit: u32,
    pay: impl Fn(Outcome) -> f64,
) -> Vec<f64> {
    let states = policy.mdp().states();
    let mut payments = Vec::with_capacity(states.len());
    let (mut successors, mut row_ends) = (Vec::new(), Vec::with_capacity(states.len()));
    let mut row = Vec::new();
    for state in states {
        payments.push(
            policy.outcomes(state).map(|outcome| outcome.probability * pay(outcome)).sum::<f64>(),
        );
        // Actions mostly share their next states, and merging them shortens every pass.
        row.clear();
        row.extend(
            policy.outcomes(state).map(|outcome| (outcome.next, discount * outcome.probability)),
        );
        row.sort_by_key(|&(next, _)| next);
        let merged = row.chunk_by(|a, b| a.0 == b.0);
        successors
            .extend(merged.map(|same| (same[0].0, same.iter().map(|&(_, p)| p).sum::<f64>())));
        row_ends.push(successors.len());
    }

    let (mut values, mut longer) = (vec![0.0; payments.len()], vec![0.0; payments.len()]);
    for _ in 0..limit {
        let mut start = 0;
        for ((value, &payment), &end) in longer.iter_mut().zip(&payments).zip(&row_ends) {
            let future =
                successors[start..end].iter().map(|&(next, weight)| weight * values[next.index()]);
            *value = future.fold(0.0 + payment, |sum, term| sum + term);
            start = end;
        }
        if longer == values {
            break;
        }
        std::mem::swap(&mut values, &mut longer);
    }
    values
}
