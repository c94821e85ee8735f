//! Choosing an action from action values.

use std::hint::select_unpredictable;

use rand::{Rng as _, RngExt};

use super::LearnError;
use crate::Rng;
use crate::math::exp;

/// How an agent picks among actions of known values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Exploration {
    /// Any action with this probability ε, and otherwise a best one. Ties are broken at random.
    EpsilonGreedy(f64),
    /// Each action with odds exp(value / T), at this temperature T.
    Boltzmann(f64),
}

impl Exploration {
    /// Always a best action.
    pub const GREEDY: Self = Self::EpsilonGreedy(0.0);

    /// Checks the setting.
    ///
    /// # Errors
    /// Unless ε is a probability, or the temperature is finite and positive.
    pub fn check(self) -> Result<(), LearnError> {
        match self {
            Self::EpsilonGreedy(epsilon) => LearnError::check_share("exploration rate", epsilon),
            Self::Boltzmann(temperature) => LearnError::check_positive("temperature", temperature),
        }
    }

    /// Draws a position among `values`, or 0 if there is none.
    #[inline(always)]
    pub fn choose(self, values: &[f64], rng: &mut Rng) -> usize {
        self.choose_below(Best::of(values), values, rng)
    }

    /// As [`Self::choose`], for a caller that knows the `best` of the values.
    #[inline(always)]
    pub(super) fn choose_below(self, best: Best, values: &[f64], rng: &mut Rng) -> usize {
        match self {
            Self::EpsilonGreedy(epsilon) => {
                if f64::from(rng.next_u32()) < epsilon * (1_u64 << 32) as f64 {
                    return rng.random_range(0..values.len().max(1) as u32) as usize;
                }
                if best.ties <= 1 { best.position as usize } else { break_tie(best, values, rng) }
            }
            Self::Boltzmann(temperature) => boltzmann(temperature, best.value, values, rng),
        }
    }
}

#[inline(always)]
fn break_tie(best: Best, values: &[f64], rng: &mut Rng) -> usize {
    // Counting has no branch to mispredict.
    let (drawn, mut passed, mut position) = (rng.random_range(0..best.ties), 0, 0);
    for &value in values {
        passed += u32::from(value == best.value);
        position += usize::from(passed <= drawn);
    }
    position
}

fn boltzmann(temperature: f64, best: f64, values: &[f64], rng: &mut Rng) -> usize {
    let odds = values.iter().map(|value| exp((value - best) / temperature));
    let draw = rng.random::<f64>() * odds.clone().sum::<f64>();
    let sums = odds.scan(0.0, |sum, odds| {
        *sum += odds;
        Some(*sum)
    });
    sums.take_while(|&sum| sum <= draw).count().min(values.len().saturating_sub(1))
}

/// The largest of some values, which is −∞ if there is none.
#[derive(Clone, Copy)]
pub(super) struct Best {
    pub(super) value: f64,
    /// Where it first occurs.
    position: u32,
    /// How often it occurs.
    ties: u32,
}

impl Best {
    #[inline(always)]
    pub(super) fn of(values: &[f64]) -> Self {
        let mut best = Self { value: f64::NEG_INFINITY, position: 0, ties: 0 };
        for (position, &value) in (0..).zip(values) {
            let is_better = value > best.value;
            best.position = select_unpredictable(is_better, position, best.position);
            best.ties =
                select_unpredictable(is_better, 0, best.ties) + u32::from(value >= best.value);
            best.value = if is_better { value } else { best.value };
        }
        best
    }
}
