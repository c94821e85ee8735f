//! What an approximate quotient can cost.

use mdp_core::observe::Observer;
use mdp_core::solve::Objective;
use mdp_core::{FiniteMdp, Solver};

use super::Quotient;
use crate::HomomorphismError;

/// Lifts the quotient's optimal values to U, and takes their Bellman residuals in the ground model.
///
/// If no action gains more than `rise` on U, then V* ≤ U + rise / (1 − γ). If no action that stands
/// for an optimal one loses more than `fall`, a lifted policy earns at least U − fall / (1 − γ).
pub(super) fn bound(
    ground: &FiniteMdp,
    quotient: &Quotient,
    discount: f64,
    observer: &dyn Observer,
) -> Result<f64, HomomorphismError> {
    let mut bound: f64 = 0.0;
    for (objective, sign) in [(Objective::Max, 1.0), (Objective::Min, -1.0)] {
        let solution = Solver::new()
            .discount(discount)
            .objective(objective)
            .observer(observer)
            .solve(quotient.mdp())?;
        let values = quotient.lift_values(solution.values())?;
        let (mut rise, mut fall) = (0.0_f64, 0.0_f64);
        for (state, value) in ground.states().zip(&values) {
            let block = quotient.block_of(state);
            for (choice, (_, image)) in ground.choices(state).zip(quotient.mapping().images(state))
            {
                let mut look_ahead = 0.0;
                let mut size = value.abs();
                for outcome in choice.outcomes() {
                    let future = discount * values[outcome.next.index()];
                    look_ahead += outcome.probability * (outcome.reward + future);
                    size += outcome.probability * (outcome.reward.abs() + future.abs());
                }
                let gain = sign * (look_ahead - value);
                let rounding = (2 * choice.next.len() + 8) as f64 * f64::EPSILON * size;
                rise = rise.max(gain + rounding);
                if solution.optimal_actions(block).binary_search(&image).is_ok() {
                    fall = fall.max(rounding - gain);
                }
            }
        }
        bound = bound.max((rise + fall) / (1.0 - discount));
    }
    Ok(bound)
}
