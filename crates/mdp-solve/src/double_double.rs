//! Double-double arithmetic: numbers of about 32 digits, as the sum of two doubles.
//!
//! The algorithms and their bounds are those of Joldes, Muller and Popescu (2017). With u = 2⁻⁵³,
//! and apart from underflow, a sum is within 3u² of the exact one and a product within 5u², relatively.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DoubleDouble {
    /// The nearest double.
    pub(crate) high: f64,
    low: f64,
}

impl DoubleDouble {
    #[inline(always)]
    pub(crate) fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    #[inline(always)]
    pub(crate) fn product(a: f64, b: f64) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    /// `self − other`, to within ε of itself plus ε² of `other`.
    #[inline(always)]
    pub(crate) fn rough_difference(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }

    #[inline(always)]
    fn normalized(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }
}

/// The amount by which the exact sum of the `probabilities` exceeds 1.
#[inline(always)]
pub(crate) fn excess_of_sum(probabilities: &[f64]) -> f64 {
    probabilities.iter().fold(DoubleDouble::from(-1.0), |sum, &p| sum + p.into()).high
}

impl From<f64> for DoubleDouble {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let highs = Self::sum(self.high, other.high);
        let lows = Self::sum(self.low, other.low);
        let most = Self::normalized(highs.high, highs.low + lows.high);
        Self::normalized(most.high, lows.low + most.low)
    }
}

impl Neg for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f64> for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        let most = Self::product(self.high, factor);
        Self::normalized(most.high, self.low.mul_add(factor, most.low))
    }
}

impl Mul for DoubleDouble {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let most = Self::product(self.high, other.high);
        let cross = self.high.mul_add(other.low, self.low * other.low);
        Self::normalized(most.high, most.low + self.low.mul_add(other.high, cross))
    }
}

#[cfg(test)]
mod tests {
    use super::DoubleDouble;

    #[test]
    fn agrees_with_integers_of_a_hundred_bits() {
        let exact = |extended: DoubleDouble| extended.high as i128 + extended.low as i128;
        let a = 0x3_1415_9265_3589_i128;
        let b = 0x2_7182_8182_8459_i128;
        let c = 0x1_6180_3398_8749_i128;
        let ab = DoubleDouble::product(a as f64, b as f64);
        let ac = DoubleDouble::product(a as f64, c as f64);
        assert_eq!(exact(ab), a * b);
        assert_eq!(exact(ab - ac), a * (b - c));
        assert_eq!(exact(ab * 3.0), 3 * a * b);
        assert_eq!(
            exact(DoubleDouble::sum((1_i128 << 60) as f64, 7.0) * DoubleDouble::from(5.0)),
            (5 << 60) + 35
        );
    }
}
