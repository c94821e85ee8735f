//! How far a solve must go in each state.

use crate::SolveError;
use crate::answer::Answer;
use crate::graph::{Components, NONE};
use crate::numbers::{larger, largest};
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// The error allowed in a state: `absolute`, or `relative` times its own value if that is more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerance {
    pub(crate) absolute: f64,
    relative: f64,
    /// The methods also work towards this part of a state's scale. Without that, any action would
    /// do in a model whose rewards are all tiny. It is an aim: missing it is no failure.
    part_of_scale: Option<f64>,
}

impl Tolerance {
    pub(crate) const DEFAULT: Self =
        Self { absolute: 1e-6, relative: 1e-10, part_of_scale: Some(1e-6) };

    pub(crate) const fn new(absolute: f64, relative: f64) -> Self {
        Self { absolute, relative, part_of_scale: None }
    }

    /// A tolerance that is `factor` times as fine.
    pub(crate) fn finer(self, factor: f64) -> Self {
        Self {
            absolute: self.absolute / factor,
            relative: self.relative / factor,
            part_of_scale: self.part_of_scale.map(|part| part / factor),
        }
    }

    /// The largest error that counts as success in a state of this `value`.
    #[inline]
    pub(crate) fn allowed(self, value: f64) -> f64 {
        larger(self.absolute, self.relative * value.abs())
    }

    /// The error to work towards in a state of this `value` and `scale`.
    #[inline]
    pub(crate) fn aim(self, value: f64, scale: f64) -> f64 {
        match self.part_of_scale {
            Some(part) => self.allowed(value).min(part * scale),
            None => self.allowed(value),
        }
    }

    /// Whether no more work is needed.
    pub(crate) fn is_met_by(self, problem: &Problem, answer: &Answer) -> bool {
        let least_reward = problem.extremes.least_size;
        self.plainly_allows(&answer.values, &answer.errors, least_reward)
            || self.excess(answer) <= 1.0 && self.excess_over_aim(problem, answer) <= 1.0
    }

    /// Whether every error of `answer` counts as success.
    pub(crate) fn allows(self, answer: &Answer) -> bool {
        answer.values_and_errors().all(|(value, error)| error <= self.allowed(value))
    }

    /// The quick test that most answers pass. A state's scale, unless it is 0, is at least its value
    /// and the `least_reward`, so it needs no search of the graph. Counting has no early exit, and so
    /// runs on vector instructions.
    pub(crate) fn plainly_allows(self, values: &[f64], errors: &[f64], least_reward: f64) -> bool {
        let part = self.part_of_scale.unwrap_or(f64::MAX);
        let is_met = |value: f64, error: f64| {
            (error <= self.allowed(value))
                & (error <= part * larger(value.abs(), least_reward))
                & (value.is_finite() | (error == 0.0))
        };
        std::iter::zip(values, errors).filter(|&(&value, &error)| !is_met(value, error)).count()
            == 0
    }

    /// The largest ratio of an error to its aim, or 1 if that is plainly less.
    pub(crate) fn excess_over_aim(self, problem: &Problem, answer: &Answer) -> f64 {
        if self.plainly_allows(&answer.values, &answer.errors, problem.extremes.least_size) {
            return 1.0;
        }
        let excess = self.excess(answer);
        let Some(part) = self.part_of_scale else { return excess };
        if excess.is_infinite() {
            return excess;
        }
        let scales = scales(problem, answer);
        let paying = scales.iter().zip(&answer.errors).filter(|&(&scale, _)| scale > 0.0);
        paying.map(|(scale, error)| error / (part * scale)).fold(excess, larger)
    }

    /// The largest ratio of an error to what is allowed. It is infinite if nothing was proven.
    fn excess(self, answer: &Answer) -> f64 {
        if answer.bound().is_infinite() {
            return f64::INFINITY;
        }
        let ratios = answer.values_and_errors().map(|(value, error)| error / self.allowed(value));
        ratios.fold(0.0, larger)
    }

    /// The answer that is within the tolerance, or else nearer to it, or to the aim. `first` on a tie.
    pub(crate) fn better(self, problem: &Problem, first: Answer, second: Answer) -> Answer {
        let rank = |answer| (self.excess(answer).max(1.0), self.excess_over_aim(problem, answer));
        if rank(&second) < rank(&first) { second } else { first }
    }

    /// The `answer`, if it is within the tolerance.
    pub(crate) fn accept(self, answer: Answer) -> Result<Answer, SolveError> {
        let size = largest(&answer.values);
        if size.is_finite() && self.allows(&answer) {
            return Ok(answer);
        }
        if size >= f64::MAX / 4.0 {
            return Err(SolveError::Overflow);
        }
        let (error_bound, tolerance) = answer
            .values_and_errors()
            .map(|(value, error)| (error, self.allowed(value)))
            .max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)))
            .unwrap_or((f64::INFINITY, self.absolute));
        Err(SolveError::NotConverged { error_bound, tolerance })
    }
}

/// The scale of each state: the largest value or reward that the policy can meet from there.
/// It is 0 where the policy is never paid, since a value there is nothing but error.
fn scales(problem: &Problem, answer: &Answer) -> Vec<f64> {
    let count = answer.policy.len();
    let successors = |state: usize| match answer.policy[state] {
        NONE => &[],
        choice => problem.mdp.next_of(choice as usize),
    };
    let mut scales = vec![0.0; answer.values.len()];
    // A component comes after all that it leads to, and its states share one scale.
    for members in Components::among(count, 0..count as u32, successors).iter() {
        let states = || members.iter().map(|&state| state as usize);
        let mut scale = 0.0;
        for state in states().filter(|&state| answer.policy[state] != NONE) {
            scale = larger(scale, problem.reward_size(answer.policy[state] as usize));
            for next in successors(state) {
                scale = larger(scale, scales[next.index()]);
            }
        }
        if scale > 0.0 {
            scale = states().map(|state| answer.values[state].abs()).fold(scale, larger);
        }
        states().for_each(|state| scales[state] = scale);
    }
    scales
}
