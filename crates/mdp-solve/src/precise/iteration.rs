//! Policy iteration in double-doubles, one strongly connected component at a time.
//!
//! A small margin is added to every reward, or taken from it. The values found are then just above or
//! just below the true ones, by enough that a proof can tell so from the sign of each residual.

use mdp_model::observe::Stopped;
use mdp_model::simd::vectorized;

use super::advantage::Advantage;
use super::estimate::{Accuracy, Estimate, MAX_REFINEMENTS, finite};
use super::leap::{Leaps, Round};
use super::margins::{Bias, Scale};
use super::policy::Subset;
use crate::double_double::DoubleDouble;
use crate::graph::{Components, NONE};
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Policy iteration ends long before this. The limit only guards against a cycle caused by rounding.
const MAX_ROUNDS: usize = 10_000;
/// How often a component may fail to evaluate its policy to the margin.
const MAX_ROUGH_ROUNDS: usize = 20;

/// Without refinement, a value is trusted to about this part of its scale.
const ROUGH_PRECISION: f64 = 64.0 * f64::EPSILON;

/// A rise is rounded to a double, so it is scaled by this to be sure not to overshoot. After a huge
/// loss, an overshoot would make a loop seem to gain.
const JUST_SHORT: f64 = 1.0 - 1e-12;

impl Estimate {
    /// Iterates until no choice can raise a value by half the margin, or it cannot get further.
    pub(super) fn optimize(
        &mut self,
        problem: &Problem,
        bias: Bias,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        self.scales.fill(Scale::default());
        let mut places = vec![NONE; problem.state_count()];
        let count = problem.state_count();
        let successors = |state| problem.mdp.next_of_state(state);
        for states in Components::among(count, 0..count as u32, successors).iter() {
            if let &[state] = states {
                vectorized(
                    #[inline(always)]
                    || self.optimize_alone(problem, state as usize, bias),
                );
                meter.count(1)?;
                continue;
            }
            // Equations are set up in the model's own order, which is kind to the cache.
            let mut ascending = states.to_vec();
            ascending.sort_unstable();
            (0..).zip(&ascending).for_each(|(place, &state)| places[state as usize] = place);
            let subset = Subset { states: &ascending, places: &places };
            self.optimize_part(problem, subset, states, bias, meter)?;
            states.iter().for_each(|&state| places[state as usize] = NONE);
        }
        Ok(())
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
            self.values[state] = finite(self.values[state] + DoubleDouble::from(rise), rise);
        }
    }

    fn optimize_part(
        &mut self,
        problem: &Problem,
        subset: Subset,
        depth_first: &[u32],
        bias: Bias,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        let (mut doublings, mut rough_rounds) = (0, 0);
        let mut leaps = Leaps::new();
        let mut by_value = subset.states.to_vec();
        for round in 0..MAX_ROUNDS {
            let Some(accuracy) = self.evaluate(problem, subset, bias, &mut doublings, meter)?
            else {
                break;
            };
            rough_rounds += usize::from(accuracy == Accuracy::Rough);
            if rough_rounds > MAX_ROUGH_ROUNDS || round + 1 == MAX_ROUNDS {
                break;
            }
            let mut achieved = bias;
            if accuracy == Accuracy::Rough {
                achieved.precision = ROUGH_PRECISION;
                achieved.side = 0.0;
            }
            let before = self.save(subset);
            // Sweeps in several orders carry an improvement far, whichever way it has to travel.
            let value = |state: u32| self.values[state as usize].high;
            by_value.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
            if self.improve(problem, by_value.iter(), achieved) {
                self.improve(problem, depth_first.iter(), achieved);
                self.improve(problem, depth_first.iter().rev(), achieved);
                meter.count(3 * before.len())?;
                self.undo_stuck(problem, subset, &before);
            }
            let changed = self.changed_since(subset, &before);
            if changed.is_empty()
                && !subset.members().any(|state| self.scales[state].is_too_small())
            {
                subset.members().zip(&before).for_each(|(state, old)| self.values[state] = old.1);
                break;
            }
            let round = Round { problem, subset, bias, number: round, doublings };
            leaps.follow(self, round, changed, meter)?;
        }
        Ok(())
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
                        self.values[state] =
                            finite(self.values[state] + DoubleDouble::from(rise), rise);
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
        let mut rise = current.rise();
        let mut to_beat = current.rise() + margin / 4.0;
        for choice in problem.mdp.choices_of(state).filter(|&choice| choice != old) {
            let shortfall = larger(0.0, -to_beat);
            if !Advantage::is_plainly_below(problem, state, choice, &self.values, shortfall) {
                let other = Advantage::new(problem, state, choice, &self.values);
                let uncertainty = other.error / other.leaving;
                if uncertainty > margin / 8.0
                    && (other.rise() - rise).abs() <= uncertainty + margin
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
