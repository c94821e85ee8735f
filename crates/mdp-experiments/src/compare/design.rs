//! The settings that one run tries, round by round.

use mdp_core::Rng;
use rand::RngExt;

use crate::axis::golden_ratio;

/// The twelfths of all trials that are done after each round. The first is small, since it has no
/// score by which to give up a hopeless trial.
const ROUND_ENDS: [usize; 4] = [2, 5, 9, 12];
/// How far each round may stray from the best so far, as a share of each axis. `None` is anywhere.
const REACHES: [Option<f64>; 4] = [None, None, Some(0.3), Some(0.15)];
/// Contenders with up to this many axes try the same points on their first axes, which pairs them.
const SHARED_AXES: usize = 4;

/// The points of the unit cube that one run tries: Roberts' sequence from a random place, which fills
/// the cube and each of its faces evenly, in ever smaller boxes round the best so far.
pub(super) struct Design {
    place: Vec<f64>,
    ratio: f64,
    trials: usize,
    tried: usize,
}

impl Design {
    pub(super) fn new(axes: usize, trials: usize, rng: &mut Rng) -> Self {
        let place = (0..axes).map(|_| rng.random()).collect();
        Self { place, ratio: golden_ratio(axes.max(SHARED_AXES)), trials, tried: 0 }
    }

    /// The points of the next round, or none after the last.
    pub(super) fn next_round(&mut self, best: Option<&Vec<f64>>) -> Vec<Vec<f64>> {
        let ends = ROUND_ENDS.map(|twelfths| (twelfths * self.trials).div_ceil(12));
        let Some(round) = ends.iter().position(|&end| end > self.tried) else { return Vec::new() };
        let count = ends[round] - self.tried;
        self.tried = ends[round];
        let point = |_| {
            let mut stride = 1.0;
            for place in &mut self.place {
                stride /= self.ratio;
                *place = (*place + stride).fract();
            }
            let (Some(best), Some(reach)) = (best, REACHES[round]) else {
                return self.place.clone();
            };
            let near = |(centre, place): (&f64, &f64)| centre + reach * (2.0 * place - 1.0);
            best.iter().zip(&self.place).map(|pair| near(pair).clamp(0.0, 1.0)).collect()
        };
        (0..count).map(point).collect()
    }
}
