//! A policy with its values in double-doubles, and the evaluation of that policy.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::advantage::Advantage;
use super::margins::{Bias, HUGE, Scale};
use super::policy::Subset;
use crate::double_double::DoubleDouble;
use crate::linear::System;
use crate::meter::Meter;
use crate::numbers::{larger, largest};
use crate::problem::Problem;

/// A refinement that works at least halves the error, so this many reach any margin.
pub(super) const MAX_REFINEMENTS: usize = 64;

/// Values, and a policy that ends its runs.
#[derive(Clone, Debug)]
pub(super) struct Estimate {
    pub(super) values: Vec<DoubleDouble>,
    pub(super) policy: Vec<u32>,
    pub(super) scales: Vec<Scale>,
}

/// How well a policy's equations were solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Accuracy {
    /// Every residual is within a quarter of its margin.
    Fine,
    /// The values are only doubles, and have no bias.
    Rough,
}

impl Estimate {
    pub(super) fn new(values: &[f64], policy: Vec<u32>) -> Self {
        let scales = vec![Scale::default(); values.len()];
        Self { values: values.iter().map(|&value| value.into()).collect(), policy, scales }
    }

    pub(super) fn doubles(&self) -> Vec<f64> {
        self.values.iter().map(|value| value.high).collect()
    }

    /// The choice and the value at each place.
    pub(super) fn save(&self, subset: Subset) -> Vec<(u32, DoubleDouble)> {
        subset.members().map(|state| (self.policy[state], self.values[state])).collect()
    }

    /// The places whose choice is not the `saved` one.
    pub(super) fn changed_since(&self, subset: Subset, saved: &[(u32, DoubleDouble)]) -> Vec<u32> {
        let places = subset.members().zip(saved).zip(0..);
        places.filter(|&((state, old), _)| self.policy[state] != old.0).map(|(_, at)| at).collect()
    }

    /// Goes back to the `saved` choices wherever a run could not end. Then every run ends again.
    pub(super) fn undo_stuck(
        &mut self,
        problem: &Problem,
        subset: Subset,
        saved: &[(u32, DoubleDouble)],
    ) {
        for place in subset.stuck(problem, &self.policy) {
            self.policy[subset.states[place] as usize] = saved[place].0;
        }
    }

    /// Solves the policy's equations by iterative refinement. `None` if they could not be solved.
    pub(super) fn evaluate(
        &mut self,
        problem: &Problem,
        subset: Subset,
        bias: Bias,
        doublings: &mut u32,
        meter: &mut Meter,
    ) -> Result<Option<Accuracy>, Stopped> {
        let mut system = System::new(subset.matrix(problem, &self.policy), *doublings, meter)?;
        let mut previous = f64::INFINITY;
        for _ in 0..MAX_REFINEMENTS {
            let (residuals, worst) = self.residuals(problem, subset, bias);
            meter.count(residuals.len())?;
            *doublings = system.doublings();
            if worst == 0.0 {
                return Ok(Some(Accuracy::Fine));
            }
            if worst.is_infinite() || worst > previous / 2.0 && !system.try_harder(meter)? {
                break;
            }
            previous = worst;
            let Some(corrections) = system.solve(&residuals, meter)? else { return Ok(None) };
            for (state, correction) in subset.members().zip(corrections) {
                self.values[state] = self.values[state] + DoubleDouble::from(correction);
            }
        }
        // Refinement diverges when runs last over 10¹⁵ steps, but one plain solve is still accurate.
        subset.members().for_each(|state| self.values[state] = DoubleDouble::default());
        let reward = |state: usize| {
            Advantage::new(problem, state, self.policy[state] as usize, &self.values).gain
        };
        let rewards: Vec<f64> = subset.members().map(reward).collect();
        let Some(values) = system.solve(&rewards, meter)? else { return Ok(None) };
        for (state, &value) in subset.members().zip(&values) {
            self.values[state] = finite(value.into(), value);
        }
        self.advantages(problem, subset, bias);
        Ok(Some(Accuracy::Rough))
    }

    /// The right side for a correction, and the largest rise that any state still needs.
    fn residuals(&mut self, problem: &Problem, subset: Subset, bias: Bias) -> (Vec<f64>, f64) {
        let advantages = self.advantages(problem, subset, bias);
        let mut residuals = Vec::with_capacity(advantages.len());
        let mut needed = Vec::new();
        for (state, (gain, leaving)) in subset.members().zip(advantages) {
            let margin = self.scales[state].margin(bias);
            let residual = gain + bias.side * margin * leaving;
            let rise = (residual / leaving).abs();
            // A residual that is within its margin is dropped. That of a huge value would otherwise
            // swamp those of small values.
            residuals.push(if rise <= margin / 16.0 { 0.0 } else { residual });
            if rise > margin / 4.0 || rise.is_nan() {
                needed.push(rise);
            }
        }
        (residuals, largest(&needed))
    }

    /// The `gain` and `leaving` of each place's choice. It also brings the scales up to date.
    fn advantages(&mut self, problem: &Problem, subset: Subset, bias: Bias) -> Vec<(f64, f64)> {
        let mut terms = Vec::with_capacity(subset.states.len());
        let mut scales = Vec::with_capacity(subset.states.len());
        vectorized(
            #[inline(always)]
            || {
                for state in subset.members() {
                    let choice = self.policy[state] as usize;
                    let advantage = Advantage::new(problem, state, choice, &self.values);
                    terms.push((advantage.gain, advantage.leaving));
                    scales.push(advantage.scale);
                }
            },
        );
        let floor = bias.floor(largest(&scales));
        for (state, scale) in subset.members().zip(scales) {
            self.scales[state].follow(larger(floor, scale));
        }
        terms
    }
}

/// `value`, or a stand-in on the side of `direction` if it overflowed.
#[inline(always)]
pub(super) fn finite(value: DoubleDouble, direction: f64) -> DoubleDouble {
    match value.high.is_finite() {
        true => value,
        false if direction > 0.0 => HUGE.into(),
        false => (-HUGE).into(),
    }
}
