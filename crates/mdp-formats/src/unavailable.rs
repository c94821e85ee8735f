//! Actions that a file lists although they cannot be taken, as a table with a cell for every action must.

use mdp_core::solve::Objective;

use crate::error::Quoted;
use crate::rows::{Row, Rows};
use crate::{Names, Note, ReadError};

/// What [`remove`] found.
#[derive(Default)]
pub(crate) struct Removed {
    pub(crate) notes: Vec<Note>,
    /// The objective for which the infinite rewards are infinitely bad.
    pub(crate) objective: Option<Objective>,
}

/// The actions that were left out for one reason.
#[derive(Default)]
struct Tally {
    first: Option<Row>,
    count: usize,
}

impl Tally {
    fn add(&mut self, row: &Row) {
        self.first.get_or_insert(*row);
        self.count += 1;
    }

    fn note(&self, reason: &str, states: &Names, actions: &Names) -> Option<Note> {
        let (state, action) = self.first?.names(states, actions);
        let others = match self.count {
            1 => String::new(),
            count => format!(", like {} more", count - 1),
        };
        let state = Quoted(state);
        let action = Quoted(action);
        Some(Note::new(format!("state {state}, action {action}: {reason}{others}")))
    }
}

/// Removes the rows of each action that is absent (all its probabilities are 0) or forbidden (it
/// may pay an infinite reward). The `rows` are sorted by choice.
///
/// # Errors
/// If rewards are infinite in both directions, or a state would wrongly become terminal.
pub(crate) fn remove(
    rows: &mut Rows,
    states: &Names,
    actions: &Names,
) -> Result<Removed, ReadError> {
    let mut absent = Tally::default();
    let mut forbidden = Tally::default();
    let mut is_kept = Vec::with_capacity(rows.len());
    let mut emptied = Vec::new();
    let mut own = Vec::new();
    let mut runs = 0..0;
    for same_state in rows.states.chunk_by(|a, b| a == b) {
        runs = runs.end..runs.end + same_state.len();
        own.clear();
        own.extend(runs.clone().flat_map(|run| rows.of_run(run)));
        let mut offers_any = false;
        for choice in own.chunk_by(|a, b| a.action == b.action) {
            let possible = || choice.iter().filter(|row| row.probability != 0.0);
            let mut infinite = possible().filter(|row| row.reward.is_infinite());
            let is_absent = possible().next().is_none();
            let mut is_offered = !is_absent;
            if is_absent {
                absent.add(&choice[0]);
            } else if let Some(row) = infinite.clone().next() {
                is_offered = false;
                forbidden.add(row);
                let reward = forbidden.first.map_or(row.reward, |first| first.reward);
                if let Some(other) = infinite.find(|other| other.reward != reward) {
                    let message = format!(
                        "the reward is {}, but another is {reward}; only one of them can forbid an action, so make the other finite",
                        other.reward
                    );
                    return Err(other.fault(message, states, actions));
                }
            }
            offers_any |= is_offered;
            // An outcome that cannot happen may have any reward.
            is_kept.extend(choice.iter().map(|row| is_offered && row.probability != 0.0));
        }
        if !offers_any {
            check_terminal(&own, states)?;
            emptied.push(&states[own[0].state as usize]);
        }
    }

    let objective =
        forbidden.first.map(|row| if row.reward < 0.0 { Objective::Max } else { Objective::Min });
    let reason = match objective {
        Some(Objective::Min) => "its cost is inf, so it is left out as forbidden",
        _ => "its reward is -inf, so it is left out as forbidden",
    };
    let notes = [
        forbidden.note(reason, states, actions),
        absent.note("it has no outcome of any probability, so it is left out", states, actions),
        Note::naming(
            "all actions of these states are left out, so they are terminal and worth 0",
            emptied.into_iter(),
        ),
    ];
    rows.retain(|at| is_kept[at]);
    Ok(Removed { notes: notes.into_iter().flatten().collect(), objective })
}

/// A state whose rows are all zeros is how an array holds a terminal state. With any reward in
/// them, its author did not mean it to be worth 0.
fn check_terminal(own: &[Row], states: &Names) -> Result<(), ReadError> {
    let Some(row) = own.iter().find(|row| row.reward != 0.0) else { return Ok(()) };
    let message = format!(
        "state {}: every action is forbidden by an infinite reward or has only probabilities of 0, so the state has no finite value; allow one action, or remove its rows if runs end there",
        Quoted(&states[row.state as usize])
    );
    Err(ReadError::invalid(message).at(row.line))
}
