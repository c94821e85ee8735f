//! Backward induction in plain doubles, with two bounds on its rounding that cost next to nothing.

use std::array::from_fn;

use mdp_model::simd::vectorized;

use super::Induction;
use super::increments::Increments;
use crate::backup::{Backup, LANES};
use crate::double_double::excess_of_sum;
use crate::graph::NONE;
use crate::numbers::{highest, larger, largest};
use crate::problem::Problem;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// From this many steps, it pays to measure how far the probabilities miss 1, for a smaller bound.
const MANY_STEPS: u32 = 1000;
/// Stepping keeps the digits of a small value if its error stays within this part of it.
const OWN_DIGITS: f64 = 1e-10;

pub(super) struct Doubles<'a> {
    problem: &'a Problem<'a>,
    backup: Backup<'a>,
    values: Vec<f64>,
    spare: Vec<f64>,
    /// The size of the largest value.
    size: f64,
    /// The rounding of a look-ahead, as a part of the size of its terms.
    part: f64,
    /// A bound for all states.
    error: f64,
    /// The steps so far, if no terms can cancel. Each then moves a value by at most `part` of itself.
    steps_of_one_sign: Option<u32>,
    has_terminals: bool,
}

impl<'a> Doubles<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, last_values: &[f64], steps: u32) -> Self {
        let backup = Backup::new(problem, steps);
        let mut values = last_values.to_vec();
        values.resize(backup.padded_length(), 0.0);
        let outcomes = problem.extremes.most_outcomes as f64;
        let miss = if steps < MANY_STEPS {
            1.5 * outcomes * f64::EPSILON
        } else {
            let miss = |choice| excess_of_sum(problem.mdp.choice(choice).probabilities).abs();
            (0..problem.mdp.choice_count()).map(miss).fold(0.0, larger)
        };
        Self {
            problem,
            backup,
            spare: values.clone(),
            size: largest(&values),
            values,
            // Each product and sum rounds by ε / 2. The last hundredth covers their products.
            part: 1.01 * (miss + (outcomes + 2.0) * f64::EPSILON / 2.0),
            error: 0.0,
            steps_of_one_sign: problem.has_rewards_of_one_sign().then_some(0),
            has_terminals: problem.terminals().next().is_some(),
        }
    }

    /// The error after so many `steps` of one sign, as a part of the value.
    fn relative_error(&self, steps: u32) -> f64 {
        let sum = f64::from(steps) * self.part;
        if sum < 0.25 { sum / (1.0 - 2.0 * sum) } else { f64::MAX }
    }
}

impl Induction for Doubles<'_> {
    fn step(&mut self) -> Increments {
        let problem = self.problem;
        self.backup.apply(&self.values, &mut self.spare);
        std::mem::swap(&mut self.values, &mut self.spare);
        let count = problem.state_count();
        let [least, most, size] = extremes(&self.spare[..count], &self.values[..count]);
        // A choice whose reward is larger in size than this is too far behind for its rounding to matter.
        let reward = problem.extremes.largest_size().min(size + self.size);
        let rounding = self.part * (reward + problem.cancellation + self.size) + f64::MIN_POSITIVE;
        self.error = (problem.discount * self.error + rounding) * (1.0 + 2.0 * f64::EPSILON);
        self.steps_of_one_sign = self.steps_of_one_sign.map(|steps| steps + 1);
        self.size = size;
        let rounding = rounding + f64::EPSILON * most.max(-least);
        Increments { least, most, rounding, size }
    }

    fn leap(&mut self, increments: Increments, steps: u32, tolerance: Tolerance) -> bool {
        if !increments.are_level() {
            return false;
        }
        let (shift, error) = increments.after(self.problem.discount, steps);
        let size = self.size + shift.abs();
        let error = (self.error + error + f64::EPSILON * size) * ROUND_UP;
        let all_steps = self.steps_of_one_sign.map(|done| done + steps);
        if increments.are_zero() {
            // Each further step would give the same bits, so both bounds go on as before.
            self.steps_of_one_sign = all_steps;
        } else {
            // Small values keep their own digits only by stepping, as a faint chance of a goal does.
            let has_digits = all_steps.is_some_and(|all| self.relative_error(all) <= OWN_DIGITS);
            if has_digits && (self.has_terminals || error > tolerance.allowed(shift) / 2.0) {
                return false;
            }
            self.steps_of_one_sign = None;
        }
        self.values[..self.problem.state_count()].iter_mut().for_each(|value| *value += shift);
        self.size = size;
        self.error = error;
        true
    }

    fn choices(&self, preferred: &[u32]) -> Vec<u32> {
        let best_choice = |state: usize| {
            let mut best = (NONE, f64::NEG_INFINITY);
            for choice in self.problem.mdp.choices_of(state) {
                let look_ahead = self.backup.look_ahead(choice, &self.values);
                let is_preferred = preferred.get(state) == Some(&(choice as u32));
                if look_ahead > best.1 || look_ahead == best.1 && is_preferred {
                    best = (choice as u32, look_ahead);
                }
            }
            best.0
        };
        (0..self.problem.state_count()).map(best_choice).collect()
    }

    fn values(&self) -> Vec<f64> {
        self.values[..self.problem.state_count()].to_vec()
    }

    fn errors(&self) -> Vec<f64> {
        let own = self.steps_of_one_sign.map(|steps| {
            let underflow = f64::from(steps) * f64::MIN_POSITIVE;
            (self.relative_error(steps) * ROUND_UP, underflow)
        });
        let error = |state: usize| match own {
            _ if self.problem.mdp.choices_of(state).is_empty() => 0.0,
            Some((part, underflow)) => self.error.min(part * self.values[state].abs() + underflow),
            None => self.error,
        };
        (0..self.problem.state_count()).map(error).collect()
    }
}

/// The least and the most by which a `new` number exceeds the `old` one, and the size of the largest.
fn extremes(old: &[f64], new: &[f64]) -> [f64; 3] {
    let (old_groups, new_groups) = (old.as_chunks::<LANES>(), new.as_chunks::<LANES>());
    let last = |rest: &[f64], all: &[f64]| -> [f64; LANES] {
        from_fn(|lane| *rest.get(lane).unwrap_or(&all[0]))
    };
    let (last_old, last_new) = (last(old_groups.1, old), last(new_groups.1, new));
    // Several running extremes fill vector registers.
    let mut falls: [f64; LANES] = from_fn(|lane| last_old[lane] - last_new[lane]);
    let mut rises = falls.map(|fall| -fall);
    let mut sizes = last_new.map(f64::abs);
    vectorized(
        #[inline(always)]
        || {
            for (old, new) in old_groups.0.iter().zip(new_groups.0) {
                for lane in 0..LANES {
                    falls[lane] = larger(falls[lane], old[lane] - new[lane]);
                    rises[lane] = larger(rises[lane], new[lane] - old[lane]);
                    sizes[lane] = larger(sizes[lane], new[lane].abs());
                }
            }
        },
    );
    let [falls, rises, sizes] = [falls, rises, sizes].map(|lanes| highest(&lanes));
    [-falls, rises, sizes]
}
