//! Choosing an action from action values.

use rand::{Rng as _, RngExt};

use super::LearnError;
use crate::Rng;
use crate::math::exp;

/// How an agent picks among actions of known values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
            Self::Boltzmann(value) if value > 0.0 && value.is_finite() => Ok(()),
            Self::Boltzmann(value) => Err(LearnError::Setting {
                name: "temperature",
                allowed: "finite and positive",
                value,
            }),
        }
    }

    /// Draws a position among `values`, or 0 if there is none.
    #[inline(always)]
    pub fn choose(self, values: &[f64], rng: &mut Rng) -> usize {
        self.choose_below(largest(values), values, rng)
    }

    /// As [`Self::choose`], for a caller that knows the `best` of the values.
    #[inline(always)]
    pub(super) fn choose_below(self, best: f64, values: &[f64], rng: &mut Rng) -> usize {
        match self {
            Self::EpsilonGreedy(epsilon) => {
                if f64::from(rng.next_u32()) < epsilon * (1_u64 << 32) as f64 {
                    return rng.random_range(0..values.len().max(1) as u32) as usize;
                }
                // Sums have no branch to mispredict, and a single best action is the usual case.
                let (mut ties, mut positions) = (0, 0);
                for (position, &value) in values.iter().enumerate() {
                    ties += u32::from(value == best);
                    positions += usize::from(value == best) * position;
                }
                if ties <= 1 { positions } else { break_tie(best, ties, values, rng) }
            }
            Self::Boltzmann(temperature) => boltzmann(temperature, best, values, rng),
        }
    }
}

fn break_tie(best: f64, ties: u32, values: &[f64], rng: &mut Rng) -> usize {
    let mut tied = (0..values.len()).filter(|&position| values[position] == best);
    tied.nth(rng.random_range(0..ties) as usize).unwrap_or(0)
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

/// The largest of the `values`, or −∞ if there is none.
#[inline(always)]
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(f64::NEG_INFINITY, |best, &value| if value > best { value } else { best })
}
