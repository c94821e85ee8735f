//! The settings of a solve, and its choice of method.

use mdp_model::FiniteMdp;

use crate::graph::Layers;
use crate::meter::Meter;
use crate::problem::{Answer, Problem};
use crate::reduction::Reduction;
use crate::residual::Horizon;
use crate::sweeps::{FEW_LAYERS, Window, modified_policy_iteration};
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, Objective, Progress, Solution, SolveError, ending, precise, statewise};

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

/// Finds optimal values and actions, with a proven bound on the error.
///
/// ```
/// use mdp_solve::{Objective, Solver};
/// use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};
///
/// let (broken, fixed) = (StateId(0), StateId(1));
/// let (replace, retry) = (ActionId(0), ActionId(1));
/// let mut builder = MdpBuilder::new(2);
/// builder.action(broken, replace, [Outcome::new(fixed, 1.0, 5.0)])?;
/// builder.action(broken, retry, [Outcome::new(fixed, 0.25, 1.0), Outcome::new(broken, 0.75, 1.0)])?;
///
/// let solution = Solver::new().objective(Objective::Min).solve(&builder.build()?)?;
/// assert!((solution.values()[broken.index()] - 4.0).abs() <= solution.error_bound());
/// assert_eq!(solution.action(broken), Some(retry));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solver {
    pub(crate) discount: f64,
    objective: Objective,
    pub(crate) endless_runs: EndlessRuns,
    pub(crate) tolerance: Tolerance,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            discount: 1.0,
            objective: Objective::Max,
            endless_runs: EndlessRuns::TotalReward,
            tolerance: Tolerance::DEFAULT,
        }
    }
}

impl Solver {
    /// Maximises the undiscounted reward.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the discount, in [0, 1].
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets whether to maximise or minimise.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Sets what a run that never ends is worth.
    #[must_use]
    pub fn endless_runs(self, endless_runs: EndlessRuns) -> Self {
        Self { endless_runs, ..self }
    }

    /// Sets the largest error allowed in any value. By default each state is allowed 1e-6, or 1e-10
    /// of its own value if that is more.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Tolerance::new(tolerance, 0.0), ..self }
    }

    /// The optimal values and actions of `mdp`.
    ///
    /// # Errors
    /// On a setting out of range, on a model whose values are not defined, and if no bound within the
    /// tolerance could be proven.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        self.solve_with_progress(mdp, |_| {})
    }

    /// Like [`solve`](Self::solve), and calls `progress` about once for each pass over the model.
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn solve_with_progress(
        &self,
        mdp: &FiniteMdp,
        mut progress: impl FnMut(Progress),
    ) -> Result<Solution, SolveError> {
        let meter = &mut Meter::new(mdp.state_count(), &mut progress);
        let problem = self.problem(mdp)?;
        let mut answer = self.answer(&problem, Method::Fastest, meter)?;
        let mut ties = Ties::new(&problem, &mut answer, self.tolerance);
        let wants_digits = ties.want_digits && self.tolerance == Tolerance::DEFAULT;
        // Where actions may only seem to tie, more digits tell them apart.
        for method in [Method::Finer, Method::Precise] {
            if answer.is_precise {
                break;
            }
            let is_first = method == Method::Finer;
            if !(is_first && wants_digits)
                && ending::try_to_head_for_an_end(
                    self,
                    &problem,
                    &ties,
                    &mut answer,
                    is_first,
                    meter,
                )
            {
                return Ok(Solution::new(&problem, answer, &ties));
            }
            answer.look_aheads = None;
            answer = self.answer(&problem, method, meter).unwrap_or(answer);
            ties = Ties::new(&problem, &mut answer, self.tolerance);
        }
        ending::head_for_an_end(self, &problem, &ties, &mut answer, meter);
        Ok(Solution::new(&problem, answer, &ties))
    }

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
                Method::Fastest => self.search(problem, horizon, layers, self.tolerance, meter),
                Method::Finer => {
                    self.search(problem, horizon, layers, self.tolerance.finer(FINER), meter)
                }
                Method::Precise => precise::solve(problem, None, self.tolerance, meter),
            })
        };
        let Some(reduction) = reduction else { return search(problem, horizon, layers) };
        let reduced = problem.on(reduction.mdp());
        match search(&reduced, Horizon::new(&reduced), None) {
            Ok(answer) => Ok(reduction.lift(&answer)),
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
    ) -> Answer {
        let horizon = horizon
            .or_else(|| Horizon::hoped_for(problem).filter(|_| problem.has_a_large_component()));
        let Some(horizon) = horizon.filter(|_| problem.state_count() > precise::SMALL) else {
            return precise::solve(problem, None, self.tolerance, meter);
        };
        let mut guess = None;
        if self.discount < 1.0 {
            let (values, settled) = modified_policy_iteration(problem, target, meter);
            if settled {
                let answer = horizon.prove(problem, values, None);
                meter.proved(answer.bound());
                return self.finish(problem, answer, target, meter);
            }
            guess = Some(values);
        }
        let layers = layers.unwrap_or_else(|| problem.layers());
        if layers.len() < FEW_LAYERS {
            return precise::solve(problem, guess, self.tolerance, meter);
        }
        let answer = Window::solve(problem, layers, horizon, self.tolerance, target, meter);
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
    ) -> Answer {
        if target.is_met_by(problem, &answer) {
            return answer;
        }
        statewise::prove_optimal(problem, &mut answer, self.tolerance);
        meter.proved(answer.bound());
        if self.tolerance.is_met_by(problem, &answer) {
            return answer;
        }
        answer.look_aheads = None;
        let other = precise::solve(problem, Some(answer.values.clone()), self.tolerance, meter);
        self.tolerance.better(problem, other, answer)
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
