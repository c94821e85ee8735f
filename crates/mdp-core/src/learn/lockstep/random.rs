//! A generator for each lane.

use super::{PerLane, Positions};
use crate::simd::portable::Simd;

/// Blackman and Vigna's xoshiro128++. A draw from ChaCha would cost as much as the rest of a step.
#[derive(Debug, Default)]
pub(super) struct Generators([PerLane<u32>; 4]);

impl Generators {
    pub(super) fn get(&self, lane: usize) -> [u32; 4] {
        self.0.each_ref().map(|words| words.0[lane])
    }

    pub(super) fn set(&mut self, lane: usize, state: [u32; 4]) {
        for (words, word) in self.0.iter_mut().zip(state) {
            words.0[lane] = word;
        }
    }

    #[inline(always)]
    pub(super) fn next<S: Simd>(&mut self, simd: S) -> Positions<S> {
        let [a, b, c, d] = &mut self.0;
        let (old_a, old_b) = (a.load(simd), b.load(simd));
        let draws = rotate_left(old_a + d.load(simd), 7) + old_a;
        let mixed_c = c.load(simd) ^ old_a;
        let mixed_d = d.load(simd) ^ old_b;
        a.store(old_a ^ mixed_d);
        b.store(old_b ^ mixed_c);
        c.store(mixed_c ^ (old_b << 9));
        d.store(rotate_left(mixed_d, 11));
        draws
    }
}

#[inline(always)]
fn rotate_left<S: Simd>(words: Positions<S>, bits: u32) -> Positions<S> {
    (words << bits) | (words >> (32 - bits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::level;
    use crate::simd::portable::dispatch;

    #[test]
    fn a_lane_gives_the_published_sequence() {
        let mut generators = Generators::default();
        generators.set(5, [1, 2, 3, 4]);
        let draws = [(); 4].map(|()| dispatch!(level(), simd => generators.next(simd)[5]));
        assert_eq!(draws, [641, 1_573_767, 3_222_811_527, 3_517_856_514]);
    }
}
