//! From the transitions of a text file, in any order, to a checked model.

use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};

use crate::error::Quoted;
use crate::names::Interner;
use crate::{Model, Names, Note, ReadError, limits};

/// Probabilities that miss 1 by no more are rescaled. The excess covers the rounding of the sum.
const LARGEST_MISS: f64 = 0.001 + 1e-12;
/// A smaller miss is rounding, and not worth a note.
const NOTEWORTHY_MISS: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) state: u32,
    pub(crate) action: u32,
    pub(crate) next: u32,
    pub(crate) done: bool,
    pub(crate) probability: f64,
    pub(crate) reward: f64,
    /// 0 where the format has no lines.
    pub(crate) line: u64,
}

impl Row {
    pub(crate) fn choice(&self) -> (u32, u32) {
        (self.state, self.action)
    }
}

pub(crate) fn push(rows: &mut Vec<Row>, row: Row) -> Result<(), ReadError> {
    if rows.len() == limits::TRANSITIONS {
        return Err(ReadError::too_large(limits::TRANSITIONS, "transitions"));
    }
    rows.push(row);
    Ok(())
}

pub(crate) fn is_near_one(sum: f64) -> bool {
    (sum - 1.0).abs() <= LARGEST_MISS
}

/// A sum as its author would write it, without the last bits of rounding.
pub(crate) fn tidy(sum: f64) -> f64 {
    format!("{sum:.13e}").parse().unwrap_or(sum)
}

/// Puts the names in their final order, and renumbers the rows to match.
pub(crate) fn renumber(rows: &mut [Row], states: Interner, actions: Interner) -> (Names, Names) {
    let (states, state_places) = states.sorted(rows.iter().map(|row| row.state));
    let (actions, action_places) = actions.sorted(std::iter::empty());
    for row in rows {
        row.state = state_places[row.state as usize];
        row.next = state_places[row.next as usize];
        row.action = action_places[row.action as usize];
    }
    (states, actions)
}

/// The model of `rows`, whose ids are places among the names.
pub(crate) fn assemble(
    mut rows: Vec<Row>,
    states: Names,
    actions: Names,
) -> Result<(Model, Vec<Note>), ReadError> {
    if !rows.is_sorted_by_key(Row::choice) {
        rows.sort_by_key(Row::choice);
    }
    let choices = || rows.chunk_by(|a, b| a.choice() == b.choice());
    let names = |row: &Row| (&states[row.state as usize], &actions[row.action as usize]);
    let fault = |row: &Row, message: String| {
        let (state, action) = names(row);
        ReadError::invalid(message).in_choice(state, action).at(row.line)
    };

    let mut builder = MdpBuilder::new(states.len());
    builder.reserve(choices().count(), rows.len());
    let (mut rescaled, mut first_rescaled) = (0_usize, None);
    for choice in choices() {
        let first = &choice[0];
        if let Some(row) = choice.iter().find(|row| row.probability < 0.0) {
            return Err(fault(row, format!("the probability {} is negative", row.probability)));
        }
        let sum: f64 = choice.iter().map(|row| row.probability).sum();
        if !is_near_one(sum) {
            let advice = if sum < 1.0 { "a missing row" } else { "a repeated row" };
            let message = format!(
                "the probabilities sum to {}, not 1; look for {advice} or a wrong number",
                tidy(sum)
            );
            return Err(fault(first, message));
        }
        // The builder removes smaller misses, and leaves alone what rescaling could not better.
        let is_rescaled = (sum - 1.0).abs() > NOTEWORTHY_MISS;
        if is_rescaled {
            rescaled += 1;
            first_rescaled.get_or_insert((first, sum));
        }
        let scale = if is_rescaled { sum } else { 1.0 };
        let outcomes = choice
            .iter()
            .map(|row| Outcome::new(StateId(row.next), row.probability / scale, row.reward));
        builder
            .action(StateId(first.state), ActionId(first.action), outcomes)
            .map_err(|error| ReadError::from(error).at(first.line))?;
    }

    let note = first_rescaled.map(|(row, sum)| {
        let (state, action) = names(row);
        let others = if rescaled > 1 {
            format!(", as were those of {} more actions", rescaled - 1)
        } else {
            String::new()
        };
        Note::new(format!(
            "state {}, action {}: the probabilities sum to {} and were rescaled to 1{others}",
            Quoted(state),
            Quoted(action),
            tidy(sum)
        ))
    });
    // The builder drops what cannot happen.
    let done = rows.iter().filter(|row| row.probability > 0.0).map(|row| row.done).collect();
    let model = Model::named(builder.build()?, states, actions).with_done_flags(done);
    Ok((model, note.into_iter().collect()))
}
