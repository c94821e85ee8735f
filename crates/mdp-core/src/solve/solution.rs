//! What a solver returns.

use crate::{ActionId, StateId};

/// The optimal values of a model, a bound on their error, and how to earn them.
///
/// Accessors index like slices: they panic on a state that is not of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub(super) values: Vec<f64>,
    pub(super) error_bound: f64,
    pub(super) policy: Vec<Option<ActionId>>,
    /// State `s` owns `optimal[first_optimal[s]..first_optimal[s + 1]]`.
    pub(super) first_optimal: Vec<u32>,
    pub(super) optimal: Vec<ActionId>,
    pub(super) start_value: Option<f64>,
}

impl Solution {
    /// The value of each state. It may be infinite, but is never NaN.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// No finite value is further than this from the truth. Infinite values are exact.
    pub fn error_bound(&self) -> f64 {
        self.error_bound
    }

    /// The action to take in `state`, or `None` if it is terminal.
    ///
    /// Following these actions earns the values: they never idle in a loop that merely ties.
    pub fn action(&self, state: StateId) -> Option<ActionId> {
        self.policy[state.index()]
    }

    /// The [`action`](Self::action) of each state.
    pub fn policy(&self) -> &[Option<ActionId>] {
        &self.policy
    }

    /// Every action of `state` whose one-step look-ahead ties with the best, within the bound, in
    /// ascending order. Actions that only idle are among them.
    pub fn optimal_actions(&self, state: StateId) -> &[ActionId] {
        let ends = &self.first_optimal[state.index()..];
        &self.optimal[ends[0] as usize..ends[1] as usize]
    }

    /// The mean value of the start states.
    ///
    /// `None` if the model names no start, or if starts of value +∞ and −∞ leave no mean.
    pub fn start_value(&self) -> Option<f64> {
        self.start_value
    }
}
