//! Gauss-Seidel sweeps over a window that slides outward from the goals.
//!
//! Values flow outward, so the near layers settle before the far ones are worth touching. The window
//! takes in a layer at each sweep and drops those that have stopped changing. Each state is then
//! updated about as often in a large model as in a small one, and while it is in the cache.

use mdp_model::observe::Stopped;
use mdp_model::simd::level;
use mdp_model::simd::portable::{Simd, dispatch};

use super::Blocks;
use crate::fast::Aim;
use crate::graph::Layers;
use crate::meter::Meter;
use crate::numbers::{larger, largest};

/// At each sweep the window takes in one layer, and one more for every this many that it holds. A
/// window that drops no layers so reaches the last one in few sweeps.
const GROWTH: usize = 128;
/// Sweeps between two looks at the rate of convergence.
const CHECK_EVERY: usize = 32;
/// The blocks of this many states do not fit in the cache.
const WIDE: usize = 30_000;
/// A window may be that wide for this many sweeps.
const WIDE_SWEEPS: usize = 8;
/// Each pass asks for smaller changes than the last. If this many fail, another method is quicker.
const MAX_PASSES: usize = 3;
/// The budget in updates of each state is this many, plus `UPDATES_BY_BREADTH` times the breadth of
/// the layers, and at most `MOST_UPDATES`. Beyond it, other methods take over.
const LEAST_UPDATES: usize = 200;
const UPDATES_BY_BREADTH: usize = 8;
const MOST_UPDATES: usize = 4000;

/// Solves `N` tasks side by side, which differ in one goal.
pub(crate) struct Window<'a, const N: usize> {
    pub(crate) discount: f64,
    pub(crate) blocks: &'a Blocks,
    /// In terms of the rows of `blocks`.
    pub(crate) layers: &'a Layers,
    /// The best reward of each row, if the rows need first values.
    pub(crate) rewards: Option<&'a [f64]>,
    /// For each task, a row of the first layer to treat as terminal.
    pub(crate) goals: [Option<u32>; N],
}

impl Window<'_, 1> {
    /// Makes so many `sweeps` over all layers, and returns the largest change of the last. Each sweep
    /// follows one layer behind the one before, and so finds its blocks in the cache.
    pub(super) fn sweep_all(&self, sweeps: usize, values: &mut [[f64; 1]]) -> f64 {
        let mut change = 0.0;
        dispatch!(level(), simd => {
            for front in 0..self.layers.len() + sweeps - 1 {
                for lag in (0..sweeps.min(front + 1)).filter(|lag| front - lag < self.layers.len()) {
                    if lag + 1 == sweeps {
                        change = larger(change, self.sweep::<true>(simd, front - lag, values));
                        continue;
                    }
                    // The rows follow the layers here.
                    let values = values.as_flattened_mut();
                    for row in self.positions(front - lag..front - lag + 1) {
                        values[row] = self.blocks.best(simd, row, values);
                    }
                }
            }
        });
        change
    }

    /// How many times larger than the `aim` the largest residual is.
    pub(super) fn excess(&self, values: &[[f64; 1]], aim: Aim) -> f64 {
        let values = values.as_flattened();
        let mut residual = 0.0;
        dispatch!(level(), simd => {
            for (row, &value) in values.iter().enumerate().take(self.layers.order.len()) {
                let change = (self.blocks.best(simd, row, values) - value).abs();
                residual = larger(residual, change - 2.0 * f64::EPSILON * value.abs());
            }
        });
        residual / needed(values, aim)
    }
}

impl<const N: usize> Window<'_, N> {
    /// Slides across the layers until the `excess` of the errors over the `aim` is at most 1. False
    /// if it gave up.
    pub(crate) fn run(
        &self,
        aim: Aim,
        values: &mut [[f64; N]],
        meter: &mut Meter,
        mut excess: impl FnMut(&[[f64; N]], &mut Meter) -> Result<f64, Stopped>,
    ) -> Result<bool, Stopped> {
        self.seed(0..self.layers.len(), values);
        // Elimination is cheap where the layers are thin, and Krylov methods where they are few.
        let breadth = (values.len() / self.layers.len()).min(self.layers.len());
        let mut budget =
            values.len() * (LEAST_UPDATES + UPDATES_BY_BREADTH * breadth).min(MOST_UPDATES);
        let mut wanted = aim;
        for pass in 0..MAX_PASSES {
            let is_settled = dispatch!(level(), simd => self.slide(simd, pass, wanted, values, &mut budget, meter))?;
            let excess = excess(values, meter)?;
            if excess <= 1.0 || !is_settled {
                return Ok(excess <= 1.0);
            }
            wanted = wanted.after(excess);
        }
        Ok(false)
    }

    fn positions(&self, layers: std::ops::Range<usize>) -> std::ops::Range<usize> {
        self.layers.first[layers.start] as usize..self.layers.first[layers.end] as usize
    }

    /// Gives the states of these `layers` first values, which err on the low side. A value that is too
    /// high attracts the policy, and takes many sweeps to fall.
    #[inline(always)]
    fn seed(&self, layers: std::ops::Range<usize>, values: &mut [[f64; N]]) {
        let Some(rewards) = self.rewards else { return };
        let lapse = 1.0 - self.discount;
        for position in self.positions(layers) {
            let (row, parent) = (self.layers.order[position], self.layers.parents[position]);
            if row != parent {
                values[row as usize] = values[parent as usize].map(|near| {
                    let step = rewards[row as usize] - lapse * near;
                    near + step - (1.0 - 2.0 * lapse).max(0.0) * step.abs()
                });
            }
        }
    }

    /// Moves the window once across all layers. False if it ran out of `budget`, or would.
    #[inline(always)]
    fn slide(
        &self,
        simd: impl Simd,
        pass: usize,
        aim: Aim,
        values: &mut [[f64; N]],
        budget: &mut usize,
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let count = self.layers.len();
        let mut size = largest(values.as_flattened());
        let mut least = 0.0;
        let (mut back, mut front) = (0, 0);
        let mut full_sweeps = 0;
        let mut wide_sweeps = 0;
        let mut earlier_change = f64::INFINITY;
        while back < count {
            let admitted = front;
            front = count.min(front + 1 + (front - back) / GROWTH);
            if pass == 0 {
                self.seed(count.min(admitted + 1)..count.min(front + 1), values);
            }
            let needed = aim.residual(least, size);
            // A residual is a fraction of the last change. If the proof disagrees, the next pass asks more.
            let small = 2.0 * needed;
            let is_near_rounding = 2.0 * f64::EPSILON * size > small;
            let work = self.positions(back..front).len();
            let mut unsettled = front;
            let mut change = 0.0;
            for layer in back..front {
                let layer_change = if is_near_rounding {
                    self.sweep::<true>(simd, layer, values)
                } else {
                    self.sweep::<false>(simd, layer, values)
                };
                if layer_change > small {
                    unsettled = unsettled.min(self.layers.first_reader[layer] as usize);
                    change = larger(change, layer_change);
                }
            }
            back = unsettled;
            let newest = self.layers.order[self.layers.first[front] as usize - 1];
            size = larger(size, values[newest as usize][0].abs());
            meter.count(work)?;
            let Some(left) = budget.checked_sub(work) else { return Ok(false) };
            *budget = left;

            // A window that outgrows the cache has stopped sliding, and whole sweeps are then quicker.
            wide_sweeps += usize::from(work >= WIDE.max(values.len() / 2));
            if N == 1 && self.goals[0].is_none() && wide_sweeps > WIDE_SWEEPS {
                if pass == 0 {
                    self.seed(front..count, values);
                }
                return Ok(false);
            }
            full_sweeps += usize::from(front == count);
            if full_sweeps % CHECK_EVERY == 1 {
                // Changes need not shrink until values have crossed all the layers, so the rate
                // of convergence counts only after that many sweeps.
                let checks_left = left / (work * CHECK_EVERY);
                let rate = (change / earlier_change).min(1.0);
                let at_best = (0..checks_left.min(1000)).fold(change, |change, _| change * rate);
                if full_sweeps > count && at_best > small {
                    return Ok(false);
                }
                earlier_change = change;
                least = smallest(values.as_flattened(), size);
            }
        }
        Ok(true)
    }

    /// Updates one layer, and returns the largest change. With `BEYOND_ROUNDING`, each change counts
    /// only beyond the rounding of its own value, so that huge values settle too.
    #[inline(always)]
    fn sweep<const BEYOND_ROUNDING: bool>(
        &self,
        simd: impl Simd,
        layer: usize,
        values: &mut [[f64; N]],
    ) -> f64 {
        let mut changes = [0.0; N];
        for &row in &self.layers.order[self.positions(layer..layer + 1)] {
            let mut new = self.blocks.best_of_each(simd, row as usize, values);
            if layer == 0 {
                let is_goal = |task: usize| self.goals[task] == Some(row);
                new = std::array::from_fn(|task| if is_goal(task) { 0.0 } else { new[task] });
            }
            let old = std::mem::replace(&mut values[row as usize], new);
            for task in 0..N {
                let rounding =
                    if BEYOND_ROUNDING { 2.0 * f64::EPSILON * new[task].abs() } else { 0.0 };
                changes[task] = larger(changes[task], (new[task] - old[task]).abs() - rounding);
            }
        }
        changes.into_iter().fold(0.0, larger)
    }
}

/// The residual that the `aim` asks of these `values`.
pub(super) fn needed(values: &[f64], aim: Aim) -> f64 {
    let size = largest(values);
    aim.residual(smallest(values, size), size)
}

/// The smallest size of the `values` that are not 0, or else `largest`. Where all values are large,
/// so is the tolerance, and terminal states need none.
fn smallest(values: &[f64], largest: f64) -> f64 {
    values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).fold(largest, f64::min)
}
