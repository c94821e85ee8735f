//! The symmetric matrices that the solver takes.

use std::ops::Range;

use crate::Graph;

/// A positive semi-definite matrix S + Σ sign · uuᵀ with one known null vector.
pub(crate) struct Matrix {
    /// S, as the weights of a graph that has every loop.
    pub(super) sparse: Graph,
    /// Each sign and u.
    pub(super) low_rank: Vec<(f64, Vec<f64>)>,
    /// Of unit length.
    pub(super) null: Vec<f64>,
    /// The largest diagonal entry of S. No eigenvalue is more than twice this.
    pub(super) scale: f64,
}

/// An eigenvalue with its unit vector.
pub(super) struct Pair {
    pub(super) value: f64,
    pub(super) vector: Vec<f64>,
}

impl Matrix {
    pub(crate) fn new(sparse: Graph, low_rank: Vec<(f64, Vec<f64>)>, mut null: Vec<f64>) -> Self {
        normalise(&mut null);
        let diagonal = (0..null.len()).flat_map(|at| sparse.edges(at).find(|edge| edge.0 == at));
        let least = if low_rank.is_empty() { 0.0 } else { 1.0 };
        let scale = diagonal.fold(least, |largest: f64, (_, entry)| largest.max(entry));
        Self { sparse, low_rank, null, scale }
    }

    pub(super) fn size(&self) -> usize {
        self.null.len()
    }

    /// A number that is a little above every eigenvalue.
    ///
    /// For any positive w, no eigenvalue of S exceeds the largest (|S|w)ᵢ / wᵢ (Collatz and Wielandt),
    /// and each power step lowers that bound. A term of low rank adds at most its squared length.
    pub(super) fn ceiling(&self) -> f64 {
        /// Further steps gain less than they cost.
        const STEPS: usize = 3;
        /// It covers rounding, also to single precision, and keeps any cut below the ceiling.
        const MARGIN: f64 = 1.01;
        let mut weights = self.null.clone();
        let mut bound = f64::INFINITY;
        for _ in 0..STEPS {
            for weight in weights.iter_mut().filter(|weight| !weight.is_normal()) {
                *weight = 1.0;
            }
            let row = |at| {
                let terms =
                    self.sparse.edges(at).map(|(other, entry)| entry.abs() * weights[other]);
                terms.sum::<f64>() / self.scale
            };
            let image = Vec::from_iter((0..self.size()).map(row));
            let ratios = image.iter().zip(&weights).map(|(new, old)| new / old);
            bound = bound.min(ratios.fold(0.0, f64::max));
            weights = image;
        }
        let raising = self.low_rank.iter().filter(|&&(sign, _)| sign > 0.0);
        MARGIN * (bound * self.scale + raising.map(|(_, term)| dot(term, term)).sum::<f64>())
    }

    /// The Rayleigh quotient λ of a unit `vector`, and the norm of Ax − λx.
    pub(super) fn value_and_residual(&self, vector: &[f64]) -> (f64, f64) {
        let row = |at| self.sparse.edges(at).map(|(other, entry)| entry * vector[other]).sum();
        let mut image: Vec<f64> = (0..self.size()).map(row).collect();
        for (sign, term) in &self.low_rank {
            add(&mut image, sign * dot(term, vector), term);
        }
        let value = dot(&image, vector);
        add(&mut image, -value, vector);
        (value, dot(&image, &image).sqrt())
    }
}

/// The positions of the ascending `values` that count as one repeated eigenvalue with that at `at`.
pub(super) fn repeats_of(values: &[f64], at: usize, scale: f64) -> Range<usize> {
    /// Two computed copies of one eigenvalue may differ by these shares of the scale and of themselves.
    const ABSOLUTE: f64 = 1e-13;
    const RELATIVE: f64 = 1e-10;
    let is_gap = |&after: &usize| {
        values[after] - values[after - 1] > ABSOLUTE * scale + RELATIVE * values[after]
    };
    let start = (1..=at).rev().find(is_gap).unwrap_or(0);
    let end = (at + 1..values.len()).find(is_gap).unwrap_or(values.len());
    start..end
}

/// Summing in chunks keeps the rounding error of a million terms near that of a thousand.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let chunk = |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    a.chunks(1024).zip(b.chunks(1024)).map(chunk).sum()
}

#[inline]
pub(crate) fn add(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += factor * entry);
}

pub(super) fn normalise(vector: &mut [f64]) {
    let scale = 1.0 / dot(vector, vector).sqrt();
    vector.iter_mut().for_each(|entry| *entry *= scale);
}
