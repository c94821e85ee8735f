//! Optimal values.

use crate::{FiniteMdp, ModelError, ShapeError, StateId, ValueSet};

const MAX_SWEEPS: usize = 1_000_000;

/// Why a model was not solved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SolveError {
    #[error("the discount {0} is outside [0, 1]")]
    Discount(f64),
    #[error("the values did not settle in {MAX_SWEEPS} sweeps")]
    NotConverged,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

/// Finds optimal values by Gauss-Seidel value iteration.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    discount: f64,
    tolerance: f64,
}

/// The optimal values of a model.
#[derive(Clone, Debug)]
pub struct Solution {
    values: Vec<f64>,
}

impl Solution {
    /// The value of each state.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self { discount: 1.0, tolerance: 1e-6 }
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

    /// Sets the accuracy to aim for.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The optimal values of `mdp`.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        if !(0.0..=1.0).contains(&self.discount) {
            return Err(SolveError::Discount(self.discount));
        }
        let mut values = vec![0.0; mdp.state_count()];
        for _ in 0..MAX_SWEEPS {
            let mut change: f64 = 0.0;
            for state in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
                let worth = mdp.choices(state).map(|choice| {
                    let outcomes = choice.outcomes();
                    outcomes
                        .map(|o| {
                            o.probability * (o.reward + self.discount * values[o.next.index()])
                        })
                        .sum()
                });
                let best = worth.fold(f64::NEG_INFINITY, f64::max);
                change = change.max((best - values[state.index()]).abs());
                values[state.index()] = best;
            }
            if change <= self.tolerance * 1e-3 {
                return Ok(Solution { values });
            }
        }
        Err(SolveError::NotConverged)
    }

    /// For each of the `goals`, the optimal values of `mdp` when that state is terminal.
    pub fn solve_goals(&self, mdp: &FiniteMdp, goals: &[StateId]) -> Result<ValueSet, SolveError> {
        let solve = |&goal| Ok(self.solve(&mdp.with_goals(&[goal])?)?.values);
        let tasks: Result<Vec<_>, SolveError> = goals.iter().map(solve).collect();
        Ok(ValueSet::from_tasks(tasks?)?)
    }
}
