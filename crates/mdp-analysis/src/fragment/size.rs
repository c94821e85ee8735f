//! The memory that each stage of `fragment` takes, from measured peaks.

use std::fmt::Display;

use mdp_core::{FiniteMdp, parallel};

use crate::Failure;
use crate::memory::require;
use crate::text::counted;

const NUMBER: f64 = size_of::<f64>() as f64;
/// The reversed graph, and the solver's copy of the model.
const BYTES_A_TRANSITION: f64 = 70.0;
/// Up to this many more threads solve goals at once, and each adds a copy.
const MORE_SOLVERS: usize = 3;
const SOLVER_BYTES_A_TRANSITION: f64 = 30.0;
/// The sparse memberships and the working tables of EM.
const BYTES_A_STATE: f64 = 200.0;
/// The sampled states that each fragment adds, as points of the most coordinates.
const BYTES_A_FRAGMENT: f64 = 64e3;

/// Checks that the steps to this many `goals` fit, and later the `memberships` of each state too.
pub(super) fn require_goals(
    name: impl Display,
    mdp: &FiniteMdp,
    named_states: usize,
    goals: usize,
    memberships: usize,
) -> Result<(), Failure> {
    let states = mdp.state_count();
    let goals = goals.min(states);
    let table = NUMBER * states as f64 * goals as f64;
    // Where moves are uncertain, shortest paths are kept beside the expected steps. Where runs can
    // end in a state without a name, the steps are copied to leave it out.
    let is_certain = mdp.transition_count() == mdp.choice_count();
    let tables = if is_certain && named_states == states { 1.0 } else { 2.0 };
    let more_solvers = if is_certain { 0 } else { MORE_SOLVERS.min(parallel::threads() - 1) };
    let per_transition = BYTES_A_TRANSITION + SOLVER_BYTES_A_TRANSITION * more_solvers as f64;
    let solving = tables * table + per_transition * mdp.transition_count() as f64;
    let work =
        format!("{name}: training on {} over {}", counted(goals, "goal"), counted(states, "state"));
    let bytes = solving.max(table + fit_bytes(states, memberships));
    require(bytes, work, "lower --train-goals, or ask for fewer fragments or children")
}

/// Checks that this many `memberships` fit for each state, counting all levels.
pub(super) fn require_fit(
    name: impl Display,
    states: usize,
    memberships: usize,
) -> Result<(), Failure> {
    let work = format!(
        "{name}: fitting {} to {}",
        counted(memberships, "fragment"),
        counted(states, "state")
    );
    require(fit_bytes(states, memberships), work, "lower --fragments or --children")
}

fn fit_bytes(states: usize, memberships: usize) -> f64 {
    states as f64 * (NUMBER * memberships as f64 + BYTES_A_STATE)
        + BYTES_A_FRAGMENT * memberships as f64
}
