//! What the eigensolver returns.

use std::ops::Range;

use mdp_core::{FeatureTable, ShapeError};

/// The lowest eigenvalues of a Laplacian, ascending, with orthonormal eigenvectors.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Spectrum {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Vec<Vec<f64>>,
    pub(super) split: Option<Range<usize>>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Spectrum {
    values: Vec<f64>,
    vectors: Vec<Vec<f64>>,
    split: Option<Range<usize>>,
});

#[cfg(feature = "serde")]
impl Spectrum {
    fn is_sound(&self) -> bool {
        let count = self.values.len();
        are_vectors(&self.vectors, count)
            && self.values.is_sorted()
            && self.values.iter().all(|value| value.is_finite())
            && self.split.as_ref().is_none_or(|split| split.start < count && count < split.end)
    }
}

impl Spectrum {
    /// The eigenvalues.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// For each eigenvalue, a unit vector with an entry for each vertex.
    pub fn vectors(&self) -> &[Vec<f64>] {
        &self.vectors
    }

    /// If the last eigenvalue repeats beyond those returned, the positions of all its repeats. The
    /// vectors from the first of them on are then an arbitrary part of its eigenspace.
    pub fn split(&self) -> Option<Range<usize>> {
        self.split.clone()
    }

    /// Proto-value functions: for each vertex, its entry in each vector.
    ///
    /// The last bits of an eigenvector depend on the processor, and learning would amplify them. So
    /// the entries are rounded, to about 2⁻¹⁶ of their typical size.
    ///
    /// # Errors
    /// If an entry overflows, which that of a unit vector cannot.
    pub fn features(&self) -> Result<FeatureTable, ShapeError> {
        rounded_table(&self.vectors, |_| 1.0, 16)
    }
}

/// A column for each of the unit `vectors`, times the `factor` of its position. The entries are rounded
/// to a grid that is this many `bits` finer than the typical entry of a unit vector.
pub(crate) fn rounded_table(
    vectors: &[Vec<f64>],
    factor: impl Fn(usize) -> f64,
    bits: u32,
) -> Result<FeatureTable, ShapeError> {
    let size = vectors.iter().map(Vec::len).min().unwrap_or(0);
    let grid = ((size.isqrt().next_power_of_two() as u64) << bits) as f64;
    let mut entries = Vec::with_capacity(size * vectors.len());
    for row in 0..size {
        for (column, vector) in vectors.iter().enumerate() {
            // Adding 0 turns −0 into 0.
            entries.push((factor(column) * vector[row] * grid).round() / grid + 0.0);
        }
    }
    FeatureTable::dense(vectors.len(), entries)
}

/// Whether there are `count` finite `vectors` of one length, and few enough to be independent.
#[cfg(feature = "serde")]
pub(crate) fn are_vectors(vectors: &[Vec<f64>], count: usize) -> bool {
    let length = vectors.first().map_or(0, Vec::len);
    vectors.len() == count
        && (1..=length).contains(&count)
        && vectors.iter().all(|vector| vector.len() == length)
        && vectors.iter().flatten().all(|entry| entry.is_finite())
}
