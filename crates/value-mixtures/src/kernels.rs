//! Arithmetic on eight states at a time, with the same bits on every instruction set.
//!
//! A function that is not inlined loses the vector instructions, so the loops are plain `for` loops.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use mdp_core::simd::portable::f64x8;
use mdp_core::simd::portable::prelude::*;

/// The states in a block. The order of every sum depends on it, so it is the same on all processors.
pub(crate) const WIDTH: usize = 8;

/// A number for each of [`WIDTH`] states. Its `mul_add`, `min` and `max` depend on the processor.
pub(crate) type Block<S> = f64x8<S>;

/// The bits of an `f64` below its exponent, and what is added to that exponent.
const FRACTION_BITS: u32 = 52;
const BIAS: f64 = 1023.0;
/// Adding this rounds to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// `numbers` in blocks, of which the last is filled up with `padding`.
pub(crate) fn blocks<S: Simd>(
    simd: S,
    numbers: &[f64],
    padding: f64,
) -> impl Iterator<Item = Block<S>> {
    let (whole, rest) = numbers.as_chunks::<WIDTH>();
    let mut last = [padding; WIDTH];
    last[..rest.len()].copy_from_slice(rest);
    let last = (!rest.is_empty()).then_some(last);
    whole.iter().copied().chain(last).map(move |block| Block::load_array(simd, block))
}

/// For each state, the denominator of the last softmax.
#[derive(Clone)]
pub(crate) struct Normaliser<S: Simd> {
    /// The largest score. Taking it out keeps the odds finite at any scale.
    largest: Vec<Block<S>>,
    sums: Vec<Block<S>>,
}

impl<S: Simd> Normaliser<S> {
    pub(crate) fn new(simd: S, blocks: usize) -> Self {
        let zeros = vec![Block::splat(simd, 0.0); blocks];
        Self { largest: zeros.clone(), sums: zeros }
    }

    /// Replaces each state's `scores`, which lie fragment by fragment, by their softmax's numerators.
    #[inline(always)]
    pub(crate) fn odds(&mut self, scores: &mut [Block<S>]) {
        let blocks = self.largest.len();
        self.largest.copy_from_slice(&scores[..blocks]);
        for row in scores[blocks..].chunks_exact(blocks) {
            for (largest, &score) in self.largest.iter_mut().zip(row) {
                *largest = score.simd_gt(*largest).select(score, *largest);
            }
        }
        self.sums.fill(Block::splat(scores[0].simd, 0.0));
        for row in scores.chunks_exact_mut(blocks) {
            for ((score, &largest), sum) in row.iter_mut().zip(&self.largest).zip(&mut self.sums) {
                *score = exp(*score - largest);
                *sum += *score;
            }
        }
    }

    /// The sum of the odds of each state in a `block`.
    #[inline(always)]
    pub(crate) fn sum(&self, block: usize) -> Block<S> {
        self.sums[block]
    }

    /// ln Σ exp(score) of each state in a `block`.
    #[inline(always)]
    pub(crate) fn logarithm(&self, block: usize) -> Block<S> {
        self.largest[block] + ln(self.sums[block])
    }
}

/// Σ q and Σ q y over all states.
#[inline(always)]
pub(crate) fn weighted_sums<S: Simd>(
    odds: &[Block<S>],
    scales: &[Block<S>],
    y: &[Block<S>],
) -> [f64; 2] {
    let [mut mass, mut sum] = [Block::splat(y[0].simd, 0.0); 2];
    for ((&odds, &scale), &y) in odds.iter().zip(scales).zip(y) {
        let q = odds * scale;
        mass += q;
        sum += q * y;
    }
    [mass.reduce_sum(), sum.reduce_sum()]
}

/// 2ˣ for |x| < 1022, in half the operations of [`mdp_core::math::exp`].
#[inline(always)]
pub(crate) fn exp2<S: Simd>(x: Block<S>) -> Block<S> {
    /// Padé's approximant of order 5 over 5 is 2ʳ = p(r) / p(−r). These are the coefficients of p,
    /// divided by the last.
    const P: [f64; 5] = {
        let square = LN_2 * LN_2;
        let fourth = square * square;
        [
            30240.0 / (fourth * LN_2),
            15120.0 / fourth,
            3360.0 / (square * LN_2),
            420.0 / square,
            30.0 / LN_2,
        ]
    };
    // 2ˣ = 2ᵏ 2ʳ with |r| ≤ ½.
    let rounded = x + (ROUNDER + BIAS);
    let r = x - (rounded - (ROUNDER + BIAS));
    let two_to_k = Block::from_bits(rounded.to_bits() << FRACTION_BITS);
    let r2 = r * r;
    let even = (r2 * P[4] + P[2]) * r2 + P[0];
    let odd = ((r2 + P[3]) * r2 + P[1]) * r;
    (even + odd) / (even - odd) * two_to_k
}

/// eˣ for x ≤ 0, or 0 where that is nearly subnormal. Its error is like that of rounding `x`.
#[inline(always)]
fn exp<S: Simd>(x: Block<S>) -> Block<S> {
    x.simd_lt(-708.0).select(Block::splat(x.simd, 0.0), exp2(x * LOG2_E))
}

/// ln x for a sum of odds, which is at least 1.
#[inline(always)]
fn ln<S: Simd>(x: Block<S>) -> Block<S> {
    /// The next term is below the rounding of the first.
    const TERMS: u32 = 10;
    // x = 2ᵏ m with m between √½ and √2, and ln m = 2 (s + s³/3 + …) with s = (m − 1) / (m + 1).
    let exponent = (x * SQRT_2).to_bits() >> FRACTION_BITS;
    let k = Block::from_bits(exponent | ROUNDER.to_bits()) - (ROUNDER + BIAS);
    let two_to_k = Block::from_bits(exponent << FRACTION_BITS);
    let s = (x - two_to_k) / (x + two_to_k);
    let mut series = Block::splat(x.simd, 0.0);
    for term in (0..TERMS).rev() {
        series = series * (s * s) + 2.0 / f64::from(2 * term + 1);
    }
    k * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    use mdp_core::simd::level;
    use mdp_core::simd::portable::dispatch;

    use super::*;

    #[test]
    fn exp_and_ln_match_libm_and_handle_the_extremes() {
        let exp = |x: f64| dispatch!(level(), simd => exp(Block::splat(simd, x))[3]);
        let ln = |x: f64| dispatch!(level(), simd => ln(Block::splat(simd, x))[3]);
        for step in 0..=708_000 {
            let x = f64::from(step) * 0.000_999_937;
            let error = exp(-x) / libm::exp(-x) - 1.0;
            assert!(error.abs() <= (6.0 + x) * f64::EPSILON, "exp(-{x}) is off by {error}");
            let error = ln(1.0 + x) - libm::log(1.0 + x);
            assert!(error.abs() <= 4.0 * f64::EPSILON, "ln(1 + {x}) is off by {error}");
        }
        assert_eq!([exp(0.0), ln(1.0)], [1.0, 0.0]);
        assert_eq!([-709.0, -1e300, f64::NEG_INFINITY].map(exp), [0.0; 3]);
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan());
    }
}
