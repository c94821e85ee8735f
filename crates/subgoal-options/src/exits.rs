//! Options from each region into each of its neighbours.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::hierarchy::OptionPolicy;
use mdp_core::observe::Observer;
use mdp_core::{FiniteMdp, StateId};

use crate::DiscoveryError;
use crate::subgoal::{policy_towards, solve_each};

/// An option that leaves one region for another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// The region in which it starts.
    pub from: usize,
    /// The region that it heads for.
    pub to: usize,
    /// Its action in each state of `from` that has a way to `to` within the region.
    pub policy: OptionPolicy,
}

/// An option for each pair of regions where a step can lead from the first into the second, in
/// ascending order of the pairs. `region_of` gives each state's region, if it is in one.
///
/// # Errors
/// Unless there is one entry for each state, if the solver fails, or if `observer` stops the work.
pub fn exits(
    mdp: &FiniteMdp,
    region_of: &[Option<usize>],
    observer: &dyn Observer,
) -> Result<Vec<Exit>, DiscoveryError> {
    if region_of.len() != mdp.state_count() {
        return Err(DiscoveryError::Regions {
            expected: mdp.state_count(),
            found: region_of.len(),
        });
    }
    let mut members = BTreeMap::<usize, Vec<StateId>>::new();
    let mut pairs = BTreeSet::new();
    for state in mdp.states() {
        let Some(from) = region_of[state.index()] else { continue };
        members.entry(from).or_default().push(state);
        for next in mdp.choices(state).flat_map(|choice| choice.next) {
            if let Some(to) = region_of[next.index()].filter(|&to| to != from) {
                pairs.insert((from, to));
            }
        }
    }
    let pairs = Vec::from_iter(pairs);
    let policies = solve_each(&pairs, observer, |&(from, to)| {
        policy_towards(mdp, &members[&from], |next| region_of[next.index()] == Some(to))
    })?;
    let found = pairs.into_iter().zip(policies).filter(|(_, policy)| !policy.is_empty());
    Ok(found.map(|((from, to), policy)| Exit { from, to, policy }).collect())
}
