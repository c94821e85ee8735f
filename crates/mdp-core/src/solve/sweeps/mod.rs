//! The fast methods. They only propose values, and give up early where they would be slow.

mod blocks;
mod chain;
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
    let mut bits = 0;
    // A cache line holds eight probabilities, and the processor itself fetches ahead in long ranges.
    for range in outcomes.iter().filter(|range| !range.is_empty()) {
        let (first, last) = (range.start, range.end - 1);
        bits ^= mdp.probabilities[first].to_bits() ^ mdp.probabilities[last].to_bits();
        bits ^= mdp.probabilities[first.midpoint(last)].to_bits();
        bits ^= u64::from(mdp.next[first].0 ^ mdp.next[last].0);
    }
    std::hint::black_box(bits);
}
