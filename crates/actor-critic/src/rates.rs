//! The two learning rates of an actor-critic.

use mdp_core::learn::LearnError;

/// The learning rates of a critic and its actor.
///
/// Write them by name, as in `Rates { critic: 0.5, actor: 0.3 }`, and they cannot be swapped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rates {
    /// The critic's rate: Foster and Dayan's ε.
    pub critic: f64,
    /// The actor's rate: Foster and Dayan's η.
    pub actor: f64,
}

impl Rates {
    /// The pair (ε, η), in the order in which Foster and Dayan print it.
    pub const fn new(critic: f64, actor: f64) -> Self {
        Self { critic, actor }
    }

    pub(crate) fn check(self) -> Result<(), LearnError> {
        LearnError::check_not_negative("critic's rate", self.critic)?;
        LearnError::check_not_negative("actor's rate", self.actor)
    }
}
