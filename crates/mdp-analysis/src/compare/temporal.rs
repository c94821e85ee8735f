//! The options and the hierarchy of a comparison.

use mdp_core::hierarchy::{Hierarchy, OptionSet};
use mdp_core::observe::Observer;
use mdp_experiments::compare::{NamedOptions, Skipped};

use super::CompareSettings;
use crate::text::{counted, some};
use crate::{
    Discovery, Failure, Loaded, OptionsSettings, PlanSettings, Structure, memory, options, plan,
};

/// A weight of two learners at once, and of their pseudo-rewards.
const BYTES_A_CALL_AND_CLASS: f64 = 32.0;
/// A basis vector is held by its own task, in fitting and once scaled, and by the tasks above it.
const COPIES_OF_A_VECTOR: f64 = 6.0;

/// Options for [`compare`](crate::compare) to try.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum OptionSource {
    /// Those that [`options`] finds by this method, with its default count.
    Discovered(Discovery),
    /// The caller's, as [`Loaded::read_options`] and [`options`] give them.
    Own {
        /// The results call them `options:NAME`.
        name: String,
        /// Over the states of [`mdp_formats::Model::mdp`].
        options: OptionSet,
    },
}

/// Says beforehand what would keep MAXQ from the optimum, since its results could not show the cause.
pub(super) fn review_hierarchy(
    loaded: &Loaded,
    settings: &CompareSettings,
    observer: &dyn Observer,
) -> Result<(), Failure> {
    let Some(hierarchy) = &settings.hierarchy else { return Ok(()) };
    let planning =
        PlanSettings { discount: Some(settings.discount), objective: settings.objective };
    let planned = match plan(loaded, Structure::Hierarchy(hierarchy), &planning, observer) {
        Ok(planned) => planned,
        Err(Failure::Stopped(stopped)) => return Err(stopped.into()),
        // A learner has a step limit, so it can run a hierarchy that has no exact plan.
        Err(failure) => {
            let cause = bare_cause(&failure, loaded);
            return Ok(loaded.note(observer, format_args!("the hierarchy has no plan: {cause}"))?);
        }
    };
    let unpaid = planned.unpaid_tasks();
    if !unpaid.is_empty() {
        loaded.note(
            observer,
            format_args!(
                "these tasks earn nothing, so MAXQ cannot learn to end them; give each a bonus: {}",
                some(unpaid.into_iter())
            ),
        )?;
    }
    Ok(())
}

/// The options of each of the `sources`, and those that the model does not have.
pub(super) fn gather(
    loaded: &Loaded,
    sources: &[OptionSource],
    observer: &dyn Observer,
) -> Result<(Vec<NamedOptions>, Vec<Skipped>), Failure> {
    let knowledge = match loaded.maze {
        Some(_) => "transitions, but not the goal",
        None => "transitions and where episodes end",
    };
    let mut gathered = Vec::new();
    let mut skipped = Vec::new();
    for source in sources {
        let from = match source {
            OptionSource::Discovered(from) => *from,
            OptionSource::Own { name, options } => {
                gathered.push(NamedOptions::new(name, options.clone()));
                continue;
            }
        };
        match options(loaded, &OptionsSettings { from, ..OptionsSettings::default() }, observer) {
            Ok(found) => {
                let named = NamedOptions::new(from.name(), found.options);
                gathered.push(named.made_from(knowledge, found.seconds));
            }
            Err(Failure::Stopped(stopped)) => return Err(stopped.into()),
            Err(failure) => {
                let name = NamedOptions::row_name(from.name());
                skipped.push(Skipped { name, cause: bare_cause(&failure, loaded) });
            }
        }
    }
    Ok((gathered, skipped))
}

/// Without the model's name, and without advice on options that only the command `options` has.
fn bare_cause(failure: &Failure, loaded: &Loaded) -> String {
    let message = failure.to_string();
    let cause = message.strip_prefix(&format!("{}: ", loaded.name())).unwrap_or(&message);
    cause.split_once("; ").map_or(cause, |(cause, _advice)| cause).to_owned()
}

/// Refuses a hierarchy whose tables, or whose bases of `dimension` vectors a task, cannot fit.
pub(super) fn require_memory(
    loaded: &Loaded,
    hierarchy: &Hierarchy,
    dimension: usize,
) -> Result<(), Failure> {
    let states = loaded.model.state_names().len();
    let mut bytes = 0.0;
    let mut families = Vec::new();
    for task in hierarchy.tasks() {
        let classes = hierarchy.task(task).abstraction().map_or(states, |seen| seen.count());
        let calls = hierarchy.children(task).len();
        bytes += BYTES_A_CALL_AND_CLASS * classes as f64 * calls.max(1) as f64;
        if calls > 0 {
            families.push(hierarchy.family(task));
        }
    }
    families.sort_unstable();
    families.dedup();
    bytes += COPIES_OF_A_VECTOR
        * size_of::<f64>() as f64
        * (families.len() * dimension) as f64
        * states as f64;
    let tasks = counted(hierarchy.tasks().len(), "task");
    let work = format_args!("{}: learning {tasks}", loaded.name());
    memory::require(bytes, work, "let the tasks see less, or give a smaller --dimension")
}
