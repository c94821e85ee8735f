//! The settings of a solve, and their checks.

use mdp_model::FiniteMdp;

use crate::problem::Problem;
use crate::tolerance::Tolerance;
use crate::{Criterion, EndlessRuns, Objective, SolveError};

/// A [`Solver`](crate::Solver) without its observer, so that the methods are compiled once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) criterion: Criterion,
    pub(crate) discount: f64,
    pub(crate) objective: Objective,
    pub(crate) endless_runs: EndlessRuns,
    pub(crate) tolerance: Tolerance,
}

impl Settings {
    pub(crate) fn problem<'a>(&self, mdp: &'a FiniteMdp) -> Result<Problem<'a>, SolveError> {
        self.check_settings()?;
        self.check_rewards(mdp)?;
        Ok(Problem::new(mdp, self.discount, self.sign(), self.endless_runs))
    }

    pub(crate) fn check_settings(&self) -> Result<(), SolveError> {
        if !(0.0..=1.0).contains(&self.discount) {
            return Err(SolveError::Discount(self.discount));
        }
        let tolerance = self.tolerance.absolute;
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(SolveError::Tolerance(tolerance));
        }
        if self.criterion == Criterion::Horizon(0) {
            return Err(SolveError::Horizon);
        }
        Ok(())
    }

    pub(crate) fn require_a_horizon(&self) -> Result<(), SolveError> {
        match self.criterion {
            Criterion::Horizon(_) => Ok(()),
            _ => Err(SolveError::Unsuited("a schedule needs a horizon")),
        }
    }

    pub(crate) fn require_the_total(&self) -> Result<(), SolveError> {
        match self.criterion {
            Criterion::Total => Ok(()),
            _ => Err(SolveError::Unsuited("this method has no horizon and no average")),
        }
    }

    pub(crate) fn check_rewards(&self, mdp: &FiniteMdp) -> Result<(), SolveError> {
        if self.discount < 1.0 || self.endless_runs == EndlessRuns::TotalReward {
            return Ok(());
        }
        // Counting has no early exit, and so runs on vector instructions.
        if mdp.sparse_rows().rewards.iter().filter(|&&reward| reward < 0.0).count() == 0 {
            return Ok(());
        }
        for state in mdp.states() {
            for choice in mdp.choices(state) {
                if let Some(&reward) = choice.rewards.iter().find(|&&reward| reward < 0.0) {
                    return Err(SolveError::NegativeReward {
                        state,
                        action: choice.action,
                        reward,
                    });
                }
            }
        }
        Ok(())
    }

    /// Inside, rewards are multiplied by this and then maximised.
    pub(crate) fn sign(&self) -> f64 {
        match self.objective {
            Objective::Max => 1.0,
            Objective::Min => -1.0,
        }
    }
}
