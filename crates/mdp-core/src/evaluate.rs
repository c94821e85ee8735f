//! What a fixed policy earns within a time limit. For its whole return, or for a proven bound, use
//! [`Solver::evaluate`](crate::Solver::evaluate).
//!
//! A solver with a horizon gives these values too, but only to within its tolerance. Here the order of
//! the arithmetic is fixed, because reports hold these numbers to the bit and a change to the solver
//! must not move them.

use crate::{CompressedRows, Outcome, Policy};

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
    if returns.iter().all(|value| value.is_finite()) {
        Ok(returns)
    } else {
        Err(EvaluationError::Overflow)
    }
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
    let mut successors = CompressedRows::new();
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
            .push_row(merged.map(|same| (same[0].0, same.iter().map(|&(_, p)| p).sum::<f64>())));
    }

    let (mut values, mut longer) = (vec![0.0; payments.len()], vec![0.0; payments.len()]);
    for _ in 0..limit {
        for ((value, &payment), row) in longer.iter_mut().zip(&payments).zip(successors.iter()) {
            let future = row.iter().map(|&(next, weight)| weight * values[next.index()]);
            // An empty sum is −0, and adding 0 makes a terminal state's value +0.
            *value = future.fold(0.0 + payment, |sum, term| sum + term);
        }
        if longer == values {
            break;
        }
        std::mem::swap(&mut values, &mut longer);
    }
    values
}
