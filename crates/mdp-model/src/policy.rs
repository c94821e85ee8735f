//! Stationary policies.

use crate::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

/// How far the probabilities of a state's actions may miss 1.
const SUM_TOLERANCE: f64 = 1e-10;

/// Why probabilities or actions are not a policy of their model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum PolicyError {
    #[error("the model has {expected} state-action pairs, but the policy has {found}")]
    Size { expected: usize, found: usize },
    #[error(
        "state {state}: the probabilities of the actions must not be negative, and must sum to 1"
    )]
    Probabilities { state: StateId },
    #[error("state {state}: the policy must take one of the actions that the state offers")]
    Action { state: StateId },
}

/// A stationary policy of one model: a probability for each of its state-action pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy<'a> {
    mdp: &'a FiniteMdp,
    probabilities: Vec<f64>,
}

impl<'a> Policy<'a> {
    /// Takes the probability of each choice, by [`Choice::index`](crate::Choice::index).
    ///
    /// # Errors
    /// Unless they are a distribution in every state that is not terminal.
    pub fn new(mdp: &'a FiniteMdp, probabilities: Vec<f64>) -> Result<Self, PolicyError> {
        if probabilities.len() != mdp.choice_count() {
            return Err(PolicyError::Size {
                expected: mdp.choice_count(),
                found: probabilities.len(),
            });
        }
        for state in mdp.states() {
            let row = &probabilities[mdp.choice_range(state)];
            let (sum, signs) =
                row.iter().fold((0.0, true), |(sum, signs), &p| (sum + p, signs & (p >= 0.0)));
            if !(row.is_empty() || signs && (sum - 1.0).abs() <= SUM_TOLERANCE) {
                return Err(PolicyError::Probabilities { state });
            }
        }
        Ok(Self { mdp, probabilities })
    }

    /// Picks evenly among the actions of each state.
    pub fn uniform(mdp: &'a FiniteMdp) -> Self {
        let rows = mdp.states().map(|state| mdp.actions(state).len());
        Self {
            mdp,
            probabilities: rows.flat_map(|n| std::iter::repeat_n(1.0 / n as f64, n)).collect(),
        }
    }

    /// Always takes `action(state)`, which is not asked of terminal states.
    ///
    /// # Errors
    /// If it gives no action, or one that the state does not offer.
    pub fn deterministic(
        mdp: &'a FiniteMdp,
        action: impl Fn(StateId) -> Option<ActionId>,
    ) -> Result<Self, PolicyError> {
        let mut probabilities = vec![0.0; mdp.choice_count()];
        for state in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
            let choice = action(state).and_then(|action| mdp.find_choice(state, action));
            probabilities[choice.ok_or(PolicyError::Action { state })?.index] = 1.0;
        }
        Ok(Self { mdp, probabilities })
    }

    /// The model that the policy is for.
    pub fn mdp(&self) -> &'a FiniteMdp {
        self.mdp
    }

    /// The probability of each action of `state`, in the order of [`FiniteMdp::actions`].
    ///
    /// # Panics
    /// If the model has no such state.
    #[inline]
    pub fn probabilities(&self, state: StateId) -> &[f64] {
        &self.probabilities[self.mdp.choice_range(state)]
    }

    /// All that can happen in `state`, with the action's chance in each probability.
    ///
    /// # Panics
    /// If the model has no such state.
    #[inline]
    pub fn outcomes(&self, state: StateId) -> impl Iterator<Item = Outcome> {
        self.mdp.choices(state).zip(self.probabilities(state)).flat_map(|(choice, &chance)| {
            choice.outcomes().map(move |outcome| Outcome {
                probability: chance * outcome.probability,
                ..outcome
            })
        })
    }

    /// The probability of each choice of the model, by [`Choice::index`](crate::Choice::index).
    pub fn by_choice(&self) -> &[f64] {
        &self.probabilities
    }

    /// The Markov chain that the policy makes of its model: an MDP with a single action.
    ///
    /// # Errors
    /// If the products of the probabilities no longer sum to 1.
    pub fn chain(&self) -> Result<FiniteMdp, ModelError> {
        let mut builder = MdpBuilder::new(self.mdp.state_count());
        for state in self.mdp.states().filter(|&state| !self.mdp.is_terminal(state)) {
            builder.action(state, ActionId(0), self.outcomes(state))?;
        }
        builder.build()?.with_starts(self.mdp.starts().iter().copied())
    }
}
