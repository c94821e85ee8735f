//! The peaks of betweenness, and options that lead to them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use mdp_core::hierarchy::OptionPolicy;
use mdp_core::observe::{Observer, Stopped};
use mdp_core::{CompressedRows, FiniteMdp, Seed, StateId};

use crate::graph::{reversed, successors};
use crate::subgoal::{policy_towards, solve_each};
use crate::{DiscoveryError, betweenness};

/// Shares are compared on a grid of this many steps, so that symmetric states tie despite rounding.
const GRID: f64 = (1_u64 << 40) as f64;

/// A share on that grid, and then the earlier state.
type Rank = (u64, Reverse<StateId>);

/// A state that more shortest paths cross than any state near it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bottleneck {
    /// The state.
    pub state: StateId,
    /// Its [`betweenness`].
    pub betweenness: f64,
}

/// The states whose [`betweenness`] is above the mean and above that of each neighbour, from the
/// highest down. Of states that tie, the first counts. Of peaks two steps apart only the higher
/// counts, since the cells on both sides of a door are each a little above the door itself.
///
/// # Errors
/// If `observer` stops the work.
pub fn bottlenecks(
    mdp: &FiniteMdp,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Vec<Bottleneck>, Stopped> {
    let shares = betweenness(mdp, seed, observer)?;
    let on_grid = |share: f64| (share * GRID).round() as u64;
    let rank = |state: StateId| (on_grid(shares[state.index()]), Reverse(state));
    let graph = successors(mdp);
    let ranks = Vec::from_iter(mdp.states().map(|state| Some(rank(state))));
    let summits = local_maxima(&graph, &ranks, 1);
    let mean = on_grid(shares.iter().sum::<f64>() / shares.len() as f64);
    let mut peaks = Vec::from_iter(local_maxima(&graph, &summits, 2).into_iter().flatten());
    peaks.retain(|&(share, _)| share > mean);
    peaks.sort_unstable_by(|a, b| b.cmp(a));
    let bottleneck =
        |(_, Reverse(state)): Rank| Bottleneck { state, betweenness: shares[state.index()] };
    Ok(peaks.into_iter().map(bottleneck).collect())
}

/// The `ranks` that no other within `steps` moves exceeds, with `None` in place of the rest.
fn local_maxima(
    graph: &CompressedRows<u32>,
    ranks: &[Option<Rank>],
    steps: usize,
) -> Vec<Option<Rank>> {
    let mut best = ranks.to_vec();
    for _ in 0..steps {
        best = best_beside(graph, &best);
    }
    ranks.iter().zip(best).map(|(&own, best)| if own == best { own } else { None }).collect()
}

/// For each state, the highest of the `ranks` of it and its neighbours either way.
fn best_beside(graph: &CompressedRows<u32>, ranks: &[Option<Rank>]) -> Vec<Option<Rank>> {
    let mut best = ranks.to_vec();
    for (from, row) in graph.iter().enumerate() {
        for to in row.iter().map(|&to| to as usize) {
            best[from] = best[from].max(ranks[to]);
            best[to] = best[to].max(ranks[from]);
        }
    }
    best
}

/// For each of the `subgoals`, the policy that leads to it from the states that can reach it without
/// crossing another. Those other subgoals are among the states, so that the options chain.
///
/// # Errors
/// On a state that `mdp` lacks, if the solver fails, or if `observer` stops the work.
pub fn options_to(
    mdp: &FiniteMdp,
    subgoals: &[StateId],
    observer: &dyn Observer,
) -> Result<Vec<OptionPolicy>, DiscoveryError> {
    subgoals.iter().try_for_each(|&subgoal| mdp.check_state(subgoal))?;
    let predecessors = reversed(&successors(mdp));
    let barriers = BTreeSet::from_iter(subgoals.iter().copied());
    solve_each(subgoals, observer, |&subgoal| {
        let mut is_seen = vec![false; mdp.state_count()];
        is_seen[subgoal.index()] = true;
        let (mut region, mut open) = (Vec::new(), vec![subgoal]);
        while let Some(next) = open.pop() {
            for state in predecessors.row(next.index()).iter().copied().map(StateId) {
                if std::mem::replace(&mut is_seen[state.index()], true) {
                    continue;
                }
                region.push(state);
                if !barriers.contains(&state) {
                    open.push(state);
                }
            }
        }
        region.sort_unstable();
        policy_towards(mdp, &region, |next| next == subgoal)
    })
}
