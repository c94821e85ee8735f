//! Errors that meet the inequalities of one component. They are guessed, and then checked and mended.

use mdp_model::observe::Stopped;

use super::Proof;
use crate::fast::{Aim, Equations, PolicyIteration};
use crate::meter::Meter;
use crate::numbers::{larger, largest, outlying_size};
use crate::problem::rounding_of_sum;
use crate::rows::RowIndexing as _;

/// The inequalities of one component, in the numbers of its copy.
pub(super) struct System<'a> {
    pub(super) equations: Equations<'a>,
    pub(super) values: &'a [f64],
    pub(super) proof: &'a Proof<'a>,
    /// No error may be smaller than this.
    pub(super) least_error: f64,
}

/// What is known of the steps that choices near a tie can take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Steps {
    Counted,
    /// The residuals of so many would add up to more than the tolerance.
    TooMany,
    Unknown,
}

impl System<'_> {
    /// The largest residual, leaving out the few states of huge value. Sweeps mend those.
    pub(super) fn ordinary_residual(&self) -> f64 {
        let huge = outlying_size(self.values);
        let mut residual = 0.0;
        for state in self.equations.members().filter(|&state| self.values[state].abs() <= huge) {
            let own = &self.equations.rewards[self.equations.rows.choices_of(state)];
            residual = own.iter().copied().fold(residual, larger);
        }
        residual
    }

    /// Errors of the `residual` for each step that a run is likely to take.
    pub(super) fn guess(&self, residual: f64, inherited: f64, origins: &[u32], errors: &mut [f64]) {
        /// Free steps come in runs, so a paid step is given room for this many.
        const ROOM: f64 = 4.0;
        /// Where nothing is paid, runs are taken to last about this many steps.
        const HEIGHT: f64 = 3000.0;
        /// The typical reward of a step is estimated from about this many choices.
        const SAMPLES: usize = 100;
        /// If at most one choice in this many pays, the values are taken not to count the steps.
        const FEW_PAID: f64 = 16.0;
        let problem = self.proof.problem;
        let errors = &mut errors[..self.values.len()];
        if problem.discount < 1.0 {
            errors.fill(larger(inherited, 1.001 * residual / (1.0 - problem.discount)));
            return;
        }
        // Where steps are paid, the value that is left counts them. The median ignores huge rewards.
        let sample = origins.iter().step_by(1 + origins.len() / SAMPLES);
        let mut paid: Vec<f64> = sample.map(|&choice| problem.rewards[choice as usize]).collect();
        let count = paid.len() as f64;
        paid.retain(|&reward| reward != 0.0);
        if paid.len() as f64 <= count / FEW_PAID {
            paid.clear();
        }
        paid.sort_by(f64::total_cmp);
        let step =
            paid.get(paid.len() / 2).map_or(f64::INFINITY, |r| r * paid.len() as f64 / count);
        if step.is_infinite() {
            // Free steps keep the value's mean and spread it, so a concave function of it falls.
            let high = self.values.iter().copied().fold(-f64::MAX, larger);
            let low = self.values.iter().copied().fold(f64::MAX, f64::min);
            let height = HEIGHT * residual;
            for (error, value) in errors.iter_mut().zip(self.values) {
                let place = if high > low { (value - low) / (high - low) } else { 0.0 };
                *error = inherited + height * (1.0 + 4.0 * place * (1.0 - place));
            }
            return;
        }
        let least = self.values.iter().map(|value| value / step).fold(0.0, f64::min);
        for (error, value) in errors.iter_mut().zip(self.values) {
            *error = inherited + ROOM * residual * (value / step - least);
        }
    }

    /// Finds errors by policy iteration, for the most steps that choices near a tie can take.
    pub(super) fn solve(
        &self,
        residual: f64,
        inherited: f64,
        errors: &mut [f64],
        policy: &mut [u32],
        meter: &mut Meter,
    ) -> Result<Steps, Stopped> {
        // In units of the residual. Near a tie all choices pay alike, so that their noise is no lure.
        let reward = |&own: &f64| if own >= -4.0 * residual { 2.0 } else { own / residual + 1.0 };
        let rewards: Vec<f64> = self.equations.rewards.iter().map(reward).collect();
        let equations = Equations { rewards: &rewards, ..self.equations };
        let mut steps = vec![0.0; errors.len()];
        let most_steps = self.proof.tolerance.allowed(largest(self.values)) / residual;
        let is_known = equations.known();
        let mut iteration =
            PolicyIteration::new(equations, &is_known, Aim::at(0.5).within(most_steps));
        if iteration.run(&mut steps, policy, meter)? != Some(true) {
            return Ok(if largest(&steps) > most_steps { Steps::TooMany } else { Steps::Unknown });
        }
        for (error, steps) in errors.iter_mut().zip(&steps[..self.values.len()]) {
            *error = inherited + residual * larger(0.0, *steps);
        }
        Ok(Steps::Counted)
    }

    /// Raises `errors` until a sweep finds that all inequalities hold. False if that takes more than
    /// so many `sweeps`, or the errors are then not within the tolerance.
    pub(super) fn mend(
        &self,
        sweeps: usize,
        errors: &mut [f64],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let allowed = |state: usize| self.proof.tolerance.allowed(self.values[state]);
        for _ in 0..sweeps {
            let mut has_risen = false;
            for state in self.equations.members() {
                let (needed, residual) = self.needed(state, errors);
                if needed > errors[state] || errors[state].is_nan() {
                    // Rising a little too far ends the sweeps after finitely many.
                    errors[state] = needed + residual + f64::EPSILON * self.values[state].abs();
                    has_risen = true;
                    if errors[state] > allowed(state) {
                        return Ok(false);
                    }
                }
            }
            meter.count(self.values.len())?;
            if has_risen {
                continue;
            }
            // A guess is far too high for a huge value. Lowering an error breaks no other inequality.
            for state in self.equations.members() {
                if errors[state] > allowed(state) {
                    errors[state] = larger(self.least_error, self.needed(state, errors).0);
                }
            }
            return Ok(self.equations.members().all(|state| errors[state] <= allowed(state)));
        }
        Ok(false)
    }

    /// The least error that meets the inequalities of `state`, and its largest residual.
    #[inline(always)]
    fn needed(&self, state: usize, errors: &[f64]) -> (f64, f64) {
        let Equations { rows, rewards, discount, .. } = self.equations;
        let mut needed = 0.0;
        let mut largest = 0.0;
        for choice in rows.choices_of(state).filter(|&choice| rewards[choice] != f64::NEG_INFINITY)
        {
            let residual = rewards[choice];
            let inherited = discount * rows.mean(choice, errors);
            let size = inherited + residual.abs();
            if size != 0.0 {
                let rounding = rounding_of_sum(rows.outcomes_of(choice).len(), size);
                // `min` turns a NaN into infinity.
                needed = larger(needed, (residual + inherited + 2.0 * rounding).min(f64::INFINITY));
            }
            largest = larger(largest, residual);
        }
        (needed, largest)
    }
}
