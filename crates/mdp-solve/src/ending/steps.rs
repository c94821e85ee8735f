//! The fewest expected steps to an end, to a few digits and without a proof.

use mdp_model::observe::Stopped;

use crate::graph::{Layers, NONE};
use crate::meter::Meter;
use crate::problem::{Problem, SMALL_MODEL};
use crate::reduction::Reduction;
use crate::residual::Horizon;
use crate::sweeps::{FEW_LAYERS, Window, sweeps_from_below};
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, precise};

/// The expected steps are needed to three digits.
const STEPS: Tolerance = Tolerance::new(1e-3, 1e-3);
/// Policy iteration is quick on this many transitions, however long the runs are.
const FEW_TRANSITIONS: usize = 10_000;
/// Where sweeps do not converge, at least this many are made, so that nearby ends are still found.
const LEAST_SWEEPS: usize = 200;
/// A run that has not ended after those sweeps counts as this many more steps.
const NEVER: f64 = 1e6;

/// What is known of the model whose ties are being searched.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// Under a discount, the best actions may shun every end, so that even the quickest take 10³⁰
    /// steps. Such states get a policy that ends its runs, but need not be the quickest.
    pub(super) is_discounted: bool,
    /// If sweeps solved the model, they suit its ties too.
    pub(super) suits_sweeps: bool,
}

/// A nearly optimal policy for a problem in which every step costs. It has `NONE` in the states
/// that cannot be sure to end their run.
pub(super) fn fewest_steps(
    problem: &Problem,
    origin: Origin,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stopped> {
    let layers = problem.layers();
    if layers.hold_every_state() {
        return to_a_sure_end(problem, layers, origin, meter);
    }
    match Reduction::new(problem, EndlessRuns::TotalReward) {
        Ok(Some(reduction)) => {
            let reduced = problem.on(reduction.mdp());
            let policy = to_a_sure_end(&reduced, reduced.layers(), origin, meter)?;
            Ok(reduction.original_choices(&policy))
        }
        // Some state is trapped and nothing gains, so there is always a reduction.
        _ => Ok(vec![NONE; problem.state_count()]),
    }
}

fn to_a_sure_end(
    problem: &Problem,
    layers: Layers,
    origin: Origin,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stopped> {
    let tries_sweeps = problem.state_count() > SMALL_MODEL
        && layers.len() >= FEW_LAYERS
        && (origin.suits_sweeps || problem.has_a_large_component());
    let Some(horizon) = Horizon::new(problem).filter(|_| tries_sweeps) else {
        return precise::good_policy(problem, None, meter);
    };
    let answer = Window::solve(problem, layers, horizon, STEPS, STEPS, meter)?;
    if STEPS.is_met_by(problem, &answer) {
        return Ok(answer.policy);
    }
    if !origin.is_discounted || problem.mdp.transition_count() <= FEW_TRANSITIONS {
        return precise::good_policy(problem, Some(answer.values), meter);
    }
    let layers = problem.layers();
    let sweeps = LEAST_SWEEPS + 2 * layers.len();
    let values = sweeps_from_below(problem, &layers.order, -NEVER, sweeps, meter)?;
    Ok(precise::first_policy(problem, Some(&values)))
}
