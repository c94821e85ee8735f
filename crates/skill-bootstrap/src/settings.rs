//! The settings of an agent.

use crate::domain::MOST_ARGUMENTS;
use crate::{BootstrapError, Domain};

/// The settings of Skill Bootstrapping.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bootstrap {
    pub(crate) budget: u64,
    pub(crate) heuristic_weight: u32,
    pub(crate) replans: u32,
    pub(crate) plans_for_a_skill: u32,
    pub(crate) decisions: u32,
    pub(crate) replays: u32,
    pub(crate) practice: u32,
    pub(crate) invents_goals: bool,
    pub(crate) discount: f64,
    pub(crate) rate: f64,
    pub(crate) exploration: f64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self::new()
    }
}

impl Bootstrap {
    /// The defaults, which each setter states.
    pub fn new() -> Self {
        Self {
            budget: 5_000_000,
            heuristic_weight: 1,
            replans: 1000,
            plans_for_a_skill: 10,
            decisions: 30,
            replays: 10,
            practice: 2000,
            invents_goals: true,
            discount: 0.95,
            rate: 0.5,
            exploration: 0.2,
        }
    }

    /// Sets the calls of the model and the heuristic, together, after which a search gives up. The
    /// default is five million.
    #[must_use]
    pub fn budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// Sets the factor on the heuristic. The default, 1, is A*; more trades length for search.
    #[must_use]
    pub fn heuristic_weight(self, heuristic_weight: u32) -> Self {
        Self { heuristic_weight, ..self }
    }

    /// Sets how often one execution may plan again. The default is 1,000.
    #[must_use]
    pub fn replans(self, replans: u32) -> Self {
        Self { replans, ..self }
    }

    /// Sets how many plans of one goal type make a skill. The default is 10.
    #[must_use]
    pub fn plans_for_a_skill(self, plans_for_a_skill: u32) -> Self {
        Self { plans_for_a_skill, ..self }
    }

    /// Sets the number of choices after which a skill has failed. The default is 30.
    #[must_use]
    pub fn decisions(self, decisions: u32) -> Self {
        Self { decisions, ..self }
    }

    /// Sets how often the stored plans are replayed to seed a skill. The default is 10; with 0 they
    /// only set its exercises.
    #[must_use]
    pub fn replays(self, replays: u32) -> Self {
        Self { replays, ..self }
    }

    /// Sets the most episodes of practice in one training. The default is 2,000.
    #[must_use]
    pub fn practice(self, practice: u32) -> Self {
        Self { practice, ..self }
    }

    /// Sets whether half of practice aims at atoms that random walks made true, rather than at the
    /// stored plans' own goals. The default is yes.
    #[must_use]
    pub fn invents_goals(self, invents_goals: bool) -> Self {
        Self { invents_goals, ..self }
    }

    /// Sets the discount for each choice of a skill. The default is 0.95.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the step size of Q-learning, which the active features share. The default is 0.5.
    #[must_use]
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Sets the chance of a random choice in practice. The default is 0.2.
    #[must_use]
    pub fn exploration(self, exploration: f64) -> Self {
        Self { exploration, ..self }
    }

    pub(crate) fn check<D: Domain>(&self) -> Result<(), BootstrapError> {
        let Self { discount, rate, exploration, .. } = *self;
        let count = |name, count: u32| (name, "at least 1", f64::from(count), count >= 1);
        let ranges = [
            ("discount", "in (0, 1)", discount, discount > 0.0 && discount < 1.0),
            ("rate", "in (0, 1]", rate, rate > 0.0 && rate <= 1.0),
            ("exploration", "in [0, 1]", exploration, (0.0..=1.0).contains(&exploration)),
            count("number of plans for a skill", self.plans_for_a_skill),
            count("number of decisions", self.decisions),
        ];
        if let Some((name, allowed, value, _)) = ranges.into_iter().find(|range| !range.3) {
            return Err(BootstrapError::Setting { name, allowed, value });
        }
        let mut symbols = D::ACTIONS.iter().chain(D::PREDICATES);
        match symbols.find(|symbol| symbol.parameters.len() > MOST_ARGUMENTS) {
            Some(symbol) => Err(BootstrapError::Parameters(symbol.name)),
            None => Ok(()),
        }
    }
}
