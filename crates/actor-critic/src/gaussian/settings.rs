//! The settings of a Gaussian actor-critic.

use mdp_core::learn::LearnError;

use super::{Deviation, GaussianPolicy, Rates};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Critic {
    Compatible,
    StateValue { discount: f64 },
}

/// The settings of a Gaussian actor-critic.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ActorCritic {
    pub(super) critic: Critic,
    pub(super) actor_rate: f64,
    pub(super) critic_rate: f64,
    pub(super) lambda: f64,
    pub(super) is_bounded: bool,
    pub(super) weight_limit: f64,
    pub(super) initial_average: Option<f64>,
    pub(super) deviation: Deviation,
    pub(super) initial_spread: f64,
    /// Whether rates that were given by position have the actor faster than the critic.
    #[cfg_attr(feature = "serde", serde(skip))]
    rates_look_swapped: bool,
}

impl ActorCritic {
    /// Konda and Tsitsiklis' (2003) learner of the average reward, whose critic is linear in the
    /// actor's eligibilities. Its steps are bounded, and λ is 0.9.
    ///
    /// Such a critic sees the future only through its trace, so λ acts as a discount: the actor climbs
    /// the gradient of the average reward only as λ nears 1.
    ///
    /// The theory needs an actor that is slower than its critic, so [`Self::agent`] takes a faster one
    /// for a swap of the two arguments, and refuses it. To have one, name the [`Self::rates`].
    pub fn compatible(actor_rate: f64, critic_rate: f64) -> Self {
        Self {
            critic: Critic::Compatible,
            actor_rate,
            critic_rate,
            lambda: 0.9,
            is_bounded: true,
            weight_limit: 1e12,
            initial_average: None,
            deviation: Deviation::Fixed(1.0),
            initial_spread: 0.0,
            rates_look_swapped: actor_rate > critic_rate,
        }
    }

    /// A learner of the discounted reward, whose critic is a state value that is linear in the actor's
    /// features. The actor follows its temporal-difference error. Steps are not bounded, and λ is 0.
    pub fn state_value(rates: Rates, discount: f64) -> Self {
        let critic = Critic::StateValue { discount };
        Self { critic, lambda: 0.0, is_bounded: false, ..Self::compatible(0.0, 0.0) }.rates(rates)
    }

    /// Sets both rates, in any ratio.
    #[must_use]
    pub fn rates(self, rates: Rates) -> Self {
        Self {
            actor_rate: rates.actor,
            critic_rate: rates.critic,
            rates_look_swapped: false,
            ..self
        }
    }

    /// Sets the policy's standard deviation. The default is a fixed 1.
    #[must_use]
    pub fn deviation(self, deviation: Deviation) -> Self {
        Self { deviation, ..self }
    }

    /// Sets the decay λ of the critic's trace. A compatible critic needs it below 1.
    #[must_use]
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// Sets whether the actor's step has the factor Γ = 1 / (1 + ‖r‖), for the critic's weights r.
    #[must_use]
    pub fn bounded(self, is_bounded: bool) -> Self {
        Self { is_bounded, ..self }
    }

    /// Draws the first weights of actor and critic with this standard deviation. The default is 0.
    #[must_use]
    pub fn initial_spread(self, initial_spread: f64) -> Self {
        Self { initial_spread, ..self }
    }

    /// Starts a compatible critic's estimate of the average reward here. By default the estimate is the
    /// plain mean of the rewards so far, until the critic's rate moves it faster.
    #[must_use]
    pub fn initial_average(self, reward: f64) -> Self {
        Self { initial_average: Some(reward), ..self }
    }

    /// Sets the size of a weight at which learning counts as diverged. The default is 10¹².
    #[must_use]
    pub fn weight_limit(self, weight_limit: f64) -> Self {
        Self { weight_limit, ..self }
    }

    pub(super) fn critic_size<const A: usize>(&self, policy: &GaussianPolicy<A>) -> usize {
        if self.critic == Critic::Compatible {
            policy.weights().len()
        } else {
            policy.feature_count()
        }
    }

    pub(super) fn check(&self) -> Result<(), LearnError> {
        Rates { critic: self.critic_rate, actor: self.actor_rate }.check()?;
        let allowed =
            "at most the critic's in `compatible(actor, critic)`, or set by name with `rates`";
        LearnError::check("actor's rate", allowed, self.actor_rate, !self.rates_look_swapped)?;
        LearnError::check_not_negative("initial spread", self.initial_spread)?;
        LearnError::check_not_negative("weight limit", self.weight_limit)?;
        LearnError::check_finite("initial average", self.initial_average.unwrap_or(0.0))?;
        let lambda = self.lambda;
        match self.critic {
            Critic::Compatible => {
                LearnError::check("trace decay", "in [0, 1)", lambda, (0.0..1.0).contains(&lambda))
            }
            Critic::StateValue { discount } => {
                LearnError::check_share("trace decay", lambda)?;
                LearnError::check_share("discount", discount)
            }
        }
    }
}
