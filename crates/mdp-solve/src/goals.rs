//! One model with many goals.

use std::array::from_fn;

use mdp_model::{FiniteMdp, StateId, ValueSet};

use crate::graph::{Layers, Lists};
use crate::meter::Meter;
use crate::problem::{Answer, Problem};
use crate::residual::Horizon;
use crate::solver::Method;
use crate::sweeps::{Blocks, Window};
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, SolveError, Solver};

/// So many goals are solved at once, one in each vector lane.
const SIDE_BY_SIDE: usize = 8;
/// Goals within so many steps of each other can share one order of the states.
const NEAR: u32 = 6;

impl Solver {
    /// For each of the `goals`, the optimal values of `mdp` when that state is terminal as well.
    /// Every value is within the tolerance. The model is prepared once for all goals.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if there is no goal or one is not a state of the model.
    pub fn solve_goals(&self, mdp: &FiniteMdp, goals: &[StateId]) -> Result<ValueSet, SolveError> {
        self.check_settings()?;
        let problem = &Problem::new(mdp, self.discount, self.sign());
        let is_plain = self.endless_runs == EndlessRuns::TotalReward
            || self.sign() < 0.0 && self.check_rewards(mdp).is_ok();
        let horizon = Horizon::new(problem).filter(|h| is_plain && h.holds_for_any_goal());
        let count = mdp.state_count();
        goals.iter().try_for_each(|&goal| mdp.check_state(goal))?;
        let mut values = vec![0.0; count * goals.len()];
        let mut solved = vec![false; goals.len()];
        if let Some(horizon) = horizon {
            Shared::new(problem, horizon, self.tolerance).solve(goals, |task, answer| {
                if self.tolerance.is_met_by(problem, &answer) {
                    values[task * count..][..count]
                        .copy_from_slice(&problem.for_user(answer.values));
                    solved[task] = true;
                }
            });
        }
        for task in (0..goals.len()).filter(|&task| !solved[task]) {
            let alone = mdp.with_goals(&[goals[task]])?;
            let answer =
                self.answer(&self.problem(&alone)?, Method::Fastest, &mut Meter::silent())?;
            values[task * count..][..count].copy_from_slice(&problem.for_user(answer.values));
        }
        Ok(ValueSet::new(count, values)?)
    }
}

/// What the sweeps for all goals have in common.
struct Shared<'a> {
    problem: &'a Problem<'a>,
    horizon: Horizon,
    tolerance: Tolerance,
    blocks: Blocks,
    rows: Vec<u32>,
    rewards: Vec<f64>,
    predecessors: Lists,
}

impl<'a> Shared<'a> {
    fn new(problem: &'a Problem, horizon: Horizon, tolerance: Tolerance) -> Self {
        let rows: Vec<u32> = (0..problem.state_count() as u32).collect();
        let blocks = Blocks::new(problem, &rows, &rows);
        let rewards = (0..rows.len()).map(|state| problem.best_reward(state)).collect();
        let predecessors = Lists::successors(problem.mdp).reversed();
        Self { problem, horizon, tolerance, blocks, rows, rewards, predecessors }
    }

    /// Reports an answer, good or not, for the positions in `goals` that sweeps can attempt.
    fn solve(&self, goals: &[StateId], mut report: impl FnMut(usize, Answer)) {
        let tasks_at = Lists::group(self.rows.len(), goals.iter().map(|goal| goal.0).zip(0..));
        let mut taken = vec![false; goals.len()];
        for first in 0..goals.len() {
            while !taken[first] {
                let layers = Layers::new(&self.predecessors, [goals[first].0]);
                let near =
                    layers.order.iter().take_while(|&&state| layers.depth[state as usize] <= NEAR);
                let tasks =
                    near.flat_map(|&state| tasks_at.of(state as usize)).map(|&task| task as usize);
                let batch: Vec<usize> =
                    tasks.filter(|&task| !taken[task]).take(SIDE_BY_SIDE).collect();
                batch.iter().for_each(|&task| taken[task] = true);
                let answers = match batch[..] {
                    [task] => self.run([goals[task]]),
                    _ => self.run::<SIDE_BY_SIDE>(from_fn(|lane| goals[batch[lane % batch.len()]])),
                };
                batch.into_iter().zip(answers).for_each(|(task, answer)| report(task, answer));
            }
        }
    }

    /// An answer for each goal, or none if some state can reach no end.
    fn run<const N: usize>(&self, goals: [StateId; N]) -> Vec<Answer> {
        let Self { problem, horizon, tolerance, ref blocks, ref rows, ref rewards, .. } = *self;
        let roots = problem.terminals().chain(goals.map(|goal| goal.0));
        let layers = &Layers::new(&self.predecessors, roots);
        if !layers.hold_every_state() {
            return Vec::new();
        }
        let goals = goals.map(|goal| Some(goal.index()));
        let window = Window {
            problem,
            horizon,
            tolerance,
            target: tolerance,
            blocks,
            layers,
            rewards,
            rows,
            goals,
        };
        window.run(&mut Meter::silent()).into()
    }
}
