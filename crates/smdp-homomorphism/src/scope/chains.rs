//! A hierarchy unrolled into a tree.

use mdp_core::hierarchy::{Hierarchy, TaskId};

use crate::HomomorphismError;

/// Shared tasks can double the chains at each level. Each chain costs a pass over the model.
const MOST_CHAINS: usize = 100_000;

/// Every chain of calls from one task down to a task that is no primitive, by number.
pub(super) struct Chains(Vec<Chain>);

struct Chain {
    last: TaskId,
    /// The chain without its last task, and that task's position among its parent's children.
    caller: Option<(usize, usize)>,
    /// For each child of the last task, the chain that goes on to it, unless it is a primitive.
    longer: Vec<Option<usize>>,
}

impl Chains {
    /// The chain of the top task alone.
    pub(super) const TOP: usize = 0;

    pub(super) fn below(hierarchy: &Hierarchy, top: TaskId) -> Result<Self, HomomorphismError> {
        let mut chains = vec![Chain { last: top, caller: None, longer: Vec::new() }];
        let mut at = 0;
        while at < chains.len() {
            for (position, &child) in hierarchy.children(chains[at].last).iter().enumerate() {
                let mut longer = None;
                if hierarchy.task(child).action().is_none() {
                    longer = Some(chains.len());
                    let caller = Some((at, position));
                    chains.push(Chain { last: child, caller, longer: Vec::new() });
                }
                chains[at].longer.push(longer);
            }
            if chains.len() > MOST_CHAINS {
                return Err(HomomorphismError::TooManyChains(MOST_CHAINS));
            }
            at += 1;
        }
        Ok(Self(chains))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The last task of `chain`.
    pub(super) fn task(&self, chain: usize) -> TaskId {
        self.0[chain].last
    }

    pub(super) fn caller(&self, chain: usize) -> Option<(usize, usize)> {
        self.0[chain].caller
    }

    /// The chain that goes on to the child at `position`, unless that is a primitive.
    pub(super) fn through(&self, chain: usize, position: usize) -> Option<usize> {
        self.0[chain].longer[position]
    }

    /// The chains that are one call longer.
    pub(super) fn longer(&self, chain: usize) -> impl Iterator<Item = usize> {
        self.0[chain].longer.iter().flatten().copied()
    }
}
