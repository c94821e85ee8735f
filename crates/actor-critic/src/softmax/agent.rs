//! The learning loop.

use mdp_core::math::exp;
use mdp_core::simd::vectorized;
use mdp_core::{FiniteMdp, Outcome, Policy, Rng, Simulator, StateId};
use rand::RngExt;

use super::Rates;
use super::weights::{FeatureWeights, GROUP, Table};
use crate::LearnError;

/// A softmax actor-critic and all that it has learned. [`ActorCritic`](super::ActorCritic) builds it.
///
/// Each call takes the model, which must have the states and actions that the agent was built for.
/// Its rewards and probabilities may change.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Agent {
    pub(super) table: Table,
    pub(super) features: FeatureWeights,
    table_rates: Rates,
    gain: f64,
    discount: f64,
    steps: u64,
}

/// How one episode of learning went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode {
    /// The actions taken.
    pub steps: u32,
    /// The sum of the rewards, without discount.
    pub reward: f64,
    /// Whether it reached a terminal state within its limit.
    pub finished: bool,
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

    /// Learns from one episode of at most `limit` steps, from a start that the model draws.
    ///
    /// # Errors
    /// If learning diverges, or the agent was built for another model.
    pub fn episode(
        &mut self,
        mdp: &FiniteMdp,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        self.episode_from(mdp, mdp.start(rng), limit, rng)
    }

    /// Learns from one episode of at most `limit` steps from `start`. The limit only stops the
    /// episode: the last state keeps its value.
    ///
    /// # Errors
    /// As [`Self::episode`], or if the model has no such state.
    pub fn episode_from(
        &mut self,
        mdp: &FiniteMdp,
        start: StateId,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        self.watched_episode(mdp, start, limit, rng, |_| {})
    }

    /// As [`Self::episode_from`], and shows `on_reward` each reward in turn.
    ///
    /// # Errors
    /// As [`Self::episode_from`].
    pub fn watched_episode(
        &mut self,
        mdp: &FiniteMdp,
        start: StateId,
        limit: u32,
        rng: &mut Rng,
        mut on_reward: impl FnMut(f64),
    ) -> Result<Episode, LearnError> {
        self.check(mdp)?;
        if !mdp.contains(start) {
            return Err(LearnError::UnknownState(start));
        }
        vectorized(
            #[inline(always)]
            || {
                let mut episode =
                    Episode { steps: 0, reward: 0.0, finished: mdp.is_terminal(start) };
                let (mut state, mut odds) = (start, Vec::new());
                while !episode.finished && episode.steps < limit {
                    let Outcome { next, reward, .. } = self.step(mdp, state, &mut odds, rng)?;
                    on_reward(reward);
                    episode = Episode {
                        steps: episode.steps + 1,
                        reward: episode.reward + reward,
                        finished: mdp.is_terminal(next),
                    };
                    state = next;
                }
                Ok(episode)
            },
        )
    }

    /// The critic's value U(x) of every state: equation 10, or 0 in a terminal state.
    ///
    /// # Errors
    /// As [`Self::episode`].
    pub fn values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        self.check(mdp)?;
        let values: Vec<f64> = mdp.states().map(|state| self.value(mdp, state)).collect();
        values.iter().all(|value| value.is_finite()).then_some(values).ok_or(self.diverged())
    }

    /// The actor's policy as it stands, frozen.
    ///
    /// # Errors
    /// As [`Self::episode`].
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
        state: StateId,
        odds: &mut Vec<[f64; GROUP]>,
        rng: &mut Rng,
    ) -> Result<Outcome, LearnError> {
        self.steps += 1;
        let choices = mdp.choice_range(state);
        let total = self.odds(mdp, state, odds);
        let (draw, mut sum, mut chosen) = (rng.random::<f64>() * total, 0.0, choices.start);
        for group in odds.iter() {
            for entry in group {
                sum += entry;
                chosen += usize::from(sum <= draw);
            }
        }
        let chosen = chosen.min(choices.end - 1);
        let choice = mdp.choice(chosen);
        let outcome = choice.sample(rng);

        // Equation 13.
        let error =
            outcome.reward + self.discount * self.value(mdp, outcome.next) - self.value(mdp, state);
        if !(error + total).is_finite() {
            return Err(self.diverged());
        }
        // Equations 11 and 15.
        self.table.critic[state.index()] += self.table_rates.critic * error;
        self.table.actor[chosen] += self.table_rates.actor * error;
        self.features.update(state, choice.action, error);
        Ok(outcome)
    }

    /// Equation 10.
    #[inline(always)]
    fn value(&self, mdp: &FiniteMdp, state: StateId) -> f64 {
        if mdp.is_terminal(state) {
            0.0
        } else {
            self.table.critic[state.index()] + self.features.value(state)
        }
    }

    /// Fills `out` with the softmax's numerator for each action of `state`, then with zeros, and
    /// returns their sum.
    #[inline(always)]
    fn odds(&self, mdp: &FiniteMdp, state: StateId, out: &mut Vec<[f64; GROUP]>) -> f64 {
        let table = &self.table.actor[mdp.choice_range(state)];
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let mut largest = f64::NEG_INFINITY;
        out.clear();
        for (own, actions) in table.chunks(GROUP).zip(mdp.actions(state).chunks(GROUP)) {
            let z = self.features.preferences(state, actions, own);
            largest = larger(largest, larger(larger(z[0], z[1]), larger(z[2], z[3])));
            out.push(z);
        }
        let mut total = 0.0;
        for group in out {
            for entry in group.iter_mut() {
                *entry = exp(self.gain * (*entry - largest));
            }
            total = group.iter().fold(total, |sum, entry| sum + entry);
        }
        total
    }

    pub(super) fn check(&self, mdp: &FiniteMdp) -> Result<(), LearnError> {
        let fits = (self.table.critic.len(), self.table.actor.len())
            == (mdp.state_count(), mdp.choice_count());
        (fits && self.features.covers(mdp)).then_some(()).ok_or(LearnError::OtherModel)
    }

    fn diverged(&self) -> LearnError {
        LearnError::Diverged { step: self.steps }
    }
}
