//! From the transitions of a text file, in any order, to a checked model.

use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};

use crate::error::Quoted;
use crate::names::Interner;
use crate::{Model, Names, Note, ReadError, limits, unavailable};

/// Probabilities that miss 1 by no more are rescaled. The excess covers the rounding of the sum.
const LARGEST_MISS: f64 = 0.001 + 1e-12;
/// A smaller miss is rounding, and not worth a note.
const NOTEWORTHY_MISS: f64 = 1e-12;
/// Room for rows grows by at least so many, so that small files take one allocation.
const LEAST_GROWTH: usize = 1024;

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

    pub(crate) fn names<'a>(&self, states: &'a Names, actions: &'a Names) -> (&'a str, &'a str) {
        (&states[self.state as usize], &actions[self.action as usize])
    }

    /// A refusal that names this row's line, state and action.
    pub(crate) fn fault(&self, message: String, states: &Names, actions: &Names) -> ReadError {
        let (state, action) = self.names(states, actions);
        ReadError::invalid(message).in_choice(state, action).at(self.line)
    }
}

pub(crate) fn push(rows: &mut Vec<Row>, row: Row) -> Result<(), ReadError> {
    if rows.len() == limits::TRANSITIONS {
        return Err(ReadError::too_large(limits::TRANSITIONS, "transitions"));
    }
    // Doubling could claim as much again as the largest part of reading needs.
    if rows.len() == rows.capacity() {
        rows.reserve_exact(LEAST_GROWTH.max(rows.len() / 4));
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

/// What one pass over the rows can tell. Large models make each pass costly.
struct Survey {
    is_sorted: bool,
    /// Right only if the rows are sorted.
    choice_count: usize,
    /// Whether every probability is positive, and every reward finite.
    is_plain: bool,
}

impl Survey {
    fn of(rows: &[Row]) -> Self {
        let mut survey = Self { is_sorted: true, choice_count: 0, is_plain: true };
        let mut last = None;
        for row in rows {
            let choice = Some(row.choice());
            survey.is_sorted &= last <= choice;
            survey.choice_count += usize::from(last != choice);
            survey.is_plain &= row.probability > 0.0 && row.reward.is_finite();
            last = choice;
        }
        survey
    }
}

/// The model of `rows`, whose ids are places among the names.
///
/// For probabilities whose sum is not 1, `suspect` may give a cause that only the format knows.
pub(crate) fn assemble(
    mut rows: Vec<Row>,
    states: Names,
    actions: Names,
    suspect: impl Fn(f64) -> Option<String>,
) -> Result<(Model, Vec<Note>), ReadError> {
    rows.shrink_to_fit();
    let mut survey = Survey::of(&rows);
    if !survey.is_sorted {
        rows.sort_by_key(Row::choice);
        survey = Survey::of(&rows);
    }
    let fault = |row: &Row, message| row.fault(message, &states, &actions);
    let Survey { mut choice_count, is_plain, .. } = survey;
    let mut removed = unavailable::Removed::default();
    if !is_plain {
        if let Some(row) = rows.iter().find(|row| row.probability < 0.0) {
            return Err(fault(row, format!("the probability {} is negative", row.probability)));
        }
        removed = unavailable::remove(&mut rows, &states, &actions)?;
        choice_count = Survey::of(&rows).choice_count;
    }

    let mut builder = MdpBuilder::new(states.len());
    builder.reserve(choice_count, rows.len());
    let mut done = Vec::with_capacity(rows.len());
    let mut rescaled = 0_usize;
    let mut first_rescaled = None;
    for choice in rows.chunk_by(|a, b| a.choice() == b.choice()) {
        let first = &choice[0];
        let sum: f64 = choice.iter().map(|row| row.probability).sum();
        if !is_near_one(sum) {
            let advice = if sum < 1.0 { "a missing row" } else { "a repeated row" };
            let message = format!(
                "the probabilities sum to {}, not 1; look for {advice} or a wrong number",
                tidy(sum)
            );
            let error = fault(first, message);
            return Err(match suspect(sum) {
                Some(cause) => error.suspecting(cause),
                None => error,
            });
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
        done.extend(choice.iter().map(|row| row.done));
    }

    let note = first_rescaled.map(|(row, sum)| {
        let (state, action) = row.names(&states, &actions);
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
    let mut model = Model::named(builder.build()?, states, actions).with_done_flags(done);
    model.implied_objective = removed.objective;
    Ok((model, note.into_iter().chain(removed.notes).collect()))
}
