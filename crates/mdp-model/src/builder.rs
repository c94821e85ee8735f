//! Checked construction of a [`FiniteMdp`].

use crate::error::MAX_COUNT;
use crate::mdp::is_one_up_to_rounding;
use crate::{ActionId, FiniteMdp, ModelError, Outcome, StateId};

/// How far the probabilities of an action may miss 1. Within it they are rescaled.
const SUM_TOLERANCE: f64 = 1e-9;

/// Collects the actions of a [`FiniteMdp`], in any order.
///
/// Ascending order of state and action is the cheapest: any other costs one copy of the model.
#[derive(Clone, Debug)]
pub struct MdpBuilder {
    state_count: usize,
    owners: Vec<StateId>,
    actions: Vec<ActionId>,
    first_outcome: Vec<u32>,
    next: Vec<StateId>,
    probabilities: Vec<f64>,
    rewards: Vec<f64>,
}

impl MdpBuilder {
    /// A model of `state_count` states, all terminal until they are given actions.
    pub fn new(state_count: usize) -> Self {
        Self {
            state_count,
            owners: Vec::new(),
            actions: Vec::new(),
            first_outcome: vec![0],
            next: Vec::new(),
            probabilities: Vec::new(),
            rewards: Vec::new(),
        }
    }

    /// Makes room for so many more state-action pairs and outcomes.
    pub fn reserve(&mut self, choices: usize, outcomes: usize) {
        self.owners.reserve_exact(choices);
        self.actions.reserve_exact(choices);
        self.first_outcome.reserve_exact(choices);
        self.next.reserve_exact(outcomes);
        self.probabilities.reserve_exact(outcomes);
        self.rewards.reserve_exact(outcomes);
    }

    /// Offers `action` in `state`. Outcomes of probability 0 are dropped.
    ///
    /// # Errors
    /// On an unknown state, a reward that is not finite, or probabilities that are negative or miss
    /// 1 by more than 1e-9. The builder is then as it was before the call.
    pub fn action(
        &mut self,
        state: StateId,
        action: ActionId,
        outcomes: impl IntoIterator<Item = Outcome>,
    ) -> Result<&mut Self, ModelError> {
        let first = self.next.len();
        if let Err(error) = self.push_outcomes(state, action, outcomes) {
            self.next.truncate(first);
            self.probabilities.truncate(first);
            self.rewards.truncate(first);
            return Err(error);
        }
        self.owners.push(state);
        self.actions.push(action);
        self.first_outcome.push(self.next.len() as u32);
        Ok(self)
    }

    /// The finished model, with no start distribution: see [`FiniteMdp::with_starts`].
    ///
    /// # Errors
    /// If there is no state, or a state was given one action twice.
    pub fn build(mut self) -> Result<FiniteMdp, ModelError> {
        match self.state_count {
            0 => return Err(ModelError::NoStates),
            count if count > MAX_COUNT => return Err(ModelError::TooLarge),
            _ => {}
        }
        if !(0..self.owners.len()).is_sorted_by_key(|choice| self.key(choice)) {
            self = self.sorted();
        }
        if let Some(repeat) = (1..self.owners.len()).find(|&c| self.key(c - 1) == self.key(c)) {
            let (state, action) = self.key(repeat);
            return Err(ModelError::RepeatedAction { state, action });
        }

        let mut first_choice = vec![0; self.state_count + 1];
        self.owners.iter().for_each(|owner| first_choice[owner.index() + 1] += 1);
        for state in 0..self.state_count {
            first_choice[state + 1] += first_choice[state];
        }
        let layout = layout(&first_choice, &self.actions);
        Ok(FiniteMdp {
            first_choice,
            layout,
            action_count: self.actions.iter().max().map_or(0, |action| action.index() + 1),
            actions: self.actions,
            first_outcome: self.first_outcome,
            next: self.next,
            probabilities: self.probabilities,
            rewards: self.rewards,
            starts: Vec::new(),
            cumulative_starts: Vec::new(),
        })
    }

    fn push_outcomes(
        &mut self,
        state: StateId,
        action: ActionId,
        outcomes: impl IntoIterator<Item = Outcome>,
    ) -> Result<(), ModelError> {
        self.check_state(state)?;
        let first = self.next.len();
        for Outcome { next, probability, reward } in outcomes {
            self.check_state(next)?;
            if !(0.0..=1.0 + SUM_TOLERANCE).contains(&probability) {
                return Err(ModelError::Probability { state, action, probability });
            }
            if !reward.is_finite() {
                return Err(ModelError::Reward { state, action, reward });
            }
            if probability > 0.0 {
                self.next.push(next);
                self.probabilities.push(probability);
                self.rewards.push(reward);
            }
        }
        let added = &mut self.probabilities[first..];
        let sum = added.iter().fold(0.0, |sum, probability| sum + probability);
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            return Err(ModelError::ProbabilitySum { state, action, sum });
        }
        if !is_one_up_to_rounding(sum, added.len()) {
            added.iter_mut().for_each(|probability| *probability /= sum);
        }
        if self.next.len() > MAX_COUNT { Err(ModelError::TooLarge) } else { Ok(()) }
    }

    #[inline]
    fn check_state(&self, state: StateId) -> Result<(), ModelError> {
        let state_count = self.state_count;
        if state.index() >= state_count {
            return Err(ModelError::UnknownState { state, state_count });
        }
        Ok(())
    }

    fn key(&self, choice: usize) -> (StateId, ActionId) {
        (self.owners[choice], self.actions[choice])
    }

    fn sorted(&self) -> Self {
        let mut order: Vec<u32> = (0..self.owners.len() as u32).collect();
        order.sort_by_key(|&choice| self.key(choice as usize));
        let mut sorted = Self::new(self.state_count);
        sorted.reserve(order.len(), self.next.len());
        for choice in order.into_iter().map(|choice| choice as usize) {
            let outcomes =
                self.first_outcome[choice] as usize..self.first_outcome[choice + 1] as usize;
            sorted.owners.push(self.owners[choice]);
            sorted.actions.push(self.actions[choice]);
            sorted.next.extend_from_slice(&self.next[outcomes.clone()]);
            sorted.probabilities.extend_from_slice(&self.probabilities[outcomes.clone()]);
            sorted.rewards.extend_from_slice(&self.rewards[outcomes]);
            sorted.first_outcome.push(sorted.next.len() as u32);
        }
        sorted
    }
}

impl FiniteMdp {
    /// A copy in which the `goals` are terminal.
    ///
    /// # Errors
    /// On an unknown state.
    pub fn with_goals(&self, goals: &[StateId]) -> Result<Self, ModelError> {
        let mut is_goal = vec![false; self.state_count()];
        for &goal in goals {
            self.check_state(goal)?;
            is_goal[goal.index()] = true;
        }
        let mut builder = MdpBuilder::new(self.state_count());
        builder.reserve(self.choice_count(), self.transition_count());
        for state in self.states().filter(|state| !is_goal[state.index()]) {
            for choice in self.choices(state) {
                builder.action(state, choice.action, choice.outcomes())?;
            }
        }
        builder.build()?.with_starts(self.starts.iter().copied())
    }
}

/// FNV-1a by words. Stored agents hold it, so it must be the same in every version.
pub(crate) fn layout(first_choice: &[u32], actions: &[ActionId]) -> u64 {
    let words = first_choice.iter().copied().chain(actions.iter().map(|action| action.0));
    words.fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
        (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
    })
}
