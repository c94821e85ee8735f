//! The choice of method for a component that has cycles.

use mdp_model::observe::Stopped;

use super::anderson::Anderson;
use super::policy_iteration::PolicyIteration;
use super::sweep::Sweeper;
use super::value_iteration::{Allowance, iterate};
use super::{Aim, Equations, MOST_STEPS, Verdict, exits, window};
use crate::graph::{ChoiceGraph, NONE, has_an_end_component};
use crate::meter::Meter;
use crate::rows::RowIndexing as _;

/// Policy iteration costs about as much as this many sweeps, on a large component.
const SWEEPS: usize = 24;
/// Setting it up also costs about as much as this many transitions, which matters on a small one.
const SET_UP: usize = 10_000;
/// Sweeps get this many tries before their rate is judged.
const FIRST_SWEEPS: usize = 6;
/// With more choices a state than this, an evaluation costs less than a sweep.
const FEW_CHOICES: f64 = 3.0;
/// From this many states, steps are counted by evaluating the policy in hand, which is often the quickest.
const MANY_STATES: usize = 256;

/// Solves the components of one task in turn.
pub(super) struct Cyclic {
    aim: Aim,
    is_warm: bool,
    counts_steps: bool,
    anderson: Anderson,
}

/// The equations of one component, with the values and the policy of all states of their rows.
pub(super) struct Component<'a> {
    pub(super) equations: Equations<'a>,
    pub(super) values: &'a mut [f64],
    pub(super) policy: &'a mut [u32],
}

impl Cyclic {
    pub(super) fn new(aim: Aim, is_warm: bool, counts_steps: bool) -> Self {
        Self { aim, is_warm, counts_steps, anderson: Anderson::default() }
    }

    /// A choice that `is_free` is one that is not known to lose.
    pub(super) fn solve(
        &mut self,
        mut component: Component,
        is_free: &dyn Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Verdict, Stopped> {
        let equations = component.equations;
        if equations.states.is_empty() {
            return Ok(Verdict::Settled);
        }
        let is_known = equations.known();
        let is_a_grid = window::suits(equations, &is_known);
        let mut is_warm = self.is_warm;
        if !is_a_grid && let Some(is_settled) = self.by_sweeps(&mut component, &is_known, meter)? {
            if is_settled && self.is_credible(equations, component.values) {
                return Ok(Verdict::Settled);
            }
            is_warm = true;
        }
        // The other methods could spend long on a free loop. After quick sweeps, the proof finds it.
        if equations.discount == 1.0 && !self.counts_steps && has_a_free_loop(equations, is_free) {
            return Ok(Verdict::Irregular);
        }
        let Component { values, policy, .. } = component;
        let by_window = if is_a_grid {
            window::solve(equations, &is_known, self.aim, is_warm, values, meter)?
        } else {
            None
        };
        if is_a_grid && by_window.is_none() && equations.discount == 1.0 && !self.counts_steps {
            return Ok(Verdict::Irregular);
        }
        if let Some(is_settled) = by_window {
            let is_settled = is_settled && self.is_credible(equations, values);
            if self.counts_steps || !is_settled {
                equations.members().for_each(|state| policy[state] = NONE);
                Sweeper::plain(equations).sweep(equations.states, 0.0, values, policy);
            }
            if is_settled {
                return Ok(Verdict::Settled);
            }
            if self.aim.is_hasty {
                if !exits::plainly_leaves(equations, &is_known, policy) {
                    exits::head_for(&ChoiceGraph::new(equations.rows), &is_known, values, policy);
                }
                return Ok(Verdict::Unsettled);
            }
            is_warm = true;
        }
        self.by_policy_iteration(Component { equations, values, policy }, is_known, is_warm, meter)
    }

    /// Sweeps also seem to settle where a step is lost in the rounding of the values. Steps get no
    /// proof that would find this out.
    fn is_credible(&self, equations: Equations, values: &[f64]) -> bool {
        let is_huge = |state: usize| values[state].is_finite() && values[state].abs() > MOST_STEPS;
        !(self.counts_steps && equations.members().any(is_huge))
    }

    /// Whether plain sweeps settled, or `None` if they do not suit the `component`.
    fn by_sweeps(
        &mut self,
        component: &mut Component,
        is_known: &[bool],
        meter: &mut Meter,
    ) -> Result<Option<bool>, Stopped> {
        let Component { equations, ref mut values, ref mut policy } = *component;
        let count = equations.states.len();
        // Where runs cannot leave, sweeps converge only as fast as the discount shrinks.
        if count == is_known.len() || self.counts_steps && count >= MANY_STATES {
            return Ok(None);
        }
        let mut sweeper = Sweeper::plain(equations);
        if sweeper.is_wide() || sweeper.choices_per_state() > FEW_CHOICES && count >= MANY_STATES {
            return Ok(None);
        }
        if !self.is_warm {
            sweeper.start_low(is_known, values);
        }
        let allowance =
            Allowance { first_steps: FIRST_SWEEPS, steps: SWEEPS + SET_UP / sweeper.work() };
        let (smallest, largest) = equations.sizes(values);
        let mut needed = self.aim.residual(smallest, largest);
        let step = |values: &mut [f64]| {
            let sweep = sweeper.sweep(equations.states, needed / 2.0, values, policy);
            meter.count(count)?;
            needed = self.aim.residual(sweep.smallest, sweep.largest);
            Ok(if sweep.change == 0.0 { 0.0 } else { sweep.change / needed })
        };
        iterate(values, allowance, Some(&mut self.anderson), step).map(Some)
    }

    fn by_policy_iteration(
        &self,
        Component { equations, values, policy }: Component,
        mut is_known: Vec<bool>,
        is_warm: bool,
        meter: &mut Meter,
    ) -> Result<Verdict, Stopped> {
        let verdict = |is_settled| if is_settled { Verdict::Settled } else { Verdict::Unsettled };
        let unknown = |is_known: &[bool]| -> Vec<u32> {
            equations.states.iter().copied().filter(|&state| !is_known[state as usize]).collect()
        };
        if self.counts_steps && equations.members().any(|state| policy[state] == NONE) {
            Sweeper::plain(equations).sweep(equations.states, 0.0, values, policy);
        }
        // Sweeps may have found traps.
        equations.members().for_each(|state| is_known[state] = values[state] == f64::NEG_INFINITY);
        let states = &unknown(&is_known);
        if states.is_empty() {
            return Ok(Verdict::Settled);
        }
        let has_a_policy = states.iter().all(|&state| policy[state as usize] != NONE);
        if has_a_policy || equations.discount < 1.0 {
            let mut iteration =
                PolicyIteration::new(Equations { states, ..equations }, &is_known, self.aim);
            if equations.discount < 1.0 && !(is_warm && has_a_policy) {
                iteration.guess(values, policy);
            }
            if let Some(is_settled) = iteration.run(values, policy, meter)? {
                return Ok(verdict(is_settled));
            } else if equations.discount < 1.0 {
                return Ok(Verdict::Unsettled);
            }
        }

        // Without a discount, it needs a first policy that surely leaves the component.
        states.iter().for_each(|&state| values[state as usize] = 0.0);
        let graph = ChoiceGraph::new(equations.rows);
        if self.counts_steps {
            exits::head_surely_for(&graph, &mut is_known, values, policy);
        } else if !exits::head_for(&graph, &is_known, values, policy) {
            return Ok(Verdict::Irregular);
        }
        let states = &unknown(&is_known);
        if states.is_empty() {
            return Ok(Verdict::Settled);
        }
        let mut iteration =
            PolicyIteration::new(Equations { states, ..equations }, &is_known, self.aim);
        Ok(verdict(iteration.run(values, policy, meter)? == Some(true)))
    }
}

fn has_a_free_loop(equations: Equations, is_free: &dyn Fn(usize) -> bool) -> bool {
    let choices = equations.members().flat_map(|state| equations.rows.choices_of(state));
    let free: Vec<u32> =
        choices.filter(|&choice| is_free(choice)).map(|choice| choice as u32).collect();
    !free.is_empty() && has_an_end_component(equations.rows, &free)
}
