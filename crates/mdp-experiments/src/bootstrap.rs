//! Intervals by resampling.

use mdp_core::Seed;
use mdp_report::{Estimate, StatisticsError};
use rand::RngExt;

const RESAMPLES: usize = 2000;
/// The resamples in each 2.5% tail.
const TAIL: usize = RESAMPLES / 40;

/// The mean of independent `runs`, with a 95% interval from the percentile bootstrap.
///
/// With few runs that interval is too narrow, so it is widened to hold Student's as well.
///
/// # Errors
/// With fewer than two runs, or one that is not finite.
pub fn bootstrap_mean(runs: &[f64], seed: Seed) -> Result<Estimate, StatisticsError> {
    let student = Estimate::mean(runs)?;
    let rng = &mut seed.rng();
    let resample = |_| {
        let drawn = runs.iter().map(|_| runs[rng.random_range(0..runs.len() as u32) as usize]);
        drawn.sum::<f64>() / runs.len() as f64
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    means.sort_by(f64::total_cmp);
    let [low, high] = student.bounds();
    let interval = [low.min(means[TAIL - 1]), high.max(means[RESAMPLES - TAIL])];
    Ok(Estimate { value: student.value, interval: Some(interval) })
}
