//! Why a model was not solved.

use mdp_model::observe::Stopped;
use mdp_model::{ActionId, ModelError, ShapeError, StateId};

/// Why a model was not solved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SolveError {
    #[error("the discount {0} is outside [0, 1]")]
    Discount(f64),
    #[error("the tolerance {0} is not a positive number")]
    Tolerance(f64),
    #[error("the horizon must be at least 1 step")]
    Horizon,
    #[error("these settings cannot go together: {0}")]
    Unsuited(&'static str),
    #[error(
        "state {state}, action {action}: the reward {reward} is negative, which is not allowed \
         where missing the goal costs infinity"
    )]
    NegativeReward { state: StateId, action: ActionId, reward: f64 },
    #[error(
        "state {state}, action {action}: an endless run from here can mix gains with losses and \
         need not lose on average, so its total may not exist; use a discount below 1"
    )]
    MixedRewards { state: StateId, action: ActionId },
    #[error("the values are too large for double precision; scale the rewards down")]
    Overflow,
    #[error("{}", shortfall(*error_bound, *tolerance))]
    NotConverged { error_bound: f64, tolerance: f64 },
    #[error(
        "state {state}: the weights and the leak are not a distribution over the chain's states"
    )]
    ChainRow { state: StateId },
    #[error("a run that reaches state {state} never ends")]
    Endless { state: StateId },
    #[error("the equations are too large to eliminate, and too stiff to solve by iteration")]
    Stiff,
    #[error(
        "there are over 5·10⁸ pairs of a state and an exit or other total; use fewer of either"
    )]
    TooManyTotals,
    #[error("the solution is of a model with other states or actions")]
    OtherModel,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

fn shortfall(error_bound: f64, tolerance: f64) -> String {
    if error_bound.is_finite() {
        format!(
            "the error could be proven to be at most {error_bound:.3e}, but the tolerance is \
             {tolerance:.3e}; allow a larger tolerance"
        )
    } else {
        "no bound on the error could be proven, since some runs last astronomically long; use a \
         discount below 1 or a horizon"
            .to_owned()
    }
}

impl SolveError {
    /// Whether the model or a setting was refused. Otherwise the solver fell short, or was stopped.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::NotConverged { .. } | Self::Overflow | Self::Stiff | Self::Stopped(_))
    }
}
