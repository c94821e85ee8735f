//! The `solve` command.

mod answer;
mod infinite;
mod question;
mod schedule;

use std::time::Instant;

pub use answer::SolveAnswer;
use mdp_core::observe::Observer;
use mdp_core::{FiniteMdp, Solution, SolveError};
pub use question::SolveSettings;
pub(crate) use question::{Question, objective_for};

use crate::memory::Needs;
use crate::model::can_end;
use crate::{Failure, Loaded};

/// The needs of the solver's leanest methods. Which one a model needs is not known beforehand.
const MEMORY: Needs = Needs { per_state: 200.0, per_choice: 16.0, per_transition: 0.0 };

/// Under a discount, all moves far from a maze's goal tie, and the choice among them copies the model.
const MEMORY_WITH_TIES: Needs = Needs { per_state: 250.0, per_choice: 60.0, per_transition: 20.0 };

/// Probabilities and averages search the graph backwards, and solve a smaller copy of the model.
const MEMORY_WITH_A_COPY: Needs =
    Needs { per_state: 250.0, per_choice: 40.0, per_transition: 24.0 };

/// Where to turn when the total of a whole run is not defined.
pub(crate) const OTHER_QUESTIONS: &str = "(see --discount, --horizon, --average and --goal)";

/// Finds the optimal values and actions, with a proven bound on each error.
///
/// # Errors
/// If the settings do not suit the model, its values are not defined, or the tolerance is not met.
pub fn solve<'a>(
    loaded: &'a Loaded,
    settings: &SolveSettings,
    observer: &dyn Observer,
) -> Result<SolveAnswer<'a>, Failure> {
    let started = Instant::now();
    let question = Question::new(loaded, settings)?;
    let mdp = loaded.mdp()?;
    let needs = if !settings.is_total() {
        MEMORY_WITH_A_COPY
    } else if settings.discount.is_some_and(|discount| discount < 1.0) && loaded.maze.is_some() {
        MEMORY_WITH_TIES
    } else {
        MEMORY
    };
    needs.require(&mdp, format_args!("{}: solving it", loaded.name()))?;
    let solution = question.solve(&mdp, observer).map_err(|error| explain(&error, loaded))?;
    let seconds = started.elapsed().as_secs_f64();
    check_ends(loaded, &question, &mdp, &solution, observer)?;
    let endless_runs = loaded.model.endless_runs();
    if let Some(why) = infinite::explain(&mdp, &solution, question.objective, endless_runs) {
        loaded.note(observer, why)?;
    }
    Ok(SolveAnswer { loaded, question, solution, q_values: None, seconds })
}

/// Notes an average over runs that can end, and refuses an undiscounted total over runs that cannot.
/// `mdp` is the model itself, or else the chain of a policy.
pub(crate) fn check_ends(
    loaded: &Loaded,
    question: &Question,
    mdp: &FiniteMdp,
    solution: &Solution,
    observer: &dyn Observer,
) -> Result<(), Failure> {
    let can_end = can_end(mdp);
    if question.settings.average && can_end {
        loaded
            .note(observer, "runs of this model can end, and one that has ended earns 0 a step")?;
    }
    let is_all_infinite = solution.values().iter().all(|value| value.is_infinite());
    if question.settings.discount.is_none() && !can_end && is_all_infinite {
        return Err(loaded.refuse(
            "no run can end, so no value is finite; give a --discount below 1, a --horizon, --average, or a --goal",
        ));
    }
    Ok(())
}

/// The solver's error as a failure of the command.
pub(crate) fn explain(error: &SolveError, loaded: &Loaded) -> Failure {
    match *error {
        SolveError::Stopped(stopped) => stopped.into(),
        _ if error.is_bad_input() => loaded.refuse(error_message(error, loaded)),
        _ => loaded.fail(error_message(error, loaded)),
    }
}

/// The solver's message, with the names of states and actions, and the options that would help.
pub(crate) fn error_message(error: &SolveError, loaded: &Loaded) -> String {
    let message = error.to_string();
    match *error {
        SolveError::NegativeReward { state, action, .. }
        | SolveError::MixedRewards { state, action } => {
            let place = format!(
                "state {:?}, action {:?}",
                loaded.state_name(state),
                loaded.action_name(action)
            );
            let message = message.replacen(&format!("state {state}, action {action}"), &place, 1);
            format!("{message} {OTHER_QUESTIONS}")
        }
        SolveError::NotConverged { error_bound, .. } if error_bound.is_finite() => {
            format!("{message} (see --tolerance)")
        }
        _ => message,
    }
}
