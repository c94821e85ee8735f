//! One learner for many goals: equation 21.

use std::collections::BTreeMap;

use mdp_core::learn::LearnError;
use mdp_core::{FeatureTable, FiniteMdp, StateId};

use super::weights::{Rows, Table};
use super::{Agent, Rates};

/// The rates of the three terms that equation 21 adds to the table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GoalRates {
    /// FS: the state's fragment with the goal itself.
    pub fragment_by_goal: Rates,
    /// SF: the state itself with the goal's fragment.
    pub state_by_fragment: Rates,
    /// FF: the state's fragment with the goal's.
    pub fragment_by_fragment: Rates,
}

impl GoalRates {
    pub(super) fn check(self) -> Result<(), LearnError> {
        [self.fragment_by_goal, self.state_by_fragment, self.fragment_by_fragment]
            .into_iter()
            .try_for_each(Rates::check)
    }
}

/// An actor-critic over pairs of a state x and a goal g, which carries experience to new goals:
///
/// U(x, g) = uˢˢ(x, g) + Σᵢ πᵢ(x) uᶠˢ(i, g) + Σⱼ πⱼ(g) uˢᶠ(x, j) + Σᵢⱼ πᵢ(x) πⱼ(g) uᶠᶠ(i, j)
///
/// The actor has the same form. [`ActorCritic::goal_agent`](super::ActorCritic::goal_agent) builds it.
/// Memory grows with the goals that it has pursued, not with all that there are.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct GoalAgent {
    /// Holds every feature's weights, and the table and the rows of the current goal.
    agent: Agent,
    current: Option<StateId>,
    other_tables: BTreeMap<StateId, Table>,
    fragments: FeatureTable,
    rates: GoalRates,
    /// The rows of the blocks that do not depend on the goal.
    blocks: Rows,
    /// The first feature of each term.
    first_fs: BTreeMap<StateId, usize>,
    first_sf: usize,
    first_ff: usize,
}

impl GoalAgent {
    pub(super) fn new(
        mut agent: Agent,
        fragments: FeatureTable,
        rates: GoalRates,
    ) -> Result<Self, LearnError> {
        rates.check()?;
        let count = fragments.dimension();
        Ok(Self {
            first_sf: agent.features.add(fragments.state_count() * count, rates.state_by_fragment),
            first_ff: agent.features.add(count * count, rates.fragment_by_fragment),
            first_fs: BTreeMap::new(),
            blocks: agent.features.rows.clone(),
            other_tables: BTreeMap::new(),
            current: None,
            agent,
            fragments,
            rates,
        })
    }

    /// Turns to `goal`, whose task is `mdp`, and lends the agent that learns it. Coming back to a goal
    /// resumes where it was left.
    ///
    /// # Errors
    /// If the model has no such state, or has other states or actions than before.
    pub fn pursue(&mut self, goal: StateId, mdp: &FiniteMdp) -> Result<&mut Agent, LearnError> {
        if !self.agent.features.covers(mdp) {
            return Err(LearnError::OtherModel);
        }
        if !mdp.contains(goal) {
            return Err(LearnError::UnknownState(goal));
        }
        if self.current != Some(goal) {
            let table = self.other_tables.remove(&goal).unwrap_or_else(|| Table::new(mdp));
            let left = std::mem::replace(&mut self.agent.table, table);
            if let Some(previous) = self.current.replace(goal) {
                self.other_tables.insert(previous, left);
            }
            self.describe_states(goal, mdp);
        }
        self.agent.check(mdp)?;
        Ok(&mut self.agent)
    }

    fn describe_states(&mut self, goal: StateId, mdp: &FiniteMdp) {
        let (features, count) = (&mut self.agent.features, self.fragments.dimension());
        let first_fs = *self
            .first_fs
            .entry(goal)
            .or_insert_with(|| features.add(count, self.rates.fragment_by_goal));
        let of_goal = self.fragments.row(goal);
        features.set_rows(mdp.states(), |state, row| {
            self.blocks.of(state).iter().for_each(|&(feature, value)| row(feature, value));
            of_goal.for_each(|j, share| row(self.first_sf + state.index() * count + j, share));
            self.fragments.row(state).for_each(|i, share| {
                row(first_fs + i, share);
                of_goal.for_each(|j, goal_share| {
                    row(self.first_ff + i * count + j, share * goal_share)
                });
            });
        });
    }
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(GoalAgent {
    agent: Agent,
    current: Option<StateId>,
    other_tables: BTreeMap<StateId, Table>,
    fragments: FeatureTable,
    rates: GoalRates,
    blocks: Rows,
    first_fs: BTreeMap<StateId, usize>,
    first_sf: usize,
    first_ff: usize,
});

#[cfg(feature = "serde")]
impl GoalAgent {
    fn is_sound(&self) -> bool {
        let (states, count) = (self.fragments.state_count(), self.fragments.dimension());
        let features = self.agent.features.count();
        let has_room = |first: usize, rows: usize| {
            first.saturating_add(rows.saturating_mul(count)) <= features
        };
        self.rates.check().is_ok()
            && self.blocks.fit(states, features)
            && self.agent.features.rows.fit(states, features)
            && self.first_fs.values().all(|&first| has_room(first, 1))
            && has_room(self.first_sf, states)
            && has_room(self.first_ff, count)
    }
}
