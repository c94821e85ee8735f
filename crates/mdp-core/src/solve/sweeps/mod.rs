//! The fast methods. They only propose values, and give up early where they would be slow.

mod blocks;
mod modified;
mod window;

pub(super) use blocks::Blocks;
pub(super) use modified::modified_policy_iteration;
pub(super) use window::Window;

use std::ops::Range;

use crate::FiniteMdp;

/// How many states are fetched from memory together.
const BATCH: usize = 128;

/// Brings scattered ranges of `outcomes` into the cache. These loads wait for memory side by side,
/// where those of the real work, which branches on them, would wait one after another.
#[inline]
fn fetch(mdp: &FiniteMdp, outcomes: &[Range<usize>]) {
    /// A cache line holds eight probabilities. Longer ranges are fetched ahead by the processor.
    const OFFSETS: [usize; 4] = [0, 8, 16, 24];
    let mut bits = 0;
    for range in outcomes {
        for offset in OFFSETS {
            let outcome = (range.start + offset).min(range.end.saturating_sub(1));
            bits ^= mdp.probabilities.get(outcome).map_or(0, |probability| probability.to_bits());
            bits ^= mdp.next.get(outcome).map_or(0, |next| next.0.into());
        }
    }
    std::hint::black_box(bits);
}
