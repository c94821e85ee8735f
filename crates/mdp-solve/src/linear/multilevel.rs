//! A preconditioner: Gauss-Seidel on the states, and on ever larger groups of them.
//!
//! Sweeps are slow to move the common value of a set of states that a run seldom leaves. On the
//! level where that set has become one state, a single update does it.

use mdp_model::observe::Stopped;

use super::BiCgStab;
use super::matrix::{Matrix, WeightRows, sparse_dot};
use crate::graph::{AdjacencyList, NONE};
use crate::meter::Meter;
use crate::numbers::largest;

/// A link is strong if it has this part of the weight of the strongest in its row.
const STRONG: f64 = 0.5;
/// A state that leaks this part of its weight is settled by sweeps, and joins no group.
const LEAKY: f64 = 0.5;

/// A solve stops once the residual has shrunk to this fraction. The caller refines it further.
const TARGET: f64 = 1e-9;
/// If the iterations run out, a residual that has shrunk to this fraction still gives a usable solution.
const USEFUL: f64 = 1e-3;

/// An approximate solution by BiCGSTAB, and the iterations that it took. `None` if it is still far
/// off after all the `iterations`.
pub(super) fn solve(
    levels: &[Level],
    right: &[f64],
    iterations: usize,
    meter: &mut Meter,
) -> Result<Option<(Vec<f64>, usize)>, Stopped> {
    let top = &levels[0];
    let scaled = top.order.iter().zip(&top.diagonals).map(|(&row, d)| right[row] / d);
    let mut vector: Vec<f64> = scaled.collect();
    let scale = largest(&vector);
    let operator = |vector: &[f64], step: &mut [f64], image: &mut [f64]| {
        precondition(levels, vector, step);
        top.multiply(step, image);
    };
    let is_over = |taken, left| left <= TARGET * scale || taken > iterations;
    let mut krylov = BiCgStab::default();
    let solved = krylov.solve(operator, &vector, is_over, meter)?;
    top.order.iter().zip(solved.x).for_each(|(&row, &x)| vector[row] = x);
    let is_useful = solved.residual.is_finite() && solved.residual <= USEFUL * scale;
    Ok(is_useful.then_some((vector, solved.iterations)))
}

/// A matrix as I − L − U, with each state placed after its likeliest successor.
pub(super) struct Level {
    /// The row of the matrix at each place.
    order: Vec<usize>,
    diagonals: Vec<f64>,
    leaks: Vec<f64>,
    lower: WeightRows,
    upper: WeightRows,
    /// For each place, that of its group on the next level, or `NONE`.
    groups: Vec<u32>,
}

impl Level {
    /// All levels, the finest first. Each has at most half the states of the one before.
    pub(super) fn all(matrix: &Matrix) -> Vec<Self> {
        let mut levels = vec![Self::new(matrix, &mut [])];
        while let Some(finer) = levels.last_mut() {
            let coarse = finer.group();
            if coarse.len() == 0 {
                break;
            }
            let level = Self::new(&coarse, &mut finer.groups);
            levels.push(level);
        }
        levels
    }

    /// Also turns the `rows` of `matrix` into their places.
    fn new(matrix: &Matrix, rows: &mut [u32]) -> Self {
        let order = downstream_first(matrix);
        let mut places = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &row)| places[row] = place);
        rows.iter_mut().filter(|row| **row != NONE).for_each(|row| *row = places[*row as usize]);
        let diagonals: Vec<f64> = order.iter().map(|&row| matrix.diagonal(row)).collect();
        let (mut lower, mut upper) = (WeightRows::new(), WeightRows::new());
        for (&row, diagonal) in order.iter().zip(&diagonals) {
            for &(column, weight) in matrix.weights.row(row) {
                let place = places[column as usize];
                let side = if place < places[row] { &mut lower } else { &mut upper };
                side.push((place, weight / diagonal));
            }
            lower.end_row();
            upper.end_row();
        }
        let leaks = order.iter().zip(&diagonals).map(|(&row, d)| matrix.leaks[row] / d).collect();
        Self { order, diagonals, leaks, lower, upper, groups: Vec::new() }
    }

    #[inline]
    fn links(&self, place: usize) -> impl Iterator<Item = (usize, f64)> {
        let both = self.lower.row(place).iter().chain(self.upper.row(place));
        both.map(|&(to, weight)| (to as usize, weight))
    }

    /// Groups states along strong links, and returns the sums of the groups' equations. A state that
    /// mostly leaks needs no group.
    fn group(&mut self) -> Matrix {
        let places = 0..self.order.len();
        let mut groups = vec![NONE; places.len()];
        let mut count = 0;
        let strongest = |place| self.links(place).max_by(|a, b| a.1.total_cmp(&b.1));
        let is_free =
            |place: usize, groups: &[u32]| groups[place] == NONE && self.leaks[place] < LEAKY;
        for place in places.clone().rev() {
            let Some((_, most)) = strongest(place).filter(|_| is_free(place, &groups)) else {
                continue;
            };
            for (to, weight) in self.links(place) {
                if weight >= STRONG * most && is_free(to, &groups) {
                    (groups[place], groups[to]) = (count, count);
                }
            }
            count += u32::from(groups[place] != NONE);
        }
        for place in places.clone() {
            if is_free(place, &groups) {
                groups[place] = strongest(place).map_or(NONE, |(to, _)| groups[to]);
            }
        }

        let grouped =
            groups.iter().copied().zip(0..places.end as u32).filter(|pair| pair.0 != NONE);
        let mut coarse = Matrix::new(count as usize);
        for members in AdjacencyList::from_pairs(count as usize, grouped).iter() {
            let mut leak = 0.0;
            for place in members.iter().map(|&place| place as usize) {
                leak += self.diagonals[place] * self.leaks[place];
                for (to, weight) in self.links(place) {
                    match groups[to] {
                        NONE => leak += self.diagonals[place] * weight,
                        group => coarse.add(group, self.diagonals[place] * weight),
                    }
                }
            }
            coarse.end_row(leak);
        }
        self.groups = groups;
        coarse
    }

    /// Works on differences, which keep a small leak from drowning in rounding.
    fn multiply(&self, x: &[f64], image: &mut [f64]) {
        for (place, image) in image.iter_mut().enumerate() {
            let flow = |sum, (to, weight): (usize, f64)| sum + weight * (x[place] - x[to]);
            *image = self.links(place).fold(self.leaks[place] * x[place], flow);
        }
    }
}

/// One V-cycle: a sweep, a correction from the groups, and another sweep. There are
/// at most 32 levels to recurse through.
fn precondition(levels: &[Level], right: &[f64], x: &mut [f64]) {
    let Some((level, coarser)) = levels.split_first() else { return };
    for place in 0..x.len() {
        x[place] = right[place] + sparse_dot(level.lower.row(place), x);
    }
    if let Some(next) = coarser.first() {
        let grouped = || level.groups.iter().enumerate().filter(|&(_, &group)| group != NONE);
        let [mut sums, mut corrections] = std::array::from_fn(|_| vec![0.0; next.order.len()]);
        for (place, &group) in grouped() {
            sums[group as usize] += level.diagonals[place] * sparse_dot(level.upper.row(place), x);
        }
        sums.iter_mut().zip(&next.diagonals).for_each(|(sum, diagonal)| *sum /= diagonal);
        precondition(coarser, &sums, &mut corrections);
        grouped().for_each(|(place, &group)| x[place] += corrections[group as usize]);
    }
    for place in 0..x.len() {
        x[place] = right[place]
            + sparse_dot(level.lower.row(place), x)
            + sparse_dot(level.upper.row(place), x);
    }
}

/// The rows in an order in which each comes after its likeliest successor, unless that closes a cycle.
fn downstream_first(matrix: &Matrix) -> Vec<usize> {
    let mut placed = vec![false; matrix.len()];
    let mut order = Vec::with_capacity(matrix.len());
    for start in 0..matrix.len() {
        let first = order.len();
        let mut next = Some(start);
        while let Some(row) = next.filter(|&row| !placed[row]) {
            placed[row] = true;
            order.push(row);
            let likeliest = matrix.weights.row(row).iter().max_by(|a, b| a.1.total_cmp(&b.1));
            next = likeliest.map(|&(column, _)| column as usize);
        }
        order[first..].reverse();
    }
    order
}
