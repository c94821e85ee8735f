//! What every lone softmax learner shares, whatever holds its weights.

use mdp_core::learn::{GROUP, LearnError, position_at, softmax};
use mdp_core::{ActionId, Rng};
use rand::RngExt;

use super::Rates;
use super::weights::FeatureWeights;

/// The softmax of equation 14's preferences. Fills `odds` with its numerator for each of the
/// `actions`, then with zeros, and returns their sum. `table` holds the actions' own preferences.
#[inline(always)]
pub(super) fn action_odds(
    weights: &FeatureWeights,
    row: &[(usize, f64)],
    actions: &[ActionId],
    table: &[f64],
    gain: f64,
    odds: &mut Vec<[f64; GROUP]>,
) -> f64 {
    odds.clear();
    for (own, actions) in table.chunks(GROUP).zip(actions.chunks(GROUP)) {
        odds.push(weights.preferences(row, actions, own));
    }
    softmax(odds, gain)
}

/// Draws a position below `actions`, by `odds` that sum to `total`.
#[inline(always)]
pub(super) fn draw(odds: &[[f64; GROUP]], total: f64, actions: usize, rng: &mut Rng) -> usize {
    position_at(odds, rng.random::<f64>() * total).min(actions - 1)
}

pub(super) fn check_softmax(rates: Rates, gain: f64, discount: f64) -> Result<(), LearnError> {
    rates.check()?;
    LearnError::check_positive("gain", gain)?;
    LearnError::check_share("discount", discount)
}
