//! What the tests of features of points share.

use mdp_core::{FeatureBuffer, Features, Rng};
use rand::RngExt;

pub(crate) fn dense(features: &impl Features<[f64]>, point: &[f64]) -> Vec<f64> {
    let mut values = vec![0.0; features.dimension()];
    features.vector(point, &mut FeatureBuffer::default()).add_to(&mut values, 1.0);
    values
}

pub(crate) fn random_point(dimension: usize, rng: &mut Rng) -> Vec<f64> {
    (0..dimension).map(|_| rng.random_range(-1.0..2.0)).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: &[f64], wanted: &[f64]) {
    assert_eq!(found.len(), wanted.len());
    assert!(
        found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-12),
        "{found:?} against {wanted:?}"
    );
}
