//! The fast form of the softmax actor-critic, for a finite model.

use mdp_core::learn::{GROUP, LearnError, Learner, Rollout, gradient_step, td_error};
use mdp_core::simd::vectorized;
use mdp_core::{FiniteMdp, Policy, Rng, Simulated, StateId};

use super::Rates;
use super::rules::{action_odds, draw};
use super::weights::{FeatureWeights, Table};

/// A softmax actor-critic for one finite model, and all that it has learned.
/// [`ActorCritic::agent`](super::ActorCritic::agent) builds it.
///
/// It is a [`Learner`], so [`Episodic`](mdp_core::learn::Episodic) trains it. The model's rewards and
/// probabilities may change between episodes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Agent {
    pub(super) table: Table,
    pub(super) features: FeatureWeights,
    table_rates: Rates,
    gain: f64,
    discount: f64,
    steps: u64,
}

impl Learner<Simulated<'_, FiniteMdp>> for Agent {
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let mdp = rollout.environment().simulator();
        self.check(mdp)?;
        if !mdp.contains(*rollout.state()) {
            return Err(LearnError::UnknownState(*rollout.state()));
        }
        vectorized(
            #[inline(always)]
            || {
                let mut odds = Vec::new();
                while rollout.is_running() {
                    self.step(mdp, rollout, &mut odds, rng)?;
                }
                Ok(())
            },
        )
    }
}

impl Agent {
    pub(super) fn new(
        table: Table,
        table_rates: Rates,
        features: FeatureWeights,
        gain: f64,
        discount: f64,
    ) -> Self {
        Self { table, features, table_rates, gain, discount, steps: 0 }
    }

    /// The critic's value U(x) of every state: equation 10, or 0 in a terminal state.
    ///
    /// # Errors
    /// If learning has diverged, or the agent was built for another model.
    pub fn values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        self.check(mdp)?;
        let values: Vec<f64> = mdp.states().map(|state| self.value(mdp, state)).collect();
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(self.diverged()) }
    }

    /// The actor's policy as it stands, frozen.
    ///
    /// # Errors
    /// If learning has diverged, or the agent was built for another model.
    pub fn policy<'a>(&self, mdp: &'a FiniteMdp) -> Result<Policy<'a>, LearnError> {
        self.check(mdp)?;
        let (mut probabilities, mut odds) = (vec![0.0; mdp.choice_count()], Vec::new());
        vectorized(
            #[inline(always)]
            || {
                for state in mdp.states() {
                    let scale = 1.0 / self.odds(mdp, state, &mut odds);
                    let row = &mut probabilities[mdp.choice_range(state)];
                    for (probability, odds) in row.iter_mut().zip(odds.as_flattened()) {
                        *probability = scale * odds;
                    }
                }
            },
        );
        Policy::new(mdp, probabilities).map_err(|_| self.diverged())
    }

    /// Acts once, and learns from the result.
    #[inline(always)]
    fn step(
        &mut self,
        mdp: &FiniteMdp,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        odds: &mut Vec<[f64; GROUP]>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        self.steps += 1;
        let state = *rollout.state();
        let choices = mdp.choice_range(state);
        let total = self.odds(mdp, state, odds);
        let choice = mdp.choice(choices.start + draw(odds, total, choices.len(), rng));
        let outcome = rollout.take(choice, rng);

        let next_value = self.value(mdp, outcome.next);
        let error = td_error(self.value(mdp, state), outcome.reward, self.discount, next_value);
        if !(error + total).is_finite() {
            return Err(self.diverged());
        }
        self.table.critic[state.index()] += gradient_step(self.table_rates.critic, 1.0, error);
        self.table.actor[choice.index] += gradient_step(self.table_rates.actor, 1.0, error);
        self.features.update_state(state, choice.action, error);
        Ok(())
    }

    /// Equation 10.
    #[inline(always)]
    fn value(&self, mdp: &FiniteMdp, state: StateId) -> f64 {
        if mdp.is_terminal(state) {
            0.0
        } else {
            self.table.critic[state.index()] + self.features.value(self.features.rows.of(state))
        }
    }

    /// Fills `out` with the softmax's numerator for each action of `state`, then with zeros, and
    /// returns their sum.
    #[inline(always)]
    fn odds(&self, mdp: &FiniteMdp, state: StateId, out: &mut Vec<[f64; GROUP]>) -> f64 {
        let table = &self.table.actor[mdp.choice_range(state)];
        let row = self.features.rows.of(state);
        action_odds(&self.features, row, mdp.actions(state), table, self.gain, out)
    }

    pub(super) fn check(&self, mdp: &FiniteMdp) -> Result<(), LearnError> {
        let fits = self.table.fits(mdp) && self.features.covers(mdp);
        if fits { Ok(()) } else { Err(LearnError::OtherModel) }
    }

    fn diverged(&self) -> LearnError {
        LearnError::Diverged { step: self.steps }
    }
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Agent {
    table: Table,
    features: FeatureWeights,
    table_rates: Rates,
    gain: f64,
    discount: f64,
    steps: u64,
});

#[cfg(feature = "serde")]
impl Agent {
    /// The table is checked against the model at each call.
    fn is_sound(&self) -> bool {
        let settings = super::rules::check_softmax(self.table_rates, self.gain, self.discount);
        self.features.is_sound() && settings.is_ok()
    }
}
