//! The fast methods. They only propose values, and give up early where they would be slow.

mod blocks;
mod chain;
mod from_below;
mod modified;
mod window;

pub(crate) use blocks::Blocks;
pub(crate) use from_below::sweeps_from_below;
pub(super) use modified::modified_policy_iteration;
pub(crate) use window::Window;

use std::ops::Range;

use mdp_model::FiniteMdp;

/// With fewer layers than this, a window has nowhere to slide.
pub(crate) const FEW_LAYERS: usize = 12;

/// How many states are fetched from memory together.
const BATCH: usize = 128;

/// Brings scattered ranges of `outcomes` into the cache. These loads wait for memory side by side,
/// where those of the real work, which branches on them, would wait one after another.
#[inline]
fn prefetch(mdp: &FiniteMdp, outcomes: &[Range<usize>]) {
    let mut bits = 0;
    // A cache line holds eight probabilities, and the processor itself fetches ahead in long ranges.
    for range in outcomes.iter().filter(|range| !range.is_empty()) {
        let (first, last) = (range.start, range.end - 1);
        bits ^= mdp.sparse_rows().probabilities[first].to_bits()
            ^ mdp.sparse_rows().probabilities[last].to_bits();
        bits ^= mdp.sparse_rows().probabilities[first.midpoint(last)].to_bits();
        bits ^= u64::from(mdp.sparse_rows().next[first].0 ^ mdp.sparse_rows().next[last].0);
    }
    std::hint::black_box(bits);
}
