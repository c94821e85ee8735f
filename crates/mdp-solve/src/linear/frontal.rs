//! Elimination in dense blocks, one for each front of a dissection (Duff and Reid, 1983).
//!
//! Like the rounds, it never subtracts. A product in a dense block costs a small part of one in a round.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::dissection::{Budget, Front, dissect};
use super::dot;
use super::matrix::{Matrix, WeightRows, is_far_from_underflow};
use crate::graph::NONE;
use crate::meter::Meter;

/// The factors of a whole matrix.
pub(super) struct Factors {
    blocks: Vec<Block>,
}

/// What the elimination of one front leaves. A row has a weight for each of its states, and then a leak.
struct Block {
    front: Front,
    diagonals: Vec<f64>,
    /// The rows of the pivots. What follows a pivot's own column is divided by its diagonal.
    outgoing: Vec<f64>,
    /// The weights from each state of the border to the pivots.
    incoming: Vec<f64>,
}

/// What a front adds to the rows of its border.
struct Update {
    block: usize,
    rows: Vec<f64>,
}

impl Factors {
    /// `None` if no order was found that keeps within the `budget`.
    pub(super) fn new(
        matrix: &Matrix,
        budget: Budget,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stopped> {
        let incoming = matrix.transposed_weights();
        let Some(fronts) = dissect(matrix, &incoming, budget) else { return Ok(None) };
        let mut blocks: Vec<Block> = Vec::with_capacity(fronts.len());
        let mut updates: Vec<Update> = Vec::new();
        let mut places = vec![NONE; matrix.len()];
        let mut rows = Vec::new();
        for front in fronts {
            meter.count(front.states.len())?;
            let width = front.states.len() + 1;
            (0..).zip(&front.states).for_each(|(place, &state)| places[state as usize] = place);
            assemble(&front, matrix, &incoming, &places, &mut rows);
            for update in updates.drain(updates.len() - front.children..) {
                let border = blocks[update.block].front.border().iter();
                let mut columns: Vec<usize> =
                    border.map(|&state| places[state as usize] as usize).collect();
                columns.push(width - 1);
                for (&row, terms) in columns.iter().zip(update.rows.chunks(columns.len())) {
                    let row = &mut rows[row * width..][..width];
                    columns.iter().zip(terms).for_each(|(&column, term)| row[column] += term);
                }
            }
            front.states.iter().for_each(|&state| places[state as usize] = NONE);
            let (block, rest) = Block::new(front, &mut rows);
            updates.push(Update { block: blocks.len(), rows: rest });
            blocks.push(block);
        }
        Ok(Some(Self { blocks }))
    }

    /// Turns a right side into the pivots' own parts of the solution.
    pub(super) fn down(&self, vector: &mut [f64]) {
        let mut own = Vec::new();
        for Block { front, diagonals, outgoing, incoming } in &self.blocks {
            // The right side of one exit is 0 in most fronts.
            if front.states[..front.pivots].iter().all(|&state| vector[state as usize] == 0.0) {
                continue;
            }
            own.clear();
            let rows = outgoing.chunks(front.states.len() + 1);
            for ((&state, diagonal), row) in front.states.iter().zip(diagonals).zip(rows) {
                let entry = &mut vector[state as usize];
                *entry = (*entry + dot(&row[..own.len()], &own)) / diagonal;
                own.push(*entry);
            }
            for (place, &state) in front.border().iter().enumerate() {
                vector[state as usize] += dot(&incoming[place * own.len()..][..own.len()], &own);
            }
        }
    }

    /// Turns those parts into the solution.
    pub(super) fn up(&self, vector: &mut [f64]) {
        let mut x = Vec::new();
        for Block { front, outgoing, .. } in self.blocks.iter().rev() {
            let size = front.states.len();
            x.clear();
            x.extend(front.states.iter().map(|&state| vector[state as usize]));
            for (pivot, row) in outgoing.chunks(size + 1).enumerate().rev() {
                x[pivot] += dot(&row[pivot + 1..size], &x[pivot + 1..]);
                vector[front.states[pivot] as usize] = x[pivot];
            }
        }
    }

    /// The roundings, counted as for a round. `None` if a product may have underflowed.
    pub(super) fn roundings(&self) -> Option<usize> {
        let mut roundings = 0;
        for Block { front, outgoing, incoming, .. } in &self.blocks {
            if !outgoing.iter().chain(incoming).all(|&entry| is_far_from_underflow(entry)) {
                return None;
            }
            let width = front.states.len() + 1;
            for (pivot, row) in outgoing.chunks(width).enumerate() {
                let onward = row[pivot + 1..].iter().filter(|&&share| share != 0.0).count();
                let later_pivots = outgoing.chunks(width).skip(pivot + 1);
                let later_rows = later_pivots.chain(incoming.chunks(front.pivots));
                let changed = later_rows.filter(|row| row[pivot] != 0.0).count();
                roundings += 2 * onward + 4 + changed * (onward + 4);
            }
            // Adding the update to its parent rounds each row once more.
            roundings += front.border().len();
        }
        Some(roundings)
    }
}

/// Fills `rows` with the entries of `matrix` from and to the pivots, but for those of earlier fronts.
fn assemble(
    front: &Front,
    matrix: &Matrix,
    incoming: &WeightRows,
    places: &[u32],
    rows: &mut Vec<f64>,
) {
    let size = front.states.len();
    let width = size + 1;
    rows.clear();
    rows.resize(size * width, 0.0);
    for (pivot, &state) in front.states[..front.pivots].iter().enumerate() {
        rows[pivot * width + size] = matrix.leaks[state as usize];
        for &(to, weight) in matrix.weights.row(state as usize) {
            if places[to as usize] != NONE {
                rows[pivot * width + places[to as usize] as usize] = weight;
            }
        }
        for &(from, weight) in incoming.row(state as usize) {
            if places[from as usize] != NONE {
                rows[places[from as usize] as usize * width + pivot] = weight;
            }
        }
    }
}

impl Block {
    /// Eliminates the pivots from the `rows` of a `front`. It also returns what is left of the border's rows.
    fn new(front: Front, rows: &mut [f64]) -> (Self, Vec<f64>) {
        let width = front.states.len() + 1;
        let border = front.border().len();
        let (outgoing, border_rows) = rows.split_at_mut(front.pivots * width);
        let mut diagonals = Vec::with_capacity(front.pivots);
        let mut incoming = Vec::with_capacity(border * front.pivots);
        let mut rest = Vec::with_capacity(border * (border + 1));
        vectorized(
            #[inline(always)]
            || {
                for pivot in 0..front.pivots {
                    let (earlier, later) = outgoing.split_at_mut(pivot * width);
                    let row = &mut later[..width];
                    pass_on(row, earlier);
                    // The row's own column holds the chance of coming back, which is left out.
                    let diagonal: f64 = row[pivot + 1..].iter().sum();
                    row[pivot + 1..].iter_mut().for_each(|weight| *weight /= diagonal);
                    diagonals.push(diagonal);
                }
                for row in border_rows.chunks_mut(width) {
                    pass_on(row, outgoing);
                    incoming.extend_from_slice(&row[..front.pivots]);
                    rest.extend_from_slice(&row[front.pivots..]);
                }
            },
        );
        (Self { front, diagonals, outgoing: outgoing.to_vec(), incoming }, rest)
    }
}

/// Shares out the weight from `row` to each of the `pivots` among the states that come after that pivot.
#[inline(always)]
fn pass_on(row: &mut [f64], pivots: &[f64]) {
    /// So many pivots are taken in one pass, since loading and storing the row costs more than a product.
    const GROUP: usize = 4;
    let width = row.len();
    for (first, group) in (0..).step_by(GROUP).zip(pivots.chunks(GROUP * width)) {
        let is_full = group.len() == GROUP * width;
        let end = if is_full { first + GROUP } else { width };
        for (pivot, shares) in (first..).zip(group.chunks(width)) {
            let weight = row[pivot];
            for (entry, share) in row[pivot + 1..end].iter_mut().zip(&shares[pivot + 1..end]) {
                *entry += weight * share;
            }
        }
        if is_full {
            let weights: [f64; GROUP] = std::array::from_fn(|pivot| row[first + pivot]);
            let tail = &mut row[end..];
            let [a, b, c, d] =
                std::array::from_fn(|pivot| &group[pivot * width + end..][..tail.len()]);
            for column in 0..tail.len() {
                tail[column] += (weights[0] * a[column] + weights[1] * b[column])
                    + (weights[2] * c[column] + weights[3] * d[column]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use mdp_model::Seed;
    use mdp_model::observe::Silent;
    use rand::RngExt as _;

    use super::super::System;
    use super::*;

    const AMPLE: Budget = Budget { products: 10_000_000, entries: 1_000_000, waiting: 100_000 };

    fn factors(matrix: &Matrix, budget: Budget) -> Option<Factors> {
        Factors::new(matrix, budget, &mut Meter::new(1, &Silent)).unwrap()
    }

    /// A grid with one-way steps, walled-off parts, and steps back to state 0 from all over.
    fn ragged_grid(side: usize, seed: u64) -> Matrix {
        let mut rng = Seed::new(seed).rng();
        let count = side * side;
        let share_of_steps = rng.random_range(0.3..1.0);
        let mut matrix = Matrix::new(count);
        for state in 0..count {
            for step in [1, side, count - 1, count - side] {
                if rng.random_bool(share_of_steps) {
                    matrix.add(((state + step) % count) as u32, rng.random_range(0.01..0.2));
                }
            }
            if seed.is_multiple_of(2) && rng.random_bool(0.2) {
                matrix.add(0, 0.1);
            }
            matrix.end_row(rng.random_range(0.001..0.01));
        }
        matrix
    }

    #[test]
    fn a_planted_solution_is_found() {
        for seed in 0..30 {
            let matrix = ragged_grid(3 + seed as usize, seed);
            let planted: Vec<f64> = (0..matrix.len()).map(|row| (row * row % 17) as f64).collect();
            let mut x: Vec<f64> =
                (0..matrix.len()).map(|row| -matrix.residual(row, &planted, 0.0)).collect();
            let factors = factors(&matrix, AMPLE).unwrap();
            factors.down(&mut x);
            factors.up(&mut x);
            assert!(x.iter().zip(&planted).all(|(x, planted)| (x - planted).abs() < 1e-11));
        }
    }

    #[test]
    fn the_budget_is_kept() {
        let matrix = ragged_grid(30, 1);
        assert!(factors(&matrix, Budget { products: 10_000, ..AMPLE }).is_none());
        assert!(factors(&matrix, Budget { entries: 2_000, ..AMPLE }).is_none());
    }

    #[test]
    fn updates_that_would_pile_up_under_hubs_are_refused() {
        const HUBS: u32 = 20;
        const STATES: u32 = 1000;
        let mut matrix = Matrix::new(STATES as usize);
        for state in 0..STATES {
            let others = if state < HUBS { HUBS..STATES } else { 0..HUBS };
            others.for_each(|other| matrix.add(other, 1e-3));
            matrix.end_row(0.01);
        }
        assert!(factors(&matrix, AMPLE).is_none());
        assert!(factors(&matrix, Budget { waiting: usize::MAX / 2, ..AMPLE }).is_some());
    }

    /// A walk on a cylinder, which ends beyond column 0. It steps that way `odds` times less often than back.
    fn uphill(side: usize, odds: f64) -> Matrix {
        let mut matrix = Matrix::new(side * side);
        for (row, column) in (0..side * side).map(|state| (state / side, state % side)) {
            let mut add = |row: usize, column: usize, weight| {
                matrix.add((row % side * side + column) as u32, weight);
            };
            add(row + 1, column, 0.125);
            add(row + side - 1, column, 0.25);
            add(row, (column + 1).min(side - 1), 0.25);
            add(row, column.saturating_sub(1), if column > 0 { 0.25 / odds } else { 0.0 });
            matrix.end_row(if column == 0 { 0.25 / odds } else { 0.0 });
        }
        matrix
    }

    #[test]
    fn runs_of_astronomical_length_keep_within_the_bound() {
        const SIDE: usize = 60;
        let meter = &mut Meter::new(1, &Silent);
        let mut system = System::new(uphill(SIDE, 4.0), 0, meter).unwrap();
        assert!(system.factors.is_some());
        let (steps, bound) =
            system.solve_with_bound(&[1.0; SIDE * SIDE], 0, meter).unwrap().unwrap();
        // From column c, the first step to c − 1 takes 16 (4^(SIDE − c) − 1) / 3 steps.
        let mut truth = 0.0;
        for (column, steps) in steps[..SIDE].iter().enumerate() {
            truth += 16.0 * ((1u128 << (2 * (SIDE - column))) - 1) as f64 / 3.0;
            assert!((steps / truth - 1.0).abs() < 1e-12, "column {column}");
        }
        // Most of the million or so products are in the blocks, and each must be counted.
        assert!((2e-10..1e-8).contains(&bound), "{bound}");
    }

    #[test]
    fn a_product_that_may_underflow_voids_the_bound() {
        assert!(factors(&uphill(20, 4.0), AMPLE).unwrap().roundings().is_some());
        assert!(factors(&uphill(20, 1e100), AMPLE).unwrap().roundings().is_none());
    }

    #[test]
    fn one_faint_step_voids_the_bound_wherever_it_is() {
        // A step from a cut into a part is kept apart from the rows of the pivots.
        const COUNT: usize = 40;
        for faint in 1..COUNT {
            let mut line = Matrix::new(COUNT);
            for state in 0..COUNT {
                line.add(
                    state.saturating_sub(1) as u32,
                    if state == faint { 1e-200 } else { 0.25 },
                );
                line.add((state + 1).min(COUNT - 1) as u32, 0.25);
                line.end_row(0.25);
            }
            assert!(factors(&line, AMPLE).unwrap().roundings().is_none(), "state {faint}");
        }
    }
}
