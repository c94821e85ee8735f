//! One choice of signs, and of the basis within a repeated eigenvalue, whatever the solver found.

use mdp_core::Seed;

use super::block::{self, WIDTH};
use super::matrix::{Pair, add, dot, normalise};

/// The first entry that is at least this share of the largest is positive. Symmetry gives many
/// vectors equal or round entries, so the share is not round.
const LEADING_SHARE: f64 = std::f64::consts::FRAC_1_PI;

/// The first `count` vectors of the basis of the eigenspace that `pairs` span: the projections of
/// the probes, made orthonormal in their order.
pub(super) fn basis(mut pairs: Vec<Pair>, count: usize, seed: Seed) -> Vec<Vec<f64>> {
    if pairs.len() == 1 {
        return vec![with_sign(pairs.remove(0).vector)];
    }
    let size = pairs[0].vector.len();
    let probes = (0..).flat_map(|index| {
        let probes = block::probes(seed, index, size);
        (0..WIDTH).map(move |lane| block::column(&probes, lane))
    });
    let mut chosen: Vec<Vec<f64>> = Vec::new();
    for probe in probes.take(count) {
        let mut weights: Vec<f64> = pairs.iter().map(|pair| dot(&pair.vector, &probe)).collect();
        // The second pass removes what rounding left in the first.
        for earlier in chosen.iter().chain(&chosen) {
            let part = dot(earlier, &weights);
            add(&mut weights, -part, earlier);
        }
        normalise(&mut weights);
        chosen.push(weights);
    }
    let combine = |weights: Vec<f64>| {
        let mut vector = vec![0.0; size];
        pairs.iter().zip(weights).for_each(|(pair, weight)| add(&mut vector, weight, &pair.vector));
        with_sign(vector)
    };
    chosen.into_iter().map(combine).collect()
}

fn with_sign(mut vector: Vec<f64>) -> Vec<f64> {
    let largest = vector.iter().fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
    let leading = vector.iter().find(|entry| entry.abs() >= LEADING_SHARE * largest);
    if leading.is_some_and(|&entry| entry < 0.0) {
        vector.iter_mut().for_each(|entry| *entry = -*entry);
    }
    vector
}
