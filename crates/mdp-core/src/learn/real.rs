//! The arithmetic that update rules are written in, for one learner or for many at once.

use std::ops::{Add, Mul, Sub};

/// Actions are evaluated this many at a time, which for one learner fills a vector register.
pub const GROUP: usize = 4;

/// A number for each of some learners: an `f64` for one, or [`Lanes`](super::lockstep::Lanes) for many.
pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// A position in a list, for each learner.
    type Position: Copy;

    /// The same `value` for each learner. `self` only supplies the instruction set.
    #[must_use]
    fn constant(self, value: f32) -> Self;

    /// e to this power, with the same bits on every processor.
    #[must_use]
    fn exp(self) -> Self;

    /// The larger of the two, or `other` if either is NaN.
    #[must_use]
    fn larger(self, other: Self) -> Self;

    /// Position 0 for each learner.
    fn first_position(self) -> Self::Position;

    /// Moves `position` on by one where this is at most `limit`.
    fn count_if_at_most(self, limit: Self, position: &mut Self::Position);
}

impl Real for f64 {
    type Position = usize;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn exp(self) -> Self {
        crate::math::exp(self)
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn first_position(self) -> usize {
        0
    }

    #[inline(always)]
    fn count_if_at_most(self, limit: Self, position: &mut usize) {
        *position += usize::from(self <= limit);
    }
}

/// The temporal-difference error, δ = r + γ V(s′) − V(s). A terminal s′ is worth 0.
#[inline(always)]
pub fn td_error<T: Real>(value: T, reward: T, discount: T, next_value: T) -> T {
    reward + discount * next_value - value
}

/// The semi-gradient step of one weight, Δw = α φ(s) δ. For a table's entry, φ(s) is 1.
#[inline(always)]
pub fn gradient_step<T: Real>(step_size: T, feature: T, error: T) -> T {
    step_size * feature * error
}

/// The largest of the `values`, or `floor` if that is larger.
#[inline(always)]
pub fn largest<T: Real>(values: &[[T; GROUP]], floor: T) -> T {
    let mut largest = floor;
    for [a, b, c, d] in values {
        largest = largest.larger(a.larger(*b).larger(c.larger(*d)));
    }
    largest
}

/// Replaces each of the `values` by its odds exp(`gain` × value), over those of the largest, and
/// returns their sum. A place without an action holds −∞, and gets the odds 0.
#[inline(always)]
pub fn softmax<T: Real>(values: &mut [[T; GROUP]], gain: T) -> T {
    let largest = largest(values, gain.constant(f32::NEG_INFINITY));
    let mut total = gain.constant(0.0);
    for group in values {
        for value in group.iter_mut() {
            *value = (gain * (*value - largest)).exp();
        }
        for &odds in group.iter() {
            total = total + odds;
        }
    }
    total
}

/// The first position at which the running sum of the `odds` passes `threshold`. A threshold that is
/// uniform below their total makes this a draw by those odds.
#[inline(always)]
pub fn position_at<T: Real>(odds: &[[T; GROUP]], threshold: T) -> T::Position {
    // Counting has no branch for the processor to mispredict.
    let mut sum = threshold.constant(0.0);
    let mut position = threshold.first_position();
    for group in odds {
        for &odds in group {
            sum = sum + odds;
            sum.count_if_at_most(threshold, &mut position);
        }
    }
    position
}
