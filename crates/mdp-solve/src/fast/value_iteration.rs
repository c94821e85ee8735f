//! Accelerated sweeps, for as long as their rate of convergence promises an early end.

use mdp_model::observe::Stopped;

use super::anderson::Anderson;

/// The rate is measured over this many steps, since single ones are erratic.
const SPAN: usize = 4;
/// Acceleration starts if plain steps seem to need more than this many more.
const FEW_STEPS: usize = 8;

/// How long an iteration may go on.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The first steps carry values across the model, and their rate says little.
    pub(super) first_steps: usize,
    /// After those, it gives up as soon as it seems to need more than this many.
    pub(super) steps: usize,
}

/// Repeats `step` on the `values`, until it returns at most 1. That is its change, as a multiple of
/// the change that would do. False if it gave up.
pub(super) fn iterate(
    values: &mut [f64],
    allowance: Allowance,
    mut anderson: Option<&mut Anderson>,
    mut step: impl FnMut(&mut [f64]) -> Result<f64, Stopped>,
) -> Result<bool, Stopped> {
    let after =
        |excess: f64, rate: f64, times: usize| (0..times).fold(excess, |left, _| left * rate);
    let mut excesses = [f64::INFINITY; SPAN];
    let mut is_accelerated = false;
    for number in 0..allowance.first_steps + 2 * allowance.steps {
        let excess = step(values)?;
        if excess <= 1.0 {
            return Ok(true);
        }
        let last = excesses[(number + SPAN - 1) % SPAN];
        let earlier = std::mem::replace(&mut excesses[number % SPAN], excess);
        let is_slow = after(excess, excess / earlier, allowance.steps / SPAN) > 1.0;
        if number >= allowance.first_steps && is_slow {
            return Ok(false);
        }
        let Some(anderson) = &mut anderson else { continue };
        if is_accelerated {
            anderson.step(values);
        } else if after(excess, excess / last, FEW_STEPS) > 1.0 {
            anderson.start(values);
            is_accelerated = true;
        }
    }
    Ok(false)
}
