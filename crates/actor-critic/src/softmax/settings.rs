//! The settings of a softmax actor-critic.

use mdp_core::learn::{GROUP, LearnError};
use mdp_core::{FeatureTable, FiniteMdp};

use super::rules::check_softmax;
use super::weights::{FeatureWeights, Table};
use super::{Agent, GoalAgent, GoalRates, Rates};

/// The settings of the actor-critic of equations 10 to 16: a table, plus any blocks of features.
#[derive(Clone, Debug, PartialEq)]
pub struct ActorCritic<F = FeatureTable> {
    pub(super) table_rates: Rates,
    pub(super) blocks: Vec<(F, Rates)>,
    pub(super) gain: f64,
    pub(super) discount: f64,
}

impl<F> ActorCritic<F> {
    fn new(table_rates: Rates) -> Self {
        Self { table_rates, blocks: Vec::new(), gain: 1.0, discount: 1.0 }
    }

    /// A learner with `features` alone.
    pub fn linear(features: F, rates: Rates) -> Self {
        Self::new(Rates { critic: 0.0, actor: 0.0 }).augment(features, rates)
    }

    /// Adds a block of `features` to both the critic and the actor. To mix kinds of features, make
    /// each a `Box<dyn Features<_>>`.
    #[must_use]
    pub fn augment(mut self, features: F, rates: Rates) -> Self {
        self.blocks.push((features, rates));
        self
    }

    /// Sets the factor on the preferences inside the softmax. The default is 1; the paper's is 10.
    #[must_use]
    pub fn gain(self, gain: f64) -> Self {
        Self { gain, ..self }
    }

    /// Sets the discount. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    pub(super) fn check(&self) -> Result<(), LearnError> {
        check_softmax(self.table_rates, self.gain, self.discount)?;
        self.blocks.iter().try_for_each(|(_, rates)| rates.check())
    }
}

impl ActorCritic {
    /// A learner with a table alone, for a finite model.
    pub fn tabular(rates: Rates) -> Self {
        Self::new(rates)
    }

    /// An agent for `mdp`, with all weights 0.
    ///
    /// # Errors
    /// On a setting out of range, over 10⁹ weights, or features that do not have a row for each state.
    pub fn agent(&self, mdp: &FiniteMdp) -> Result<Agent, LearnError> {
        self.check()?;
        for (features, _) in &self.blocks {
            LearnError::check_rows(features, mdp)?;
        }
        self.check_size(mdp, 0.0)?;

        let mut features = FeatureWeights::new(mdp.action_count());
        let offsets: Vec<usize> = self
            .blocks
            .iter()
            .map(|(block, rates)| features.add(block.dimension(), *rates))
            .collect();
        features.set_rows(mdp.states(), |state, row| {
            for ((block, _), offset) in self.blocks.iter().zip(&offsets) {
                block.row(state).for_each(|feature, value| row(offset + feature, value));
            }
        });
        Ok(Agent::new(Table::new(mdp), self.table_rates, features, self.gain, self.discount))
    }

    /// An agent for many goals of `mdp`, as in equation 21, where `fragments` describe both the state
    /// and the goal. Each goal has a table of its own, and all goals share any blocks.
    ///
    /// # Errors
    /// As [`Self::agent`].
    pub fn goal_agent(
        &self,
        mdp: &FiniteMdp,
        fragments: FeatureTable,
        rates: GoalRates,
    ) -> Result<GoalAgent, LearnError> {
        LearnError::check_rows(&fragments, mdp)?;
        let count = fragments.dimension() as f64;
        self.check_size(mdp, count * (count + mdp.state_count() as f64))?;
        GoalAgent::new(self.agent(mdp)?, fragments, rates)
    }

    /// Checks that the blocks, and this many `more` features, stay within the limit on weights.
    fn check_size(&self, mdp: &FiniteMdp, more: f64) -> Result<(), LearnError> {
        let dimension: f64 = self.blocks.iter().map(|(block, _)| block.dimension() as f64).sum();
        // A feature has two rates, a critic's weight, and the actor's in whole groups.
        let numbers = 3 + mdp.action_count().next_multiple_of(GROUP);
        LearnError::check_weights((dimension + more) * numbers as f64)
    }
}
