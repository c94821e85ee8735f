//! What a method and its proof return.

use crate::graph::NONE;
use crate::numbers::{largest, largest_finite};
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Values with the proof's verdict on them, and a policy that earns them.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) values: Vec<f64>,
    /// The most by which each value can differ from the truth, and from what the policy earns.
    pub(crate) errors: Vec<f64>,
    /// A choice for each state, or `NONE` where it is terminal.
    pub(crate) policy: Vec<u32>,
    /// The look-ahead of each choice on `values`, if the proof has already worked it out.
    pub(crate) look_aheads: Option<Vec<f64>>,
    /// Whether the values were found to the last digit of a double, or as near as can be.
    pub(crate) is_precise: bool,
    /// Whether each error covers its choice's shortfall and the errors that the choice leads to.
    pub(crate) is_statewise: bool,
}

impl Answer {
    pub(crate) fn new(values: Vec<f64>, errors: Vec<f64>, policy: Vec<u32>) -> Self {
        Self { values, errors, policy, look_aheads: None, is_precise: false, is_statewise: false }
    }

    /// An answer whose values were found to the last digit of a double, or as near as can be.
    pub(crate) fn precise(values: Vec<f64>, errors: Vec<f64>, policy: Vec<u32>) -> Self {
        Self { is_precise: true, ..Self::new(values, errors, policy) }
    }

    /// Values of which nothing is proven yet.
    pub(crate) fn unproven(values: Vec<f64>) -> Self {
        let (errors, policy) = (vec![f64::INFINITY; values.len()], vec![NONE; values.len()]);
        Self::new(values, errors, policy)
    }

    /// The largest error of any state.
    pub(crate) fn bound(&self) -> f64 {
        largest(&self.errors)
    }

    /// The size of the largest finite value.
    pub(crate) fn size(&self) -> f64 {
        largest_finite(&self.values)
    }

    /// The look-ahead of `choice` on these values.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, problem: &Problem, choice: usize) -> f64 {
        match &self.look_aheads {
            Some(look_aheads) => look_aheads[choice],
            None => problem.look_ahead(choice, &self.values),
        }
    }

    /// Whether every residual is as small as doubles can make it.
    pub(crate) fn has_only_rounding_left(&self, problem: &Problem) -> bool {
        const ROUNDING: f64 = 8.0 * f64::EPSILON;
        self.values.iter().enumerate().all(|(state, &value)| {
            let choices = problem.mdp.choices_of(state);
            let best = choices.map(|choice| self.look_ahead(problem, choice)).reduce(f64::max);
            best.is_none_or(|best| best == value || (best - value).abs() <= ROUNDING * value.abs())
        })
    }

    pub(crate) fn values_and_errors(&self) -> impl Iterator<Item = (f64, f64)> {
        self.values.iter().copied().zip(self.errors.iter().copied())
    }
}
