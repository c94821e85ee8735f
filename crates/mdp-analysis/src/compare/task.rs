//! From a model as it was read to the task that the learners get.

use mdp_core::observe::Observer;
use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{FiniteMdp, Solver, StateId};
use mdp_experiments::compare::CompareError;
use mdp_report::significant;

use super::CompareSettings;
use crate::model::{episodic, only_idles};
use crate::solve::{explain, objective_for};
use crate::text::counted;
use crate::{Failure, Loaded};

/// The model with its starts, turned so that more reward is better.
pub(super) fn for_learners(
    loaded: &Loaded,
    settings: &CompareSettings,
    observer: &dyn Observer,
) -> Result<FiniteMdp, Failure> {
    let must_end = loaded.model.endless_runs() == EndlessRuns::Infinite;
    let objective = objective_for(loaded, settings.objective)?;
    // A hierarchy's tasks end with the run in a state that only idles. Every row gets that end, so
    // that none has to find out what another is told.
    let mut mdp = match settings.hierarchy {
        Some(_) => episodic(loaded)?.into_owned(),
        None => loaded.mdp()?.into_owned(),
    };
    if mdp.starts().is_empty() {
        let starts = default_starts(loaded, observer)?.into_iter().map(|start| (start, 1.0));
        mdp = mdp.with_starts(starts).map_err(Failure::other)?;
    }
    if must_end && settings.discount == 1.0 {
        check_endless_runs(&mdp, objective, loaded, observer)?;
    }
    match objective {
        Objective::Min => mdp.map_rewards(|cost| 0.0 - cost).map_err(Failure::other),
        Objective::Max => Ok(mdp),
    }
}

/// The states in which a run is not yet over.
fn default_starts(loaded: &Loaded, observer: &dyn Observer) -> Result<Vec<StateId>, Failure> {
    let table = loaded.model.table();
    let is_over = |&state: &StateId| only_idles(table, state);
    let (over, starts): (Vec<_>, Vec<_>) =
        table.states().filter(|&state| !table.is_terminal(state)).partition(is_over);
    if starts.is_empty() {
        return Err(loaded.refuse(CompareError::NothingToLearn));
    }
    if !over.is_empty() {
        loaded.note(
            observer,
            format_args!(
                "episodes start anywhere but in the {} whose actions only loop for nothing",
                counted(over.len(), "state")
            ),
        )?;
    }
    Ok(starts)
}

/// Learners only ever see rewards, so they cannot aim at an optimum that rests on the format's
/// infinite price for a run without end.
fn check_endless_runs(
    mdp: &FiniteMdp,
    objective: Objective,
    loaded: &Loaded,
    observer: &dyn Observer,
) -> Result<(), Failure> {
    let solve = |rule| {
        let solved =
            Solver::new().objective(objective).endless_runs(rule).observer(observer).solve(mdp);
        solved.map_err(|error| explain(&error, loaded))
    };
    let by_format = solve(EndlessRuns::Infinite)?;
    let by_rewards = solve(EndlessRuns::TotalReward)?;
    for &(start, _) in mdp.starts() {
        let [wanted, learned] = [&by_format, &by_rewards].map(|it| it.values()[start.index()]);
        let doubt =
            by_format.error_bounds()[start.index()] + by_rewards.error_bounds()[start.index()];
        if wanted != learned && (wanted - learned).abs() > doubt {
            let advice = if loaded.has_goal() { "another --goal" } else { "a --goal" };
            return Err(loaded.refuse(format!(
                    "state {:?} is worth {} to `solve`, where a run that misses the goal costs infinity, but {} to a learner, who sees only rewards; give a --discount below 1, or {advice}",
                    loaded.state_name(start),
                    significant(wanted, 7),
                    significant(learned, 7)
                )));
        }
    }
    Ok(())
}
