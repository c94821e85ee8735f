//! The equations of states that lie on cycles of a policy with each other.
//!
//! In postorder, a Gauss-Seidel sweep is exact but for the steps that close a cycle. Where those lead
//! to few states, or the chain mixes well, BiCGSTAB on top of the sweep needs only a few iterations.
//! What remains is slow to mix and thin, which suits elimination.

use mdp_model::StateId;
use mdp_model::observe::Stopped;

use super::Effort;
use super::reorder::in_a_better_order;
use crate::fast::Equations;
use crate::linear::{BiCgStab, Matrix, System};
use crate::meter::Meter;
use crate::numbers::{larger, largest};
use crate::rows::{RowIndexing as _, Rows};

/// Elimination costs about as much as this many iterations, where it fills in little.
const MAX_ITERATIONS: usize = 50;
/// After this many, they stop if their rate so far would leave the residual `FAR_OFF` times too large.
const FIRST_ITERATIONS: usize = 12;
const FAR_OFF: f64 = 1e4;
/// Where elimination leaves some states to an iterative method, each correction gains three digits.
const MAX_CORRECTIONS: usize = 5;
/// A system that needs more doublings of the solver's work than this is too stiff for plain doubles.
const MAX_DOUBLINGS: u32 = 4;
/// What a state costs in one iteration, besides its steps, in transitions of a sweep.
const WORK_FOR_A_STATE: usize = 6;

/// x = b + W x, without self-loops. Its buffers are reused from one system to the next.
#[derive(Default)]
pub(super) struct Cycles {
    /// For each state, its row. It is valid only where the members agree.
    places: Vec<u32>,
    matrix: Weights,
    /// What the weights of each row lack of 1.
    leaks: Vec<f64>,
    right: Vec<f64>,
    x: Vec<f64>,
    residuals: Vec<f64>,
    krylov: BiCgStab,
    /// The size of a system on which the iterations ran out. Those of the next policy would too.
    failed_at: Option<usize>,
    doublings: u32,
}

impl Cycles {
    /// Brings the residuals of the `members` down. False if the policy never leaves them, or the
    /// solver failed.
    pub(super) fn solve(
        &mut self,
        equations: Equations,
        members: &[u32],
        policy: &[u32],
        effort: &mut Effort,
        values: &mut [f64],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        self.places.resize(equations.rows.state_count(), 0);
        let sorted = in_a_better_order(equations, members, policy, &mut self.places);
        let members = sorted.as_deref().unwrap_or(members);
        self.set_up(equations, members, policy, values);
        if self.leaks.iter().all(|&leak| leak == 0.0) {
            return Ok(false);
        }
        let pass = self.matrix.weights.len() + WORK_FOR_A_STATE * members.len();
        effort.work += 2 * pass;
        let is_hopeless =
            !effort.may_stop_short && self.failed_at.is_some_and(|size| 2 * members.len() >= size);
        if is_hopeless || !self.iterate(effort, pass, meter)? {
            self.failed_at = Some(self.failed_at.unwrap_or(usize::MAX).min(members.len()));
            effort.work += (MAX_ITERATIONS << self.doublings) * pass;
            if !self.eliminate(effort.finest, meter)? {
                return Ok(false);
            }
        }
        for (&state, &value) in members.iter().zip(&self.x) {
            values[state as usize] = value;
        }
        Ok(true)
    }

    fn set_up(&mut self, equations: Equations, members: &[u32], policy: &[u32], values: &[f64]) {
        let Equations { rows, rewards, discount, .. } = equations;
        (0..).zip(members).for_each(|(place, &state)| self.places[state as usize] = place);
        let Weights { starts, columns, weights } = &mut self.matrix;
        starts.clear();
        starts.push(0);
        columns.clear();
        weights.clear();
        self.leaks.clear();
        self.right.clear();
        self.x.clear();
        for state in members.iter().map(|&state| state as usize) {
            let choice = policy[state] as usize;
            let start = weights.len();
            let [mut known, mut exiting, mut moving] = [0.0; 3];
            let mut stays = false;
            for (next, probability) in rows.steps_of(choice) {
                let place = self.places[next];
                if next == state {
                    stays = true;
                    continue;
                }
                moving += probability;
                if members.get(place as usize) == Some(&(next as u32)) {
                    columns.push(StateId(place));
                    weights.push(discount * probability);
                } else {
                    known += probability * values[next];
                    exiting += probability;
                }
            }
            let mut leak = 1.0 - discount + discount * exiting;
            let mut right = rewards[choice] + discount * known;
            if stays {
                let leaving = 1.0 - discount + discount * moving;
                weights[start..].iter_mut().for_each(|weight| *weight /= leaving);
                leak /= leaving;
                right /= leaving;
            }
            starts.push(weights.len() as u32);
            self.leaks.push(leak);
            self.right.push(right);
            self.x.push(values[state]);
        }
    }

    /// False if the iterations ran out. A sweep costs one `pass`.
    fn iterate(
        &mut self,
        effort: &mut Effort,
        pass: usize,
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let Self { matrix, right, x, residuals, krylov, .. } = self;
        let limit = if effort.may_stop_short { MAX_ITERATIONS / 2 } else { MAX_ITERATIONS };
        let mut taken = 0;
        // The iteration tracks its residual by updates, which drift. So each restart finds it afresh.
        loop {
            residuals.clone_from(x);
            matrix.sweep(|row| right[row], x);
            residuals.iter_mut().zip(&*x).for_each(|(residual, new)| *residual = new - *residual);
            let finest = larger(effort.finest, 4.0 * f64::EPSILON * largest(x));
            let enough = larger(effort.accuracy, finest);
            let residual = largest(residuals);
            if residual <= finest {
                return Ok(true);
            }
            if residual <= enough && (taken > 0 || effort.spare < 2 * pass)
                || effort.may_stop_short && taken > 0
            {
                effort.residual = larger(effort.residual, residual);
                return Ok(true);
            }
            if taken >= limit {
                return Ok(false);
            }
            let operator = |vector: &[f64], step: &mut [f64], image: &mut [f64]| {
                step.copy_from_slice(vector);
                matrix.sweep(|_| 0.0, step);
                for ((image, vector), step) in image.iter_mut().zip(vector).zip(&*step) {
                    *image = vector - step;
                }
            };
            // The sweep has moved `x` by the residuals, so the rest of the correction is a swept one.
            let spare = effort.spare / (2 * pass);
            let is_over = |iterations: usize, left: f64| {
                let target =
                    if iterations > spare.min(MAX_ITERATIONS / 2) { enough } else { finest };
                let at_best =
                    (0..limit / iterations).fold(residual, |at_best, _| at_best * left / residual);
                let is_slow = iterations >= FIRST_ITERATIONS && at_best > FAR_OFF * enough;
                is_slow || left <= target || taken + iterations >= limit
            };
            let solved = krylov.solve(operator, residuals, is_over, meter)?;
            taken += solved.iterations;
            if solved.residual > enough {
                taken = limit;
            }
            effort.work += 2 * pass * solved.iterations;
            effort.spare = effort.spare.saturating_sub(2 * pass * solved.iterations);
            if solved.residual >= residual {
                effort.residual = larger(effort.residual, residual);
                return Ok(effort.may_stop_short);
            }
            x.iter_mut().zip(solved.x).for_each(|(x, correction)| *x += correction);
        }
    }

    fn eliminate(&mut self, accuracy: f64, meter: &mut Meter) -> Result<bool, Stopped> {
        let mut matrix = Matrix::new(self.x.len());
        let rows = self.matrix.rows();
        for (row, &leak) in self.leaks.iter().enumerate() {
            rows.steps_of(row).for_each(|(column, weight)| matrix.add(column as u32, weight));
            matrix.end_row(leak);
        }
        let mut system = System::new(matrix, self.doublings, meter)?;
        system.limit_doublings(MAX_DOUBLINGS);
        // Elimination is exact however stiff the equations are, but only on the true right side.
        if system.is_eliminated() || !largest(&self.x).is_finite() {
            self.x.fill(0.0);
        }
        for _ in 0..MAX_CORRECTIONS {
            let x = &self.x;
            self.residuals.clear();
            for place in 0..x.len() {
                let flow = rows.steps_of(place).map(|(to, weight)| weight * (x[to] - x[place]));
                self.residuals
                    .push(self.right[place] - self.leaks[place] * x[place] + flow.sum::<f64>());
            }
            if largest(&self.residuals) <= larger(accuracy, 4.0 * f64::EPSILON * largest(x))
                && largest(x) > 0.0
            {
                break;
            }
            let Some(correction) = system.solve(&self.residuals, meter)? else { return Ok(false) };
            self.x.iter_mut().zip(correction).for_each(|(x, correction)| *x += correction);
            if system.is_eliminated() {
                break;
            }
        }
        self.doublings = system.doublings();
        Ok(true)
    }
}

/// The sparse matrix W, each of whose rows has an entry.
#[derive(Default)]
struct Weights {
    starts: Vec<u32>,
    columns: Vec<StateId>,
    weights: Vec<f64>,
}

impl Weights {
    /// As a model with a choice for each row.
    #[inline(always)]
    fn rows(&self) -> Rows<'_> {
        Rows {
            first_choice: &[],
            first_outcome: &self.starts,
            next: &self.columns,
            probabilities: &self.weights,
        }
    }

    /// x ← b + W x, one row after another.
    #[inline(always)]
    fn sweep(&self, right: impl Fn(usize) -> f64, x: &mut [f64]) {
        let rows = self.rows();
        for row in 0..x.len() {
            x[row] = right(row) + rows.mean(row, x);
        }
    }
}
