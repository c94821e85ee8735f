//! Backward induction in double-doubles, with an error for each state.
//!
//! It is for very long horizons, and for states whose values differ by many orders of size.

use super::Induction;
use super::increments::Increments;
use crate::double_double::DoubleDouble;
use crate::graph::NONE;
use crate::numbers::{larger, largest, smaller};
use crate::problem::Problem;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

pub(super) struct Precise<'a> {
    problem: &'a Problem<'a>,
    values: Vec<DoubleDouble>,
    errors: Vec<f64>,
}

/// One state's step.
struct Backup {
    choice: u32,
    value: DoubleDouble,
    error: f64,
    /// The part of the error that this step adds.
    rounding: f64,
}

impl<'a> Precise<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, last_values: &[f64]) -> Self {
        let values = last_values.iter().copied().map(DoubleDouble::from).collect();
        Self { problem, values, errors: vec![0.0; last_values.len()] }
    }

    fn back_up(&self, state: usize, preferred: Option<u32>) -> Backup {
        let problem = self.problem;
        let mut best =
            Backup { choice: NONE, value: self.values[state], error: 0.0, rounding: 0.0 };
        for choice in problem.mdp.choices_of(state) {
            let future = |next: usize| self.values[next] * problem.discount;
            let (value, rounding) = problem.precise_look_ahead(choice, future);
            let inherited = problem.discount * problem.mean_size(choice, &self.errors);
            let error = (rounding + inherited) * (1.0 + problem.relative_rounding(choice));
            let mut rival = Backup { choice: choice as u32, value, error, rounding };
            let lead = (rival.value - best.value).high;
            let was_first = best.choice == NONE;
            if was_first || lead > 0.0 || lead == 0.0 && preferred == Some(rival.choice) {
                std::mem::swap(&mut best, &mut rival);
            }
            // The worse choice matters only if its error could make up for the gap.
            if !was_first {
                let gap = lead.abs() * (1.0 - 2.0 * f64::EPSILON);
                best.error = larger(best.error, rival.error - gap);
                best.rounding = larger(best.rounding, rival.rounding - gap);
            }
        }
        best
    }
}

impl Induction for Precise<'_> {
    fn step(&mut self) -> Increments {
        let count = self.values.len();
        let (mut values, mut errors) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut all = Increments { least: f64::MAX, most: -f64::MAX, rounding: 0.0, size: 0.0 };
        for state in 0..count {
            let Backup { value, error, rounding, .. } = self.back_up(state, None);
            let increment = (value - self.values[state]).high;
            all.least = smaller(all.least, increment);
            all.most = larger(all.most, increment);
            all.rounding = larger(all.rounding, rounding + f64::EPSILON * increment.abs());
            all.size =
                if value.high.is_nan() { f64::INFINITY } else { all.size.max(value.high.abs()) };
            values.push(value);
            errors.push(error);
        }
        (self.values, self.errors) = (values, errors);
        all
    }

    fn leap(&mut self, increments: Increments, steps: u32, tolerance: Tolerance) -> bool {
        if !increments.are_level() {
            return false;
        }
        let (shift, error) = increments.after(self.problem.discount, steps);
        let rounding = f64::EPSILON * f64::EPSILON * (increments.size + shift.abs());
        let error = (largest(&self.errors) + error + rounding) * ROUND_UP;
        let is_allowed =
            |value: &DoubleDouble| error <= tolerance.allowed(value.high + shift) / 2.0;
        if !self.values.iter().all(is_allowed) {
            return false;
        }
        for state in (0..self.values.len()).filter(|&s| !self.problem.mdp.choices_of(s).is_empty())
        {
            self.values[state] = self.values[state] + shift.into();
            self.errors[state] = error;
        }
        true
    }

    fn choices(&self, preferred: &[u32]) -> Vec<u32> {
        let choice = |state| self.back_up(state, preferred.get(state).copied()).choice;
        (0..self.values.len()).map(choice).collect()
    }

    fn values(&self) -> Vec<f64> {
        self.values.iter().map(|value| value.high).collect()
    }

    fn errors(&self) -> Vec<f64> {
        let rounded_off = |value: &DoubleDouble| (*value - value.high.into()).high.abs();
        let pairs = self.values.iter().zip(&self.errors);
        pairs.map(|(value, error)| (error + rounded_off(value)) * ROUND_UP).collect()
    }
}
