//! The settings of a learner with options.

use std::fmt;

use mdp_core::FiniteMdp;
use mdp_core::hierarchy::OptionSet;
use mdp_core::learn::{DivergenceWatch, Exploration, LearnError};

use crate::OptionAgent;

/// How the values of options are learned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update {
    /// After each step, for the action and for every option that would have taken it.
    #[default]
    IntraOption,
    /// Once the chosen action or option has ended, for that choice alone.
    Smdp,
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::IntraOption => "intra-option",
            Self::Smdp => "smdp",
        })
    }
}

/// The settings of Q-learning over actions and options, with a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptionLearning {
    pub(crate) update: Update,
    pub(crate) step_size: f64,
    pub(crate) exploration: Exploration,
    pub(crate) discount: f64,
    initial_value: f64,
}

impl OptionLearning {
    /// A learner with this `update` and `step_size`.
    pub fn new(update: Update, step_size: f64) -> Self {
        let exploration = Exploration::EpsilonGreedy(0.1);
        Self { update, step_size, exploration, discount: 1.0, initial_value: 0.0 }
    }

    /// Sets how it chooses among a state's actions and options. The default is ε-greedy with ε = 0.1.
    #[must_use]
    pub fn exploration(self, exploration: Exploration) -> Self {
        Self { exploration, ..self }
    }

    /// Sets the discount of a primitive step. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the value of every action and option before learning. The default is 0.
    #[must_use]
    pub fn initial_value(self, initial_value: f64) -> Self {
        Self { initial_value, ..self }
    }

    /// An agent for `mdp` and its `options` that has learned nothing.
    ///
    /// # Errors
    /// On a setting out of range, or options of another model.
    pub fn agent<'a>(
        &self,
        mdp: &'a FiniteMdp,
        options: &'a OptionSet,
    ) -> Result<OptionAgent<'a>, LearnError> {
        self.check()?;
        if options.state_count() != mdp.state_count() {
            return Err(LearnError::OtherModel);
        }
        let (mut row_starts, mut entries) = (vec![0], 0);
        for state in mdp.states() {
            let starting = options.starting_in(state);
            if starting.iter().any(|&(_, action)| mdp.find_choice(state, action).is_none()) {
                return Err(LearnError::OtherModel);
            }
            entries += mdp.actions(state).len() + starting.len();
            row_starts.push(entries);
        }
        let mut watch = DivergenceWatch::default();
        watch.saw(self.initial_value);
        let table = vec![self.initial_value; entries];
        Ok(OptionAgent { settings: *self, mdp, options, row_starts, table, watch, steps: 0 })
    }

    /// An agent that goes on from the [`OptionAgent::table`] of one with the same model and options.
    ///
    /// # Errors
    /// As [`Self::agent`], or if the table has another length or a value that is not finite.
    pub fn resume<'a>(
        &self,
        mdp: &'a FiniteMdp,
        options: &'a OptionSet,
        table: Vec<f64>,
    ) -> Result<OptionAgent<'a>, LearnError> {
        let mut agent = self.agent(mdp, options)?;
        let expected = agent.table.len();
        if table.len() != expected || !table.iter().all(|value| value.is_finite()) {
            return Err(LearnError::Weights { expected });
        }
        table.iter().for_each(|&value| agent.watch.saw(value));
        Ok(OptionAgent { table, ..agent })
    }

    fn check(&self) -> Result<(), LearnError> {
        LearnError::check_not_negative("step size", self.step_size)?;
        LearnError::check_share("discount", self.discount)?;
        LearnError::check_finite("initial value", self.initial_value)?;
        self.exploration.check()
    }
}
