//! The Bellman equations of one component, and how far to solve them.

use crate::numbers::{larger, outlying_size, smaller};
use crate::residual::Horizon;
use crate::rows::{RowIndexing as _, Rows};
use crate::tolerance::Tolerance;

/// V = max (r + γ P V) for some `states`. All others have known values.
#[derive(Clone, Copy)]
pub(crate) struct Equations<'a> {
    pub(crate) rows: Rows<'a>,
    pub(crate) rewards: &'a [f64],
    pub(crate) discount: f64,
    /// In the order in which they are best swept.
    pub(crate) states: &'a [u32],
}

impl Equations<'_> {
    /// r + γ Σ p V.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, choice: usize, values: &[f64]) -> f64 {
        self.rewards[choice] + self.discount * self.rows.mean(choice, values)
    }

    pub(crate) fn members(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.states.iter().map(|&state| state as usize)
    }

    /// For each state of the rows, whether its value is known.
    pub(crate) fn known(&self) -> Vec<bool> {
        let mut is_known = vec![true; self.rows.state_count()];
        self.members().for_each(|state| is_known[state] = false);
        is_known
    }

    /// The smallest and the largest size of the `values` of the states.
    pub(super) fn sizes(&self, values: &[f64]) -> (f64, f64) {
        let mut smallest = f64::MAX;
        let mut largest = 0.0;
        for size in self.members().map(|state| values[state].abs()) {
            smallest = smaller(smallest, size);
            largest = larger(largest, size);
        }
        (smallest, largest)
    }
}

/// The worth of taking `choice` until `state` is left, or `None` if it idles without a discount.
///
/// `values[state]` must be NaN. That marks the few choices that can stay, at no cost to the others.
#[inline(always)]
pub(super) fn repeated(
    rows: Rows,
    discount: f64,
    state: usize,
    choice: usize,
    reward: f64,
    values: &[f64],
) -> Option<f64> {
    let look_ahead = reward + discount * rows.mean(choice, values);
    if !look_ahead.is_nan() {
        return Some(look_ahead);
    }
    let mut future = 0.0;
    let mut moving = 0.0;
    for (next, probability) in rows.steps_of(choice).filter(|&(next, _)| next != state) {
        future += probability * values[next];
        moving += probability;
    }
    let leaving = 1.0 - discount + discount * moving;
    (leaving > 0.0).then(|| (reward + discount * future) / leaving)
}

/// How small the residuals are to become.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aim {
    horizon: Option<Horizon>,
    tolerance: Tolerance,
    /// The residuals are to be this many times smaller than the tolerance seems to ask.
    caution: f64,
    /// Whether a poor policy is better than a long wait, where sweeps do not converge.
    pub(super) is_hasty: bool,
    /// Values beyond this size are of no use, so policy iteration gives up on them.
    pub(super) limit: f64,
    /// Values beyond this size are few, and must not set the scale for the rest.
    ordinary: f64,
}

impl Aim {
    /// Residuals that should let a proof meet the `tolerance`.
    pub(crate) fn new(horizon: Option<Horizon>, tolerance: Tolerance) -> Self {
        /// Where nothing bounds the length of runs, residuals are taken to add up over this many steps.
        const LONG_RUN: f64 = 1e5;
        let caution = if horizon.is_some() { 1.0 } else { LONG_RUN };
        Self {
            horizon,
            tolerance,
            caution,
            is_hasty: false,
            limit: f64::INFINITY,
            ordinary: f64::INFINITY,
        }
    }

    /// Residuals of at most this size.
    pub(crate) fn at(residual: f64) -> Self {
        Self { caution: 1.0, ..Self::new(None, Tolerance::new(residual, 0.0)) }
    }

    /// The same aim, but the methods may settle for less.
    pub(crate) fn hasty(self, is_hasty: bool) -> Self {
        Self { is_hasty, ..self }
    }

    /// The same aim, for values of at most this size.
    pub(crate) fn within(self, limit: f64) -> Self {
        Self { limit, ..self }
    }

    /// The same aim, for values that are known to be near these.
    pub(crate) fn near(self, values: &[f64]) -> Self {
        let size = outlying_size(values);
        if size > 0.0 { Self { ordinary: size, ..self } } else { self }
    }

    /// The next aim, after this one left errors `excess` times too large.
    pub(crate) fn after(self, excess: f64) -> Self {
        /// A pass for a smaller gain than this would not repay its proof.
        const LEAST_FACTOR: f64 = 8.0;
        /// The excess is infinite where nothing was proven, so the factor needs a limit.
        const MOST_FACTOR: f64 = 1e12;
        Self { caution: self.caution * (2.0 * excess).clamp(LEAST_FACTOR, MOST_FACTOR), ..self }
    }

    /// The residual to reach, for values whose sizes range from `smallest` to `largest`.
    pub(crate) fn residual(self, smallest: f64, largest: f64) -> f64 {
        let largest = largest.min(self.ordinary);
        let residual = match self.horizon {
            Some(horizon) => horizon.residual_for(self.tolerance, smallest, largest),
            None => self.tolerance.aim(smallest, largest),
        };
        residual / self.caution
    }
}
