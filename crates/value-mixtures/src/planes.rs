//! The M step of a linear fragment: weighted least squares.

use mdp_core::simd::portable::prelude::*;

use crate::kernels::Block;

/// How weakly a slope is pulled to 0, over standardised coordinates. It settles the plane of a
/// fragment whose states lie on a line.
const RIDGE: f64 = 1e-8;

/// Buffers for the normal equations, so that the many small fits allocate nothing.
#[derive(Clone, Default)]
pub(crate) struct LeastSquares {
    /// The weighted mean of each coordinate.
    centres: Vec<f64>,
    /// For each coordinate, its covariance with itself, with each later one, and with the values.
    /// The rows are of one length, and the entries below the diagonal are not used.
    equations: Vec<f64>,
}

impl LeastSquares {
    /// Fits a `plane` that starts with the mean of the `values`, under `weights` that sum to 1.
    #[inline(always)]
    pub(crate) fn tilt<S: Simd>(
        &mut self,
        plane: &mut [f64],
        coordinates: &[Vec<Block<S>>],
        values: &[Block<S>],
        weights: &[Block<S>],
    ) {
        let size = coordinates.len();
        let zero = Block::splat(values[0].simd, 0.0);
        self.centres.resize(size, 0.0);
        self.equations.resize(size * (size + 1), 0.0);
        for (centre, coordinate) in self.centres.iter_mut().zip(coordinates) {
            let mut sum = zero;
            for (&weight, &x) in weights.iter().zip(coordinate) {
                sum += weight * x;
            }
            *centre = sum.reduce_sum();
        }
        for row in 0..size {
            for column in row..=size {
                let (other, centre) = match coordinates.get(column) {
                    Some(coordinate) => (&coordinate[..], self.centres[column]),
                    None => (values, plane[0]),
                };
                let mut sum = zero;
                for ((&weight, &x), &y) in weights.iter().zip(&coordinates[row]).zip(other) {
                    sum += weight * (x - self.centres[row]) * (y - centre);
                }
                self.equations[row * (size + 1) + column] = sum.reduce_sum();
            }
        }
        solve_with_ridge(&mut self.equations, &mut plane[1..]);
        plane[0] -= plane[1..].iter().zip(&self.centres).map(|(d, x)| d * x).sum::<f64>();
    }
}

/// Gaussian elimination, which needs no exchange of rows since the matrix is positive definite.
#[inline(always)]
fn solve_with_ridge(equations: &mut [f64], slopes: &mut [f64]) {
    let size = slopes.len();
    let at = |row: usize, column: usize| row * (size + 1) + column;
    for row in 0..size {
        // No true pivot is below the ridge.
        let pivot = RIDGE + equations[at(row, row)].max(0.0);
        equations[at(row, row)] = pivot;
        for below in row + 1..size {
            let factor = equations[at(row, below)] / pivot;
            for column in below..=size {
                equations[at(below, column)] -= factor * equations[at(row, column)];
            }
        }
    }
    for row in (0..size).rev() {
        let known: f64 =
            (row + 1..size).map(|other| equations[at(row, other)] * slopes[other]).sum();
        slopes[row] = (equations[at(row, size)] - known) / equations[at(row, row)];
    }
}

#[cfg(test)]
mod tests {
    use super::{RIDGE, solve_with_ridge};

    #[test]
    fn a_system_of_rank_one_has_its_closed_form() {
        let u = [1.0, -2.0, 3.0];
        let mut equations = u.map(|row| [u[0], u[1], u[2], 1.0].map(|entry| RIDGE * row * entry));
        let mut solution = [0.0; 3];
        solve_with_ridge(equations.as_flattened_mut(), &mut solution);
        assert!(solution.iter().zip(u).all(|(x, u)| (x - u / 15.0).abs() < 1e-14));
    }
}
