//! Many walks at once. One walk alone leaves the processor waiting for each look-up.

use rand::RngExt;

use super::EvaluationError;
use super::alias::{AliasTables, ENDED, LONGEST_ROUND, Row, steps_since_end};
use crate::simd::vectorized;
use crate::{Policy, Seed};

/// The walks that advance together, in registers.
const WALKS: usize = 8;

/// The generators that advance together. It is fixed, so that no result depends on the processor.
const LANES: usize = 2 * WALKS;

/// For each policy, the steps of one walk from each state to a terminal one, cut off at `limit`.
///
/// The mean of each entry is [`truncated_steps`](super::truncated_steps), up to the rounding of each
/// probability to a multiple of 2⁻³². Walks are independent. Pass policies together where you can,
/// so that the few long walks of each can overlap.
///
/// # Errors
/// If the policies are too large to be tabled together.
pub fn sampled_steps(
    policies: &[Policy],
    limit: u32,
    seed: Seed,
) -> Result<Vec<Vec<u32>>, EvaluationError> {
    let tables = AliasTables::new(policies)?;
    let steps = vectorized(
        #[inline(always)]
        || walk(&tables, limit, Draws::new(seed)),
    );
    let mut steps = steps.into_iter();
    Ok(policies
        .iter()
        .map(|policy| steps.by_ref().take(policy.mdp().state_count()).collect())
        .collect())
}

#[inline(always)]
fn walk(tables: &AliasTables, limit: u32, mut draws: Draws) -> Vec<u32> {
    let mut steps = vec![0; tables.starts.len()];
    let mut rows: Vec<Row> = tables.starts.clone();
    let mut walks: Vec<usize> = (0..rows.len()).collect();
    let mut buffer = [[0; LANES]; LONGEST_ROUND as usize * WALKS / LANES];
    let mut age = 0;
    while !walks.is_empty() && age < limit {
        // Rounds grow with age, which bounds the steps that are wasted on ended walks.
        let round = (age / 4).clamp(16, LONGEST_ROUND).min(limit - age);
        age += round;
        rows.resize(walks.len().next_multiple_of(WALKS), ENDED);
        let mut kept = 0;
        for first in (0..walks.len()).step_by(WALKS) {
            for lanes in &mut buffer[..(round as usize * WALKS).div_ceil(LANES)] {
                *lanes = draws.next();
            }
            let by_step = &buffer.as_flattened().as_chunks::<WALKS>().0[..round as usize];
            let reached = tables.advance(rows[first..].as_chunks().0[0], by_step);
            for (at, row) in (first..walks.len()).zip(reached) {
                let (walk, ended) = (walks[at], steps_since_end(row));
                steps[walk] = age - ended.unwrap_or(0);
                (rows[kept], walks[kept]) = (row, walk);
                kept += usize::from(ended.is_none());
            }
        }
        rows.truncate(kept);
        walks.truncate(kept);
    }
    steps
}

/// Blackman and Vigna's xoshiro128++, one generator a lane. A ChaCha draw costs more than a step.
struct Draws([[u32; LANES]; 4]);

impl Draws {
    fn new(seed: Seed) -> Self {
        Self(seed.rng().random())
    }

    #[inline(always)]
    fn next(&mut self) -> [u32; LANES] {
        let [a, b, c, d] = &mut self.0;
        let mut draws = [0; LANES];
        for lane in 0..LANES {
            draws[lane] = a[lane].wrapping_add(d[lane]).rotate_left(7).wrapping_add(a[lane]);
            let shifted = b[lane] << 9;
            c[lane] ^= a[lane];
            d[lane] ^= b[lane];
            b[lane] ^= c[lane];
            a[lane] ^= d[lane];
            c[lane] ^= shifted;
            d[lane] = d[lane].rotate_left(11);
        }
        draws
    }
}
