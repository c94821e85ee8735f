//! The Bellman residual of one choice, with all its rounding.

use mdp_model::StateId;

use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Covers underflow, and is large enough that errors of this size do not underflow themselves.
const UNDERFLOW: f64 = 1e-300;

pub(super) struct Residual {
    /// r + γ Σ p V′ − V. For a choice that idles without a discount, it is the worth of idling less V.
    pub(super) gain: f64,
    /// The exact gain differs from `gain` by less than this, or else this is 0 and it is exact.
    pub(super) rounding: f64,
    /// γ Σ p e over the other states, for the errors e that were given.
    pub(super) inherited: f64,
    /// The weight with which the choice leaves the state, by moving or by the discount.
    leaving: f64,
    /// The relative rounding of a sum over the outcomes.
    unit: f64,
}

impl Residual {
    /// Works on differences of values. Its rounding then depends on how far they lie apart and not on
    /// their size, and the sum of the probabilities hardly matters.
    #[inline(always)]
    pub(super) fn new(
        problem: &Problem,
        values: &[f64],
        state: usize,
        choice: usize,
        errors: &[f64],
    ) -> Self {
        let discount = problem.discount;
        let value = values[state];
        let [mut climb, mut spread, mut inherited, mut moving] = [0.0; 4];
        let mut is_level = true;
        let mut is_sure = true;
        for (next, probability) in problem.mdp.steps_of(choice) {
            if next != state {
                let difference = values[next] - value;
                climb += probability * difference;
                spread += probability * difference.abs();
                inherited += probability * errors[next];
                moving += probability;
                is_level &= difference == 0.0;
                is_sure &= errors[next] == 0.0;
            }
        }
        let unit = problem.relative_rounding(choice);
        let leaving = 1.0 - discount + discount * moving;
        if leaving == 0.0 {
            let gain = problem.idle_worth(choice) - value;
            return Self { gain, rounding: 0.0, inherited: 0.0, leaving: 1.0, unit };
        }
        let lapse = (1.0 - discount) * value;
        let gain = problem.rewards[choice] + discount * climb - lapse;
        let size = problem.reward_size(choice) + discount * spread + lapse.abs();
        // Where everything is exactly 0, there is no rounding to add up, and no need for the run to end.
        let is_zero =
            value == 0.0 && is_level && is_sure && problem.may_rest() && problem.never_pays(choice);
        let rounding = if is_zero { 0.0 } else { unit * size + UNDERFLOW };
        let is_a_trap = |next: &StateId| values[next.index()] == f64::NEG_INFINITY;
        if gain == f64::NEG_INFINITY && problem.mdp.next_of(choice).iter().any(is_a_trap) {
            return Self { gain, rounding: 0.0, inherited: 0.0, leaving, unit };
        }
        Self { gain, rounding, inherited: discount * inherited, leaving, unit }
    }

    /// The least errors of the state at which the choice gains nothing on V + e, and loses nothing on
    /// V − e. They are infinite if the residual overflowed.
    #[inline(always)]
    pub(super) fn least_errors(&self) -> (f64, f64) {
        let slack = (self.rounding + self.inherited) * (1.0 + self.unit);
        if (self.gain + slack).is_nan() {
            return (f64::INFINITY, f64::INFINITY);
        }
        let factor = (1.0 + self.unit) / self.leaving;
        ((slack + self.gain) * factor, (slack - self.gain) * factor)
    }
}
