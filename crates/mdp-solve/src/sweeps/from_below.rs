//! A fixed number of sweeps from a low guess, for problems too slow to solve.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::Blocks;
use crate::meter::Meter;
use crate::problem::Problem;

/// The values after so many Gauss-Seidel `sweeps` in the given `order`, if a run that has not ended
/// by then is worth `floor`. They are right for the states that can end their runs that soon.
pub(crate) fn sweeps_from_below(
    problem: &Problem,
    order: &[u32],
    floor: f64,
    sweeps: usize,
    meter: &mut Meter,
) -> Result<Vec<f64>, Stopped> {
    let mut rows = vec![0; order.len()];
    for (row, &state) in (0..).zip(order) {
        rows[state as usize] = row;
    }
    let blocks = Blocks::new(problem, order, &rows);
    let mut values = vec![floor; order.len()];
    for state in problem.terminals() {
        values[rows[state as usize] as usize] = 0.0;
    }
    for _ in 0..sweeps {
        vectorized(
            #[inline(always)]
            || {
                for row in 0..values.len() {
                    values[row] = blocks.best(row, &values);
                }
            },
        );
        meter.count(values.len())?;
    }
    Ok(rows.iter().map(|&row| values[row as usize]).collect())
}
