//! Finite horizons, by backward induction: Vₖ = max (r + γ P Vₖ₋₁), with k steps left.
//!
//! It runs in plain doubles, and again in double-doubles if their rounding could pass the tolerance.

mod doubles;
mod increments;
mod precise;

use doubles::Doubles;
use increments::Increments;
use mdp_model::ActionId;
use mdp_model::observe::Stopped;
use precise::Precise;

use crate::answer::Answer;
use crate::graph::{ChoiceGraph, NONE};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{Solution, SolveError};

/// The optimal policy and values for one number of steps left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage<'a> {
    /// From 1 to the horizon.
    pub steps_left: u32,
    /// The action of each state, or `None` if it is terminal.
    pub actions: &'a [Option<ActionId>],
    /// The value of each state.
    pub values: &'a [f64],
}

/// What hears of each [`Stage`].
pub(crate) type Visit<'a> = &'a mut dyn FnMut(Stage<'_>) -> Result<(), Stopped>;

/// The values for some number of steps left, in one kind of arithmetic.
trait Induction {
    /// Adds one step.
    fn step(&mut self) -> Increments;

    /// Adds so many `steps` at once, if the last one's `increments` show what they would all be.
    fn leap(&mut self, increments: Increments, steps: u32, tolerance: Tolerance) -> bool;

    /// The choice of each state in the next step. It is the `preferred` one if that is as good as any.
    fn choices(&self, preferred: &[u32]) -> Vec<u32>;

    fn values(&self) -> Vec<f64>;

    fn errors(&self) -> Vec<f64>;
}

/// A problem over a fixed number of steps.
pub(crate) struct FiniteHorizon<'a> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) steps: u32,
    /// The values with no step left. Terminal states keep theirs.
    pub(crate) last_values: Vec<f64>,
    pub(crate) tolerance: Tolerance,
}

impl FiniteHorizon<'_> {
    /// Solves the problem, and then shows each stage to `visit`, if there is one.
    pub(crate) fn solve(
        &self,
        visit: Option<Visit>,
        meter: &mut Meter,
    ) -> Result<Solution, SolveError> {
        meter.expect(self.steps.into());
        let mut is_precise = false;
        let (mut before, mut answer) = self.run(is_precise, meter)?;
        if !self.tolerance.allows(&answer) {
            is_precise = true;
            (before, answer) = self.run(is_precise, meter)?;
            answer = self.tolerance.accept(answer)?;
        }
        let ties = Ties::new(self.problem, &mut before, self.tolerance, meter)?;
        self.head_for_an_end(&ties, &before, &mut answer);
        if let Some(visit) = visit {
            self.replay(is_precise, &answer, visit, meter)?;
        }
        let later_values = self.problem.for_user(before.values);
        Ok(Solution::new(self.problem, answer, &ties).followed_by(later_values))
    }

    fn start(&self, is_precise: bool) -> Box<dyn Induction + '_> {
        if is_precise {
            Box::new(Precise::new(self.problem, &self.last_values))
        } else {
            Box::new(Doubles::new(self.problem, &self.last_values, self.steps))
        }
    }

    /// The values with one step fewer than the horizon, and those with all. Both have the first step's choices.
    fn run(&self, is_precise: bool, meter: &mut Meter) -> Result<(Answer, Answer), SolveError> {
        let mut induction = self.start(is_precise);
        meter.restart();
        for later_steps in (0..self.steps - 1).rev() {
            let increments = induction.step().finite()?;
            meter.count(self.problem.state_count())?;
            if later_steps > 0 && induction.leap(increments, later_steps, self.tolerance) {
                break;
            }
        }
        let policy = induction.choices(&[]);
        let before = Answer::new(induction.values(), induction.errors(), policy.clone());
        induction.step().finite()?;
        Ok((before, Answer::new(induction.values(), induction.errors(), policy)))
    }

    /// Runs again, with the same arithmetic, so that no stage has to be stored.
    fn replay(
        &self,
        is_precise: bool,
        answer: &Answer,
        visit: Visit,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        let problem = self.problem;
        meter.restart();
        let mut show = |steps_left: u32, choices: &[u32], values: Vec<f64>| {
            let actions = problem.actions(choices);
            visit(Stage { steps_left, actions: &actions, values: &problem.for_user(values) })?;
            meter.count(problem.state_count())
        };
        let mut induction = self.start(is_precise);
        for steps_left in 1..self.steps {
            let choices = induction.choices(&answer.policy);
            let increments = induction.step();
            let values = induction.values();
            show(steps_left, &choices, values.clone())?;
            let later_steps = self.steps - 1 - steps_left;
            if later_steps > 0 && induction.leap(increments, later_steps, self.tolerance) {
                for steps in 1..=later_steps {
                    let (shift, _) = increments.after(problem.discount, steps);
                    let shifted = values.iter().map(|value| value + shift).collect();
                    show(steps_left + steps, &choices, shifted)?;
                }
                break;
            }
        }
        show(self.steps, &answer.policy, answer.values.clone())
    }

    /// With steps to spare, walking into a wall ties with walking on. Among ties, the first action
    /// takes the shortest way to a goal, or else to any end. Its gap is paid only once.
    fn head_for_an_end(&self, ties: &Ties, before: &Answer, answer: &mut Answer) {
        let problem = self.problem;
        let states = 0..problem.state_count();
        let is_end = |state: usize| answer.policy[state] == NONE;
        let has_a_tie = |state: usize| ties.row(state).len() > 1;
        if !(states.clone().any(is_end) && states.clone().any(has_a_tie)) {
            return;
        }
        let mut is_tied = vec![false; problem.mdp.choice_count()];
        let tied = states.clone().flat_map(|state| ties.row(state).iter().copied());
        tied.clone().for_each(|choice| is_tied[choice as usize] = true);
        let graph = ChoiceGraph::among(problem.mdp.rows(), tied);
        let mut policy = answer.policy.clone();
        let mut reached = Vec::from_iter(self.last_values.iter().map(|&value| value > 0.0));
        graph.attract(&mut reached, &mut policy, |choice| is_tied[choice]);
        states.clone().for_each(|state| reached[state] |= is_end(state));
        graph.attract(&mut reached, &mut policy, |choice| is_tied[choice]);

        for state in states {
            let (old, new) = (answer.policy[state] as usize, policy[state] as usize);
            if old == new {
                continue;
            }
            let doubt = |choice: usize| {
                problem.own_rounding(choice, &before.values, 0.0)
                    + problem.discount * problem.mean_size(choice, &before.errors)
            };
            let shortfall = answer.values[state] - before.look_ahead(problem, new) + doubt(new);
            let error = answer.errors[state].max(shortfall * ROUND_UP);
            if error <= self.tolerance.allowed(answer.values[state]) {
                answer.policy[state] = policy[state];
                answer.errors[state] = error;
            }
        }
    }
}
