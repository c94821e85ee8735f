//! The best total reward of a whole run, with or without a discount.

use mdp_model::{FiniteMdp, StateId};

use crate::answer::Answer;
use crate::meter::Meter;
use crate::method::Method;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::settings::Settings;
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{Solution, SolveError, ending};

pub(crate) fn solve(
    settings: &Settings,
    mdp: &FiniteMdp,
    meter: &mut Meter,
) -> Result<Solution, SolveError> {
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
