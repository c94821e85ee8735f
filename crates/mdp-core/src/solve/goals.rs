//! One model with many goals.

use super::effort::Meter;
use super::graph::{Layers, Lists};
use super::problem::Problem;
use super::residual::Horizon;
use super::sweeps::{Blocks, Window};
use super::{EndlessRuns, SolveError, Solver};
use crate::{FiniteMdp, StateId, ValueSet};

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
        let rows: Vec<u32> = (0..count as u32).collect();
        let shared = horizon.map(|horizon| (horizon, Blocks::new(problem, &rows, &rows)));
        let predecessors = Lists::successors(mdp).reversed();
        let terminals: Vec<u32> = problem.terminals().collect();
        let rewards: Vec<f64> = (0..count).map(|state| problem.best_reward(state)).collect();

        let by_sweeps = |goal: StateId| {
            let (horizon, blocks) = shared.as_ref().filter(|_| mdp.contains(goal))?;
            let layers = Layers::new(&predecessors, terminals.iter().copied().chain([goal.0]));
            let window = Window {
                problem,
                horizon: *horizon,
                tolerance: self.tolerance,
                blocks,
                layers: layers.hold_every_state().then_some(&layers)?,
                rewards: &rewards,
                rows: &rows,
                goal: Some(goal.index()),
            };
            let answer = window.run(&mut Meter::new(count, &mut |_| {}));
            self.tolerance.is_met_by(&answer).then(|| self.for_user(answer.values))
        };
        let mut values = Vec::new();
        for &goal in goals {
            values.extend(match by_sweeps(goal) {
                Some(values) => values,
                None => self.solve(&mdp.with_goals(&[goal])?)?.values,
            });
        }
        Ok(ValueSet::new(count, values)?)
    }
}
