//! The equations of states that lie on cycles of a policy with each other.
//!
//! In postorder, a Gauss-Seidel sweep is exact but for the steps that close a cycle. Where those lead
//! to few states, or the chain mixes well, BiCGSTAB on top of the sweep needs only a few iterations.
//! What remains is slow to mix and thin, which suits elimination.

use mdp_model::observe::Stopped;

use super::Effort;
use crate::fast::Equations;
use crate::linear::{BiCgStab, Matrix, System};
use crate::meter::Meter;
use crate::numbers::{larger, largest};
use crate::rows::RowIndexing as _;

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

/// Fewer states than this need few iterations in any order.
const FEW_STATES: usize = 256;

/// x = b + W x, without self-loops. One value serves many such systems in turn.
#[derive(Default)]
pub(super) struct Cycles {
    /// For each state, its row. It is valid only where the members agree.
    places: Vec<u32>,
    ends: Vec<u32>,
    weights: Vec<(u32, f64)>,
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
        let sorted = self.in_a_better_order(equations, members, policy);
        let members = sorted.as_deref().unwrap_or(members);
        self.set_up(equations, members, policy, values);
        if self.leaks.iter().all(|&leak| leak == 0.0) {
            return Ok(false);
        }
        let pass = self.weights.len() + WORK_FOR_A_STATE * members.len();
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

    /// The `members` ascending or descending, if far fewer of them are then read before their update.
    /// That number bounds the iterations, and a search finds poor orders where many steps join.
    fn in_a_better_order(
        &mut self,
        equations: Equations,
        members: &[u32],
        policy: &[u32],
    ) -> Option<Vec<u32>> {
        if members.len() < FEW_STATES {
            return None;
        }
        (0..).zip(members).for_each(|(place, &state)| self.places[state as usize] = place);
        // For each member, whether it is read too early as things stand, ascending and descending.
        let mut is_early = vec![[false; 3]; members.len()];
        for (place, &state) in (0..).zip(members) {
            for next in equations.rows.next_of(policy[state as usize] as usize) {
                let at = self.places[next.index()];
                if members.get(at as usize) == Some(&next.0) {
                    let flags = &mut is_early[at as usize];
                    *flags = [
                        flags[0] | (at > place),
                        flags[1] | (next.0 > state),
                        flags[2] | (next.0 < state),
                    ];
                }
            }
        }
        let [now, ascending, descending] =
            [0, 1, 2].map(|way| is_early.iter().filter(|is| is[way]).count());
        if 2 * ascending.min(descending) > now {
            return None;
        }
        let mut sorted = members.to_vec();
        sorted.sort_unstable();
        if descending < ascending {
            sorted.reverse();
        }
        Some(sorted)
    }

    fn set_up(&mut self, equations: Equations, members: &[u32], policy: &[u32], values: &[f64]) {
        let Equations { rows, rewards, discount, .. } = equations;
        (0..).zip(members).for_each(|(place, &state)| self.places[state as usize] = place);
        self.ends.clear();
        self.weights.clear();
        self.leaks.clear();
        self.right.clear();
        self.x.clear();
        for state in members.iter().map(|&state| state as usize) {
            let choice = policy[state] as usize;
            let start = self.weights.len();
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
                    self.weights.push((place, discount * probability));
                } else {
                    known += probability * values[next];
                    exiting += probability;
                }
            }
            let mut leak = 1.0 - discount + discount * exiting;
            let mut right = rewards[choice] + discount * known;
            if stays {
                let leaving = 1.0 - discount + discount * moving;
                self.weights[start..].iter_mut().for_each(|entry| entry.1 /= leaving);
                leak /= leaving;
                right /= leaving;
            }
            self.ends.push(self.weights.len() as u32);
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
        let Self { ends, weights, right, x, residuals, krylov, .. } = self;
        let limit = if effort.may_stop_short { MAX_ITERATIONS / 2 } else { MAX_ITERATIONS };
        let mut taken = 0;
        // The iteration tracks its residual by updates, which drift. So each restart finds it afresh.
        loop {
            residuals.clone_from(x);
            sweep(ends, weights, |row| right[row], x);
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
                sweep(ends, weights, |_| 0.0, step);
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
                is_slow || left <= target / 2.0 || taken + iterations >= limit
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
        for (row, &leak) in rows_of(&self.ends, &self.weights).zip(&self.leaks) {
            row.iter().for_each(|&(column, weight)| matrix.add(column, weight));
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
            for (place, row) in rows_of(&self.ends, &self.weights).enumerate() {
                let flow = row.iter().map(|&(to, weight)| weight * (x[to as usize] - x[place]));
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

fn rows_of<'a>(
    ends: &'a [u32],
    weights: &'a [(u32, f64)],
) -> impl Iterator<Item = &'a [(u32, f64)]> {
    let mut start = 0;
    ends.iter().map(move |&end| &weights[std::mem::replace(&mut start, end as usize)..end as usize])
}

/// x ← b + W x, one row after another.
#[inline(always)]
fn sweep(ends: &[u32], weights: &[(u32, f64)], right: impl Fn(usize) -> f64, x: &mut [f64]) {
    for (place, row) in rows_of(ends, weights).enumerate() {
        let (pairs, odd) = row.as_chunks::<2>();
        let term = |&(to, weight): &(u32, f64)| weight * x[to as usize];
        let mut sum = right(place) + odd.first().map_or(0.0, term);
        // Pairs halve both the loop and its chain of additions.
        for [a, b] in pairs {
            sum += term(a) + term(b);
        }
        x[place] = sum;
    }
}
