//! Policy iteration in wide numbers, one strongly connected component at a time.
//!
//! Every move is paid a little too much, or too little. The values found are then just above or just
//! below the true ones, by enough that a proof can tell so from the sign of each residual.

use mdp_model::simd::vectorized;

use super::Wide;
use super::advantage::Advantage;
use super::leap::Leaps;
use super::margins::{Bias, HUGE, Scale};
use super::policy::Part;
use crate::graph::{Lists, NONE, components};
use crate::linear::System;
use crate::meter::Meter;
use crate::problem::{Problem, larger, largest};
use crate::rows::Rows as _;

const MAX_ROUNDS: usize = 10_000;
/// How often a component may fail to evaluate its policy to the margin.
const MAX_ROUGH_ROUNDS: usize = 20;
const MAX_REFINEMENTS: usize = 64;
/// Without refinement, a value is trusted to about this part of its scale.
const ROUGH_PRECISION: f64 = 64.0 * f64::EPSILON;

/// A rise is only a double. One that overshot after a huge loss would make a loop seem to gain.
const JUST_SHORT: f64 = 1.0 - 1e-12;

/// Values, and a policy that ends its runs.
#[derive(Clone, Debug)]
pub(super) struct Estimate {
    pub(super) values: Vec<Wide>,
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

    /// Iterates until no choice can raise a value by half the margin, or it cannot get further.
    pub(super) fn optimize(&mut self, problem: &Problem, bias: Bias, meter: &mut Meter) {
        self.scales.fill(Scale::default());
        let mut places = vec![NONE; problem.state_count()];
        for states in components(&Lists::successors(problem.mdp)).iter() {
            if let &[state] = states {
                vectorized(
                    #[inline(always)]
                    || self.optimize_alone(problem, state as usize, bias),
                );
                meter.count(1);
                continue;
            }
            // Equations are set up in the model's own order, which is kind to the cache.
            let mut ascending = states.to_vec();
            ascending.sort_unstable();
            (0..).zip(&ascending).for_each(|(place, &state)| places[state as usize] = place);
            let part = Part { states: &ascending, places: &places };
            self.optimize_part(problem, part, states, bias, meter);
            states.iter().for_each(|&state| places[state as usize] = NONE);
        }
    }

    #[inline(always)]
    fn optimize_alone(&mut self, problem: &Problem, state: usize, bias: Bias) {
        if self.policy[state] == NONE {
            return;
        }
        for _ in 0..MAX_REFINEMENTS {
            let current = Advantage::new(problem, state, self.policy[state] as usize, &self.values);
            self.scales[state].follow(current.scale);
            let rise = self.choose(problem, state, current, bias);
            self.scales[state].follow(current.scale);
            let margin = self.scales[state].margin(bias);
            let rise = rise + bias.side * margin;
            if rise.abs() <= margin / 4.0 {
                return;
            }
            self.values[state] = finite(self.values[state] + Wide::from(rise), rise);
        }
    }

    fn optimize_part(
        &mut self,
        problem: &Problem,
        part: Part,
        depth_first: &[u32],
        bias: Bias,
        meter: &mut Meter,
    ) {
        let (mut doublings, mut rough_rounds) = (0, 0);
        let mut leaps = Leaps::new();
        let mut by_value = part.states.to_vec();
        for round in 0..MAX_ROUNDS {
            let Some(accuracy) = self.evaluate(problem, part, bias, &mut doublings, meter) else {
                return;
            };
            rough_rounds += usize::from(accuracy == Accuracy::Rough);
            if rough_rounds > MAX_ROUGH_ROUNDS || round + 1 == MAX_ROUNDS {
                return;
            }
            let mut achieved = bias;
            if accuracy == Accuracy::Rough {
                (achieved.precision, achieved.side) = (ROUGH_PRECISION, 0.0);
            }
            let before = self.save(part);
            // Sweeps in several orders carry an improvement far, whichever way it has to travel.
            let value = |state: u32| self.values[state as usize].high;
            by_value.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
            if self.improve(problem, by_value.iter(), achieved) {
                self.improve(problem, depth_first.iter(), achieved);
                self.improve(problem, depth_first.iter().rev(), achieved);
                meter.count(3 * before.len());
                self.undo_stuck(problem, part, &before);
            }
            let changed = self.changed_since(part, &before);
            if changed.is_empty() && !part.members().any(|state| self.scales[state].is_too_small())
            {
                part.members().zip(&before).for_each(|(state, old)| self.values[state] = old.1);
                return;
            }
            leaps.follow(self, (problem, part, bias), (round, changed), doublings, meter);
        }
    }

    /// The choice and the value at each place.
    pub(super) fn save(&self, part: Part) -> Vec<(u32, Wide)> {
        part.members().map(|state| (self.policy[state], self.values[state])).collect()
    }

    /// The places whose choice is not the `saved` one.
    pub(super) fn changed_since(&self, part: Part, saved: &[(u32, Wide)]) -> Vec<u32> {
        let places = part.members().zip(saved).zip(0..);
        places.filter(|&((state, old), _)| self.policy[state] != old.0).map(|(_, at)| at).collect()
    }

    /// Goes back to the `saved` choices wherever a run could not end. Then every run ends again.
    pub(super) fn undo_stuck(&mut self, problem: &Problem, part: Part, saved: &[(u32, Wide)]) {
        for place in part.stuck(problem, &self.policy) {
            self.policy[part.states[place] as usize] = saved[place].0;
        }
    }

    /// Solves the policy's equations by iterative refinement. `None` if they could not be solved.
    pub(super) fn evaluate(
        &mut self,
        problem: &Problem,
        part: Part,
        bias: Bias,
        doublings: &mut u32,
        meter: &mut Meter,
    ) -> Option<Accuracy> {
        let mut system = System::new(part.matrix(problem, &self.policy), *doublings);
        let mut previous = f64::INFINITY;
        for _ in 0..MAX_REFINEMENTS {
            let (residuals, worst) = self.residuals(problem, part, bias);
            meter.count(residuals.len());
            *doublings = system.doublings();
            if worst == 0.0 {
                return Some(Accuracy::Fine);
            }
            if worst.is_infinite() || worst > previous / 2.0 && !system.try_harder() {
                break;
            }
            previous = worst;
            let corrections = system.solve(&residuals)?;
            for (state, correction) in part.members().zip(corrections) {
                self.values[state] = self.values[state] + Wide::from(correction);
            }
        }
        // Refinement diverges when runs last over 10¹⁵ steps, but one plain solve is still accurate.
        part.members().for_each(|state| self.values[state] = Wide::default());
        let reward = |state: usize| {
            Advantage::new(problem, state, self.policy[state] as usize, &self.values).gain
        };
        let rewards: Vec<f64> = part.members().map(reward).collect();
        let values = system.solve(&rewards)?;
        for (state, &value) in part.members().zip(&values) {
            self.values[state] = finite(value.into(), value);
        }
        self.advantages(problem, part, bias);
        Some(Accuracy::Rough)
    }

    /// The right side for a correction, and the largest rise that any state still needs.
    fn residuals(&mut self, problem: &Problem, part: Part, bias: Bias) -> (Vec<f64>, f64) {
        let advantages = self.advantages(problem, part, bias);
        let (mut residuals, mut needed) = (Vec::with_capacity(advantages.len()), Vec::new());
        for (state, (gain, leaving)) in part.members().zip(advantages) {
            let margin = self.scales[state].margin(bias);
            let residual = gain + bias.side * margin * leaving;
            let rise = (residual / leaving).abs();
            // What is left of a huge value's residual would drown those of small values.
            residuals.push(if rise <= margin / 16.0 { 0.0 } else { residual });
            if rise > margin / 4.0 || rise.is_nan() {
                needed.push(rise);
            }
        }
        (residuals, largest(&needed))
    }

    /// The `gain` and `leaving` of each place's choice. It also brings the scales up to date.
    fn advantages(&mut self, problem: &Problem, part: Part, bias: Bias) -> Vec<(f64, f64)> {
        let mut terms = Vec::with_capacity(part.states.len());
        let mut scales = Vec::with_capacity(part.states.len());
        vectorized(
            #[inline(always)]
            || {
                for state in part.members() {
                    let choice = self.policy[state] as usize;
                    let advantage = Advantage::new(problem, state, choice, &self.values);
                    terms.push((advantage.gain, advantage.leaving));
                    scales.push(advantage.scale);
                }
            },
        );
        let floor = bias.floor(largest(&scales));
        for (state, scale) in part.members().zip(scales) {
            self.scales[state].follow(larger(floor, scale));
        }
        terms
    }

    /// One Gauss-Seidel sweep, in which values only rise. Returns whether a choice changed.
    fn improve<'s>(
        &mut self,
        problem: &Problem,
        states: impl Iterator<Item = &'s u32>,
        bias: Bias,
    ) -> bool {
        let mut changed = false;
        vectorized(
            #[inline(always)]
            || {
                for state in states.map(|&state| state as usize) {
                    let old = self.policy[state];
                    let current = Advantage::new(problem, state, old as usize, &self.values);
                    let margin = self.scales[state].margin(bias);
                    let rise = self.choose(problem, state, current, bias) + bias.side * margin;
                    if rise > margin / 2.0 {
                        let rise = rise * JUST_SHORT;
                        self.values[state] = finite(self.values[state] + Wide::from(rise), rise);
                        changed |= self.policy[state] != old;
                    } else {
                        self.policy[state] = old;
                    }
                }
            },
        );
        changed
    }

    /// Takes the best choice, unless the `current` one is nearly as good, and returns its rise.
    #[inline(always)]
    fn choose(&mut self, problem: &Problem, state: usize, current: Advantage, bias: Bias) -> f64 {
        let margin = self.scales[state].margin(bias);
        let old = self.policy[state] as usize;
        let (mut rise, mut to_beat) = (current.rise(), current.rise() + margin / 4.0);
        for choice in problem.mdp.choices_of(state).filter(|&choice| choice != old) {
            let shortfall = larger(0.0, -to_beat);
            if !Advantage::is_plainly_below(problem, (state, choice), &self.values, shortfall) {
                let other = Advantage::new(problem, state, choice, &self.values);
                let doubt = other.error / other.leaving;
                if doubt > margin / 8.0
                    && (other.rise() - rise).abs() <= doubt + margin
                    && other.leaving > 0.0
                {
                    self.scales[state].widen_to(other.scale);
                } else if other.rise() > to_beat {
                    (self.policy[state], rise, to_beat) =
                        (choice as u32, other.rise(), other.rise());
                }
            }
        }
        rise
    }
}

/// `value`, or a stand-in on the side of `direction` if it overflowed.
#[inline(always)]
fn finite(value: Wide, direction: f64) -> Wide {
    match value.high.is_finite() {
        true => value,
        false if direction > 0.0 => HUGE.into(),
        false => (-HUGE).into(),
    }
}
