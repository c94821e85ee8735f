//! An agent, and how its settings build one.

use mdp_core::Seed;
use mdp_core::learn::LearnError;
use mdp_core::math::normal_pair;

use super::{ActorCritic, GaussianPolicy};

const MAX_FEATURES: usize = 100_000_000;

/// A Gaussian actor-critic and all that it has learned. [`ActorCritic`] builds it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Agent<const A: usize> {
    pub(super) settings: ActorCritic,
    pub(super) policy: GaussianPolicy<A>,
    pub(super) critic: Vec<f64>,
    pub(super) average_reward: Option<f64>,
    pub(super) steps: u64,
    pub(super) has_diverged: bool,
}

impl ActorCritic {
    /// An agent that has learned nothing, for this number of `features`. `seed` draws its first weights.
    ///
    /// # Errors
    /// On a setting out of range, or no features or a huge number.
    pub fn agent<const A: usize>(
        &self,
        features: usize,
        seed: Seed,
    ) -> Result<Agent<A>, LearnError> {
        self.check()?;
        let fits = (1..=MAX_FEATURES).contains(&features);
        LearnError::check("number of features", "from 1 to 10⁸", features as f64, fits)?;
        let mut rng = seed.child("weights", 0).rng();
        let mut draws = std::iter::repeat_with(|| normal_pair(&mut rng)).flatten();
        let mut draw =
            |count| draws.by_ref().take(count).map(|draw| self.initial_spread * draw).collect();
        let weights = draw(GaussianPolicy::<A>::weight_count(features, self.deviation));
        let policy = GaussianPolicy::new(features, self.deviation, weights)?;
        let critic = draw(self.critic_size(&policy));
        Ok(Agent {
            settings: *self,
            policy,
            critic,
            average_reward: self.initial_average,
            steps: 0,
            has_diverged: false,
        })
    }
}

impl<const A: usize> Agent<A> {
    /// The actor as it stands.
    pub fn policy(&self) -> &GaussianPolicy<A> {
        &self.policy
    }

    /// The critic's weights: of the eligibilities if it is compatible, and otherwise of the features.
    pub fn critic(&self) -> &[f64] {
        &self.critic
    }

    /// A compatible critic's estimate of the reward a step.
    pub fn average_reward(&self) -> Option<f64> {
        self.average_reward
    }

    /// Checks the agent, which may just have been decoded, against this number of `features`.
    pub(super) fn check(&self, features: usize) -> Result<(), LearnError> {
        self.settings.check()?;
        let critic_size = self.settings.critic_size(&self.policy);
        if self.critic.len() != critic_size {
            return Err(LearnError::Weights { expected: critic_size });
        }
        let expected = self.policy.feature_count();
        if expected != features {
            return Err(LearnError::OtherFeatures { expected, found: features });
        }
        Ok(())
    }

    /// Counts a step that is about to be taken, unless learning has diverged.
    #[inline]
    pub(super) fn count_step(&mut self) -> Result<(), LearnError> {
        if self.has_diverged {
            return Err(LearnError::Diverged { step: self.steps });
        }
        self.steps += 1;
        Ok(())
    }
}
