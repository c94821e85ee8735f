//! Noisy features, against the moments of their noise.

use actor_critic::features::{Perturbed, Polynomial};
use mdp_core::{FeatureBuffer, Features, Seed};

fn dense(features: &impl Features<[f64]>, point: &[f64]) -> Vec<f64> {
    let mut values = vec![0.0; features.dimension()];
    features.vector(point, &mut FeatureBuffer::default()).add_to(&mut values, 1.0);
    values
}

#[test]
fn noise_is_gaussian_independent_and_a_function_of_the_state() {
    let noisy =
        |seed| Perturbed::new(Polynomial::new(2, 1).unwrap(), 0.5, Seed::new(seed)).unwrap();
    let features = noisy(0);
    let noise = |step: u32| {
        let point = [f64::from(step % 200), f64::from(step / 200)];
        let values = dense(&features, &point);
        [values[0] - 1.0, values[1] - point[0], values[2] - point[1]].map(|noise| noise / 0.5)
    };
    let draws: Vec<[f64; 3]> = (0..40_000).map(noise).collect();
    let mean = |of: fn(&[[f64; 3]]) -> f64| draws.windows(2).map(of).sum::<f64>() / 39_999.0;
    assert!(mean(|x| x[0][2]).abs() < 0.02 && (mean(|x| x[0][2] * x[0][2]) - 1.0).abs() < 0.03);
    assert!(mean(|x| x[0][0] * x[0][1]).abs() < 0.02 && mean(|x| x[0][0] * x[1][0]).abs() < 0.02);
    assert_eq!(dense(&features, &[1.0, 2.0]), dense(&noisy(0), &[1.0, 2.0]));
    assert_ne!(dense(&features, &[1.0, 2.0]), dense(&noisy(1), &[1.0, 2.0]));
}
