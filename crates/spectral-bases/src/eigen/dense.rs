//! The whole spectrum of a small matrix.

use faer::{Mat, MatRef, Side};

use super::matrix::{Pair, repeats_of};
use super::{Lowest, Matrix};
use crate::SpectralError;

/// The ascending eigenvalues and the eigenvectors of the matrix with this `upper` triangle.
pub(super) fn decompose(upper: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>), SpectralError> {
    let eigen = upper.self_adjoint_eigen(Side::Upper);
    let eigen = eigen.map_err(|_| SpectralError::NotConverged("a dense eigenproblem diverged"))?;
    Ok((eigen.S().column_vector().iter().copied().collect(), eigen.U().to_owned()))
}

pub(super) fn lowest(matrix: &Matrix, count: usize) -> Result<Lowest, SpectralError> {
    let Matrix { sparse, low_rank, null, scale } = matrix;
    // The null vector is moved above all the others, where none can mix with it.
    let entry = |row: usize, column: usize| {
        let terms = low_rank.iter().map(|(sign, term)| sign * term[row] * term[column]);
        3.0 * null[row] * null[column] + terms.sum::<f64>() / scale
    };
    let mut dense = Mat::from_fn(matrix.size(), matrix.size(), entry);
    for column in 0..matrix.size() {
        sparse.edges(column).for_each(|(row, entry)| dense[(row, column)] += entry / scale);
    }
    let (mut values, vectors) = decompose(dense.as_ref())?;
    values.pop();
    values.iter_mut().for_each(|value| *value *= scale);
    let end = repeats_of(&values, count - 1, *scale).end;
    let pair = |at: usize| Pair { value: values[at], vector: vectors.col_as_slice(at).to_vec() };
    Ok(Lowest { pairs: (0..end).map(pair).collect(), further_repeats: 0 })
}
