//! Checked construction of a [`FiniteMdp`].

use crate::error::MAX_COUNT;
use crate::mdp::is_one_up_to_rounding;
use crate::{ActionId, FiniteMdp, ModelError, Outcome, StateId, parallel};

/// How far the probabilities of an action may miss 1. Within it they are rescaled.
const SUM_TOLERANCE: f64 = 1e-9;
/// A thread checks this many choices at a time, so that their outcomes stay in its cache.
const CHOICES_IN_A_PIECE: usize = 1 << 13;

/// Collects the actions of a [`FiniteMdp`], in any order.
///
/// Ascending order of state and action is the cheapest: any other costs one copy of the model.
#[derive(Clone, Debug)]
pub struct MdpBuilder {
    state_count: usize,
    columns: Columns,
}

/// The choices of a model, in any order, and their outcomes as one array for each field.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    /// The state of each choice.
    pub states: Vec<StateId>,
    /// The action of each choice.
    pub actions: Vec<ActionId>,
    /// Choice `c` owns the outcomes `first_outcome[c]..first_outcome[c + 1]`.
    pub first_outcome: Vec<u32>,
    /// The next state of each outcome.
    pub next: Vec<StateId>,
    /// The probability of each outcome.
    pub probabilities: Vec<f64>,
    /// The reward of each outcome.
    pub rewards: Vec<f64>,
}

impl Columns {
    /// No choices yet, and room for so many `choices` and `outcomes`.
    pub fn with_capacity(choices: usize, outcomes: usize) -> Self {
        let mut first_outcome = Vec::with_capacity(choices + 1);
        first_outcome.push(0);
        Self {
            states: Vec::with_capacity(choices),
            actions: Vec::with_capacity(choices),
            first_outcome,
            next: Vec::with_capacity(outcomes),
            probabilities: Vec::with_capacity(outcomes),
            rewards: Vec::with_capacity(outcomes),
        }
    }

    /// Whether the lengths and the offsets of the arrays agree.
    pub fn fit_together(&self) -> bool {
        let Self { states, actions, first_outcome, next, probabilities, rewards } = self;
        actions.len() == states.len()
            && first_outcome.len() == states.len() + 1
            && first_outcome[0] == 0
            && first_outcome[states.len()] as usize == next.len()
            && first_outcome.is_sorted()
            && probabilities.len() == next.len()
            && rewards.len() == next.len()
    }

    fn key(&self, choice: usize) -> (StateId, ActionId) {
        (self.states[choice], self.actions[choice])
    }

    fn sorted(&self) -> Self {
        let mut order: Vec<u32> = (0..self.states.len() as u32).collect();
        order.sort_by_key(|&choice| self.key(choice as usize));
        let mut sorted = Self::with_capacity(order.len(), self.next.len());
        for choice in order.into_iter().map(|choice| choice as usize) {
            let outcomes =
                self.first_outcome[choice] as usize..self.first_outcome[choice + 1] as usize;
            sorted.states.push(self.states[choice]);
            sorted.actions.push(self.actions[choice]);
            sorted.next.extend_from_slice(&self.next[outcomes.clone()]);
            sorted.probabilities.extend_from_slice(&self.probabilities[outcomes.clone()]);
            sorted.rewards.extend_from_slice(&self.rewards[outcomes]);
            sorted.first_outcome.push(sorted.next.len() as u32);
        }
        sorted
    }
}

impl MdpBuilder {
    /// A model of `state_count` states, all terminal until they are given actions.
    pub fn new(state_count: usize) -> Self {
        Self { state_count, columns: Columns::with_capacity(0, 0) }
    }

    /// A model of `state_count` states with these choices. The arrays become the model's own, so
    /// a large one is not copied.
    ///
    /// # Errors
    /// As [`Self::action`], and also on a probability of 0, or if the arrays do not fit together.
    pub fn from_columns(state_count: usize, columns: Columns) -> Result<Self, ModelError> {
        if !columns.fit_together() {
            return Err(ModelError::Columns);
        }
        let Columns { states, actions, first_outcome, next, mut probabilities, rewards } = columns;
        if next.len() > MAX_COUNT {
            return Err(ModelError::TooLarge);
        }
        let mut pieces = Vec::new();
        let mut rest = &mut probabilities[..];
        for choices in parallel::ranges(states.len(), CHOICES_IN_A_PIECE) {
            let length = (first_outcome[choices.end] - first_outcome[choices.start]) as usize;
            let (own, later) = rest.split_at_mut(length);
            pieces.push((choices, own));
            rest = later;
        }
        let results = parallel::map(pieces, |(choices, probabilities)| {
            let first = first_outcome[choices.start] as usize;
            let next = &next[first..][..probabilities.len()];
            let rewards = &rewards[first..][..probabilities.len()];
            // Without early exits these loops use vector instructions, and seldom find a fault.
            let are_sound = (next.iter().fold(0, |most, next| next.0.max(most)) as usize)
                < state_count
                && probabilities.iter().fold(true, |all, &p| all & (p > 0.0) & (p <= 1.0))
                && rewards.iter().fold(true, |all, reward| all & reward.is_finite());
            for choice in choices {
                let (state, action) = (states[choice], actions[choice]);
                let check = Check::new(state_count, state, action)?;
                let own = first_outcome[choice] as usize - first
                    ..first_outcome[choice + 1] as usize - first;
                if !are_sound {
                    for at in own.clone() {
                        let probability = probabilities[at];
                        check.outcome(Outcome::new(next[at], probability, rewards[at]))?;
                        if probability == 0.0 {
                            return Err(ModelError::Probability { state, action, probability });
                        }
                    }
                }
                check.rescale(&mut probabilities[own])?;
            }
            Ok(())
        });
        results.into_iter().collect::<Result<(), _>>()?;
        let columns = Columns { states, actions, first_outcome, next, probabilities, rewards };
        Ok(Self { state_count, columns })
    }

    /// Makes room for so many more state-action pairs and outcomes.
    pub fn reserve(&mut self, choices: usize, outcomes: usize) {
        self.columns.states.reserve_exact(choices);
        self.columns.actions.reserve_exact(choices);
        self.columns.first_outcome.reserve_exact(choices);
        self.columns.next.reserve_exact(outcomes);
        self.columns.probabilities.reserve_exact(outcomes);
        self.columns.rewards.reserve_exact(outcomes);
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
        let first = self.columns.next.len();
        if let Err(error) = self.push_outcomes(state, action, outcomes) {
            self.columns.next.truncate(first);
            self.columns.probabilities.truncate(first);
            self.columns.rewards.truncate(first);
            return Err(error);
        }
        self.columns.states.push(state);
        self.columns.actions.push(action);
        self.columns.first_outcome.push(self.columns.next.len() as u32);
        Ok(self)
    }

    /// The finished model, with no start distribution: see [`FiniteMdp::with_starts`].
    ///
    /// # Errors
    /// If there is no state, or a state was given one action twice.
    pub fn build(self) -> Result<FiniteMdp, ModelError> {
        let Self { state_count, mut columns } = self;
        match state_count {
            0 => return Err(ModelError::NoStates),
            count if count > MAX_COUNT => return Err(ModelError::TooLarge),
            _ => {}
        }
        let keys = columns.states.iter().zip(&columns.actions);
        let keys = keys.map(|(state, action)| u64::from(state.0) << 32 | u64::from(action.0));
        if !keys.is_sorted_by(|a, b| a < b) {
            columns = columns.sorted();
            let repeats = |&choice: &usize| columns.key(choice - 1) == columns.key(choice);
            if let Some(repeat) = (1..columns.states.len()).find(repeats) {
                let (state, action) = columns.key(repeat);
                return Err(ModelError::RepeatedAction { state, action });
            }
        }
        let Columns { states, actions, first_outcome, next, probabilities, rewards } = columns;

        // A state's last choice writes its end, and a terminal state takes the end before it.
        let mut first_choice = vec![0; state_count + 1];
        states.iter().zip(1..).for_each(|(state, end)| first_choice[state.index() + 1] = end);
        let mut end = 0;
        for first in &mut first_choice {
            end = end.max(*first);
            *first = end;
        }
        let layout = layout(&first_choice, &actions);
        let last_action = actions.iter().map(|action| action.0).reduce(u32::max);
        Ok(FiniteMdp {
            first_choice,
            layout,
            action_count: last_action.map_or(0, |last| last as usize + 1),
            actions,
            first_outcome,
            next,
            probabilities,
            rewards,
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
        let check = Check::new(self.state_count, state, action)?;
        let first = self.columns.next.len();
        for outcome in outcomes {
            check.outcome(outcome)?;
            if outcome.probability > 0.0 {
                self.columns.next.push(outcome.next);
                self.columns.probabilities.push(outcome.probability);
                self.columns.rewards.push(outcome.reward);
            }
        }
        check.rescale(&mut self.columns.probabilities[first..])?;
        if self.columns.next.len() > MAX_COUNT { Err(ModelError::TooLarge) } else { Ok(()) }
    }
}

/// The rules that the outcomes of one choice must meet.
#[derive(Clone, Copy)]
struct Check {
    state_count: usize,
    state: StateId,
    action: ActionId,
}

impl Check {
    #[inline]
    fn new(state_count: usize, state: StateId, action: ActionId) -> Result<Self, ModelError> {
        let check = Self { state_count, state, action };
        check.exists(state)?;
        Ok(check)
    }

    #[inline]
    fn exists(self, state: StateId) -> Result<(), ModelError> {
        if state.index() >= self.state_count {
            return Err(ModelError::UnknownState { state, state_count: self.state_count });
        }
        Ok(())
    }

    #[inline]
    fn outcome(self, Outcome { next, probability, reward }: Outcome) -> Result<(), ModelError> {
        let Self { state, action, .. } = self;
        self.exists(next)?;
        if !(0.0..=1.0 + SUM_TOLERANCE).contains(&probability) {
            return Err(ModelError::Probability { state, action, probability });
        }
        if !reward.is_finite() {
            return Err(ModelError::Reward { state, action, reward });
        }
        Ok(())
    }

    /// Makes the `probabilities` sum to 1, if they nearly do.
    #[inline(always)]
    fn rescale(self, probabilities: &mut [f64]) -> Result<(), ModelError> {
        let sum = probabilities.iter().fold(0.0, |sum, probability| sum + probability);
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            return Err(ModelError::ProbabilitySum { state: self.state, action: self.action, sum });
        }
        if !is_one_up_to_rounding(sum, probabilities.len()) {
            probabilities.iter_mut().for_each(|probability| *probability /= sum);
        }
        Ok(())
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
