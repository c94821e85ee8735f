//! Loops over all states, written so that they vectorise with one fixed order of arithmetic.

use mdp_core::math::exp;

/// For each state, the denominator of the last softmax.
#[derive(Clone)]
pub(crate) struct Normaliser {
    largest: Vec<f64>,
    inverse_sum: Vec<f64>,
}

impl Normaliser {
    pub(crate) fn new(states: usize) -> Self {
        Self { largest: vec![0.0; states], inverse_sum: vec![0.0; states] }
    }

    /// Replaces each state's `scores`, which lie fragment by fragment, by their softmax. Taking out
    /// the largest keeps it finite at any scale.
    #[inline(always)]
    pub(crate) fn softmax(&mut self, scores: &mut [f64]) {
        let states = self.largest.len();
        let largest = &mut self.largest[..];
        let sums = &mut self.inverse_sum[..states];
        largest.fill(f64::NEG_INFINITY);
        for row in scores.chunks_exact(states) {
            for (largest, &score) in largest.iter_mut().zip(row) {
                *largest = if score > *largest { score } else { *largest };
            }
        }
        sums.fill(0.0);
        for row in scores.chunks_exact_mut(states) {
            for ((score, largest), sum) in row.iter_mut().zip(&*largest).zip(&mut *sums) {
                *score = exp(*score - largest);
                *sum += *score;
            }
        }
        for sum in &mut *sums {
            *sum = 1.0 / *sum;
        }
        for row in scores.chunks_exact_mut(states) {
            for (score, inverse) in row.iter_mut().zip(&*sums) {
                *score *= inverse;
            }
        }
    }

    /// ln Σ exp(score) of each state.
    pub(crate) fn logarithms(&self) -> impl Iterator<Item = f64> {
        self.largest
            .iter()
            .zip(&self.inverse_sum)
            .map(|(largest, &inverse)| largest - libm::log(inverse))
    }
}

/// Σ term(aₓ, bₓ), as eight running sums on any processor.
#[inline(always)]
pub(crate) fn sum_of_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((whole_a, rest_a), (whole_b, rest_b)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in whole_a.iter().zip(whole_b) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    sums.into_iter().chain(rest_a.iter().zip(rest_b).map(|(&a, &b)| term(a, b))).sum()
}
