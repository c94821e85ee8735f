//! States that cannot be left, such as a goal or a hole.

use std::borrow::Cow;

use mdp_core::{FiniteMdp, StateId, ValueSet};

use crate::{Failure, Loaded, memory};

/// The `values`, where each infinity of a dead end is replaced by the value at its entrance. A dead
/// end reaches no goal, so its own values would put it with whichever fragment reaches the fewest.
pub(super) fn placed<'a>(
    loaded: &Loaded,
    values: &'a ValueSet,
) -> Result<Cow<'a, ValueSet>, Failure> {
    let mut entrances = entrances(loaded.model.table(), values);
    entrances.retain(|(end, _)| values.tasks().any(|task| task[end.index()].is_infinite()));
    if entrances.is_empty() {
        return Ok(Cow::Borrowed(values));
    }
    let count = values.state_count() * values.task_count();
    let work = format_args!("{}: a copy of the training values", loaded.name());
    memory::require((count * size_of::<f64>()) as f64, work, "use fewer goals or tasks")?;
    let mut copy = Vec::with_capacity(count);
    for task in values.tasks() {
        let first = copy.len();
        copy.extend_from_slice(task);
        for (end, entrance) in &entrances {
            if task[end.index()].is_infinite() {
                copy[first + end.index()] = task[entrance.index()];
            }
        }
    }
    ValueSet::new(values.state_count(), copy).map(Cow::Owned).map_err(Failure::other)
}

/// Each dead end that can be entered, with its entrance: the state with the most finite `values` that
/// steps into it, and then the one that does so most probably.
fn entrances(mdp: &FiniteMdp, values: &ValueSet) -> Vec<(StateId, StateId)> {
    let outcomes = |state| mdp.choices(state).flat_map(|choice| choice.outcomes());
    let stays = |state| outcomes(state).all(|outcome| outcome.next == state);
    let is_dead_end = Vec::from_iter(mdp.states().map(stays));
    let mut best = vec![((0, 0.0), None); mdp.state_count()];
    for state in mdp.states().filter(|state| !is_dead_end[state.index()]) {
        for outcome in outcomes(state).filter(|outcome| is_dead_end[outcome.next.index()]) {
            let finite = values.tasks().filter(|task| task[state.index()].is_finite()).count();
            let rank = (finite, outcome.probability);
            if rank > best[outcome.next.index()].0 {
                best[outcome.next.index()] = (rank, Some(state));
            }
        }
    }
    mdp.states().zip(best).filter_map(|(end, (_, entrance))| Some((end, entrance?))).collect()
}
