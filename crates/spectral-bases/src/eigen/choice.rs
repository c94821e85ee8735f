//! Choosing between the factor and the filter for a large matrix.

use std::cell::LazyCell;

use mdp_core::Seed;
use mdp_core::observe::Stopped;

use super::cost::{self, Guess};
use super::factor::Pattern;
use super::{Lowest, Matrix, filtered, sparse};
use crate::SpectralError;

/// Only the factor proves that no eigenvalue is missing, so a graph up to this size is always factored.
const ALWAYS_FACTORED: usize = 2000;
/// A larger one is too if that costs no more than this, a twentieth of a second.
const CHEAP: f64 = 5e7;
/// The factor is also preferred while it costs at most this many times as much as the filter.
const WORTH_OF_PROOF: f64 = 2.0;
/// Where a factor looks hopeless, the filter may take this many times its expected cost before the
/// graph is ordered to make sure.
const TRUST: f64 = 20.0;

pub(super) fn lowest(
    matrix: &Matrix,
    count: usize,
    seed: Seed,
    report: &mut dyn FnMut(usize) -> Result<(), Stopped>,
) -> Result<Lowest, SpectralError> {
    let pattern = LazyCell::new(|| Pattern::new(matrix));
    if matrix.size() > ALWAYS_FACTORED {
        let guess = Guess::new(matrix, count);
        let beats = |filter: f64, factor: f64| factor > CHEAP.max(WORTH_OF_PROOF * filter);
        let mut is_worth = |filter: f64| {
            if filter <= TRUST * guess.filter && beats(filter, guess.factor) {
                return true;
            }
            let pattern = pattern.as_ref();
            pattern.is_none_or(|pattern| beats(filter, cost::of_factor(matrix, pattern, count)))
        };
        if is_worth(guess.filter)
            && let Some(lowest) = filtered::lowest(matrix, count, seed, &mut is_worth, report)?
        {
            return Ok(lowest);
        }
    }
    sparse::lowest(matrix, pattern.as_ref(), count, seed, report)
}
