//! Policy iteration in wide numbers, one strongly connected component at a time.
//!
//! Every move is paid a little too much, or too little. The values found are then just above or just
//! below the true ones, by enough that a proof can tell so from the sign of each residual.

use super::Wide;
use super::advantage::Advantage;
use super::leap::Leaps;
use super::policy::Part;
use crate::simd::vectorized;
use crate::solve::effort::Meter;
use crate::solve::graph::{Lists, NONE, components};
use crate::solve::linear::System;
use crate::solve::problem::{Problem, larger, largest};

const MAX_ROUNDS: usize = 10_000;
/// How often a component may fail to evaluate its policy to the margin.
const MAX_ROUGH_ROUNDS: usize = 20;
const MAX_REFINEMENTS: usize = 64;
/// Keeps margins well above the numbers that underflow.
const SMALLEST_MARGIN: f64 = 1e-300;
/// Stands in for a value that overflowed, so that better policies can still be told from worse.
const HUGE: f64 = f64::MAX / 2.0;

/// Values, and a policy that ends its runs.
#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    pub(crate) values: Vec<Wide>,
    pub(crate) policy: Vec<u32>,
}

/// The extra pay for each move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bias {
    /// Its size, as a part of the scale of the values in a component.
    pub(super) precision: f64,
    /// The scale of the largest choice that was too near a tie for a smaller margin to tell.
    least_scale: f64,
    /// 1, −1, or 0 for none.
    side: f64,
}

impl Bias {
    pub(super) fn new(precision: f64, side: f64) -> Self {
        Self { precision, least_scale: 0.0, side }
    }

    #[inline(always)]
    fn margin(self, scale: f64) -> f64 {
        let scale = larger(self.least_scale, scale).min(HUGE);
        if scale == 0.0 { 0.0 } else { larger(SMALLEST_MARGIN, self.precision * scale) }
    }
}

impl Estimate {
    pub(crate) fn doubles(&self) -> Vec<f64> {
        self.values.iter().map(|value| value.high).collect()
    }

    /// Iterates until no choice can raise a value by half the margin, or it cannot get further.
    pub(super) fn optimize(&mut self, problem: &Problem, bias: Bias, meter: &mut Meter) {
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
    fn optimize_alone(&mut self, problem: &Problem, state: usize, mut bias: Bias) {
        if self.policy[state] == NONE {
            return;
        }
        for _ in 0..MAX_REFINEMENTS {
            let current = Advantage::new(problem, state, self.policy[state] as usize, &self.values);
            let margin = bias.margin(current.scale);
            let rise = self.choose(problem, state, current, margin, &mut bias.least_scale);
            let margin = bias.margin(current.scale);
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
        mut bias: Bias,
        meter: &mut Meter,
    ) {
        let (mut doublings, mut rough_rounds) = (0, 0);
        let mut leaps = Leaps::new();
        let mut by_value = part.states.to_vec();
        for round in 0..MAX_ROUNDS {
            let Some((margin, is_fine)) = self.evaluate(problem, part, bias, &mut doublings, meter)
            else {
                return;
            };
            rough_rounds += usize::from(!is_fine);
            if rough_rounds > MAX_ROUGH_ROUNDS || round + 1 == MAX_ROUNDS {
                return;
            }
            let pay = if is_fine { bias.side * margin } else { 0.0 };
            let before = self.save(part);
            // Sweeps in several orders carry an improvement far, whichever way it has to travel.
            let value = |state: u32| self.values[state as usize].high;
            by_value.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
            if self.improve(problem, by_value.iter(), margin, pay, &mut bias.least_scale) {
                self.improve(problem, depth_first.iter(), margin, pay, &mut bias.least_scale);
                self.improve(problem, depth_first.iter().rev(), margin, pay, &mut bias.least_scale);
                meter.count(3 * before.len());
                self.undo_stuck(problem, part, &before);
            }
            let changed = self.changed_since(part, &before);
            if changed.is_empty() && bias.margin(0.0) <= margin {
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

    /// Solves the policy's equations by iterative refinement. Returns the margin, and whether every
    /// residual is within a quarter of it. If not, the values have no bias and the margin is coarse.
    /// `None` if the equations could not be solved at all.
    pub(super) fn evaluate(
        &mut self,
        problem: &Problem,
        part: Part,
        bias: Bias,
        doublings: &mut u32,
        meter: &mut Meter,
    ) -> Option<(f64, bool)> {
        let mut system = System::new(part.matrix(problem, &self.policy), *doublings);
        let mut previous = f64::INFINITY;
        for _ in 0..MAX_REFINEMENTS {
            let (residuals, worst, margin) = self.residuals(problem, part, bias);
            meter.count(residuals.len());
            *doublings = system.doublings();
            if worst <= margin / 4.0 {
                return Some((margin, true));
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
        let (rewards, ..) = self.residuals(problem, part, Bias { side: 0.0, ..bias });
        let values = system.solve(&rewards)?;
        for (state, &value) in part.members().zip(&values) {
            self.values[state] = finite(value.into(), value);
        }
        Some((256.0 * f64::EPSILON * largest(&values).min(HUGE), false))
    }

    /// The right side for a correction, the largest rise that it asks for, and the margin.
    fn residuals(&self, problem: &Problem, part: Part, bias: Bias) -> (Vec<f64>, f64, f64) {
        let (mut terms, mut scale) = (Vec::with_capacity(part.states.len()), 0.0);
        vectorized(
            #[inline(always)]
            || {
                for state in part.members() {
                    let choice = self.policy[state] as usize;
                    let advantage = Advantage::new(problem, state, choice, &self.values);
                    scale = larger(scale, advantage.scale);
                    terms.push((advantage.gain, advantage.leaving));
                }
            },
        );
        let margin = bias.margin(scale);
        let rises: Vec<f64> =
            terms.iter().map(|(gain, by)| gain / by + bias.side * margin).collect();
        let residuals = terms.iter().map(|(gain, by)| gain + bias.side * margin * by).collect();
        (residuals, largest(&rises), margin)
    }

    /// One Gauss-Seidel sweep, in which values only rise. Returns whether a choice changed.
    fn improve<'s>(
        &mut self,
        problem: &Problem,
        states: impl Iterator<Item = &'s u32>,
        margin: f64,
        pay: f64,
        least_scale: &mut f64,
    ) -> bool {
        let mut changed = false;
        vectorized(
            #[inline(always)]
            || {
                for state in states.map(|&state| state as usize) {
                    let old = self.policy[state];
                    let current = Advantage::new(problem, state, old as usize, &self.values);
                    let rise = self.choose(problem, state, current, margin, least_scale) + pay;
                    if rise > margin / 2.0 {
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
    fn choose(
        &mut self,
        problem: &Problem,
        state: usize,
        current: Advantage,
        margin: f64,
        least_scale: &mut f64,
    ) -> f64 {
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
                    *least_scale = larger(*least_scale, other.scale);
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
