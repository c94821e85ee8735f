//! Intervals by resampling.

use mdp_core::Seed;
use mdp_report::{Estimate, StatisticsError};
use rand::RngExt;

const RESAMPLES: usize = 2000;

/// The mean of independent `runs`, with a 95% interval from the percentile bootstrap.
///
/// With few runs that interval is too narrow, so it is widened to hold Student's as well.
///
/// # Errors
/// With fewer than two runs, or one that is not finite.
pub fn bootstrap_mean(runs: &[f64], seed: Seed) -> Result<Estimate, StatisticsError> {
    let (student, rng) = (Estimate::mean(runs)?, &mut seed.rng());
    let mut resample = |_| {
        let drawn = runs.iter().map(|_| runs[rng.random_range(0..runs.len() as u32) as usize]);
        drawn.sum::<f64>() / runs.len() as f64
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(&mut resample).collect();
    means.sort_by(f64::total_cmp);
    let ([low, high], tail) = (student.bounds(), RESAMPLES / 40);
    let interval = [low.min(means[tail - 1]), high.max(means[RESAMPLES - tail])];
    Ok(Estimate { value: student.value, interval: Some(interval) })
}
