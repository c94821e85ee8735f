//! What the eigensolver returns.

use std::ops::Range;

use mdp_core::{FeatureTable, ShapeError};

/// The lowest eigenvalues of a Laplacian, ascending, with orthonormal eigenvectors.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spectrum {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Vec<Vec<f64>>,
    pub(super) split: Option<Range<usize>>,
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
    /// If the spectrum was decoded from damaged data.
    pub fn features(&self) -> Result<FeatureTable, ShapeError> {
        let size = self.vectors.iter().map(Vec::len).min().unwrap_or(0);
        let grid = (size.isqrt().next_power_of_two() as u64 * (1 << 16)) as f64;
        let row = |at| self.vectors.iter().map(move |v: &Vec<f64>| v[at] * grid);
        // Adding 0 turns −0 into 0.
        let entries = (0..size).flat_map(row).map(|entry: f64| entry.round() / grid + 0.0);
        FeatureTable::dense(self.vectors.len(), entries.collect())
    }
}
