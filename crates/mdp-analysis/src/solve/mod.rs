//! The `solve` command.

mod answer;
mod infinite;

use std::time::Instant;

use mdp_core::observe::Observer;
use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{FiniteMdp, SolveError, Solver};

use crate::memory::Needs;
use crate::model::choices;
use crate::{Failure, Loaded};
pub use answer::SolveAnswer;
pub(crate) use infinite::only_idles;

/// That of the solver's leanest methods. Which one a model needs is not known beforehand.
const MEMORY: Needs = Needs { per_state: 200.0, per_choice: 16.0, per_transition: 0.0 };

/// Under a discount, all moves far from a maze's goal tie, and the choice among them copies the model.
const MEMORY_WITH_TIES: Needs = Needs { per_state: 250.0, per_choice: 60.0, per_transition: 20.0 };

/// The settings of [`solve`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SolveSettings {
    /// From 0 to 1. Without one nothing is discounted, and a model whose runs cannot end is refused.
    pub discount: Option<f64>,
    /// By default rewards are sought. A PRISM or Storm model has no default.
    pub objective: Option<Objective>,
    /// The largest error in any value. By default, in each state, 1e-6 or 1e-10 of its value.
    pub tolerance: Option<f64>,
}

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
    let endless_runs = loaded.model.endless_runs();
    if endless_runs == EndlessRuns::Infinite && !loaded.has_goal() && !can_end(loaded.model.table())
    {
        let also = if settings.objective.is_none() {
            format!(" and {AN_OBJECTIVE}")
        } else {
            String::new()
        };
        let goals = choices(&loaded.model);
        return Err(
            loaded.refuse(format!("a PRISM or Storm model needs --goal LABEL ({goals}){also}"))
        );
    }
    let objective = objective_for(loaded, settings.objective)?;
    let discount = settings.discount.unwrap_or(1.0);
    let mut solver =
        Solver::new().discount(discount).objective(objective).endless_runs(endless_runs);
    if let Some(tolerance) = settings.tolerance {
        solver = solver.tolerance(tolerance);
    }

    let mdp = loaded.model.mdp().map_err(Failure::other)?;
    let needs = if discount < 1.0 && loaded.maze.is_some() { MEMORY_WITH_TIES } else { MEMORY };
    needs.require(&mdp, format_args!("{}: solving it", loaded.name()))?;
    let solved = solver.observer(observer).solve(&mdp);
    let solution = solved.map_err(|error| explain(&error, loaded))?;
    let seconds = started.elapsed().as_secs_f64();

    let is_all_infinite = solution.values().iter().all(|value| value.is_infinite());
    if settings.discount.is_none() && !can_end(&mdp) && is_all_infinite {
        return Err(loaded.refuse(
            "no run can end, so no value is finite; give a --discount below 1, or a --goal",
        ));
    }
    if let Some(why) = infinite::explain(&mdp, &solution, objective, endless_runs) {
        loaded.note(observer, why)?;
    }
    Ok(SolveAnswer { loaded, discount, solution, seconds })
}

fn can_end(mdp: &FiniteMdp) -> bool {
    mdp.states().any(|state| mdp.is_terminal(state))
}

const AN_OBJECTIVE: &str = "--objective min or --objective max";

/// The objective that was `asked` for, or the default, if it suits the model.
pub(crate) fn objective_for(
    loaded: &Loaded,
    asked: Option<Objective>,
) -> Result<Objective, Failure> {
    if asked.is_none() && loaded.model.endless_runs() == EndlessRuns::Infinite {
        return Err(loaded.refuse(format!("a PRISM or Storm model needs {AN_OBJECTIVE}")));
    }
    if asked == Some(Objective::Min) && loaded.maze.is_some() {
        return Err(loaded.refuse(
            "a maze pays −1 a move, so the shortest way is the maximum; leave out --objective min",
        ));
    }
    let objective = asked.unwrap_or_default();
    loaded.check_objective(objective)?;
    Ok(objective)
}

/// The solver's error, with names for numbers and options for settings.
pub(crate) fn explain(error: &SolveError, loaded: &Loaded) -> Failure {
    if let SolveError::Stopped(stopped) = *error {
        return stopped.into();
    }
    let model = &loaded.model;
    let mut message = error.to_string();
    if let SolveError::NegativeReward { state, action, .. }
    | SolveError::MixedRewards { state, action, .. } = *error
    {
        let names = (&model.state_names()[state.index()], &model.action_names()[action.index()]);
        let place = format!("state {:?}, action {:?}", names.0, names.1);
        message = message.replacen(&format!("state {state}, action {action}"), &place, 1);
        message.push_str(" (see --discount and --goal)");
    } else if matches!(error, SolveError::NotConverged { .. }) {
        message.push_str(" (see --tolerance)");
    }
    if error.is_bad_input() { loaded.refuse(message) } else { loaded.fail(message) }
}
