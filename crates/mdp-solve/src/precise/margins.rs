//! The margin that is added to each reward. It is a fixed fraction of the scale of its state.

use crate::numbers::larger;
use crate::problem::Problem;

/// Keeps margins well above the numbers that underflow.
const SMALLEST_MARGIN: f64 = 1e-300;
/// Stands in for a value that overflowed, so that better policies can still be told from worse.
pub(super) const HUGE: f64 = f64::MAX / 2.0;
/// A state's scale follows its values only once they have risen or fallen by about this factor.
/// A margin that moved with every change of policy could make policy iteration cycle.
const SLACK: f64 = 8.0;

/// How the margins are set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bias {
    /// The size of a margin, as a part of the scale of the state.
    pub(super) precision: f64,
    /// 1 to add the margin to each reward, −1 to subtract it, or 0 for neither.
    pub(super) side: f64,
    /// The size of the smallest reward that is not 0. Values can fade through hundreds of powers of ten
    /// below it, and each power would cost more work.
    unit: f64,
}

impl Bias {
    pub(super) fn new(problem: &Problem, precision: f64, side: f64) -> Self {
        Self { precision, side, unit: problem.extremes.least_size.min(HUGE) }
    }

    /// The least scale of any state in a component whose `largest` scale is given.
    pub(super) fn floor(self, largest: f64) -> f64 {
        self.unit.min(largest)
    }
}

/// The size of the values and rewards that one state deals with.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scale {
    size: f64,
    /// The scale of the largest choice that was too near a tie for a smaller margin to tell.
    least: f64,
}

impl Scale {
    /// Takes note of the `size` of the current choice's terms.
    #[inline(always)]
    pub(super) fn follow(&mut self, size: f64) {
        let wanted = larger(self.least, size).min(HUGE);
        if !(wanted <= self.size && self.size <= wanted * SLACK * SLACK) {
            self.size = (wanted * SLACK).min(HUGE);
        }
    }

    /// Makes the margin wide enough to judge a choice of this `size`, from the next [`Self::follow`].
    #[inline(always)]
    pub(super) fn widen_to(&mut self, size: f64) {
        self.least = larger(self.least, size);
    }

    /// Whether [`Self::widen_to`] has asked for a margin that is not yet in use.
    pub(super) fn is_too_small(self) -> bool {
        self.least.min(HUGE) > self.size
    }

    #[inline(always)]
    pub(super) fn margin(self, bias: Bias) -> f64 {
        if self.size == 0.0 { 0.0 } else { larger(SMALLEST_MARGIN, bias.precision * self.size) }
    }
}
