//! Where a model's runs are over.

use std::borrow::Cow;

use mdp_core::solve::EndlessRuns;
use mdp_core::{FiniteMdp, MdpBuilder, StateId};

use crate::{Failure, Loaded};

pub(crate) fn can_end(mdp: &FiniteMdp) -> bool {
    mdp.states().any(|state| mdp.is_terminal(state))
}

/// Whether a run is over in `state`. Gymnasium and others write an end as a state that only loops
/// for nothing.
pub(crate) fn only_idles(mdp: &FiniteMdp, state: StateId) -> bool {
    let mut outcomes = mdp.choices(state).flat_map(|choice| choice.outcomes());
    outcomes.all(|outcome| outcome.next == state && outcome.reward == 0.0)
}

/// [`Model::mdp`](mdp_formats::Model::mdp), in which a state that only loops for a reward of 0 is
/// terminal. That changes no value, and lets a task end with the run there. A `done` transition into
/// such a state still leads to it, so that a task can tell a goal from a hole.
///
/// Where endless runs cost infinity, such a loop is a trap, and stays.
pub(crate) fn episodic(loaded: &Loaded) -> Result<Cow<'_, FiniteMdp>, Failure> {
    let mdp = loaded.mdp()?;
    let table = loaded.model.table();
    let is_over = Vec::from_iter(table.states().map(|state| only_idles(table, state)));
    let has_idle_states =
        table.states().any(|state| is_over[state.index()] && !table.is_terminal(state));
    if !has_idle_states || loaded.model.endless_runs() == EndlessRuns::Infinite {
        return Ok(mdp);
    }
    let mut builder = MdpBuilder::new(mdp.state_count());
    for state in table.states().filter(|state| !is_over[state.index()]) {
        for (written, cut) in table.choices(state).zip(mdp.choices(state)) {
            let outcomes = written.outcomes().zip(cut.outcomes());
            let outcomes = outcomes
                .map(|(written, cut)| if is_over[written.next.index()] { written } else { cut });
            builder.action(state, written.action, outcomes).map_err(Failure::other)?;
        }
    }
    let episodic = builder.build().and_then(|it| it.with_starts(mdp.starts().iter().copied()));
    episodic.map(Cow::Owned).map_err(Failure::other)
}
