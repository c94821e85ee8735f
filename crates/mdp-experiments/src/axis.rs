//! The settings that tuning chooses, and the candidates that it tries.

use mdp_core::Rng;
use mdp_core::learn::LearnError;
use mdp_core::math::exp;
use rand::RngExt;

/// One setting to tune, and its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    name: &'static str,
    low: f64,
    high: f64,
    is_logarithmic: bool,
}

impl Axis {
    /// A setting whose candidates spread evenly from `low` to `high`.
    pub const fn linear(name: &'static str, low: f64, high: f64) -> Self {
        Self { name, low, high, is_logarithmic: false }
    }

    /// A setting whose logarithm spreads evenly, as suits a step size. Both ends must be positive.
    pub const fn logarithmic(name: &'static str, low: f64, high: f64) -> Self {
        Self { name, low, high, is_logarithmic: true }
    }

    /// The name of the setting.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn check(self) -> Result<(), LearnError> {
        let Self { name, low, high, is_logarithmic } = self;
        if is_logarithmic {
            let allowed = "tuned from a positive number, on a logarithmic axis";
            LearnError::check(name, allowed, low, low > 0.0)?;
        }
        LearnError::check(name, "tuned from a finite number", low, low.is_finite())?;
        let allowed = "tuned up to a finite number that is not below the lower end";
        LearnError::check(name, allowed, high, high >= low && high.is_finite())
    }

    /// The least and the greatest value that tuning may try.
    pub fn range(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// The value that lies a `share` of the way along the axis.
    pub(crate) fn at(self, share: f64) -> f64 {
        let between = |low: f64, high: f64| (1.0 - share) * low + share * high;
        let value = if self.is_logarithmic {
            exp(between(libm::log(self.low), libm::log(self.high)))
        } else {
            between(self.low, self.high)
        };
        // Rounding must not carry a setting out of its range.
        value.clamp(self.low, self.high)
    }
}

/// A setting for a random search: a number between two positive ends, drawn evenly in the logarithm.
pub fn log_uniform([low, high]: [f64; 2], rng: &mut Rng) -> f64 {
    low * libm::pow(high / low, rng.random())
}

/// Gives `count` candidates, each with a value for each of the `axes`, or just one if there is no axis.
///
/// They form a Latin hypercube: each axis is cut into `count` equal parts, and the middle of each is
/// tried once. Roberts' sequence pairs the parts up, so that they fill the box evenly. Unlike a grid,
/// this works for any `count`, so contenders with different numbers of axes can have the same budget.
pub(crate) fn candidates(axes: &[Axis], count: usize) -> Result<Vec<Vec<f64>>, LearnError> {
    if axes.is_empty() {
        return Ok(vec![Vec::new()]);
    }
    let ratio = golden_ratio(axes.len());
    let mut candidates = vec![Vec::new(); count];
    let mut stride = 1.0;
    for axis in axes {
        axis.check()?;
        stride /= ratio;
        let place = |index: usize| (0.5 + index as f64 * stride).fract();
        let mut order = Vec::from_iter(0..count);
        order.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
        for (part, index) in order.into_iter().enumerate() {
            candidates[index].push(axis.at((part as f64 + 0.5) / count as f64));
        }
    }
    Ok(candidates)
}

/// The golden ratio of d `dimensions`: the root above 1 of xᵈ⁺¹ = x + 1.
pub(crate) fn golden_ratio(dimensions: usize) -> f64 {
    let mut ratio = 2.0;
    // Each round at least halves the error.
    for _ in 0..f64::MANTISSA_DIGITS {
        ratio = libm::pow(1.0 + ratio, 1.0 / (dimensions + 1) as f64);
    }
    ratio
}
