//! Anderson acceleration (1965) of an iteration x ← G(x).
//!
//! The next x is the combination of the last few results whose changes cancel best. That removes the
//! slowest parts of the error, for a few passes over the values and none over the model.

use crate::linear::dot;

/// The steps that are remembered. Each costs three passes over the values.
const MEMORY: usize = 5;
/// Added to the diagonal of the normal equations, as a part of it, since the steps are nearly parallel.
const RIDGE: f64 = 1e-10;

#[derive(Default)]
pub(super) struct Anderson {
    /// The x of the step under way.
    start: Vec<f64>,
    /// G(x) and G(x) − x of the last step.
    result: Vec<f64>,
    change: Vec<f64>,
    /// The differences between successive results, and between successive changes.
    result_steps: [Vec<f64>; MEMORY],
    change_steps: [Vec<f64>; MEMORY],
    /// The inner products of the `change_steps`.
    gram: [[f64; MEMORY]; MEMORY],
    /// The steps since the start. The newest takes the place of the oldest.
    steps: usize,
}

impl Anderson {
    /// Forgets all steps, and starts from `x`.
    pub(super) fn start(&mut self, x: &[f64]) {
        self.start.clear();
        self.start.extend(x);
        self.steps = 0;
    }

    /// Takes G(x) in `x`, and leaves the next x there. Infinite entries stay as they are.
    pub(super) fn step(&mut self, x: &mut [f64]) {
        self.extrapolate(x);
        self.start.copy_from_slice(x);
    }

    fn extrapolate(&mut self, x: &mut [f64]) {
        let finite = |difference: f64| if difference.is_finite() { difference } else { 0.0 };
        let changes = x.iter().zip(&self.start).map(|(new, old)| finite(new - old));
        self.steps += 1;
        if self.steps == 1 {
            self.change.clear();
            self.change.extend(changes);
            self.result.clear();
            self.result.extend(&*x);
            return;
        }
        let newest = (self.steps - 2) % MEMORY;
        let count = MEMORY.min(self.steps - 1);
        let (results, steps) = (&mut self.result_steps[newest], &mut self.change_steps[newest]);
        steps.clear();
        steps.extend(
            changes.zip(&mut self.change).map(|(new, old)| new - std::mem::replace(old, new)),
        );
        results.clear();
        let pairs = x.iter().zip(&mut self.result);
        results.extend(pairs.map(|(&new, old)| finite(new - std::mem::replace(old, new))));

        let mut right = [0.0; MEMORY];
        for (other, right) in right.iter_mut().enumerate().take(count) {
            let product = dot(&self.change_steps[newest], &self.change_steps[other]);
            (self.gram[newest][other], self.gram[other][newest]) = (product, product);
            *right = dot(&self.change, &self.change_steps[other]);
        }
        let Some(weights) = least_squares(self.gram, right, count) else {
            self.steps = 1;
            return;
        };
        for (weight, steps) in weights.iter().zip(&self.result_steps).take(count) {
            x.iter_mut().zip(steps).for_each(|(x, step)| *x -= weight * step);
        }
    }
}

/// Solves the first `count` normal equations by elimination. `None` if they are singular.
fn least_squares(
    mut gram: [[f64; MEMORY]; MEMORY],
    mut right: [f64; MEMORY],
    count: usize,
) -> Option<[f64; MEMORY]> {
    for (row, entries) in gram.iter_mut().enumerate() {
        entries[row] *= 1.0 + RIDGE;
    }
    for pivot in 0..count {
        let entries = gram[pivot];
        for row in (0..count).filter(|&row| row != pivot) {
            let factor = gram[row][pivot] / entries[pivot];
            gram[row].iter_mut().zip(entries).for_each(|(entry, other)| *entry -= factor * other);
            right[row] -= factor * right[pivot];
        }
    }
    for row in 0..count {
        right[row] /= gram[row][row];
    }
    right.iter().all(|weight| weight.is_finite()).then_some(right)
}
