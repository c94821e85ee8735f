//! Evaluation of a policy in the order of its own graph.
//!
//! Under one policy most states lie on no cycle, even where the model is strongly connected. Each of
//! those takes one backup, and only the rest need a linear solver.

use mdp_model::observe::Stopped;

use super::cycles::Cycles;
use crate::fast::equations::{Equations, repeated};
use crate::graph::Components;
use crate::meter::Meter;
use crate::rows::RowIndexing as _;

/// Ordering a state and backing it up cost about as much as this many transitions in a sweep.
const WORK_FOR_A_STATE: usize = 32;

/// How far an evaluation is to go, and how far it went.
pub(super) struct Effort {
    /// The residual that it must reach.
    pub(super) accuracy: f64,
    /// It goes on towards this one while it has work to `spare`, since that may save a round.
    pub(super) finest: f64,
    pub(super) spare: usize,
    /// Whether a rough result is better than elimination, since the policy will change anyway.
    pub(super) may_stop_short: bool,
    /// What it cost, in transitions.
    pub(super) work: usize,
    /// The largest residual that is left, or 0 where only rounding is.
    pub(super) residual: f64,
}

/// Brings the residuals of `policy` down. False if the policy does not end its runs, or the linear
/// solver failed.
pub(super) fn evaluate(
    equations: Equations,
    cycles: &mut Cycles,
    policy: &[u32],
    effort: &mut Effort,
    values: &mut [f64],
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    let Equations { rows, rewards, discount, states } = equations;
    let successors = |state: usize| rows.next_of(policy[state] as usize);
    let components = Components::among(rows.state_count(), states.iter().copied(), successors);
    effort.work += WORK_FOR_A_STATE * states.len();
    effort.spare += effort.work / 2;
    for members in components.iter() {
        if let &[state] = members {
            let state = state as usize;
            let choice = policy[state] as usize;
            let old = std::mem::replace(&mut values[state], f64::NAN);
            let value = repeated(rows, discount, state, choice, rewards[choice], values);
            values[state] = value.unwrap_or(old);
            if value.is_none() {
                return Ok(false);
            }
            effort.work += 2 * rows.outcomes_of(choice).len();
            continue;
        }
        if !cycles.solve(equations, members, policy, effort, values, meter)? {
            return Ok(false);
        }
    }
    meter.count(states.len())?;
    Ok(true)
}
