//! The range of a model's rewards.

use std::array::from_fn;

use mdp_model::FiniteMdp;
use mdp_model::simd::vectorized;

use crate::numbers::{larger, largest};

/// The extremes over all choices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extremes {
    pub(crate) highest_reward: f64,
    pub(crate) lowest_reward: f64,
    /// The size of the smallest reward that is not 0.
    pub(crate) least_size: f64,
    pub(crate) most_outcomes: usize,
}

impl Extremes {
    pub(crate) fn new(mdp: &FiniteMdp, rewards: &[f64]) -> Self {
        // Several running extremes fill a vector register.
        const LANES: usize = 8;
        // The maxima of r, of −r, and of −|r| where r is not 0.
        let mut lanes = [[-f64::MAX; LANES]; 3];
        let offsets = mdp.sparse_rows().first_outcome;
        let most_outcomes = vectorized(
            #[inline(always)]
            || {
                let (groups, rest) = rewards.as_chunks::<LANES>();
                let last =
                    rest.first().map(|&first| from_fn(|i| rest.get(i).map_or(first, |r| *r)));
                for group in groups.iter().chain(&last) {
                    for (lane, &reward) in group.iter().enumerate() {
                        let size = if reward == 0.0 { f64::MAX } else { reward.abs() };
                        lanes[0][lane] = larger(lanes[0][lane], reward);
                        lanes[1][lane] = larger(lanes[1][lane], -reward);
                        lanes[2][lane] = larger(lanes[2][lane], -size);
                    }
                }
                std::iter::zip(&offsets[1..], offsets)
                    .map(|(end, start)| end - start)
                    .fold(0, u32::max)
            },
        ) as usize;
        let [highest, lowest, least] = lanes.map(|lane| lane.into_iter().fold(-f64::MAX, larger));
        Self { highest_reward: highest, lowest_reward: -lowest, least_size: -least, most_outcomes }
    }

    /// The size of the largest reward.
    pub(crate) fn largest_size(self) -> f64 {
        self.highest_reward.max(-self.lowest_reward).max(0.0)
    }
}

/// A reward below this is a penalty out of all proportion. `None` if no reward is.
pub(crate) fn ruinous_reward(rewards: &[f64]) -> Option<f64> {
    /// A penalty of this many typical rewards outweighs a walk across most models.
    const RUIN: f64 = 1000.0;
    /// The typical reward is the median of about this many, which is as good as that of all.
    const SAMPLES: usize = 100;
    let sample = rewards.iter().step_by(1 + rewards.len() / SAMPLES);
    let mut sizes: Vec<f64> = sample.map(|reward| reward.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let ruin = RUIN * sizes.get(sizes.len() / 2)?;
    (ruin > 0.0 && largest(rewards) > ruin).then_some(-ruin)
}
