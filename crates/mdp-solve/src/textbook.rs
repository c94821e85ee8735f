//! Plain value iteration and policy iteration, to watch, to teach with and to compare against.

use mdp_model::FiniteMdp;
use mdp_model::observe::{Observer, Stopped};

use crate::answer::Answer;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::method::Method;
use crate::numbers::{larger, largest};
use crate::problem::Problem;
use crate::reduction::Reduction;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{Solution, SolveError, Solver, ending, precise};

/// A reference solution is this much finer than the tolerance, so that its own error hardly counts.
const FINER_REFERENCE: f64 = 100.0;

/// The state of value iteration or policy iteration after one sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep<'a> {
    /// How many sweeps have been made, from 1.
    pub number: usize,
    /// The value of each state so far.
    pub values: &'a [f64],
    /// The largest change of a finite value in this sweep. It is not a bound on the error.
    pub change: f64,
}

impl<O: Observer> Solver<O> {
    /// Value iteration from 0: V ← max (r + γ P V), in all states at once.
    ///
    /// It follows the same graph analysis as [`solve`](Self::solve) and makes the same promises.
    /// Where residuals alone prove too little, the bound is its distance from a proven solution.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if `max_sweeps` do not bring the bound within the tolerance.
    pub fn value_iteration(
        &self,
        mdp: &FiniteMdp,
        max_sweeps: usize,
        on_sweep: impl FnMut(Sweep),
    ) -> Result<Solution, SolveError> {
        self.iterate(mdp, max_sweeps, on_sweep, |problem, values, _| {
            let best = |state| {
                let choices = problem.mdp.choices_of(state);
                choices.map(|choice| problem.look_ahead(choice, values)).reduce(larger)
            };
            Ok((0..values.len()).map(|state| best(state).unwrap_or(0.0)).collect())
        })
    }

    /// Howard's policy iteration: each sweep improves the policy and solves for its values. It
    /// starts from a policy that ends its runs, and keeps an action on a tie, so it cannot cycle.
    ///
    /// Its promises are those of [`value_iteration`](Self::value_iteration).
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if `max_sweeps` do not bring the bound within the tolerance.
    pub fn policy_iteration(
        &self,
        mdp: &FiniteMdp,
        max_sweeps: usize,
        on_sweep: impl FnMut(Sweep),
    ) -> Result<Solution, SolveError> {
        let mut policy = Vec::new();
        self.iterate(mdp, max_sweeps, on_sweep, |problem, values, meter| {
            if policy.is_empty() {
                policy = precise::first_policy(problem, None);
            } else {
                improve(problem, values, &mut policy);
            }
            precise::evaluate(problem, &policy, meter)
        })
    }

    fn iterate(
        &self,
        mdp: &FiniteMdp,
        max_sweeps: usize,
        mut on_sweep: impl FnMut(Sweep),
        mut sweep: impl FnMut(&Problem, &[f64], &mut Meter) -> Result<Vec<f64>, Stopped>,
    ) -> Result<Solution, SolveError> {
        let settings = &self.settings;
        let tolerance = settings.tolerance;
        let meter = &mut Meter::new(mdp.state_count(), &self.observer);
        settings.require_the_total()?;
        let original = settings.problem(mdp)?;
        let reduction = Reduction::new(&original)?;
        if reduction.as_ref().is_some_and(Reduction::has_a_mixed_loop) {
            // Sweeps would never settle if the loop gains, so find that out first.
            settings.answer(&original, Method::Precise, None, meter)?;
        }
        let problem = original.on(reduction.as_ref().map_or(mdp, Reduction::mdp));
        let mut verifier = Verifier { problem: &problem, tolerance, reference: None };
        let mut values = vec![0.0; problem.state_count()];
        for number in 1..=max_sweeps {
            let next = sweep(&problem, &values, meter)?;
            meter.count(mdp.state_count())?;
            let change = distance(&values, &next);
            values = next;
            if !change.is_finite() {
                return Err(SolveError::Overflow);
            }
            let lifted =
                reduction.as_ref().map_or_else(|| values.clone(), |r| r.lift_values(&values));
            on_sweep(Sweep { number, values: &original.for_user(lifted), change });
            let size = largest(&values);
            let is_slow = change <= tolerance.aim(size, size);
            let is_stuck = change == 0.0 && number > 1;
            if is_stuck
                || is_slow && tolerance.is_met_by(&problem, &verifier.prove(&values, false, meter)?)
            {
                break;
            }
        }
        let answer = tolerance.accept(verifier.prove(&values, true, meter)?)?;
        let lifted = reduction.map(|reduction| reduction.lift(&answer));
        let mut answer = lifted.unwrap_or(answer);
        let ties = Ties::new(&original, &mut answer, tolerance, meter)?;
        ending::head_for_an_end(settings, &original, &ties, &mut answer, meter)?;
        Ok(Solution::new(&original, answer, &ties))
    }
}

/// Policy improvement. A state switches only to a choice that is better beyond rounding.
fn improve(problem: &Problem, values: &[f64], policy: &mut [u32]) {
    let rounding = |choice| problem.own_rounding(choice, values, 0.0);
    for (state, chosen) in policy.iter_mut().enumerate().filter(|(_, chosen)| **chosen != NONE) {
        let current = *chosen as usize;
        let mut best = problem.look_ahead(current, values) + rounding(current);
        for choice in problem.mdp.choices_of(state) {
            let at_least = problem.look_ahead(choice, values) - rounding(choice);
            if at_least > best {
                (*chosen, best) = (choice as u32, at_least);
            }
        }
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    largest(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

/// Bounds the error of values from anywhere.
struct Verifier<'a> {
    problem: &'a Problem<'a>,
    tolerance: Tolerance,
    reference: Option<Answer>,
}

impl Verifier<'_> {
    /// Unless it is the `last` chance, it does not pay for a reference where residuals may yet do.
    fn prove(&mut self, values: &[f64], last: bool, meter: &mut Meter) -> Result<Answer, Stopped> {
        if let Some(horizon) = self.problem.horizon() {
            let answer = horizon.prove(self.problem, values.to_vec(), None, false);
            if !last || self.tolerance.is_met_by(self.problem, &answer) {
                return Ok(answer);
            }
        }
        let reference = match &mut self.reference {
            Some(reference) => reference,
            unsolved => {
                let finer = self.tolerance.finer(FINER_REFERENCE);
                unsolved
                    .insert(meter.aside(|meter| precise::solve(self.problem, None, finer, meter))?)
            }
        };
        let errors = std::iter::zip(values, reference.values_and_errors())
            .map(|(value, (near, error))| ((value - near).abs() + error) * ROUND_UP);
        Ok(Answer::new(values.to_vec(), errors.collect(), reference.policy.clone()))
    }
}
