//! A number for each lane.

use crate::learn::{GROUP, Real};
use crate::simd::portable::prelude::*;
use crate::simd::portable::{f32x16, u32x16};

/// The learners that advance together. No result depends on it.
pub const LANES: usize = 16;

/// An `f32` for each lane, in the registers of the instruction set `S`.
///
/// Its arithmetic and comparisons give the same bits for every `S`. Its `mul_add`, `min` and `max` do not.
pub type Lanes<S> = f32x16<S>;

/// A position or a state for each lane, in registers.
pub type Positions<S> = u32x16<S>;

/// A number for each lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct PerLane<T = f32>(pub [T; LANES]);

impl PerLane {
    /// The numbers in registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes::load_array_ref(simd, &self.0)
    }

    /// Replaces the numbers.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, lanes: Lanes<S>) {
        lanes.store_array(&mut self.0);
    }

    /// Adds a term to each number.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, terms: Lanes<S>) {
        self.store(self.load(terms.simd) + terms);
    }
}

impl PerLane<u32> {
    /// The numbers in registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Positions<S> {
        Positions::load_array_ref(simd, &self.0)
    }

    /// Replaces the numbers.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, positions: Positions<S>) {
        positions.store_array(&mut self.0);
    }
}

/// Turns a group of numbers for each lane into a group of [`Lanes`].
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, rows: &PerLane<[f32; GROUP]>) -> [Lanes<S>; GROUP] {
    let quarters = rows.0.as_flattened().as_chunks::<LANES>().0;
    let load = |quarter: usize| Lanes::load_array_ref(simd, &quarters[quarter]);
    let (even_low, odd_low) = load(0).deinterleave(load(1));
    let (even_high, odd_high) = load(2).deinterleave(load(3));
    let (first, third) = even_low.deinterleave(even_high);
    let (second, fourth) = odd_low.deinterleave(odd_high);
    [first, second, third, fourth]
}

impl<S: Simd> Real for Lanes<S> {
    type Position = Positions<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    /// The method of [`crate::math::exp`], with the fewer terms that an `f32` needs.
    ///
    /// It gives 0 below −60, so that products of odds stay clear of subnormal numbers, which are slow.
    #[inline(always)]
    fn exp(self) -> Self {
        const ROUNDER: f32 = (3 << 22) as f32;
        const LN_2_HIGH: f32 = 355.0 / 512.0;
        const LN_2_LOW: f32 = -2.121_944_4e-4;

        let rounded = self * std::f32::consts::LOG2_E + ROUNDER;
        let k = rounded - ROUNDER;
        let r = (self - k * LN_2_HIGH) - k * LN_2_LOW;
        let two_to_k = Self::from_bits((rounded.to_bits() + 127) << 23);
        let r2 = r * r;
        let tail =
            (r * (1.0 / 6.0) + 0.5) + r2 * ((r * (1.0 / 120.0) + 1.0 / 24.0) + r2 * (1.0 / 720.0));
        let result = ((r + 1.0) + r2 * tail) * two_to_k;

        let result = self.simd_lt(-60.0).select(self.constant(0.0), result);
        self.simd_gt(88.0).select(self.constant(f32::INFINITY), result)
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        self.simd_gt(other).select(self, other)
    }

    #[inline(always)]
    fn first_position(self) -> Positions<S> {
        Positions::splat(self.simd, 0)
    }

    #[inline(always)]
    fn count_if_at_most(self, limit: Self, position: &mut Positions<S>) {
        *position = self.simd_le(limit).select(*position + 1, *position);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::level;
    use crate::simd::portable::dispatch;

    #[test]
    fn exp_matches_libm_and_handles_the_extremes() {
        let exp = |x: f32| dispatch!(level(), simd => Lanes::splat(simd, x).exp()[3]);
        for step in -60_000..=88_000 {
            let x = step as f32 * 0.000_999_9;
            let error = f64::from(exp(x)) / libm::exp(f64::from(x)) - 1.0;
            assert!(error.abs() < 4e-7, "exp({x}) is off by {error}");
        }
        assert_eq!([exp(0.0), exp(-61.0), exp(f32::NEG_INFINITY)], [1.0, 0.0, 0.0]);
        assert_eq!(exp(1e30), f32::INFINITY);
        assert!(exp(f32::NAN).is_nan());
    }
}
