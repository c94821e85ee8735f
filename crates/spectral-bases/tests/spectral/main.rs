//! Spectra against closed forms and each other, and the graphs of hierarchies.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod clouds;
mod filtered;
mod graphs;
mod projection;
mod spectra;
mod stopping;
mod successor;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "entry {at} is {found}, not {expected}");
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_orthonormal(vectors: &[Vec<f64>]) {
    for (at, vector) in vectors.iter().enumerate() {
        let products: Vec<f64> = vectors[..=at].iter().map(|other| dot(vector, other)).collect();
        assert_close(&products, &[vec![0.0; at], vec![1.0]].concat(), 1e-9);
    }
}
