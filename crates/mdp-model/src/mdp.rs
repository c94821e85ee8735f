//! The sparse finite MDP.

use std::ops::Range;

use crate::{ActionId, ModelError, StateId};

/// A finite Markov decision process in compressed sparse rows, valid by construction.
///
/// Each state offers its own subset of the actions, and a state that offers none is terminal. A pair
/// of a state and one of its actions is a [`Choice`]. Build a model with
/// [`MdpBuilder`](crate::MdpBuilder).
///
/// # Panics
/// Accessors index like slices: they panic on a state or choice that is not of this model.
/// [`Self::contains`] and [`Self::find_choice`] take any.
#[derive(Clone, Debug, PartialEq)]
pub struct FiniteMdp {
    /// State `s` owns the choices `first_choice[s]..first_choice[s + 1]`, in ascending order of action.
    pub(crate) first_choice: Vec<u32>,
    pub(crate) actions: Vec<ActionId>,
    /// Choice `c` owns the outcomes `first_outcome[c]..first_outcome[c + 1]`.
    pub(crate) first_outcome: Vec<u32>,
    pub(crate) next: Vec<StateId>,
    pub(crate) probabilities: Vec<f64>,
    pub(crate) rewards: Vec<f64>,
    pub(crate) action_count: usize,
    pub(crate) layout: u64,
    pub(crate) starts: Vec<(StateId, f64)>,
    /// Running sums of the probabilities in `starts`, for sampling by bisection.
    pub(crate) cumulative_starts: Vec<f64>,
}

/// The arrays of a [`FiniteMdp`], for inner loops and for handing to other libraries.
///
/// The builder has checked them: offsets start at 0, never fall and end at the length of what they
/// index, every next state exists, and every reward is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SparseRows<'a> {
    /// State `s` owns the choices `first_choice[s]..first_choice[s + 1]`.
    pub first_choice: &'a [u32],
    /// The action of each choice.
    pub actions: &'a [ActionId],
    /// Choice `c` owns the outcomes `first_outcome[c]..first_outcome[c + 1]`.
    pub first_outcome: &'a [u32],
    /// The next state of each outcome.
    pub next: &'a [StateId],
    /// The probability of each outcome. Those of a choice are positive, and sum to 1 up to rounding.
    pub probabilities: &'a [f64],
    /// The reward of each outcome.
    pub rewards: &'a [f64],
}

/// One possible result of an action.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outcome {
    /// The state that follows.
    pub next: StateId,
    /// The chance of this result.
    pub probability: f64,
    /// What this result pays.
    pub reward: f64,
}

impl Outcome {
    /// Moves to `next` with the given probability, and pays `reward`.
    pub const fn new(next: StateId, probability: f64, reward: f64) -> Self {
        Self { next, probability, reward }
    }
}

/// An action in a state, with its outcomes as three slices of one length.
///
/// Probabilities are positive and sum to 1 up to rounding. A next state may occur more than once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice<'a> {
    /// The position among all choices of the model, for tables over state-action pairs.
    pub index: usize,
    /// The action taken.
    pub action: ActionId,
    /// The next state of each outcome.
    pub next: &'a [StateId],
    /// The probability of each outcome.
    pub probabilities: &'a [f64],
    /// The reward of each outcome.
    pub rewards: &'a [f64],
}

impl<'a> Choice<'a> {
    /// The outcomes, in the order in which they were given.
    #[inline]
    pub fn outcomes(self) -> impl ExactSizeIterator<Item = Outcome> + Clone + 'a {
        let chances = self.next.iter().zip(self.probabilities);
        chances.zip(self.rewards).map(|((&next, &p), &reward)| Outcome::new(next, p, reward))
    }

    /// The mean of the immediate reward.
    #[inline]
    pub fn expected_reward(self) -> f64 {
        self.probabilities.iter().zip(self.rewards).map(|(p, reward)| p * reward).sum()
    }
}

impl FiniteMdp {
    /// The number of states, at least 1.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.first_choice.len() - 1
    }

    /// One more than the largest action that any state offers.
    #[inline]
    pub fn action_count(&self) -> usize {
        self.action_count
    }

    /// A fingerprint of which states offer which actions, whatever their outcomes.
    ///
    /// A table by choice fits only models of one layout. Equal counts do not show that: moving a
    /// maze's goal keeps them, and shifts the choices in between.
    #[inline]
    pub fn layout(&self) -> u64 {
        self.layout
    }

    /// The number of state-action pairs.
    #[inline]
    pub fn choice_count(&self) -> usize {
        self.actions.len()
    }

    /// The number of outcomes of all choices.
    #[inline]
    pub fn transition_count(&self) -> usize {
        self.next.len()
    }

    /// All states, ascending.
    #[inline]
    pub fn states(
        &self,
    ) -> impl ExactSizeIterator<Item = StateId> + DoubleEndedIterator + Clone + use<> {
        (0..self.state_count() as u32).map(StateId)
    }

    /// Whether `state` is one of this model's.
    #[inline]
    pub fn contains(&self, state: StateId) -> bool {
        state.index() < self.state_count()
    }

    /// Whether `state` offers no action, so that a run ends there.
    #[inline]
    pub fn is_terminal(&self, state: StateId) -> bool {
        self.choice_range(state).is_empty()
    }

    /// The indices of the choices of `state`.
    #[inline]
    pub fn choice_range(&self, state: StateId) -> Range<usize> {
        self.first_choice[state.index()] as usize..self.first_choice[state.index() + 1] as usize
    }

    /// The actions that `state` offers, ascending.
    #[inline]
    pub fn actions(&self, state: StateId) -> &[ActionId] {
        &self.actions[self.choice_range(state)]
    }

    /// The choices of `state`, in the order of [`Self::actions`].
    #[inline]
    pub fn choices(&self, state: StateId) -> impl ExactSizeIterator<Item = Choice<'_>> + Clone {
        self.choice_range(state).map(|index| self.choice(index))
    }

    /// The choice whose [`Choice::index`] is `index`.
    #[inline(always)]
    pub fn choice(&self, index: usize) -> Choice<'_> {
        let outcomes = self.first_outcome[index] as usize..self.first_outcome[index + 1] as usize;
        Choice {
            index,
            action: self.actions[index],
            next: &self.next[outcomes.clone()],
            probabilities: &self.probabilities[outcomes.clone()],
            rewards: &self.rewards[outcomes],
        }
    }

    /// The choice of `action` in `state`, if the model has both and the state offers the action.
    #[inline]
    pub fn find_choice(&self, state: StateId, action: ActionId) -> Option<Choice<'_>> {
        if !self.contains(state) {
            return None;
        }
        let offered = self.actions(state);
        // Most models offer every action everywhere, which needs no search.
        let offset = if offered.get(action.index()) == Some(&action) {
            action.index()
        } else {
            offered.binary_search(&action).ok()?
        };
        Some(self.choice(self.choice_range(state).start + offset))
    }

    /// The model as compressed sparse rows.
    #[inline(always)]
    pub fn sparse_rows(&self) -> SparseRows<'_> {
        SparseRows {
            first_choice: &self.first_choice,
            actions: &self.actions,
            first_outcome: &self.first_outcome,
            next: &self.next,
            probabilities: &self.probabilities,
            rewards: &self.rewards,
        }
    }

    /// The start states, ascending, with their probabilities. Empty if the model names no start.
    pub fn starts(&self) -> &[(StateId, f64)] {
        &self.starts
    }

    /// Replaces the start distribution. Weights are scaled to sum to 1, and repeated states add up.
    ///
    /// # Errors
    /// On an unknown state, a weight that is negative or not finite, or weights that are all 0.
    pub fn with_starts(
        mut self,
        weights: impl IntoIterator<Item = (StateId, f64)>,
    ) -> Result<Self, ModelError> {
        let mut weights: Vec<(StateId, f64)> = weights.into_iter().collect();
        for &(state, weight) in &weights {
            self.check_state(state)?;
            if !(weight.is_finite() && weight >= 0.0) {
                return Err(ModelError::StartWeight { state, weight });
            }
        }
        if !weights.is_empty() && weights.iter().all(|&(_, weight)| weight == 0.0) {
            return Err(ModelError::ZeroStartWeights);
        }
        weights.retain(|&(_, weight)| weight > 0.0);
        weights.sort_by_key(|&(state, _)| state);
        weights.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                kept.1 += later.1;
            }
            same
        });
        let total: f64 = weights.iter().map(|&(_, weight)| weight).sum();
        if !total.is_finite() {
            return Err(ModelError::StartWeight { state: weights[0].0, weight: total });
        }
        if !is_one_up_to_rounding(total, weights.len()) {
            weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
        let running_sums = weights.iter().scan(0.0, |sum, &(_, probability)| {
            *sum += probability;
            Some(*sum)
        });
        self.cumulative_starts = running_sums.collect();
        self.starts = weights;
        Ok(self)
    }

    /// Applies `change` to the reward of every outcome.
    ///
    /// # Errors
    /// If a new reward is not finite.
    pub fn map_rewards(mut self, change: impl Fn(f64) -> f64) -> Result<Self, ModelError> {
        self.rewards.iter_mut().for_each(|reward| *reward = change(*reward));
        for state in self.states() {
            for Choice { action, rewards, .. } in self.choices(state) {
                if let Some(&reward) = rewards.iter().find(|reward| !reward.is_finite()) {
                    return Err(ModelError::Reward { state, action, reward });
                }
            }
        }
        Ok(self)
    }

    /// Checks that `state` is one of this model's.
    ///
    /// # Errors
    /// If it is not.
    pub fn check_state(&self, state: StateId) -> Result<(), ModelError> {
        if !self.contains(state) {
            return Err(ModelError::UnknownState { state, state_count: self.state_count() });
        }
        Ok(())
    }
}

/// Whether a sum of `terms` probabilities is as near 1 as rescaling could bring it. Leaving such
/// sums alone means that a model which is built again from its own numbers keeps every bit.
pub(crate) fn is_one_up_to_rounding(sum: f64, terms: usize) -> bool {
    (sum - 1.0).abs() <= terms as f64 * f64::EPSILON
}
