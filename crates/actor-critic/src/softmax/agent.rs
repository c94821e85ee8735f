//! The learning loop.

use mdp_core::learn::{Episode, Episodic, LearnError};
use mdp_core::math::exp;
use mdp_core::simd::vectorized;
use mdp_core::{FiniteMdp, Outcome, Policy, Rng, StateId};
use rand::RngExt;

use super::Rates;
use super::weights::{FeatureWeights, GROUP, Table};
#[cfg(feature = "serde")]
use super::{DAMAGED, settings::check_softmax};

/// A softmax actor-critic and all that it has learned. [`ActorCritic`](super::ActorCritic) builds it.
///
/// It learns through [`Episodic`]. The model's rewards and probabilities may change between calls.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Stored")
)]
pub struct Agent {
    pub(super) table: Table,
    pub(super) features: FeatureWeights,
    table_rates: Rates,
    gain: f64,
    discount: f64,
    steps: u64,
}

impl Episodic for Agent {
    fn watched_episode(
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
    /// As [`Episodic::episode`].
    pub fn values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        self.check(mdp)?;
        let values: Vec<f64> = mdp.states().map(|state| self.value(mdp, state)).collect();
        values.iter().all(|value| value.is_finite()).then_some(values).ok_or(self.diverged())
    }

    /// The actor's policy as it stands, frozen.
    ///
    /// # Errors
    /// As [`Episodic::episode`].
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
        (self.table.fits(mdp) && self.features.covers(mdp))
            .then_some(())
            .ok_or(LearnError::OtherModel)
    }

    fn diverged(&self) -> LearnError {
        LearnError::Diverged { step: self.steps }
    }
}

/// An [`Agent`] as it was decoded. Its table is checked against the model at each call.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Stored {
    table: Table,
    features: FeatureWeights,
    table_rates: Rates,
    gain: f64,
    discount: f64,
    steps: u64,
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for Agent {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let Stored { table, features, table_rates, gain, discount, steps } = stored;
        let is_sound = features.is_sound() && check_softmax(table_rates, gain, discount).is_ok();
        is_sound
            .then_some(Self { table, features, table_rates, gain, discount, steps })
            .ok_or(DAMAGED)
    }
}
