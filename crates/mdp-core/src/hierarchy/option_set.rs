//! Many options with fixed policies, kept sparsely.

use super::{HierarchyError, MarkovOption};
use crate::{ActionId, CompressedRows, FiniteMdp, ShapeError, StateId};

/// The action in each state where an option may start. It ends in any other state.
pub type OptionPolicy = Vec<(StateId, ActionId)>;

/// Named options of one model, each with a fixed policy over the states in which it may start.
/// An option ends in any other state.
///
/// Its size is that of the policies, whereas a [`MarkovOption`] has an entry for every state.
/// Accessors index like slices: they panic on an option or a state that is not of this set.
///
/// ```
/// use mdp_core::hierarchy::OptionSet;
/// use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
///
/// let mut corridor = MdpBuilder::new(3);
/// for cell in 0..2 {
///     corridor.action(StateId(cell), ActionId(0), [Outcome::new(StateId(cell + 1), 1.0, -1.0)])?;
/// }
/// let walk = vec![(StateId(0), ActionId(0)), (StateId(1), ActionId(0))];
/// let options = OptionSet::new(&corridor.build()?, [("to the end".to_owned(), walk)])?;
/// assert_eq!(options.starting_in(StateId(1)), [(0, ActionId(0))]);
/// assert_eq!(options.action(0, StateId(2)), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionSet {
    names: Vec<String>,
    policies: Vec<OptionPolicy>,
    by_state: CompressedRows<(u32, ActionId)>,
}

impl OptionSet {
    /// Takes each option's name and policy, in any order of states. An entry for a terminal state
    /// is dropped, since every option ends with the run.
    ///
    /// # Errors
    /// If a policy lists a state twice, a state that `mdp` lacks, or an action that is not offered.
    pub fn new(
        mdp: &FiniteMdp,
        options: impl IntoIterator<Item = (String, OptionPolicy)>,
    ) -> Result<Self, HierarchyError> {
        let (mut names, mut policies) = (Vec::new(), Vec::new());
        for (name, mut policy) in options {
            policy.retain(|&(state, _)| !(mdp.contains(state) && mdp.is_terminal(state)));
            policy.sort_unstable_by_key(|&(state, _)| state);
            let mut previous = None;
            for &(state, action) in &policy {
                if previous == Some(state) || mdp.find_choice(state, action).is_none() {
                    return Err(HierarchyError::OptionPolicy { name, state });
                }
                previous = Some(state);
            }
            names.push(name);
            policies.push(policy);
        }
        let entries = policies.iter().zip(0..).flat_map(|(policy, option)| {
            policy.iter().map(move |&(state, action)| (state.0, (option, action)))
        });
        let by_state = CompressedRows::from_pairs(mdp.state_count(), entries);
        Ok(Self { names, policies, by_state })
    }

    /// The number of options.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no option.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The number of states of the model.
    pub fn state_count(&self) -> usize {
        self.by_state.len()
    }

    /// The name of an `option`.
    pub fn name(&self, option: usize) -> &str {
        &self.names[option]
    }

    /// The states in which an `option` may start, ascending, each with its action.
    pub fn policy(&self, option: usize) -> &[(StateId, ActionId)] {
        &self.policies[option]
    }

    /// The options that may start in `state`, ascending, each with its action there.
    #[inline]
    pub fn starting_in(&self, state: StateId) -> &[(u32, ActionId)] {
        self.by_state.row(state.index())
    }

    /// What an `option` does in `state`, or `None` if it ends there.
    #[inline]
    pub fn action(&self, option: usize, state: StateId) -> Option<ActionId> {
        let row = self.starting_in(state);
        let found = row.binary_search_by_key(&option, |entry| entry.0 as usize);
        found.ok().map(|at| row[at].1)
    }

    /// One `option` with an entry for every state, as a hierarchy takes it.
    ///
    /// # Errors
    /// None in practice: the tables are made to one length.
    pub fn markov_option(&self, option: usize) -> Result<MarkovOption, ShapeError> {
        let mut actions = vec![None; self.state_count()];
        for &(state, action) in self.policy(option) {
            actions[state.index()] = Some(action);
        }
        MarkovOption::of_policy(actions)
    }
}
