//! Why a model is refused.

use crate::{ActionId, StateId};

/// States and outcomes are indexed by `u32`, and the largest value is kept free as a marker.
pub(crate) const MAX_COUNT: usize = u32::MAX as usize - 1;

/// Why a model is not a valid MDP.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum ModelError {
    #[error("a model needs at least one state")]
    NoStates,
    #[error("the order does not list each state once")]
    NotAnOrder,
    #[error("a model holds at most {MAX_COUNT} states and as many transitions")]
    TooLarge,
    #[error("there is no state {state}: the model has {state_count}, numbered from 0")]
    UnknownState { state: StateId, state_count: usize },
    #[error("state {state}, action {action}: {probability} is not a probability")]
    Probability { state: StateId, action: ActionId, probability: f64 },
    #[error("state {state}, action {action}: the probabilities sum to {sum}, not 1")]
    ProbabilitySum { state: StateId, action: ActionId, sum: f64 },
    #[error("state {state}, action {action}: the reward {reward} is not finite")]
    Reward { state: StateId, action: ActionId, reward: f64 },
    #[error("state {state} has action {action} twice; give all its outcomes in one call")]
    RepeatedAction { state: StateId, action: ActionId },
    #[error(
        "the columns of a model must agree in their lengths, and their offsets must ascend from 0"
    )]
    Columns,
    #[error("start state {state}: the weight {weight} is negative or not finite")]
    StartWeight { state: StateId, weight: f64 },
    #[error("every start has the weight 0")]
    ZeroStartWeights,
}
