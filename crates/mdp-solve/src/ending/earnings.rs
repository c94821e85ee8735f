//! The proof that another policy earns an answer's values.

use mdp_model::observe::Stopped;

use crate::answer::Answer;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::method::Method;
use crate::numbers::larger;
use crate::problem::{Problem, SMALL_MODEL};
use crate::residual::ROUND_UP;
use crate::settings::Settings;
use crate::submodel::Submodel;
use crate::{SolveError, statewise};

/// Undoing the choices that fail the proof changes what the others earn, so the proof is repeated,
/// at most this many times.
const MAX_ATTEMPTS: usize = 3;

/// Puts `policy` into `answer` if the quick proof shows that it earns the values everywhere.
pub(super) fn try_to_adopt(
    settings: &Settings,
    problem: &Problem,
    mut policy: Vec<u32>,
    answer: &mut Answer,
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    let Some(losses) = losses_in_doubles(settings, problem, &mut policy, answer, meter)? else {
        return Ok(false);
    };
    adopt(answer, policy, &losses);
    Ok(true)
}

/// Puts `policy` into `answer`, in the states where it earns the values to within the tolerance.
pub(super) fn adopt_where_proven(
    settings: &Settings,
    problem: &Problem,
    mut policy: Vec<u32>,
    answer: &mut Answer,
    meter: &mut Meter,
) -> Result<(), Stopped> {
    for _ in 0..MAX_ATTEMPTS {
        let mut losses = losses_in_doubles(settings, problem, &mut policy, answer, meter)?;
        if losses.is_none() {
            losses = losses_by_solving(settings, problem, &policy, answer, meter)?;
        }
        let Some(losses) = losses else { break };
        let fails =
            |&state: &usize| losses[state] > settings.tolerance.allowed(answer.values[state]);
        let failures: Vec<usize> = (0..losses.len()).filter(fails).collect();
        if failures.is_empty() {
            adopt(answer, policy, &losses);
            break;
        }
        for state in failures {
            policy[state] = answer.policy[state];
        }
    }
    Ok(())
}

fn adopt(answer: &mut Answer, policy: Vec<u32>, losses: &[f64]) {
    for (error, &loss) in answer.errors.iter_mut().zip(losses) {
        *error = larger(*error, loss);
    }
    answer.policy = policy;
    answer.is_statewise = false;
}

/// The most that `policy` can lose in each state, from its shortfalls.
fn losses_in_doubles(
    settings: &Settings,
    problem: &Problem,
    policy: &mut [u32],
    answer: &Answer,
    meter: &mut Meter,
) -> Result<Option<Vec<f64>>, Stopped> {
    // Small models are solved to the last digit, and this proof would give that away.
    if policy.len() <= SMALL_MODEL {
        return Ok(None);
    }
    if statewise::is_covered(problem, answer, policy) {
        return Ok(Some(answer.errors.clone()));
    }
    if let Some(losses) = problem.horizon().map(|horizon| horizon.losses(problem, answer, policy))
        && settings.tolerance.plainly_allows(&answer.values, &losses, problem.extremes.least_size)
    {
        return Ok(Some(losses));
    }
    statewise::losses(problem, answer, policy, settings.tolerance, meter)
}

/// The most that `policy` can lose in each state, from its own proven values.
fn losses_by_solving(
    settings: &Settings,
    problem: &Problem,
    policy: &[u32],
    answer: &Answer,
    meter: &mut Meter,
) -> Result<Option<Vec<f64>>, Stopped> {
    let choice_in = |state: usize| {
        let counts = policy[state] != NONE && answer.values[state].is_finite();
        counts.then_some(policy[state] as usize)
    };
    let chain = Submodel::restriction(problem.mdp, choice_in);
    let earned = match settings.answer(&problem.on(&chain.mdp), Method::Precise, None, meter) {
        Ok(earned) => earned,
        Err(SolveError::Stopped(stopped)) => return Err(stopped),
        Err(_) => return Ok(None),
    };
    let loss = |state: usize| match choice_in(state) {
        Some(_) => {
            ((answer.values[state] - earned.values[state]).abs() + earned.errors[state]) * ROUND_UP
        }
        None => 0.0,
    };
    Ok(Some((0..policy.len()).map(loss).collect()))
}
