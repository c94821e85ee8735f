//! The equations that every softmax learner shares, whatever holds its weights.

use mdp_core::math::exp;
use mdp_core::{ActionId, Rng};
use rand::RngExt;

use super::weights::{FeatureWeights, GROUP};

/// Equation 13: δ = r + γ U(x′) − U(x).
#[inline(always)]
pub(super) fn td_error(value: f64, reward: f64, discount: f64, next_value: f64) -> f64 {
    reward + discount * next_value - value
}

/// Equations 11, 12, 15 and 16: a weight moves by its rate × its feature × δ. For a table's entry, the
/// feature is 1.
#[inline(always)]
pub(super) fn gradient_step(rate: f64, feature: f64, error: f64) -> f64 {
    rate * feature * error
}

/// The softmax of equation 14's preferences. Fills `odds` with its numerator for each of the
/// `actions`, then with zeros, and returns their sum. `table` holds the actions' own preferences.
#[inline(always)]
pub(super) fn softmax(
    weights: &FeatureWeights,
    row: &[(usize, f64)],
    actions: &[ActionId],
    table: &[f64],
    gain: f64,
    odds: &mut Vec<[f64; GROUP]>,
) -> f64 {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let mut largest = f64::NEG_INFINITY;
    odds.clear();
    for (own, actions) in table.chunks(GROUP).zip(actions.chunks(GROUP)) {
        let z = weights.preferences(row, actions, own);
        largest = larger(largest, larger(larger(z[0], z[1]), larger(z[2], z[3])));
        odds.push(z);
    }
    let mut total = 0.0;
    for group in odds {
        for entry in group.iter_mut() {
            *entry = exp(gain * (*entry - largest));
        }
        total = group.iter().fold(total, |sum, entry| sum + entry);
    }
    total
}

/// Draws a position among so many `actions`, by `odds` that sum to `total`.
#[inline(always)]
pub(super) fn draw(odds: &[[f64; GROUP]], total: f64, actions: usize, rng: &mut Rng) -> usize {
    let threshold = rng.random::<f64>() * total;
    let (mut sum, mut position) = (0.0, 0);
    for group in odds {
        for entry in group {
            sum += entry;
            position += usize::from(sum <= threshold);
        }
    }
    position.min(actions - 1)
}
