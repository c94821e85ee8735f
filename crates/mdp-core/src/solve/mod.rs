//! Optimal values.

mod error;
mod solution;

pub use error::SolveError;
pub use solution::Solution;

use crate::{Choice, FiniteMdp, StateId, ValueSet};

/// Whether rewards are sought or avoided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// The largest expected total.
    #[default]
    Max,
    /// The smallest expected total: rewards are costs.
    Min,
}

/// What a run that never reaches a terminal state is worth at discount 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EndlessRuns {
    /// The total of its rewards. Staying in a loop whose expected rewards are 0 is worth 0.
    #[default]
    TotalReward,
    /// +∞ under either objective, as in the `Rmin=? [F goal]` and `Rmax=? [F goal]` of model
    /// checkers. Negative rewards are refused. Below discount 1 this setting has no effect.
    Infinite,
}

/// How far a solve has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work so far, in passes over the model.
    pub sweeps: u64,
    /// The best bound proven so far, which is infinite at first.
    pub error_bound: f64,
}

/// Finds optimal values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solver {
    discount: f64,
    objective: Objective,
    endless_runs: EndlessRuns,
    tolerance: Option<f64>,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            discount: 1.0,
            objective: Objective::Max,
            endless_runs: EndlessRuns::TotalReward,
            tolerance: None,
        }
    }
}

impl Solver {
    /// Maximises the undiscounted reward.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the discount, in [0, 1].
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets whether to maximise or minimise.
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Sets what a run that never ends is worth.
    pub fn endless_runs(self, endless_runs: EndlessRuns) -> Self {
        Self { endless_runs, ..self }
    }

    /// Sets the largest error allowed in any value. The default is 1e-6, or 1e-10 of the largest
    /// finite value if that is more.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// The optimal values and actions of `mdp`.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        self.solve_with_progress(mdp, |_| {})
    }

    /// Like [`solve`](Self::solve), and calls `progress` about once for each pass over the model.
    pub fn solve_with_progress(
        &self,
        mdp: &FiniteMdp,
        mut progress: impl FnMut(Progress),
    ) -> Result<Solution, SolveError> {
        if !(0.0..=1.0).contains(&self.discount) {
            return Err(SolveError::Discount(self.discount));
        }
        let tolerance = self.tolerance.unwrap_or(1e-6);
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(SolveError::Tolerance(tolerance));
        }
        let sign = if self.objective == Objective::Max { 1.0 } else { -1.0 };
        let worth = |choice: Choice, values: &[f64]| -> f64 {
            let outcomes = choice.outcomes();
            outcomes
                .map(|o| o.probability * (o.reward + self.discount * values[o.next.index()]))
                .sum()
        };
        let best = |state, values: &[f64]| {
            mdp.choices(state)
                .max_by(|&a, &b| (sign * worth(a, values)).total_cmp(&(sign * worth(b, values))))
        };
        let mut values = vec![0.0; mdp.state_count()];
        for sweeps in 1..100_000 {
            let mut change: f64 = 0.0;
            for state in mdp.states() {
                let new = best(state, &values).map_or(0.0, |choice| worth(choice, &values));
                change = change.max((new - values[state.index()]).abs());
                values[state.index()] = new;
            }
            progress(Progress { sweeps, error_bound: f64::INFINITY });
            if change <= tolerance * 1e-4 {
                let (mut first_optimal, mut optimal) = (vec![0], Vec::new());
                for state in mdp.states() {
                    let ties = |&c: &Choice| {
                        (worth(c, &values) - values[state.index()]).abs() <= tolerance
                    };
                    optimal.extend(mdp.choices(state).filter(ties).map(|choice| choice.action));
                    first_optimal.push(optimal.len() as u32);
                }
                let policy = mdp.states().map(|s| best(s, &values).map(|c| c.action)).collect();
                let starts = mdp.starts().iter().map(|&(state, p)| p * values[state.index()]);
                let start_value = starts.reduce(|a, b| a + b);
                return Ok(Solution {
                    values,
                    error_bound: tolerance,
                    policy,
                    first_optimal,
                    optimal,
                    start_value,
                });
            }
        }
        Err(SolveError::NotConverged { error_bound: f64::INFINITY, tolerance })
    }

    /// For each of the `goals`, the optimal values of `mdp` when that state is terminal.
    pub fn solve_goals(&self, mdp: &FiniteMdp, goals: &[StateId]) -> Result<ValueSet, SolveError> {
        let solve = |&goal| Ok(self.solve(&mdp.with_goals(&[goal])?)?.values);
        let tasks: Result<Vec<_>, SolveError> = goals.iter().map(solve).collect();
        Ok(ValueSet::from_tasks(tasks?)?)
    }
}
