//! What one choice gains over the value of its state, to about 32 digits.

use crate::double_double::DoubleDouble;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// 4u², where u is the unit roundoff of a double.
const DOUBLE_DOUBLE_EPSILON: f64 = f64::EPSILON * f64::EPSILON;

#[derive(Clone, Copy, Debug)]
pub(super) struct Advantage {
    /// Σ p (r + γ V′ − V). Its sign is the same whether or not the p are scaled to sum to exactly 1.
    pub(super) gain: f64,
    /// The exact gain is within this of one that has the sign of `gain`, and rounds to it.
    pub(super) error: f64,
    /// The weight with which the choice leaves the state, by moving or by the discount.
    pub(super) leaving: f64,
    /// The size of the terms, over `leaving`: the scale of the values that the choice involves.
    pub(super) scale: f64,
}

impl Advantage {
    /// Works on differences of values, so that equal values cancel without any error.
    #[inline(always)]
    pub(super) fn new(
        problem: &Problem,
        state: usize,
        choice: usize,
        values: &[DoubleDouble],
    ) -> Self {
        let Problem { mdp, discount, sign, .. } = *problem;
        let value = values[state];
        let [mut reward, mut climb, mut total] = [DoubleDouble::default(); 3];
        let mut size = 0.0;
        let mut moving = 0.0;
        let mut all_zero = true;
        let rewards = &mdp.sparse_rows().rewards[mdp.outcomes_of(choice)];
        for ((next, probability), &pay) in mdp.steps_of(choice).zip(rewards) {
            let difference = values[next] - value;
            reward = reward + DoubleDouble::product(probability, sign * pay);
            climb = climb + difference * probability;
            if discount < 1.0 {
                total = total + DoubleDouble::from(probability);
            }
            size += probability * (pay.abs() + discount * difference.high.abs());
            moving += if next == state { 0.0 } else { probability };
            all_zero &= pay == 0.0 && (difference.high == 0.0 || discount == 0.0);
        }
        let mut gain = reward;
        if discount < 1.0 {
            gain = gain + climb * discount - DoubleDouble::sum(1.0, -discount) * total * value;
            size += (1.0 - discount) * value.high.abs();
            all_zero &= value.high == 0.0;
        } else {
            gain = gain + climb;
        }
        let underflow = if all_zero { 0.0 } else { f64::MIN_POSITIVE };
        let error = (rewards.len() + 8) as f64 * DOUBLE_DOUBLE_EPSILON * size + underflow;
        let leaving = 1.0 - discount + discount * moving;
        Self { gain: gain.high, error, leaving, scale: (size / leaving).max(value.high.abs()) }
    }

    /// By how much the value would rise if the choice were repeated until the state is left.
    #[inline(always)]
    pub(super) fn rise(self) -> f64 {
        if self.leaving > 0.0 { self.gain / self.leaving } else { f64::NEG_INFINITY }
    }

    /// Whether `choice` would surely lower the value by more than `margin`, judged from doubles.
    #[inline(always)]
    pub(super) fn is_plainly_below(
        problem: &Problem,
        state: usize,
        choice: usize,
        values: &[DoubleDouble],
        margin: f64,
    ) -> bool {
        let (future, size) = problem.mdp.steps_of(choice).fold((0.0, 0.0), |sums, (next, p)| {
            (sums.0 + p * values[next].high, sums.1 + p * values[next].high.abs())
        });
        let value = values[state].high;
        let gain = problem.rewards[choice] + problem.discount * future - value;
        gain + problem.rounding(choice, size + value.abs()) < -margin
    }
}
