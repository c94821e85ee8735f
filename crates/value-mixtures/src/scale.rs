//! The scale of each task, measured so that a few wild values do not set it.

use mdp_core::{ValueSet, parallel};

use crate::FitError;
use crate::data::RANGE_IN_DEVIATIONS;

/// One value in this many, at each end of a task, is left out of its spread.
const TRIMMED_ONE_IN: usize = 10;
/// A value counts as at most this many spreads beyond the rest. Steps in a maze stay within that.
const FENCE: f64 = 1.0;
/// Values that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-13;
/// An infinite value lies this share of the range beyond the finite ones.
const INFINITY_MARGIN: f64 = 1.0 / 3.0;
/// A task whose range is more than this factor from the median range is in other units.
const OTHER_UNITS: f64 = 4.0;

/// Where the values of one task lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// The least and the greatest finite value, with outliers pulled in.
    ends: [f64; 2],
    /// The length of the range between the ends, or 0 if the task is constant.
    range: f64,
}

impl Scale {
    fn new(task: &[f64]) -> Result<Self, FitError> {
        let mut finite = Vec::from_iter(task.iter().copied().filter(|value| value.is_finite()));
        let Some(last) = finite.len().checked_sub(1) else {
            return Ok(Self { ends: [0.0; 2], range: 0.0 });
        };
        let mut trimmed_ends = |trimmed: usize| {
            [trimmed, last - trimmed].map(|at| *finite.select_nth_unstable_by(at, f64::total_cmp).1)
        };
        let varies = |[low, high]: [f64; 2]| high - low > ROUNDING * low.abs().max(high.abs());
        // Fewer than five values cannot spare two.
        let mut trimmed = if last < 4 { 0 } else { (last / TRIMMED_ONE_IN).max(1) };
        let mut bulk = trimmed_ends(trimmed);
        // Where most values are equal, the others are all that the task has to say.
        while trimmed > 0 && !varies(bulk) {
            trimmed /= 2;
            bulk = trimmed_ends(trimmed);
        }
        let [low, high] = bulk;
        if !varies(bulk) {
            return Ok(Self { ends: [low; 2], range: 0.0 });
        }
        let [least, greatest] = trimmed_ends(0);
        let reach = FENCE * (high - low);
        let ends = [least.max(low - reach), greatest.min(high + reach)];
        let range = ends[1] - ends[0];
        if range.is_finite() { Ok(Self { ends, range }) } else { Err(FitError::Overflow) }
    }

    /// Puts the finite values between 0 and 1, and the infinite ones a little beyond.
    #[inline]
    pub(crate) fn standardise(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        if value.is_infinite() {
            if value > 0.0 { 1.0 + INFINITY_MARGIN } else { -INFINITY_MARGIN }
        } else if self.range > 0.0 {
            (value.clamp(low, high) - low) / self.range
        } else {
            0.0
        }
    }

    /// The value that is standardised to 0.
    pub(crate) fn origin(&self) -> f64 {
        self.ends[0]
    }
}

/// The scales of all tasks.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub(crate) tasks: Vec<Scale>,
    /// The mean range of the tasks that are in the usual units.
    mean_range: f64,
    median_range: f64,
}

impl Scales {
    pub(crate) fn new(values: &ValueSet) -> Result<Self, FitError> {
        let tasks: Vec<Scale> =
            parallel::map(values.tasks(), Scale::new).into_iter().collect::<Result<_, _>>()?;
        let mut ranges = Vec::from_iter(tasks.iter().map(|task| task.range).filter(|&r| r > 0.0));
        if ranges.is_empty() {
            // Constant values have no scale, and any variance fits them alike.
            ranges.push(RANGE_IN_DEVIATIONS);
        }
        ranges.sort_by(f64::total_cmp);
        let median_range = ranges[(ranges.len() - 1) / 2];
        ranges.retain(|&range| is_like(range, median_range));
        let mean_range = ranges.iter().sum::<f64>() / ranges.len() as f64;
        Ok(Self { tasks, mean_range, median_range })
    }

    /// The deviation √ω of a fit whose variance is not set.
    pub(crate) fn default_deviation(&self) -> f64 {
        self.mean_range / RANGE_IN_DEVIATIONS
    }

    /// What a standardised 1 is worth in the units of `task`.
    pub(crate) fn unit(&self, task: usize) -> f64 {
        let range = self.tasks[task].range;
        if range > 0.0 { range } else { self.mean_range }
    }

    /// The `usual` deviation, converted to the units of `task` if those are its own.
    pub(crate) fn deviation(&self, task: usize, usual: f64) -> f64 {
        let unit = self.unit(task);
        let is_usual = self.tasks[task].range == 0.0 || is_like(unit, self.median_range);
        if is_usual { usual } else { usual / self.mean_range * unit }
    }
}

fn is_like(a: f64, b: f64) -> bool {
    a.max(b) <= OTHER_UNITS * a.min(b)
}
