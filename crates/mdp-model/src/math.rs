//! Functions whose bits are the same on every processor, unlike the standard library's.
//!
//! A learning run amplifies a difference in the last bit into a different trajectory.

use rand::RngExt;

use crate::Rng;

/// Two independent draws from the standard normal distribution, by Marsaglia's polar method.
#[inline]
pub fn normal_pair(rng: &mut Rng) -> [f64; 2] {
    loop {
        let [x, y] = [(); 2].map(|()| 2.0 * rng.random::<f64>() - 1.0);
        let square = x * x + y * y;
        if square < 1.0 && square > 0.0 {
            let factor = (-2.0 * libm::log(square) / square).sqrt();
            return [x * factor, y * factor];
        }
    }
}

/// e to the power `x`, within 2 units in the last place.
///
/// It has no branch or table, so a loop over it vectorises. It returns 0 below −708, where the true
/// result is nearly subnormal, and infinity above 709.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// Adding this rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    /// The leading 32 bits of ln 2, so that its multiples are exact.
    const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const INVERSE_FACTORIALS: [f64; 14] = {
        let (mut terms, mut factorial, mut n) = ([1.0; 14], 1.0, 1);
        while n < terms.len() {
            factorial *= n as f64;
            terms[n] = 1.0 / factorial;
            n += 1;
        }
        terms
    };

    // e^x = 2^k e^r with |r| ≤ ln 2 / 2.
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * LN_2_HIGH) - k * LN_2_LOW;
    let two_to_k = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);

    // Taylor's series by Estrin's scheme, whose short chains of dependence suit a learning step.
    let pair = |n: usize| INVERSE_FACTORIALS[n] + r * INVERSE_FACTORIALS[n + 1];
    let r2 = r * r;
    let r4 = r2 * r2;
    let tail = (pair(2) + r2 * pair(4))
        + r4 * (pair(6) + r2 * pair(8))
        + (r4 * r4) * (pair(10) + r2 * pair(12));
    let result = (1.0 + (r + r2 * tail)) * two_to_k;

    let result = if x < -708.0 { 0.0 } else { result };
    if x > 709.0 { f64::INFINITY } else { result }
}

#[cfg(test)]
mod tests {
    use super::exp;

    #[test]
    fn exp_matches_libm_over_its_whole_range() {
        for step in -708_000..=709_000 {
            let x = f64::from(step) * 0.000_999_937;
            let units_apart = exp(x).to_bits().abs_diff(libm::exp(x).to_bits());
            assert!(units_apart <= 2, "exp({x}) is {units_apart} units off");
        }
    }

    #[test]
    fn exp_handles_the_extremes() {
        assert_eq!(exp(0.0), 1.0);
        assert_eq!([exp(-709.0), exp(-1e300), exp(f64::NEG_INFINITY)], [0.0; 3]);
        assert_eq!([exp(710.0), exp(1e300), exp(f64::INFINITY)], [f64::INFINITY; 3]);
        assert!(exp(f64::NAN).is_nan());
    }
}
