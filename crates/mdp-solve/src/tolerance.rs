//! How far a solve must go in each state.

use crate::SolveError;
use crate::graph::{AdjacencyList, NONE, components};
use crate::problem::{Answer, Problem, larger, largest};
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
        self.excess_over_aim(problem, answer) <= 1.0
    }

    /// The quick test that most answers pass. A state's scale is at least its value, so it needs no
    /// search of the graph. Counting has no early exit, and so runs on vector instructions.
    fn is_plainly_met_by(self, answer: &Answer) -> bool {
        let part = self.part_of_scale.unwrap_or(f64::MAX);
        let is_met = |value: f64, error: f64| {
            (error <= self.allowed(value)) & (error <= part * value.abs()) & value.is_finite()
        };
        answer.values_and_errors().filter(|&(value, error)| !is_met(value, error)).count() == 0
    }

    /// The largest ratio of an error to its aim, or 1 if that is plainly less.
    pub(crate) fn excess_over_aim(self, problem: &Problem, answer: &Answer) -> f64 {
        if self.is_plainly_met_by(answer) {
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
        if self.is_plainly_met_by(&answer) {
            return Ok(answer);
        }
        let size = largest(&answer.values);
        if size.is_finite() && self.excess(&answer) <= 1.0 {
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
    let mut successors = AdjacencyList::new();
    for &choice in &answer.policy {
        if choice != NONE {
            problem.mdp.next_of(choice as usize).iter().for_each(|next| successors.push(next.0));
        }
        successors.end_row();
    }
    let mut scales = vec![0.0; answer.values.len()];
    // A component comes after all that it leads to, and its states share one scale.
    for members in components(&successors).iter() {
        let states = || members.iter().map(|&state| state as usize);
        let mut scale = 0.0;
        for state in states().filter(|&state| answer.policy[state] != NONE) {
            scale = larger(scale, problem.reward_size(answer.policy[state] as usize));
            for &next in successors.row(state) {
                scale = larger(scale, scales[next as usize]);
            }
        }
        if scale > 0.0 {
            scale = states().map(|state| answer.values[state].abs()).fold(scale, larger);
        }
        states().for_each(|state| scales[state] = scale);
    }
    scales
}
