//! Small positive definite systems, with the same bits on every processor.

/// The lower triangle L of a matrix LLᵀ, row by row.
pub(crate) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors I + S, where `entry(row, column)` gives the positive semi-definite S.
    pub(crate) fn of_identity_plus(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut factor = Self(Vec::with_capacity(size));
        for at in 0..size {
            let mut row = factor.forward((0..at).map(|column| entry(at, column)));
            let left = entry(at, at) - row.iter().map(|x| x * x).sum::<f64>();
            // No true pivot is below 1.
            row.push((1.0 + left.max(0.0)).sqrt());
            factor.0.push(row);
        }
        factor
    }

    /// The x for which LLᵀx is `right`.
    pub(crate) fn solve(&self, right: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solution = self.forward(right);
        for (at, row) in self.0.iter().enumerate().rev() {
            let known = solution[at] / row[at];
            solution.iter_mut().zip(row).for_each(|(x, entry)| *x -= entry * known);
            solution[at] = known;
        }
        solution
    }

    fn forward(&self, right: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solution = Vec::with_capacity(self.0.len() + 1);
        for (row, entry) in self.0.iter().zip(right) {
            let known: f64 = row.iter().zip(&solution).map(|(a, x)| a * x).sum();
            solution.push((entry - known) / row[solution.len()]);
        }
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::Cholesky;

    #[test]
    fn a_system_of_rank_one_has_its_closed_form() {
        let u = [1.0, -2.0, 3.0];
        let factor = Cholesky::of_identity_plus(3, |row, column| u[row] * u[column]);
        let solution = factor.solve(u.into_iter());
        assert!(solution.iter().zip(u).all(|(x, u)| (x - u / 15.0).abs() < 1e-14));
    }
}
