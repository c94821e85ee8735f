//! The matrix of a policy's equations.

use mdp_model::CompressedRows;

/// A sparse matrix, with `(column, weight)` pairs in each row.
pub(crate) type WeightRows = CompressedRows<(u32, f64)>;

/// The product of a sparse `row` and the vector `x`.
#[inline]
pub(super) fn sparse_dot(row: &[(u32, f64)], x: &[f64]) -> f64 {
    row.iter().fold(0.0, |sum, &(column, weight)| sum + weight * x[column as usize])
}

/// The left side of `leak_i x_i + Σ_j w_ij (x_i − x_j) = b_i`, with nothing negative in it.
///
/// The diagonal is always found as a sum, never as 1 minus the chance of staying. So the smallest
/// leak keeps all its digits (Grassmann, Taksar and Heyman, 1985).
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub(super) weights: WeightRows,
    pub(super) leaks: Vec<f64>,
    /// One past the entry that each column last had.
    entry_of: Vec<usize>,
    /// The first entry of the row that is being written.
    row_start: usize,
}

impl Matrix {
    /// Starts a matrix that will have `size` rows.
    pub(crate) fn new(size: usize) -> Self {
        Self {
            weights: WeightRows::new(),
            leaks: Vec::with_capacity(size),
            entry_of: vec![0; size],
            row_start: 0,
        }
    }

    /// Adds to the row that is being written. A self-loop changes nothing.
    #[inline]
    pub(crate) fn add(&mut self, column: u32, weight: f64) {
        let row = self.leaks.len();
        let entry = &mut self.entry_of[column as usize];
        if *entry > self.row_start {
            self.weights.entries_mut()[*entry - 1].1 += weight;
        } else if column as usize != row {
            self.weights.push((column, weight));
            *entry = self.weights.entries().len();
        }
    }

    /// Ends the row that is being written.
    pub(crate) fn end_row(&mut self, leak: f64) {
        self.weights.end_row();
        self.row_start = self.weights.entries().len();
        self.leaks.push(leak);
    }

    pub(super) fn len(&self) -> usize {
        self.leaks.len()
    }

    /// The work of one pass.
    pub(super) fn size(&self) -> usize {
        self.len() + self.weights.entries().len()
    }

    /// For each column, the rows that lead to it, with their weights.
    pub(super) fn transposed_weights(&self) -> WeightRows {
        let entries = |row: usize| {
            self.weights
                .row(row)
                .iter()
                .map(move |&(column, weight)| (column, (row as u32, weight)))
        };
        WeightRows::from_pairs(self.len(), (0..self.len()).flat_map(entries))
    }

    pub(super) fn diagonal(&self, row: usize) -> f64 {
        self.weights.row(row).iter().fold(self.leaks[row], |sum, &(_, weight)| sum + weight)
    }

    /// What `x` leaves of the right side `b` of `row`.
    pub(super) fn residual(&self, row: usize, x: &[f64], b: f64) -> f64 {
        let flow = |&(column, weight): &(u32, f64)| weight * (x[column as usize] - x[row]);
        b - self.leaks[row] * x[row] + self.weights.row(row).iter().map(flow).sum::<f64>()
    }

    /// Whether no product of two entries can underflow.
    pub(super) fn is_far_from_underflow(&self) -> bool {
        self.weights.entries().iter().all(|&(_, weight)| is_far_from_underflow(weight))
            && self.leaks.iter().all(|&leak| is_far_from_underflow(leak))
    }
}

/// Whether the product of two such numbers is exactly 0 or has full precision.
pub(crate) fn is_far_from_underflow(number: f64) -> bool {
    // The square of this limit is still above the smallest normal double, 2.2e-308.
    number == 0.0 || number.abs() >= 1e-150
}
