//! What a solver returns.

use mdp_model::{ActionId, CompressedRows, FiniteMdp, StateId};

use crate::SolveError;
use crate::answer::Answer;
use crate::problem::Problem;
use crate::ties::Ties;

/// The optimal values of a model, a bound on their error, and how to earn them.
///
/// # Panics
/// Accessors index like slices: they panic on a state that is not of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    values: Vec<f64>,
    errors: Vec<f64>,
    error_bound: f64,
    policy: Vec<Option<ActionId>>,
    optimal: CompressedRows<ActionId>,
    start_value: Option<f64>,
    discount: f64,
    /// The values after the first step, where they differ, as with a horizon.
    later_values: Option<Vec<f64>>,
    /// Whether the reward of one step counts. It does not in a probability or an average.
    counts_rewards: bool,
    /// The [`FiniteMdp::layout`] of the model that was solved.
    layout: u64,
}

impl Solution {
    pub(crate) fn new(problem: &Problem, answer: Answer, ties: &Ties) -> Self {
        let mdp = problem.mdp;
        let error_bound = answer.bound();
        let Answer { values, errors, policy, .. } = answer;
        let mut optimal = CompressedRows::with_capacity(values.len(), values.len());
        for state in 0..values.len() {
            optimal.push_row(ties.of(state).map(|choice| mdp.sparse_rows().actions[choice]));
        }

        let policy = problem.actions(&policy);
        let values = problem.for_user(values);
        let start_value = mean(mdp.starts().iter().map(|&(state, p)| (p, values[state.index()])));
        Self {
            values,
            errors,
            error_bound,
            policy,
            optimal,
            start_value,
            discount: problem.discount,
            later_values: None,
            counts_rewards: true,
            layout: mdp.layout(),
        }
    }

    /// The same solution, whose states have `later_values` after the first step.
    pub(crate) fn followed_by(self, later_values: Vec<f64>) -> Self {
        Self { later_values: Some(later_values), ..self }
    }

    /// The same solution, whose values are long-run averages.
    pub(crate) fn of_gains(self) -> Self {
        Self { counts_rewards: false, ..self }
    }

    /// The same solution, whose values are probabilities in the `original`, where goals may have actions.
    pub(crate) fn of_probabilities(mut self, original: &FiniteMdp) -> Self {
        // Only rounding takes them outside.
        for value in self.values.iter_mut().chain(&mut self.start_value) {
            *value = value.clamp(0.0, 1.0);
        }
        Self { counts_rewards: false, layout: original.layout(), ..self }
    }

    /// The solution of `original`, if this is that of its states in the given `order`.
    pub(crate) fn restored(self, original: &FiniteMdp, order: &[StateId]) -> Self {
        let mut places = vec![0; order.len()];
        (0u32..).zip(order).for_each(|(place, state)| places[state.index()] = place);
        let places = || places.iter().map(|&place| place as usize);
        let mut optimal = CompressedRows::with_capacity(order.len(), self.optimal.entries().len());
        places().for_each(|place| optimal.push_row(self.optimal.row(place).iter().copied()));
        Self {
            values: places().map(|place| self.values[place]).collect(),
            errors: places().map(|place| self.errors[place]).collect(),
            policy: places().map(|place| self.policy[place]).collect(),
            optimal,
            layout: original.layout(),
            ..self
        }
    }

    /// The value of each state. It may be infinite, but is never NaN.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// No finite value is further than this from the truth. Infinite values are exact.
    pub fn error_bound(&self) -> f64 {
        self.error_bound
    }

    /// The bound on the error of each value. The largest is the [`error_bound`](Self::error_bound).
    pub fn error_bounds(&self) -> &[f64] {
        &self.errors
    }

    /// The action to take in `state`, or `None` if it is terminal.
    ///
    /// With a horizon it is the first step's, and [`Solver::schedule`](crate::Solver::schedule) has the rest.
    ///
    /// Following these actions earns the values: they never idle in a loop that merely ties. Among
    /// actions that tie, they head for a terminal state, in about the fewest expected steps.
    pub fn action(&self, state: StateId) -> Option<ActionId> {
        self.policy[state.index()]
    }

    /// The [`action`](Self::action) of each state.
    pub fn policy(&self) -> &[Option<ActionId>] {
        &self.policy
    }

    /// Every action of `state` whose one-step look-ahead ties with the best, within the errors of the
    /// states that they lead to, in ascending order. Actions that only idle are among them.
    pub fn optimal_actions(&self, state: StateId) -> &[ActionId] {
        self.optimal.row(state.index())
    }

    /// The Q-value of each action of `state` in the model that was solved: its expected reward, plus
    /// the discounted value of where it leads. Each is as exact as those values.
    ///
    /// Under any criterion, that is the value of taking the action once and then acting optimally. So
    /// with a horizon one step fewer is left, and the reward of the step changes no probability or average.
    ///
    /// # Errors
    /// If `mdp` has other states or actions than that model, or no such state. If an action can lead
    /// to both +∞ and −∞, since it then has no value.
    pub fn q_values(
        &self,
        mdp: &FiniteMdp,
        state: StateId,
    ) -> Result<Vec<(ActionId, f64)>, SolveError> {
        if mdp.layout() != self.layout || mdp.state_count() != self.values.len() {
            return Err(SolveError::OtherModel);
        }
        mdp.check_state(state)?;
        let mut q_values = Vec::new();
        let values = self.later_values.as_ref().unwrap_or(&self.values);
        // A goal ends the run, whatever it offers.
        for choice in mdp.choices(state).filter(|_| self.action(state).is_some()) {
            let outcomes = choice.outcomes();
            let future: f64 = outcomes.map(|o| o.probability * values[o.next.index()]).sum();
            if future.is_nan() {
                return Err(SolveError::MixedRewards { state, action: choice.action });
            }
            let reward = if self.counts_rewards { choice.expected_reward() } else { 0.0 };
            q_values.push((choice.action, reward + self.discount * future));
        }
        Ok(q_values)
    }

    /// The mean value of the start states.
    ///
    /// `None` if the model names no start, or if starts of value +∞ and −∞ leave no mean.
    pub fn start_value(&self) -> Option<f64> {
        self.start_value
    }
}

/// The mean of `(weight, value)` pairs, if there is one. Its rounding does not grow with their number.
fn mean(terms: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let plain = terms.clone().map(|(weight, value)| weight * value).reduce(|a, b| a + b)?;
    if !plain.is_finite() {
        return Some(plain).filter(|mean| !mean.is_nan());
    }
    let correction: f64 = terms.map(|(weight, value)| weight * (value - plain)).sum();
    Some(if correction.is_finite() { plain + correction } else { plain })
}
