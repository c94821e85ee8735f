//! Comparisons and sizes of doubles, in the forms that inner loops need.

use std::array::from_fn;

use mdp_model::simd::vectorized;

/// The larger number, in one instruction, unlike `f64::max`. It ignores a NaN in `other`.
#[inline(always)]
pub(crate) fn larger(kept: f64, other: f64) -> f64 {
    if other > kept { other } else { kept }
}

/// The smaller number. It ignores a NaN in `other`.
#[inline(always)]
pub(crate) fn smaller(kept: f64, other: f64) -> f64 {
    if other < kept { other } else { kept }
}

/// `if condition { yes } else { no }`, without a branch. On some processors the compiler has no
/// such instruction for doubles, so this one chooses between their bits.
#[inline(always)]
pub(crate) fn select(condition: bool, yes: f64, no: f64) -> f64 {
    let mask = u64::from(condition).wrapping_neg();
    f64::from_bits(yes.to_bits() & mask | no.to_bits() & !mask)
}

/// The highest of the `numbers` that are not NaN, or −∞.
#[inline(always)]
pub(crate) fn highest(numbers: &[f64]) -> f64 {
    // Several running maxima, since each would wait for the one before.
    let (groups, rest) = numbers.as_chunks::<4>();
    let mut lanes = [f64::NEG_INFINITY; 4];
    for group in groups {
        lanes = from_fn(|lane| larger(lanes[lane], group[lane]));
    }
    let most = larger(larger(lanes[0], lanes[2]), larger(lanes[1], lanes[3]));
    rest.iter().copied().fold(most, larger)
}

/// The first place of the highest of the `numbers`, and that number.
#[inline(always)]
pub(crate) fn place_of_highest(numbers: &[f64]) -> (usize, f64) {
    /// Among fewer numbers, a search that stops early costs a mispredicted branch, and saves less.
    const MANY: usize = 16;
    if numbers.len() >= MANY {
        let most = highest(numbers);
        return (numbers.iter().position(|&number| number == most).unwrap_or(0), most);
    }
    let mut best = 0;
    let mut most = f64::NEG_INFINITY;
    for (place, &number) in numbers.iter().enumerate() {
        best = std::hint::select_unpredictable(number > most, place, best);
        most = larger(most, number);
    }
    (best, most)
}

/// The largest size of any of `values`; infinite if one is NaN.
pub(crate) fn largest(values: &[f64]) -> f64 {
    // Without their signs, doubles are ordered as their bits are, with NaN last.
    let bits = vectorized(
        #[inline(always)]
        || values.iter().map(|value| value.abs().to_bits()).fold(0, u64::max),
    );
    f64::from_bits(bits.min(f64::INFINITY.to_bits()))
}

/// The largest size of any of the `values` that are finite.
pub(crate) fn largest_finite(values: &[f64]) -> f64 {
    let size = largest(values);
    if size.is_finite() {
        return size;
    }
    values
        .iter()
        .filter(|value| value.is_finite())
        .fold(0.0, |size, value| larger(size, value.abs()))
}

/// A size that is well above that of all but one in a hundred of the `values`. There must be some.
pub(crate) fn outlying_size(values: &[f64]) -> f64 {
    const WELL_ABOVE: f64 = 4.0;
    /// A sample of this many values is enough to estimate that size.
    const SAMPLES: usize = 1000;
    let sample = values.iter().step_by(1 + values.len() / SAMPLES);
    let mut sizes: Vec<f64> = sample.map(|value| value.abs()).collect();
    let rank = (sizes.len() - 1) * 99 / 100;
    WELL_ABOVE * *sizes.select_nth_unstable_by(rank, f64::total_cmp).1
}
