//! One model with many goals.

use std::array::from_fn;

use mdp_model::observe::{Observer, Progress, Stopped};
use mdp_model::{FiniteMdp, StateId, ValueSet};

use crate::answer::Answer;
use crate::fast::window::{Blocks, Window};
use crate::fast::{Aim, Equations};
use crate::graph::{AdjacencyList, Layers, reversed, state_graph};
use crate::meter::Meter;
use crate::method::Method;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::residual::Horizon;
use crate::rows::RowIndexing as _;
use crate::settings::Settings;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, SolveError, Solver};

/// This many goals are solved at once, one in each vector lane. Their values fill one cache line.
const SIDE_BY_SIDE: usize = 8;
/// Goals within this many steps of each other can share one order of the states.
const NEAR: u32 = 6;

impl<O: Observer> Solver<O> {
    /// For each of the `goals`, the optimal values of `mdp` when that state is terminal as well.
    /// Every value is within the tolerance. The model is prepared once for all goals, and the
    /// observer hears how many of them are solved.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if there is no goal or one is not a state of the model.
    pub fn solve_goals(&self, mdp: &FiniteMdp, goals: &[StateId]) -> Result<ValueSet, SolveError> {
        self.settings.solve_goals(mdp, goals, &self.observer)
    }
}

impl Settings {
    fn solve_goals(
        &self,
        mdp: &FiniteMdp,
        goals: &[StateId],
        observer: &dyn Observer,
    ) -> Result<ValueSet, SolveError> {
        self.check_settings()?;
        self.require_the_total()?;
        let problem = &Problem::new(mdp, self.discount, self.sign(), self.endless_runs);
        let is_plain = self.endless_runs == EndlessRuns::TotalReward
            || self.sign() < 0.0 && self.check_rewards(mdp).is_ok();
        let horizon = problem.horizon().filter(|h| is_plain && h.holds_for_any_goal());
        let count = mdp.state_count();
        goals.iter().try_for_each(|&goal| mdp.check_state(goal))?;
        let mut values = vec![0.0; count * goals.len()];
        let mut solved = vec![false; goals.len()];
        if let Some(horizon) = horizon {
            let shared = Shared::new(problem, horizon, self.tolerance);
            shared.solve(goals, observer, |task, answer| {
                if self.tolerance.is_met_by(problem, &answer) {
                    values[task * count..][..count]
                        .copy_from_slice(&problem.for_user(answer.values));
                    solved[task] = true;
                }
            })?;
        }
        let mut done = solved.iter().filter(|&&is_solved| is_solved).count();
        for task in (0..goals.len()).filter(|&task| !solved[task]) {
            let alone = mdp.with_goals(&[goals[task]])?;
            let observer = progress(done, goals).repeated_to(observer);
            let meter = &mut Meter::new(count, &observer);
            let answer = self.answer(&self.problem(&alone)?, Method::Fastest, None, meter)?;
            done += 1;
            values[task * count..][..count].copy_from_slice(&problem.for_user(answer.values));
        }
        progress(done, goals).report(observer)?;
        Ok(ValueSet::new(count, values)?)
    }
}

fn progress(done: usize, goals: &[StateId]) -> Progress<'static> {
    Progress::new("Solving", done as u64, "goals").of(goals.len() as u64)
}

/// What the sweeps for all goals have in common.
struct Shared<'a> {
    problem: &'a Problem<'a>,
    horizon: Horizon,
    tolerance: Tolerance,
    blocks: Blocks,
    rows: Vec<u32>,
    rewards: Vec<f64>,
    predecessors: AdjacencyList,
}

impl<'a> Shared<'a> {
    fn new(problem: &'a Problem, horizon: Horizon, tolerance: Tolerance) -> Self {
        let rows: Vec<u32> = (0..problem.state_count() as u32).collect();
        let Problem { mdp, discount, .. } = *problem;
        let equations =
            Equations { rows: mdp.rows(), rewards: &problem.rewards, discount, states: &rows };
        let known = |state| mdp.choices_of(state).is_empty().then_some(0.0);
        let blocks = Blocks::new(equations, &rows, &rows, known);
        let rewards = (0..rows.len()).map(|state| problem.best_reward(state)).collect();
        let predecessors = reversed(&state_graph(problem.mdp));
        Self { problem, horizon, tolerance, blocks, rows, rewards, predecessors }
    }

    /// Reports an answer, good or not, for the positions in `goals` that sweeps can attempt.
    fn solve(
        &self,
        goals: &[StateId],
        observer: &dyn Observer,
        mut report: impl FnMut(usize, Answer),
    ) -> Result<(), Stopped> {
        let tasks_at =
            AdjacencyList::from_pairs(self.rows.len(), goals.iter().map(|goal| goal.0).zip(0..));
        let mut taken = vec![false; goals.len()];
        let mut done = 0;
        for first in 0..goals.len() {
            while !taken[first] {
                let layers = Layers::new(&self.predecessors, [goals[first].0]);
                let near =
                    layers.order.iter().take_while(|&&state| layers.depth[state as usize] <= NEAR);
                let tasks =
                    near.flat_map(|&state| tasks_at.row(state as usize)).map(|&task| task as usize);
                let batch: Vec<usize> =
                    tasks.filter(|&task| !taken[task]).take(SIDE_BY_SIDE).collect();
                batch.iter().for_each(|&task| taken[task] = true);
                let observer = progress(done, goals).repeated_to(observer);
                let meter = &mut Meter::new(self.rows.len(), &observer);
                done += batch.len();
                let answers = match batch[..] {
                    [task] => self.run([goals[task]], meter)?,
                    _ => self.run::<SIDE_BY_SIDE>(
                        from_fn(|lane| goals[batch[lane % batch.len()]]),
                        meter,
                    )?,
                };
                batch.into_iter().zip(answers).for_each(|(task, answer)| report(task, answer));
            }
        }
        Ok(())
    }

    /// An answer for each goal, or none if some state can reach no end.
    fn run<const N: usize>(
        &self,
        goals: [StateId; N],
        meter: &mut Meter,
    ) -> Result<Vec<Answer>, Stopped> {
        let Self { problem, horizon, tolerance, ref blocks, ref rows, ref rewards, .. } = *self;
        let roots = problem.terminals().chain(goals.map(|goal| goal.0));
        let layers = &Layers::new(&self.predecessors, roots);
        if !layers.hold_every_state() {
            return Ok(Vec::new());
        }
        let window = Window {
            discount: problem.discount,
            blocks,
            layers,
            rewards: Some(rewards),
            goals: goals.map(|goal| Some(goal.0)),
        };
        let mut answers = Vec::new();
        let prove = |values: &[[f64; N]], meter: &mut Meter| {
            answers.clear();
            let mut excess = 0.0;
            for (task, goal) in goals.iter().enumerate() {
                let own = values.iter().map(|values| values[task]).collect();
                let answer = horizon.prove(problem, own, Some(goal.index()), false);
                excess = larger(excess, tolerance.excess_over_aim(problem, &answer));
                answers.push(answer);
            }
            meter.proved(answers.iter().map(Answer::bound).fold(0.0, larger))?;
            Ok(excess)
        };
        let aim = Aim::new(Some(horizon), tolerance);
        window.run(aim, &mut vec![[0.0; N]; rows.len()], meter, prove)?;
        Ok(answers)
    }
}
