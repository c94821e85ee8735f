//! BiCGSTAB (van der Vorst, 1992).

use mdp_model::observe::Stopped;

use super::multilevel::{Level, precondition};
use crate::meter::Meter;
use crate::problem::largest;

/// It stops once the residual has shrunk to this fraction. Refinement by the caller finds further digits.
const TARGET: f64 = 1e-9;
/// If the iterations run out, a residual that has shrunk to this fraction still gives a usable solution.
const USEFUL: f64 = 1e-3;

/// An approximate solution and the iterations that it took. `None` if it is still far off after all
/// the `iterations`.
pub(super) fn solve(
    levels: &[Level],
    right: &[f64],
    iterations: usize,
    meter: &mut Meter,
) -> Result<Option<(Vec<f64>, usize)>, Stopped> {
    let top = &levels[0];
    let count = right.len();
    let scaled = top.order.iter().zip(&top.diagonals).map(|(&row, d)| right[row] / d);
    let mut residual: Vec<f64> = scaled.collect();
    let scale = largest(&residual);
    if scale == 0.0 {
        return Ok(Some((residual, 0)));
    }
    residual.iter_mut().for_each(|entry| *entry /= scale);
    // A sparse shadow would soon be orthogonal to the residual. This one is dense and irregular.
    let irregular = |row: usize| f64::from((row as u32 + 1).wrapping_mul(0x9E37_79B9) >> 8);
    let shadow: Vec<f64> = (0..count).map(irregular).collect();
    let [mut x, mut direction, mut image, mut step, mut step_image] =
        std::array::from_fn(|_| vec![0.0; count]);
    let mut rho = 1.0;
    let mut alpha = 1.0;
    let mut omega = 1.0;
    let mut left = 1.0;
    let mut taken = 0;
    while taken < iterations {
        taken += 1;
        meter.count(count)?;
        let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
        let beta = rho / previous * (alpha / omega);
        for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
            *direction = residual + beta * (*direction - omega * image);
        }
        precondition(levels, &direction, &mut step);
        top.multiply(&step, &mut image);
        alpha = rho / dot(&shadow, &image);
        add_multiple(&mut x, alpha, &step);
        add_multiple(&mut residual, -alpha, &image);
        left = largest(&residual);
        if left <= TARGET || left.is_infinite() {
            break;
        }
        precondition(levels, &residual, &mut step);
        top.multiply(&step, &mut step_image);
        omega = dot(&step_image, &residual) / dot(&step_image, &step_image);
        add_multiple(&mut x, omega, &step);
        add_multiple(&mut residual, -omega, &step_image);
        left = largest(&residual);
        if left <= TARGET || left.is_infinite() {
            break;
        }
    }
    top.order.iter().zip(&x).for_each(|(&row, x)| step[row] = x * scale);
    Ok((left <= USEFUL).then_some((step, taken)))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

fn add_multiple(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}
