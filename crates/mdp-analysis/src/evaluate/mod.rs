//! The `evaluate` command.

mod answer;

use std::time::Instant;

pub use answer::EvaluateAnswer;
use mdp_core::observe::Observer;
use mdp_core::{Policy, SolveError};

use crate::memory::Needs;
use crate::solve::{self, Question};
use crate::{Failure, Loaded, SolveSettings};

/// The policy's chain is a copy of the model at worst, and is solved beside it.
const MEMORY: Needs = Needs { per_state: 250.0, per_choice: 32.0, per_transition: 40.0 };

/// A stationary policy, which need not be the best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GivenPolicy {
    /// Picks evenly among the actions of each state.
    Uniform,
    /// The probability of each choice of the model, as [`Loaded::read_policy`] gives them.
    ByChoice(Vec<f64>),
}

/// Finds what `policy` earns from each state, and by how much that falls short of the optimum.
///
/// If the model has no optimum that can be found, a note says why, and there is no regret.
///
/// # Errors
/// If the settings or the policy do not suit the model, the policy's values are not defined, or the
/// tolerance is not met.
pub fn evaluate<'a>(
    loaded: &'a Loaded,
    policy: GivenPolicy,
    settings: &SolveSettings,
    observer: &dyn Observer,
) -> Result<EvaluateAnswer<'a>, Failure> {
    let started = Instant::now();
    let question = Question::new(loaded, settings)?;
    let mdp = loaded.mdp()?;
    MEMORY.require(&mdp, format_args!("{}: evaluating a policy", loaded.name()))?;
    let policy = match policy {
        GivenPolicy::Uniform => Policy::uniform(&mdp),
        GivenPolicy::ByChoice(chances) => {
            Policy::new(&mdp, chances).map_err(|error| loaded.refuse(error))?
        }
    };
    let chain = policy.chain().map_err(|error| loaded.fail(error))?;
    let earned = question.solve(&chain, observer).map_err(|error| explain(&error, loaded))?;
    solve::check_ends(loaded, &question, &chain, &earned, observer)?;
    if let Some(state) = chain.states().find(|state| earned.values()[state.index()].is_infinite()) {
        loaded.note(observer, format_args!(
            "from some states, such as {:?}, this policy may never end its run, and its value is infinite. For finite values give a --discount below 1, a --horizon or --average; --reach gives its chance of reaching a goal",
            loaded.state_name(state)
        ))?;
    }
    drop(chain);
    let optimal = match question.solve(&mdp, observer) {
        Ok(optimal) => Some(optimal),
        Err(SolveError::Stopped(stopped)) => return Err(stopped.into()),
        Err(error) => {
            let why = solve::error_message(&error, loaded);
            loaded.note(
                observer,
                format_args!("there is no regret, since the optimum was not found: {why}"),
            )?;
            None
        }
    };
    let seconds = started.elapsed().as_secs_f64();
    Ok(EvaluateAnswer { loaded, question, earned, optimal, seconds })
}

/// As [`solve::explain`], but names no action, since the one action of a policy's chain is not the model's.
fn explain(error: &SolveError, loaded: &Loaded) -> Failure {
    let (SolveError::NegativeReward { state, action, .. }
    | SolveError::MixedRewards { state, action }) = *error
    else {
        return solve::explain(error, loaded);
    };
    let place = format!("state {:?}, under this policy", loaded.state_name(state));
    let message = error.to_string().replacen(&format!("state {state}, action {action}"), &place, 1);
    loaded.refuse(format!("{message} {}", solve::OTHER_QUESTIONS))
}
