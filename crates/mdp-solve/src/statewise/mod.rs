//! A proof in doubles that gives each state its own error, so that a huge value loosens no other.
//!
//! It looks for errors e with e(s) > residual(s, a) + γ Σ p e(s′). If that holds for every choice,
//! V + e is an upper bound. If it holds for a policy's shortfalls, the policy earns at least V − e.
//! It takes one strongly connected component at a time, after all that it leads to.

mod ceiling;
mod cyclic;
mod residual;
mod system;

use std::cell::OnceCell;

use mdp_model::observe::Stopped;
use residual::Residual;

use crate::answer::Answer;
use crate::fast::{Aim, Part};
use crate::graph::NONE;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// Look-aheads that differ by less than this part of the value may differ only by rounding.
const NOISE: f64 = 16.0 * f64::EPSILON;

/// What is to be proven of an answer's values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// The policy earns them.
    Earned,
    /// The greedy policy earns them, and no policy earns more.
    Optimal,
}

/// Gives `answer` its greedy policy and new errors, if those are within the tolerance. Otherwise
/// it keeps the old ones. States of infinite value get no choice.
pub(crate) fn prove_optimal(
    problem: &Problem,
    answer: &mut Answer,
    tolerance: Tolerance,
    aim: Aim,
    meter: &mut Meter,
) -> Result<(), Stopped> {
    answer.look_aheads.get_or_insert_with(|| problem.look_aheads(&answer.values));
    let mut policy = vec![NONE; problem.state_count()];
    // With a horizon, another policy has a quick proof of its own.
    let aim = problem.horizon().is_none().then_some(aim);
    let proof = Proof { aim, ..Proof::new(problem, answer, Claim::Optimal, tolerance) };
    let Some(errors) = proof.errors(&mut policy, meter)? else { return Ok(()) };
    answer.errors = errors;
    answer.policy = policy;
    answer.is_statewise = true;
    Ok(())
}

/// The most that `policy` can lose on the values of `answer`, if that is within the tolerance.
pub(crate) fn losses(
    problem: &Problem,
    answer: &Answer,
    policy: &mut [u32],
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<Option<Vec<f64>>, Stopped> {
    Proof::new(problem, answer, Claim::Earned, tolerance).errors(policy, meter)
}

/// Whether the errors of `answer` already cover what `policy` can lose. Only the changed choices need a look.
pub(crate) fn is_covered(problem: &Problem, answer: &Answer, policy: &[u32]) -> bool {
    let holds = |state: usize| {
        let choice = policy[state] as usize;
        let residual = Residual::new(problem, &answer.values, state, choice, &answer.errors);
        residual.least_errors().1 <= answer.errors[state]
    };
    answer.is_statewise && (0..policy.len()).filter(|&s| policy[s] != answer.policy[s]).all(holds)
}

struct Proof<'a> {
    problem: &'a Problem<'a>,
    answer: &'a Answer,
    claim: Claim,
    tolerance: Tolerance,
    /// A choice whose look-ahead falls short of its state's value by this much meets its inequality,
    /// for any errors that are within the tolerance.
    plain_gap: f64,
    /// What the method aimed at, if the errors are to cover ties.
    aim: Option<Aim>,
    /// A total that no run exceeds, if there is a simple one. It is found when first needed.
    ceiling: OnceCell<Option<f64>>,
}

impl<'a> Proof<'a> {
    fn new(problem: &'a Problem, answer: &'a Answer, claim: Claim, tolerance: Tolerance) -> Self {
        let size = answer.size();
        let plain_gap = 2.0 * (tolerance.allowed(size) + problem.largest_rounding(size));
        Self { problem, answer, claim, tolerance, plain_gap, aim: None, ceiling: OnceCell::new() }
    }

    /// The error of each state, if the claim can be proven within the tolerance. States of infinite
    /// value have error 0. Only a claim of optimality changes the `policy`.
    fn errors(&self, policy: &mut [u32], meter: &mut Meter) -> Result<Option<Vec<f64>>, Stopped> {
        let mut errors = vec![0.0; policy.len()];
        let mut part = Part::new(self.problem.mdp.rows(), self.problem.discount);
        for members in self.problem.components().iter() {
            let is_proven = match *members {
                [state] => self.prove_alone(state as usize, policy, &mut errors),
                _ => self.prove_together(members, &mut part, policy, &mut errors, meter)?,
            };
            if !is_proven {
                return Ok(None);
            }
            meter.count(members.len())?;
        }
        Ok(Some(errors))
    }

    /// Whether `state` has a finite value and choices, and so has something to prove.
    #[inline(always)]
    fn is_open(&self, state: usize) -> bool {
        self.answer.values[state].is_finite() && !self.problem.mdp.choices_of(state).is_empty()
    }

    /// A choice that falls short by less than this, among values of this `size`, may well be optimal.
    /// The errors cover its shortfall too, so that the policy may take it without another proof.
    fn tie(&self, size: f64) -> f64 {
        self.aim.map_or(0.0, |aim| 2.0 * aim.residual(size, size))
    }

    /// The choices of `state` whose inequalities are in doubt, given the one `taken`.
    #[inline(always)]
    fn rivals(&self, state: usize, taken: u32) -> impl Iterator<Item = usize> {
        let (choices, least) = match self.claim {
            Claim::Earned => (taken as usize..taken as usize + 1, f64::NEG_INFINITY),
            Claim::Optimal => {
                (self.problem.mdp.choices_of(state), self.answer.values[state] - self.plain_gap)
            }
        };
        let look_aheads = self.answer.look_aheads.as_deref().unwrap_or_default();
        let is_plain = move |choice| look_aheads.get(choice).is_some_and(|&own| own < least);
        choices.filter(move |&choice| !is_plain(choice))
    }

    /// Finds the least error of a state that is a component of its own.
    #[inline(always)]
    fn prove_alone(&self, state: usize, policy: &mut [u32], errors: &mut [f64]) -> bool {
        if !self.is_open(state) {
            return true;
        }
        let mut above = 0.0;
        let mut below = f64::INFINITY;
        for choice in self.rivals(state, policy[state]) {
            let residual = Residual::new(self.problem, &self.answer.values, state, choice, errors);
            let (up, down) = residual.least_errors();
            above = larger(above, up);
            let size = self.answer.values[state].abs();
            if down > above
                && -residual.gain <= larger(NOISE * size, residual.inherited.min(self.tie(size)))
            {
                above = down;
            }
            if down < below {
                below = down;
                policy[state] = choice as u32;
            }
        }
        errors[state] = larger(if self.claim == Claim::Optimal { above } else { 0.0 }, below);
        errors[state] <= self.tolerance.allowed(self.answer.values[state])
    }
}
