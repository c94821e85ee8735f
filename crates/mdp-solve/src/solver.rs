//! The solver that users call.

use mdp_model::observe::{Observer, Silent};
use mdp_model::{FiniteMdp, StateId};

use crate::answer::Answer;
use crate::meter::Meter;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::settings::{Method, Settings};
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, Objective, Solution, SolveError, ending};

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
pub struct Solver<O = Silent> {
    pub(crate) settings: Settings,
    pub(crate) observer: O,
}

impl Default for Solver {
    fn default() -> Self {
        let settings = Settings {
            discount: 1.0,
            objective: Objective::Max,
            endless_runs: EndlessRuns::TotalReward,
            tolerance: Tolerance::DEFAULT,
        };
        Self { settings, observer: Silent }
    }
}

impl Solver {
    /// Maximises the undiscounted reward.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<O: Observer> Solver<O> {
    /// Sets the discount, in [0, 1].
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { settings: Settings { discount, ..self.settings }, ..self }
    }

    /// Sets whether to maximise or minimise.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        Self { settings: Settings { objective, ..self.settings }, ..self }
    }

    /// Sets what a run that never ends is worth.
    #[must_use]
    pub fn endless_runs(self, endless_runs: EndlessRuns) -> Self {
        Self { settings: Settings { endless_runs, ..self.settings }, ..self }
    }

    /// Sets the largest error allowed in any value. By default each state is allowed 1e-6, or 1e-10
    /// of its own value if that is more.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self {
            settings: Settings { tolerance: Tolerance::new(tolerance, 0.0), ..self.settings },
            ..self
        }
    }

    /// Reports to `observer` about once for each pass over the model, with the best bound so far.
    /// If it replies `Stopped`, the call fails with [`SolveError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Solver<&dyn Observer> {
        Solver { settings: self.settings, observer }
    }

    /// The optimal values and actions of `mdp`.
    ///
    /// # Errors
    /// On a setting out of range, on a model whose values are not defined, and if no bound within the
    /// tolerance could be proven.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        solve(&self.settings, mdp, &mut Meter::new(mdp.state_count(), &self.observer))
    }
}

fn solve(settings: &Settings, mdp: &FiniteMdp, meter: &mut Meter) -> Result<Solution, SolveError> {
    let problem = settings.problem(mdp)?;
    if !problem.components().deserves_a_copy(mdp.rows()) {
        let (answer, ties) = solve_problem(settings, &problem, meter)?;
        return Ok(Solution::new(&problem, answer, &ties));
    }
    // In the order in which it is solved, the model is read from memory many times faster.
    let order: Vec<StateId> = problem.components().order().iter().copied().map(StateId).collect();
    let copy = mdp.renumbered(&order)?;
    let renumbered = problem.renumbered(&copy);
    drop(problem);
    match solve_problem(settings, &renumbered, meter) {
        Ok((answer, ties)) => Ok(Solution::new(&renumbered, answer, &ties).restored(mdp, &order)),
        Err(SolveError::MixedRewards { state, action }) => {
            Err(SolveError::MixedRewards { state: order[state.index()], action })
        }
        Err(other) => Err(other),
    }
}

fn solve_problem(
    settings: &Settings,
    problem: &Problem,
    meter: &mut Meter,
) -> Result<(Answer, Ties), SolveError> {
    let is_default = settings.tolerance == Tolerance::DEFAULT;
    // Without a horizon, the first solve goes most of the way to the last digit anyway.
    let is_near = problem.has_cheap_digits() && problem.horizon().is_none();
    let wants_digits = is_default && (is_near || has_faint_values(problem));
    let mut method = if wants_digits { Method::Finer } else { Method::Fastest };
    let mut answer = settings.answer(problem, method, None, meter)?;
    let mut ties = Ties::new(problem, &mut answer, settings.tolerance, meter)?;
    // Where actions may only seem to tie, more digits tell them apart.
    while !answer.is_precise && method != Method::Precise {
        let is_rough = method == Method::Fastest;
        if !(is_rough && is_default && ties.want_digits)
            && ending::try_to_head_for_an_end(
                settings,
                problem,
                &ties,
                &mut answer,
                is_rough,
                meter,
            )?
        {
            return Ok((answer, ties));
        }
        method = if is_rough { Method::Finer } else { Method::Precise };
        answer.look_aheads = None;
        match settings.answer(problem, method, Some(&answer), meter) {
            Ok(finer) => answer = finer,
            Err(stopped @ SolveError::Stopped(_)) => return Err(stopped),
            // The answer in hand is proven already, so a failure to improve it is no error.
            Err(_) => {}
        }
        ties = Ties::new(problem, &mut answer, settings.tolerance, meter)?;
    }
    ending::head_for_an_end(settings, problem, &ties, &mut answer, meter)?;
    Ok((answer, ties))
}

/// Whether values are likely to fade away from a few prizes. Far from them, the tolerance
/// could not tell a way to the prize from a jump into a pit, and a second solve would be needed.
fn has_faint_values(problem: &Problem) -> bool {
    /// The prizes are few if at most one choice in so many has a reward.
    const FEW: usize = 10;
    let paying = || problem.rewards.iter().filter(|&&reward| reward != 0.0).count();
    problem.terminals().next().is_some() && paying() * FEW <= problem.rewards.len()
}
