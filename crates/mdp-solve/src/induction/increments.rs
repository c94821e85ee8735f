//! What one step added to the values, and what that shows of all further steps.
//!
//! If a step adds between a and b to every value, the j-th after it adds between γʲ a and γʲ b
//! (MacQueen, 1966). So once all increments are equal, the rest of the horizon is one shift.

use crate::SolveError;
use crate::double_double::DoubleDouble;
use crate::residual::ROUND_UP;

#[derive(Clone, Copy, Debug)]
pub(super) struct Increments {
    pub(super) least: f64,
    pub(super) most: f64,
    /// The most by which any of them can differ from that of an exact step.
    pub(super) rounding: f64,
    /// The size of the largest new value.
    pub(super) size: f64,
}

impl Increments {
    pub(super) fn finite(self) -> Result<Self, SolveError> {
        // The margin leaves room for differences and sums of values.
        if self.size < f64::MAX / 4.0 { Ok(self) } else { Err(SolveError::Overflow) }
    }

    /// Whether they differ by no more than their rounding.
    pub(super) fn are_level(self) -> bool {
        self.most - self.least <= 2.0 * self.rounding
    }

    pub(super) fn are_zero(self) -> bool {
        self.least == 0.0 && self.most == 0.0
    }

    /// What so many more `steps` add to every value, and the error of that figure.
    pub(super) fn after(self, discount: f64, steps: u32) -> (f64, f64) {
        // Terminal states gain nothing, and must stay as they are.
        let includes_zero = self.least <= 0.0 && 0.0 <= self.most;
        let middle = if includes_zero { 0.0 } else { self.least.midpoint(self.most) };
        let miss = (self.most - middle).max(middle - self.least) + self.rounding;
        let weight = sum_of_powers(discount, steps);
        let shift = weight * middle;
        (shift, (weight * miss + 2.0 * f64::EPSILON * shift.abs()) * ROUND_UP)
    }
}

/// γ + γ² + … + γⁿ by repeated squaring, whose rounding grows too fast for plain doubles.
fn sum_of_powers(discount: f64, count: u32) -> f64 {
    let mut sum = DoubleDouble::from(0.0);
    let mut power = DoubleDouble::from(1.0);
    for bit in (0..u32::BITS - count.leading_zeros()).rev() {
        sum = sum + sum * power;
        power = power * power;
        if count >> bit & 1 == 1 {
            power = power * discount;
            sum = sum + power;
        }
    }
    sum.high
}
