//! Policies that leave a component. Its exits are the known states of finite value.

use super::Equations;
use crate::graph::{ChoiceGraph, EndComponents, NONE, traps};
use crate::rows::RowIndexing as _;

/// True if a few passes show that the `policy` can lead every state to a known one. That is much
/// cheaper than a search backwards.
pub(super) fn plainly_leaves(equations: Equations, is_known: &[bool], policy: &[u32]) -> bool {
    /// Each pass must settle at least one in this many of the states that remain.
    const PROGRESS: usize = 8;
    let mut reached = is_known.to_vec();
    let mut open = equations.states.to_vec();
    while !open.is_empty() {
        let before = open.len();
        open.retain(|&state| {
            let choice = policy[state as usize];
            let leads_on = choice != NONE && equations.rows.leads_to(choice as usize, &reached);
            reached[state as usize] = leads_on;
            !leads_on
        });
        if (before - open.len()) * PROGRESS < before {
            return false;
        }
        open.reverse();
    }
    true
}

/// Makes the `policy` head for an exit without a risk of −∞, and keeps it where it does so already.
/// False if some state cannot reach one.
pub(super) fn head_for(
    graph: &ChoiceGraph,
    is_known: &[bool],
    values: &[f64],
    policy: &mut [u32],
) -> bool {
    let has_a_trap = values.contains(&f64::NEG_INFINITY);
    let is_safe = |choice: usize| {
        !has_a_trap
            || graph.rows.next_of(choice).iter().all(|next| values[next.index()].is_finite())
    };
    let mut reached = is_known.to_vec();
    if std::iter::zip(is_known, &*policy).any(|(&is_known, &choice)| !is_known && choice != NONE) {
        let old = policy.to_vec();
        let is_kept = |choice: usize| old[graph.owner(choice)] == choice as u32 && is_safe(choice);
        graph.attract(&mut reached, policy, is_kept);
    }
    if reached.contains(&false) {
        graph.attract(&mut reached, policy, is_safe);
    }
    !reached.contains(&false)
}

/// The same, but the states that cannot be sure to reach an exit become known, and worth −∞.
pub(super) fn head_surely_for(
    graph: &ChoiceGraph,
    is_known: &mut [bool],
    values: &mut [f64],
    policy: &mut [u32],
) {
    // Most traps show without the search for end components, which costs much more.
    give_up_traps(graph, &EndComponents::none(graph), is_known, values, policy);
    if !head_for(graph, is_known, values, policy) {
        let loops = EndComponents::new(graph, vec![true; graph.rows.choice_count()]);
        give_up_traps(graph, &loops, is_known, values, policy);
        head_for(graph, is_known, values, policy);
    }
}

fn give_up_traps(
    graph: &ChoiceGraph,
    loops: &EndComponents,
    is_known: &mut [bool],
    values: &mut [f64],
    policy: &mut [u32],
) {
    let (doomed, _) = traps(graph, loops, |state| is_known[state] && values[state].is_finite());
    for state in (0..doomed.len()).filter(|&state| doomed[state]) {
        is_known[state] = true;
        values[state] = f64::NEG_INFINITY;
        policy[state] = NONE;
    }
}
