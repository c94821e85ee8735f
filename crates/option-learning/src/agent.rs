//! An agent, and the values in its table.

use mdp_core::hierarchy::OptionSet;
use mdp_core::learn::{DivergenceWatch, LearnError};
use mdp_core::{ActionId, FiniteMdp, StateId};

use crate::OptionLearning;

/// What an agent can choose in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The option, unless the call is of the action alone.
    pub option: Option<usize>,
    /// The action that it takes first.
    pub action: ActionId,
}

/// A learner for one finite model and its options, and all that it has learned.
/// [`OptionLearning::agent`] builds it.
///
/// It is a [`Learner`](mdp_core::learn::Learner), so [`Episodic`](mdp_core::learn::Episodic) trains
/// it. Accessors index like slices: they panic on a state that is not of the model.
#[derive(Clone, Debug)]
pub struct OptionAgent<'a> {
    pub(crate) settings: OptionLearning,
    pub(crate) mdp: &'a FiniteMdp,
    pub(crate) options: &'a OptionSet,
    /// Where each state's values begin in the table, and where the last state's end.
    pub(crate) row_starts: Vec<usize>,
    pub(crate) table: Vec<f64>,
    pub(crate) watch: DivergenceWatch,
    pub(crate) steps: u64,
}

impl OptionAgent<'_> {
    /// The [`Self::q_values`] of every state in turn, for [`OptionLearning::resume`].
    pub fn table(&self) -> &[f64] {
        &self.table
    }

    /// The values of the actions of `state`, and then those of the options that may start there.
    #[inline]
    pub fn q_values(&self, state: StateId) -> &[f64] {
        &self.table[self.row_starts[state.index()]..self.row_starts[state.index() + 1]]
    }

    /// The best of the [`Self::q_values`], or 0 in a terminal state.
    #[inline]
    pub fn value(&self, state: StateId) -> f64 {
        let larger = |best: f64, value: f64| if value > best { value } else { best };
        self.q_values(state).iter().copied().reduce(larger).unwrap_or(0.0)
    }

    /// Q(s, o): the value of following `option` from `state` to its end, and of acting greedily after
    /// that. `None` where it cannot start.
    #[inline]
    pub fn option_value(&self, option: usize, state: StateId) -> Option<f64> {
        let starting = self.options.starting_in(state);
        let at = starting.binary_search_by_key(&option, |entry| entry.0 as usize).ok()?;
        Some(self.table[self.row_starts[state.index() + 1] - starting.len() + at])
    }

    /// The calls that tie for the best value in `state`.
    pub fn greedy_calls(&self, state: StateId) -> impl Iterator<Item = Call> + Clone {
        let best = self.value(state);
        let values = self.q_values(state).iter().enumerate();
        values.filter(move |(_, value)| **value == best).map(move |(at, _)| self.call(state, at))
    }

    /// Multiplies the step size by `factor`, for a schedule.
    ///
    /// # Errors
    /// Unless the factor is in [0, 1].
    pub fn decay_step_size(&mut self, factor: f64) -> Result<(), LearnError> {
        LearnError::check_share("decay", factor)?;
        self.settings.step_size *= factor;
        Ok(())
    }

    /// The call at a `position` among the [`Self::q_values`].
    #[inline]
    pub(crate) fn call(&self, state: StateId, position: usize) -> Call {
        let actions = self.mdp.actions(state);
        match position.checked_sub(actions.len()) {
            None => Call { option: None, action: actions[position] },
            Some(at) => {
                let (option, action) = self.options.starting_in(state)[at];
                Call { option: Some(option as usize), action }
            }
        }
    }
}
