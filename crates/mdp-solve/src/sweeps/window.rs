//! Gauss-Seidel sweeps over a window that slides outward from the goals.
//!
//! Values flow outward, so the near layers settle before the far ones are worth touching. The window
//! takes in a layer at each sweep and drops those that have stopped changing. Each state is then
//! updated about as often in a large model as in a small one, and while it is in the cache.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::Blocks;
use crate::graph::Layers;
use crate::meter::Meter;
use crate::problem::{Answer, Problem, larger, largest};
use crate::residual::Horizon;
use crate::tolerance::Tolerance;

/// At each sweep the window takes in one layer, and one more for every this many that it holds. A
/// window that drops no layers so reaches the last one in few sweeps.
const GROWTH: usize = 128;
/// Sweeps between two looks at the rate of convergence.
const CHECK_EVERY: usize = 32;
/// Each pass asks for smaller changes than the last. If this many fail, the precise method is quicker.
const MAX_PASSES: usize = 3;

/// Solves `N` tasks side by side, which differ in one goal.
pub(crate) struct Window<'a, const N: usize> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) horizon: Horizon,
    pub(crate) tolerance: Tolerance,
    /// What the passes after the first work towards. It may be finer than the tolerance.
    pub(crate) target: Tolerance,
    pub(crate) blocks: &'a Blocks,
    /// In terms of the rows of `blocks`.
    pub(crate) layers: &'a Layers,
    /// The best reward of each row.
    pub(crate) rewards: &'a [f64],
    /// The row of each state.
    pub(crate) rows: &'a [u32],
    /// For each task, a state of the first layer to treat as terminal.
    pub(crate) goals: [Option<usize>; N],
}

impl Window<'_, 1> {
    /// Solves `problem` on a copy in the order of the `layers`.
    pub(crate) fn solve(
        problem: &Problem,
        mut layers: Layers,
        horizon: Horizon,
        tolerance: Tolerance,
        target: Tolerance,
        meter: &mut Meter,
    ) -> Result<Answer, Stopped> {
        let mut rows = std::mem::take(&mut layers.depth);
        (0..).zip(&layers.order).for_each(|(row, &state)| rows[state as usize] = row);
        let blocks = &Blocks::new(problem, &layers.order, &rows);
        let mut rewards = vec![0.0; rows.len()];
        for (state, &row) in rows.iter().enumerate() {
            rewards[row as usize] = problem.best_reward(state);
        }
        for row in layers.order.iter_mut().chain(&mut layers.parents) {
            *row = rows[*row as usize];
        }
        let layers = &layers;
        let rewards = &rewards;
        let rows = &rows;
        let window = Window {
            problem,
            horizon,
            tolerance,
            target,
            blocks,
            layers,
            rewards,
            rows,
            goals: [None],
        };
        let [answer] = window.run(meter)?;
        Ok(answer)
    }
}

impl<const N: usize> Window<'_, N> {
    /// The answers, which may miss the tolerance.
    pub(crate) fn run(&self, meter: &mut Meter) -> Result<[Answer; N], Stopped> {
        let mut values = vec![[0.0; N]; self.rows.len()];
        self.seed(0..self.layers.len(), &mut values);
        // Elimination is cheap where the layers are thin, and Krylov methods where they are few.
        let breadth = (values.len() / self.layers.len()).min(self.layers.len());
        let mut budget = values.len() * (100 + 8 * breadth).min(4000);
        if self.target != self.tolerance {
            // Twice the digits take twice the sweeps, and giving up would cost far more.
            budget *= 4;
        }
        let mut pass = 0;
        let mut caution = 1.0;
        loop {
            let settled = vectorized(
                #[inline(always)]
                || self.slide(pass, caution, &mut values, &mut budget, meter),
            )?;
            let answers = std::array::from_fn(|task| {
                let by_state = self.rows.iter().map(|&row| values[row as usize][task]).collect();
                self.horizon.prove(self.problem, by_state, self.goals[task])
            });
            meter.proved(answers.iter().map(|answer| answer.bound()).fold(0.0, larger))?;
            pass += 1;
            let excess = |answer| self.target.excess_over_aim(self.problem, answer);
            let excess = answers.iter().map(excess).fold(0.0, larger);
            if !settled || pass == MAX_PASSES || excess <= 1.0 {
                return Ok(answers);
            }
            caution *= (2.0 * excess).clamp(8.0, if pass == 1 { 1e6 } else { 1e12 });
        }
    }

    fn positions(&self, layers: std::ops::Range<usize>) -> std::ops::Range<usize> {
        self.layers.first[layers.start] as usize..self.layers.first[layers.end] as usize
    }

    /// Gives the states of these `layers` first values, which err on the low side. A value that is too
    /// high attracts the policy, and takes many sweeps to fall.
    #[inline(always)]
    fn seed(&self, layers: std::ops::Range<usize>, values: &mut [[f64; N]]) {
        let lapse = 1.0 - self.problem.discount;
        for position in self.positions(layers) {
            let (row, parent) = (self.layers.order[position], self.layers.parents[position]);
            if row != parent {
                values[row as usize] = values[parent as usize].map(|near| {
                    let step = self.rewards[row as usize] - lapse * near;
                    near + step - (1.0 - 2.0 * lapse).max(0.0) * step.abs()
                });
            }
        }
    }

    /// Moves the window once across all layers. False if it ran out of `budget`, or would.
    #[inline(always)]
    fn slide(
        &self,
        pass: usize,
        caution: f64,
        values: &mut [[f64; N]],
        budget: &mut usize,
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let count = self.layers.len();
        let mut size = largest(values.as_flattened());
        let mut smallest = 0.0;
        let (mut back, mut front) = (0, 0);
        let mut full_sweeps = 0;
        let mut earlier_change = f64::INFINITY;
        while back < count {
            let admitted = front;
            front = count.min(front + 1 + (front - back) / GROWTH);
            if pass == 0 {
                self.seed(count.min(admitted + 1)..count.min(front + 1), values);
            }
            let needed = self.horizon.residual_for(self.tolerance, smallest, size);
            // A residual is a fraction of the last change. If the proof disagrees, the next pass asks more.
            let small = 2.0 * needed / caution;
            let is_near_rounding = 2.0 * f64::EPSILON * size > small;
            let work = self.positions(back..front).len();
            let mut unsettled = front;
            let mut change = 0.0;
            for layer in back..front {
                let layer_change = if is_near_rounding {
                    self.sweep::<true>(layer, values)
                } else {
                    self.sweep::<false>(layer, values)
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
                // Where all values are large, so is the tolerance. Terminal states need none.
                let sizes = values.as_flattened().iter().map(|value| value.abs());
                smallest = sizes.filter(|&size| size > 0.0).fold(size, f64::min);
            }
        }
        Ok(true)
    }

    /// Updates one layer, and returns the largest change. With `BEYOND_ROUNDING`, each change counts
    /// only beyond the rounding of its own value, so that huge values settle too.
    #[inline(always)]
    fn sweep<const BEYOND_ROUNDING: bool>(&self, layer: usize, values: &mut [[f64; N]]) -> f64 {
        let mut changes = [0.0; N];
        for &row in &self.layers.order[self.positions(layer..layer + 1)] {
            let mut new = self.blocks.best_of_each(row as usize, values);
            if layer == 0 {
                let is_goal =
                    |task: usize| self.goals[task].is_some_and(|goal| self.rows[goal] == row);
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
