//! The rank, conditioning and scale of features, before any learning.

use std::fmt;

use mdp_core::learn::checked_vector;
use mdp_core::{FeatureBuffer, Features};
use nalgebra::DMatrix;

/// The most features that may be other than 0 in a sample.
const MAX_ACTIVE: usize = 2000;
/// A singular value under this share of the largest counts as 0.
const NEGLIGIBLE: f64 = 1e-10;
/// The limit of the singular value decomposition, so that it cannot loop for ever.
const MAX_ITERATIONS: usize = 1_000_000;

/// Why features were not diagnosed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum DiagnosisError {
    #[error("a diagnosis needs at least one state")]
    NoStates,
    #[error(
        "the features do not cover state {0} of the sample, or are malformed or not finite there"
    )]
    Uncovered(usize),
    #[error("{0} features are active in the sample, and a diagnosis takes at most {MAX_ACTIVE}")]
    TooMany(usize),
    #[error("the singular values did not converge")]
    NotConverged,
}

/// What some features are like over a sample of states. It prints as a short report.
///
/// The scale matters most: rates that suit a mean squared norm of 1 are a hundred times too large at 100.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The number of features.
    pub dimension: usize,
    /// How many are other than 0 somewhere in the sample.
    pub active: usize,
    /// How many are linearly independent, to ten digits and whatever their sizes.
    pub rank: usize,
    /// Whether some combination of them is 1 in every state.
    pub spans_constant: bool,
    /// The largest singular value of the active features over the least, or infinity if they are dependent.
    pub condition: f64,
    /// The mean of ‖ρ‖².
    pub mean_square: f64,
    /// The largest ‖ρ‖².
    pub largest_square: f64,
}

impl Diagnosis {
    /// Diagnoses `features` over the `states`, in time states × active² + active³.
    ///
    /// # Errors
    /// If there is no state, one is not covered, or over 2,000 features are active.
    pub fn of<S>(
        features: &(impl Features<S> + ?Sized),
        states: &[S],
    ) -> Result<Self, DiagnosisError> {
        if states.is_empty() {
            return Err(DiagnosisError::NoStates);
        }
        let dimension = features.dimension();
        let mut buffer = FeatureBuffer::default();
        let (mut sums, mut largest_square) = (vec![0.0; dimension], 0.0_f64);
        for (index, state) in states.iter().enumerate() {
            let Ok(vector) = checked_vector(features, dimension, state, &mut buffer) else {
                return Err(DiagnosisError::Uncovered(index));
            };
            let mut square = 0.0;
            vector.for_each(|at, value| {
                sums[at] += value * value;
                square += value * value;
            });
            if !f64::is_finite(square * states.len() as f64) {
                return Err(DiagnosisError::Uncovered(index));
            }
            largest_square = largest_square.max(square);
        }
        let active: Vec<usize> = (0..dimension).filter(|&at| sums[at] > 0.0).collect();
        let size = active.len();
        if size > MAX_ACTIVE {
            return Err(DiagnosisError::TooMany(size));
        }

        // The triangle R of a QR factorisation of the unit columns and, last, of a constant one. The
        // Gram matrix would be quicker, but it squares the condition.
        let norms: Vec<f64> = active.iter().map(|&at| sums[at].sqrt()).collect();
        let (mut triangle, mut row) = (vec![0.0; (size + 1) * (size + 1)], vec![0.0; size + 1]);
        for state in states {
            row.fill(0.0);
            row[size] = 1.0 / (states.len() as f64).sqrt();
            features.vector(state, &mut buffer).for_each(|at, value| {
                if let Ok(column) = active.binary_search(&at) {
                    row[column] = value / norms[column];
                }
            });
            absorb(&mut triangle, &mut row);
        }
        let entry = |row: usize, column: usize| triangle[row * (size + 1) + column];
        let rank = rank_of(DMatrix::from_fn(size, size, entry))?;
        let condition = if rank == size && size > 0 {
            let values = singular_values(DMatrix::from_fn(size, size, |row, at| {
                entry(row, at) * norms[at]
            }))?;
            values[0] / values[size - 1]
        } else {
            f64::INFINITY
        };
        Ok(Self {
            dimension,
            active: size,
            rank,
            spans_constant: rank_of(DMatrix::from_fn(size + 1, size + 1, entry))? <= rank,
            condition,
            mean_square: sums.iter().sum::<f64>() / states.len() as f64,
            largest_square,
        })
    }
}

/// Takes one more `row` into the upper `triangle` by Givens rotations.
fn absorb(triangle: &mut [f64], row: &mut [f64]) {
    for (at, known) in triangle.chunks_exact_mut(row.len()).enumerate() {
        // So small an entry of a unit column is far below rounding error, and its square would vanish.
        if row[at].abs() < 1e-100 {
            continue;
        }
        let length = (known[at] * known[at] + row[at] * row[at]).sqrt();
        let (cosine, sine) = (known[at] / length, row[at] / length);
        for (known, new) in known[at..].iter_mut().zip(&mut row[at..]) {
            (*known, *new) = (cosine * *known + sine * *new, cosine * *new - sine * *known);
        }
    }
}

/// In descending order.
fn singular_values(matrix: DMatrix<f64>) -> Result<Vec<f64>, DiagnosisError> {
    if matrix.is_empty() {
        return Ok(Vec::new());
    }
    let svd = matrix.try_svd(false, false, 5.0 * f64::EPSILON, MAX_ITERATIONS);
    Ok(svd.ok_or(DiagnosisError::NotConverged)?.singular_values.as_slice().to_vec())
}

fn rank_of(matrix: DMatrix<f64>) -> Result<usize, DiagnosisError> {
    let values = singular_values(matrix)?;
    Ok(values.iter().filter(|&&value| value > NEGLIGIBLE * values[0]).count())
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            dimension,
            active,
            rank,
            spans_constant,
            condition,
            mean_square,
            largest_square,
        } = self;
        let constant = if *spans_constant { "with" } else { "without" };
        writeln!(
            f,
            "{dimension} features, {active} active, of rank {rank}, {constant} the constant in their span"
        )?;
        write!(
            f,
            "condition {condition:.1e}; squared norm {mean_square:.1e} on average, {largest_square:.1e} at most"
        )
    }
}
