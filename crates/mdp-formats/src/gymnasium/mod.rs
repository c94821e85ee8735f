//! Gymnasium's transition table, `env.unwrapped.P`, as JSON.
//!
//! The table maps each state and action to a list of `[probability, next_state, reward, done]`. It
//! stands alone, or as `P` in an object that may also hold `start` (a probability for each state),
//! `state_names` and `action_names`.

mod visitors;

use std::io::{self, BufWriter, Read, Write};

use mdp_core::StateId;
use serde::Deserializer;
use serde_json::error::Category;

use crate::names::whole_number;
use crate::number::Shortest;
use crate::{Model, Names, Note, ReadError, lines, rows};
use visitors::{Document, Top};

/// Reads a table. A state that has no actions is terminal, and states ascend by their numbers.
///
/// # Errors
/// If the text is no such table, or the table is no MDP.
pub fn read(source: impl Read) -> Result<(Model, Vec<Note>), ReadError> {
    let mut json = serde_json::Deserializer::from_reader(lines::text_bytes(source)?);
    let mut document = Document::default();
    let parsed = json.deserialize_any(Top(&mut document)).and_then(|()| json.end());
    parsed.map_err(|error| explain(error, &mut document))?;
    let Document { states, actions, mut rows, listed, start, state_names, action_names, .. } =
        document;
    if listed.is_empty() {
        return Err(ReadError::invalid(
            "there is no state; the file must hold env.unwrapped.P, bare or as {\"P\": …}",
        ));
    }

    let missing = states.names.iter().enumerate().filter(|&(id, _)| listed.get(id) != Some(&true));
    let note = Note::naming(
        "these states are not in the table, so they are terminal",
        missing.map(|(_, name)| name),
    );
    let (states, actions) = rows::renumber(&mut rows, states, actions);
    let (mut model, mut notes) = rows::assemble(rows, states, actions)?;
    notes.extend(note);
    if let Some(start) = start {
        let weights = start_weights(&start, &model.states)?;
        let sum: f64 = start.iter().sum();
        if !rows::is_near_one(sum) {
            let sum = rows::tidy(sum);
            return Err(ReadError::invalid(format!(
                "the probabilities in \"start\" sum to {sum}, not 1"
            )));
        }
        model.table = model.table.with_starts(weights)?;
    }
    model.states = renamed(model.states, state_names, "state_names")?;
    model.actions = renamed(model.actions, action_names, "action_names")?;
    Ok((model, notes))
}

fn explain(error: serde_json::Error, document: &mut Document) -> ReadError {
    if error.is_io() {
        return io::Error::from(error).into();
    }
    let advice = match error.classify() {
        Category::Eof => "; the file is empty or cut short",
        Category::Syntax => {
            "; this is not JSON, which has no NaN, Infinity, True or (…): export with json.dump and finite numbers"
        }
        Category::Data | Category::Io => "",
    };
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let cause = &cause[..cause.floor_char_boundary(300)];
    let fault = document.fault.take().unwrap_or_else(|| {
        ReadError::malformed(format!("{cause}, at column {}{advice}", error.column()))
    });
    document.locate(fault).at(error.line() as u64)
}

/// What `list` holds for each of the `numbers`, if it is long enough.
fn entries<'a, T>(list: &'a [T], numbers: &Names) -> Option<Vec<&'a T>> {
    numbers.iter().map(|number| list.get(usize::try_from(whole_number(number)?).ok()?)).collect()
}

fn start_weights(start: &[f64], states: &Names) -> Result<Vec<(StateId, f64)>, ReadError> {
    let is_possible = |weight: &&f64| **weight != 0.0;
    let weights = entries(start, states).filter(|weights| {
        weights.iter().copied().filter(is_possible).count()
            == start.iter().filter(is_possible).count()
    });
    let weights = weights.ok_or_else(|| {
        let (found, wanted) = (start.len(), states.len());
        ReadError::invalid(format!("\"start\" has {found} entries; give one probability for each of the {wanted} states, by number from 0"))
    })?;
    Ok((0..).map(StateId).zip(weights.into_iter().copied()).collect())
}

fn renamed(numbers: Names, names: Option<Vec<String>>, key: &str) -> Result<Names, ReadError> {
    let Some(names) = names else { return Ok(numbers) };
    let names =
        entries(&names, &numbers).map(Names::from_iter).filter(|names| names.unusable().is_none());
    names.ok_or_else(|| {
        ReadError::invalid(format!(
            "\"{key}\" must hold a different name for each number in the table, from 0"
        ))
    })
}

/// Writes `model` with its start and any names. As Gymnasium's users expect, a transition into a
/// terminal state is marked `done`.
///
/// # Errors
/// If `out` fails.
pub fn write(model: &Model, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let comma = |index: usize| if index == 0 { "" } else { "," };
    let table = &model.table;
    let mut flags = model.done.iter();
    write!(out, "{{\"P\":{{")?;
    for state in table.states() {
        write!(out, "{}\n\"{state}\":{{", comma(state.index()))?;
        for (index, choice) in table.choices(state).enumerate() {
            write!(out, "{}\"{}\":[", comma(index), choice.action)?;
            for (index, outcome) in choice.outcomes().enumerate() {
                let done = flags.next() == Some(&true) || table.is_terminal(outcome.next);
                let (probability, reward) =
                    (Shortest(outcome.probability), Shortest(outcome.reward));
                write!(out, "{}[{probability},{},{reward},{done}]", comma(index), outcome.next)?;
            }
            write!(out, "]")?;
        }
        write!(out, "}}")?;
    }
    write!(out, "\n}}")?;
    if !table.starts().is_empty() {
        let mut start = vec![0.0; table.state_count()];
        table.starts().iter().for_each(|&(state, probability)| start[state.index()] = probability);
        write!(out, ",\n\"start\":")?;
        serde_json::to_writer(&mut out, &start)?;
    }
    for (key, names) in [("state_names", &model.states), ("action_names", &model.actions)] {
        if !names.are_positions() {
            write!(out, ",\n\"{key}\":")?;
            serde_json::to_writer(&mut out, &Vec::from_iter(names.iter()))?;
        }
    }
    writeln!(out, "}}")?;
    out.flush()
}
