//! Sparse elimination in rounds, each of which removes many states that do not touch each other.

use super::matrix::{Matrix, WeightRows, sparse_dot};

/// A round that removes fewer than one state in this many does not count as shrinking the matrix.
const LEAST_SHARE: usize = 16;

/// The states that one round would remove.
pub(super) struct PivotSet {
    is_pivot: Vec<bool>,
    /// The products that it takes, which bound the new entries.
    pub(super) products: usize,
    /// Whether it removes a good part of the matrix and makes the rest no denser.
    pub(super) shrinks: bool,
}

impl PivotSet {
    /// Picks from the half of the states that make the least fill (Markowitz, 1957).
    pub(super) fn new(matrix: &Matrix) -> Self {
        let count = matrix.len();
        let mut incoming = vec![0usize; count];
        matrix.weights.entries().iter().for_each(|&(column, _)| incoming[column as usize] += 1);
        let fill = |row: usize| incoming[row] * matrix.weights.row(row).len();
        let mut fills: Vec<usize> = (0..count).map(fill).collect();
        let median = *fills.select_nth_unstable((count - 1) / 2).1;

        let (mut is_pivot, mut blocked) = (vec![false; count], vec![false; count]);
        let mut pivots = 0;
        let mut products = 0;
        let mut removed = 0;
        for row in (0..count).filter(|&row| fill(row) <= median) {
            let neighbours = || matrix.weights.row(row).iter().map(|&(column, _)| column as usize);
            if !blocked[row] && !neighbours().any(|column| is_pivot[column]) {
                is_pivot[row] = true;
                neighbours().for_each(|column| blocked[column] = true);
                pivots += 1;
                products += fill(row);
                removed += incoming[row] + neighbours().len() + 1;
            }
        }
        Self { is_pivot, products, shrinks: products <= removed && pivots >= count / LEAST_SHARE }
    }
}

/// One round: how to pass a right side down to the smaller system, and its solution back up.
pub(super) struct Round {
    pivots: Vec<u32>,
    kept: Vec<u32>,
    diagonals: Vec<f64>,
    /// From each pivot to the kept states, over its diagonal.
    outgoing: WeightRows,
    /// From each kept state to the pivots.
    incoming: WeightRows,
    /// The sum over all changed rows of the roundings that an entry of theirs can have met.
    pub(super) roundings: usize,
}

impl Round {
    /// The round, and the matrix that it leaves. It adds, multiplies and divides, but never subtracts.
    pub(super) fn new(matrix: &Matrix, PivotSet { is_pivot, .. }: &PivotSet) -> (Self, Matrix) {
        let (mut pivots, mut kept) = (Vec::new(), Vec::new());
        let mut place = |row: usize| {
            let side = if is_pivot[row] { &mut pivots } else { &mut kept };
            side.push(row as u32);
            side.len() as u32 - 1
        };
        let places: Vec<u32> = (0..matrix.len()).map(&mut place).collect();

        let (mut outgoing, mut incoming) = (WeightRows::new(), WeightRows::new());
        let mut diagonals = Vec::new();
        let mut leaks = Vec::new();
        let mut roundings = 0;
        for &pivot in &pivots {
            let row = matrix.weights.row(pivot as usize);
            let diagonal = matrix.diagonal(pivot as usize);
            let scaled = row.iter().map(|&(to, weight)| (places[to as usize], weight / diagonal));
            outgoing.push_row(scaled);
            diagonals.push(diagonal);
            leaks.push(matrix.leaks[pivot as usize] / diagonal);
            roundings += 2 * row.len() + 4;
        }

        let mut rest = Matrix::new(kept.len());
        for &row in &kept {
            let mut leak = matrix.leaks[row as usize];
            for &(column, weight) in matrix.weights.row(row as usize) {
                let place = places[column as usize];
                if !is_pivot[column as usize] {
                    rest.add(place, weight);
                    continue;
                }
                let onward = outgoing.row(place as usize);
                onward.iter().for_each(|&(to, share)| rest.add(to, weight * share));
                leak += weight * leaks[place as usize];
                incoming.push((place, weight));
                roundings += onward.len() + 4;
            }
            incoming.end_row();
            rest.end_row(leak);
        }
        (Self { pivots, kept, diagonals, outgoing, incoming, roundings }, rest)
    }

    /// The pivots' own part of the solution, and the right side of the smaller system.
    pub(super) fn down(&self, right: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let pivots = self.pivots.iter().zip(&self.diagonals);
        let own: Vec<f64> = pivots.map(|(&row, diagonal)| right[row as usize] / diagonal).collect();
        let passed = |(place, &row): (usize, &u32)| {
            right[row as usize] + sparse_dot(self.incoming.row(place), &own)
        };
        let rest = self.kept.iter().enumerate().map(passed).collect();
        (own, rest)
    }

    pub(super) fn up(&self, own: &[f64], rest: &[f64]) -> Vec<f64> {
        let mut solution = vec![0.0; own.len() + rest.len()];
        self.kept.iter().zip(rest).for_each(|(&row, &value)| solution[row as usize] = value);
        for (place, &row) in self.pivots.iter().enumerate() {
            solution[row as usize] = own[place] + sparse_dot(self.outgoing.row(place), rest);
        }
        solution
    }
}
