//! Estimates with 95% intervals, from independent runs.

use std::fmt;

use distrs::{Normal, StudentsT};

use crate::significant;

/// The chance that an interval misses on one given side.
const TAIL: f64 = 0.025;

/// Why a sample gives no estimate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum StatisticsError {
    #[error("this estimate needs at least {needed} runs, but has {found}")]
    TooFew { needed: usize, found: usize },
    #[error("a measurement is not finite")]
    NotFinite,
    #[error("paired samples must be of one size, but have {0} and {1}")]
    Unpaired(usize, usize),
    #[error("a constant sample has no correlation")]
    Constant,
}

/// A measured figure and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The 95% interval over independent runs, or `None` for an exact figure.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// A figure that involves no sampling.
    pub fn exact(value: f64) -> Self {
        Self { value, interval: None }
    }

    /// The mean of independent runs, with Student's interval.
    ///
    /// # Errors
    /// With fewer than two runs, or one that is not finite.
    pub fn mean(runs: &[f64]) -> Result<Self, StatisticsError> {
        Self::mean_among(runs, 1)
    }

    /// As [`Self::mean`], for one of so many `comparisons`. By Bonferroni's correction, their intervals
    /// then all hold together with a chance of at least 95%.
    ///
    /// # Errors
    /// As [`Self::mean`].
    pub fn mean_among(runs: &[f64], comparisons: usize) -> Result<Self, StatisticsError> {
        let (value, variance) = mean_and_its_variance(runs)?;
        let tail = TAIL / comparisons.max(1) as f64;
        Ok(Self::student(value, variance, runs.len() as f64 - 1.0, tail))
    }

    /// The mean of `first − second`, where runs at the same position belong together.
    ///
    /// # Errors
    /// As [`Self::mean`], or if the sizes differ.
    pub fn paired_difference(first: &[f64], second: &[f64]) -> Result<Self, StatisticsError> {
        Self::mean(&pairs(first, second)?.map(|(a, b)| a - b).collect::<Vec<_>>())
    }

    /// The mean of `first` minus that of an unrelated `second`, with Welch's interval.
    ///
    /// # Errors
    /// As [`Self::mean`], for either sample.
    pub fn difference(first: &[f64], second: &[f64]) -> Result<Self, StatisticsError> {
        let (a, of_a) = mean_and_its_variance(first)?;
        let (b, of_b) = mean_and_its_variance(second)?;
        // The Welch-Satterthwaite equation gives the degrees of freedom.
        let spread =
            of_a * of_a / (first.len() - 1) as f64 + of_b * of_b / (second.len() - 1) as f64;
        let freedom = if spread > 0.0 { (of_a + of_b) * (of_a + of_b) / spread } else { 1.0 };
        Ok(Self::student(a - b, of_a + of_b, freedom, TAIL))
    }

    /// The ratio of the means of paired runs, with the delta method's interval. That stops at 0 if
    /// no run is negative.
    ///
    /// # Errors
    /// As [`Self::paired_difference`], or if the denominator's mean is 0.
    pub fn paired_ratio(numerator: &[f64], denominator: &[f64]) -> Result<Self, StatisticsError> {
        let scale = Self::mean(denominator)?.value;
        let ratio = mean(numerator) / scale;
        let residuals: Vec<f64> =
            pairs(numerator, denominator)?.map(|(a, b)| (a - ratio * b) / scale).collect();
        let (_, variance) = mean_and_its_variance(&residuals)?;
        let mut estimate = Self::student(ratio, variance, residuals.len() as f64 - 1.0, TAIL);
        if numerator.iter().chain(denominator).all(|&run| run >= 0.0) {
            estimate.interval = estimate.interval.map(|[low, high]| [low.max(0.0), high]);
        }
        Ok(estimate)
    }

    /// The median of independent runs. The interval is the narrowest pair of order statistics that
    /// covers it with a chance of at least 95%, whatever the distribution.
    ///
    /// # Errors
    /// With fewer than six runs, for which no such pair exists, or one that is not finite.
    pub fn median(runs: &[f64]) -> Result<Self, StatisticsError> {
        check(runs, 6)?;
        let mut sorted = runs.to_vec();
        sorted.sort_by(f64::total_cmp);
        let n = sorted.len();

        // Binomial weights relative to the central one, which neither overflow nor vanish.
        let mut weights = vec![1.0; n + 1];
        for k in (0..n / 2).rev() {
            weights[k] = weights[k + 1] * (k + 1) as f64 / (n - k) as f64;
            weights[n - k] = weights[k];
        }
        let allowed = TAIL * weights.iter().sum::<f64>();
        let tails = weights.iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let rank = tails.take_while(|&tail| tail <= allowed).count();
        let value = f64::midpoint(sorted[(n - 1) / 2], sorted[n / 2]);
        Ok(Self { value, interval: Some([sorted[rank - 1], sorted[n - rank]]) })
    }

    /// The share of independent runs that succeeded, with Wilson's interval.
    ///
    /// # Errors
    /// With no run, or more successes than runs.
    pub fn proportion(successes: usize, runs: usize) -> Result<Self, StatisticsError> {
        if runs < successes.max(1) {
            return Err(StatisticsError::TooFew { needed: successes.max(1), found: runs });
        }
        let (n, z) = (runs as f64, Normal::ppf(1.0 - TAIL, 0.0, 1.0));
        let value = successes as f64 / n;
        let centre = (value * n + z * z / 2.0) / (n + z * z);
        let reach = z * (n * value * (1.0 - value) + z * z / 4.0).sqrt() / (n + z * z);
        // At 0 and 1, rounding would move the near end off the value.
        let low = if successes == 0 { 0.0 } else { centre - reach };
        let high = if successes == runs { 1.0 } else { centre + reach };
        Ok(Self { value, interval: Some([low, high]) })
    }

    /// The least of several quantities. It lies wholly above a limit only if they all do, and wholly
    /// below if any does, which is how a claim about all of them is judged.
    ///
    /// # Errors
    /// If there is none, or one holds a NaN.
    pub fn least(estimates: &[Self]) -> Result<Self, StatisticsError> {
        if estimates.iter().any(Self::has_nan) {
            return Err(StatisticsError::NotFinite);
        }
        let lesser = |a: Self, b: Self| {
            let value = a.value.min(b.value);
            if a.interval.is_none() && b.interval.is_none() {
                return Self::exact(value);
            }
            Self { value, interval: Some([0, 1].map(|end| a.bounds()[end].min(b.bounds()[end]))) }
        };
        estimates
            .iter()
            .copied()
            .reduce(lesser)
            .ok_or(StatisticsError::TooFew { needed: 1, found: 0 })
    }

    /// The greatest of several quantities, as [`Self::least`].
    ///
    /// # Errors
    /// As [`Self::least`].
    pub fn greatest(estimates: &[Self]) -> Result<Self, StatisticsError> {
        let negated: Vec<Self> = estimates.iter().map(|estimate| estimate.map(|x| -x)).collect();
        Ok(Self::least(&negated)?.map(|x| -x))
    }

    /// This value, with its interval widened to cover those of the `others`. Give it the same
    /// quantity at other settings, and a claim is settled only if it is so at all of them.
    #[must_use]
    pub fn spanning(self, others: &[Self]) -> Self {
        let [mut low, mut high] = self.bounds();
        for other in others {
            if self.has_nan() || other.has_nan() {
                // A report refuses this, where `min` and `max` would pass over it.
                return Self::exact(f64::NAN);
            }
            low = low.min(other.bounds()[0]);
            high = high.max(other.bounds()[1]);
        }
        Self { value: self.value, interval: Some([low, high]) }
    }

    /// The ends of the interval, both the value itself for an exact figure.
    pub fn bounds(self) -> [f64; 2] {
        self.interval.unwrap_or([self.value; 2])
    }

    /// The same estimate in other units. `change` must be monotone.
    #[must_use]
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        let ordered = |[a, b]: [f64; 2]| if a <= b { [a, b] } else { [b, a] };
        Self {
            value: change(self.value),
            interval: self.interval.map(|ends| ordered(ends.map(&change))),
        }
    }

    fn has_nan(&self) -> bool {
        self.value.is_nan() || self.bounds().iter().any(|end| end.is_nan())
    }

    /// Student's interval round `value`, which misses on each side with the chance `tail`.
    fn student(value: f64, variance: f64, freedom: f64, tail: f64) -> Self {
        let reach = StudentsT::ppf(1.0 - tail, freedom.max(1.0)) * variance.sqrt();
        Self { value, interval: Some([value - reach, value + reach]) }
    }
}

/// Shows four significant digits, or as many as the precision says.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        f.write_str(&significant(self.value, digits))?;
        match self.interval.map(|ends| ends.map(|end| significant(end, digits))) {
            Some([low, high]) => write!(f, " [{low}, {high}]"),
            None => Ok(()),
        }
    }
}

/// The arithmetic mean, which is NaN for an empty slice.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Pearson's correlation.
///
/// # Errors
/// If the sizes differ, or a sample is constant, too small or not finite.
pub fn correlation(first: &[f64], second: &[f64]) -> Result<f64, StatisticsError> {
    let (mean_a, of_a) = mean_and_its_variance(first)?;
    let (mean_b, of_b) = mean_and_its_variance(second)?;
    let products: f64 = pairs(first, second)?.map(|(a, b)| (a - mean_a) * (b - mean_b)).sum();
    let n = first.len() as f64;
    let scale = (of_a * of_b).sqrt() * n * (n - 1.0);
    if scale > 0.0 { Ok(products / scale) } else { Err(StatisticsError::Constant) }
}

fn mean_and_its_variance(runs: &[f64]) -> Result<(f64, f64), StatisticsError> {
    check(runs, 2)?;
    let (centre, n) = (mean(runs), runs.len() as f64);
    let squares: f64 = runs.iter().map(|run| (run - centre) * (run - centre)).sum();
    Ok((centre, squares / (n - 1.0) / n))
}

fn pairs(
    first: &[f64],
    second: &[f64],
) -> Result<impl Iterator<Item = (f64, f64)>, StatisticsError> {
    if first.len() != second.len() {
        return Err(StatisticsError::Unpaired(first.len(), second.len()));
    }
    Ok(first.iter().copied().zip(second.iter().copied()))
}

fn check(runs: &[f64], needed: usize) -> Result<(), StatisticsError> {
    if runs.len() < needed {
        return Err(StatisticsError::TooFew { needed, found: runs.len() });
    }
    if runs.iter().all(|run| run.is_finite()) { Ok(()) } else { Err(StatisticsError::NotFinite) }
}
