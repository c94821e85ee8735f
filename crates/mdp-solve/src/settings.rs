//! The settings of a solve, and the choice of method that they lead to.

use mdp_model::FiniteMdp;
use mdp_model::observe::Stopped;

use crate::graph::Layers;
use crate::meter::Meter;
use crate::problem::{Answer, Problem, SMALL_MODEL};
use crate::reduction::Reduction;
use crate::residual::Horizon;
use crate::sweeps::{FEW_LAYERS, Window, modified_policy_iteration};
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, Objective, SolveError, precise, statewise};

/// How much further a second solve goes. That takes the default tolerance to the rounding of doubles.
const FINER: f64 = 1e6;

/// Which methods a solve may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// The fastest that proves the tolerance.
    Fastest,
    /// The same, but it goes on towards more digits.
    Finer,
    /// Only the one that finds every digit of a double.
    Precise,
}

/// A [`Solver`](crate::Solver) without its observer, so that the methods are compiled once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) discount: f64,
    pub(crate) objective: Objective,
    pub(crate) endless_runs: EndlessRuns,
    pub(crate) tolerance: Tolerance,
}

impl Settings {
    /// Proven values, and some policy that earns them.
    pub(crate) fn answer(
        &self,
        problem: &Problem,
        method: Method,
        meter: &mut Meter,
    ) -> Result<Answer, SolveError> {
        let horizon = Horizon::new(problem);
        // If every loop loses and every state can reach an end, there is nothing to analyse.
        let loops_lose = self.endless_runs == EndlessRuns::TotalReward || self.sign() < 0.0;
        let layers =
            (self.discount == 1.0 && loops_lose && horizon.is_some()).then(|| problem.layers());
        let layers = layers.filter(Layers::hold_every_state);
        let reduction = if layers.is_some() { None } else { self.reduction(problem)? };
        let mut search = |problem: &Problem, horizon, layers| {
            self.tolerance.accept(match method {
                Method::Fastest => self.search(problem, horizon, layers, self.tolerance, meter)?,
                Method::Finer => {
                    self.search(problem, horizon, layers, self.tolerance.finer(FINER), meter)?
                }
                Method::Precise => precise::solve(problem, None, self.tolerance, meter)?,
            })
        };
        let Some(reduction) = reduction else { return search(problem, horizon, layers) };
        let reduced = problem.on(reduction.mdp());
        match search(&reduced, Horizon::new(&reduced), None) {
            Ok(answer) => Ok(reduction.lift(&answer)),
            Err(stopped @ SolveError::Stopped(_)) => Err(stopped),
            Err(failure) => Err(reduction.explain(failure)),
        }
    }

    /// Tries the methods from the fastest to the surest, on a problem whose values are all finite.
    /// Sweeps work towards the `target`, which may be finer than the tolerance.
    fn search(
        &self,
        problem: &Problem,
        horizon: Option<Horizon>,
        layers: Option<Layers>,
        target: Tolerance,
        meter: &mut Meter,
    ) -> Result<Answer, Stopped> {
        let horizon = horizon
            .or_else(|| Horizon::hoped_for(problem).filter(|_| problem.has_a_large_component()));
        let Some(horizon) = horizon.filter(|_| problem.state_count() > SMALL_MODEL) else {
            return precise::solve(problem, None, self.tolerance, meter);
        };
        let mut guess = None;
        if self.discount < 1.0 {
            let (values, settled) = modified_policy_iteration(problem, target, meter)?;
            if settled {
                let answer = horizon.prove(problem, values, None);
                meter.proved(answer.bound())?;
                return self.finish(problem, answer, target, meter);
            }
            guess = Some(values);
        }
        let layers = layers.unwrap_or_else(|| problem.layers());
        if layers.len() < FEW_LAYERS {
            return precise::solve(problem, guess, self.tolerance, meter);
        }
        let answer = Window::solve(problem, layers, horizon, self.tolerance, target, meter)?;
        self.finish(problem, answer, target, meter)
    }

    /// If the quick proof misses the `target`, tries the slower one. If that misses even the
    /// tolerance, hands the values to the precise method.
    fn finish(
        &self,
        problem: &Problem,
        mut answer: Answer,
        target: Tolerance,
        meter: &mut Meter,
    ) -> Result<Answer, Stopped> {
        if target.is_met_by(problem, &answer) {
            return Ok(answer);
        }
        statewise::prove_optimal(problem, &mut answer, self.tolerance, meter)?;
        meter.proved(answer.bound())?;
        if self.tolerance.is_met_by(problem, &answer) {
            return Ok(answer);
        }
        answer.look_aheads = None;
        let other = precise::solve(problem, Some(answer.values.clone()), self.tolerance, meter)?;
        Ok(self.tolerance.better(problem, other, answer))
    }

    pub(crate) fn problem<'a>(&self, mdp: &'a FiniteMdp) -> Result<Problem<'a>, SolveError> {
        self.check_settings()?;
        self.check_rewards(mdp)?;
        Ok(Problem::new(mdp, self.discount, self.sign()))
    }

    pub(crate) fn reduction<'a>(
        &self,
        problem: &Problem<'a>,
    ) -> Result<Option<Reduction<'a>>, SolveError> {
        if self.discount < 1.0 { Ok(None) } else { Reduction::new(problem, self.endless_runs) }
    }

    pub(crate) fn check_settings(&self) -> Result<(), SolveError> {
        if !(0.0..=1.0).contains(&self.discount) {
            return Err(SolveError::Discount(self.discount));
        }
        let tolerance = self.tolerance.absolute;
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(SolveError::Tolerance(tolerance));
        }
        Ok(())
    }

    pub(crate) fn check_rewards(&self, mdp: &FiniteMdp) -> Result<(), SolveError> {
        if self.discount < 1.0 || self.endless_runs == EndlessRuns::TotalReward {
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
