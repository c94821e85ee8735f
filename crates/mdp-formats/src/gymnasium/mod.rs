//! Gymnasium's transition table, `env.unwrapped.P`, as JSON.
//!
//! The table maps each state and action to a list of `[probability, next_state, reward, done]`. It
//! stands alone, or as `P` in an object that may also hold `start` (a probability for each state),
//! `state_names` and `action_names`.

mod infinity;
mod visitors;

use std::io::{self, BufReader, BufWriter, Read, Write};

use hashbrown::HashSet;
use mdp_core::StateId;
use serde::Deserializer;
use serde_json::error::Category;

use crate::names::whole_number;
use crate::number::{push_float, push_integer};
use crate::{Model, Names, Note, ReadError, assemble, lines, write_in_pieces};
use infinity::Quoting;
use visitors::{Document, ONE_MODEL, Top};

/// Reads a table. A state that has no actions is terminal, and states ascend by their numbers.
///
/// An action with no possible outcome is left out, and so is one with an infinite reward: see
/// [`Model::implied_objective`].
///
/// # Errors
/// If the text is no such table, or the table is no MDP.
pub fn read(source: impl Read) -> Result<(Model, Vec<Note>), ReadError> {
    let text = BufReader::new(Quoting::new(lines::text_bytes(source)?));
    let mut json = serde_json::Deserializer::from_reader(text);
    let mut document = Document::default();
    json.deserialize_any(Top(&mut document)).map_err(|error| explain(error, &mut document))?;
    json.end().map_err(|error| {
        let message = format!("there is trailing text after the table; {ONE_MODEL}");
        document.fault = Some(ReadError::malformed(message));
        explain(error, &mut document)
    })?;
    let Document {
        states,
        actions,
        mut rows,
        listed,
        start,
        state_names,
        action_names,
        unread,
        ..
    } = document;
    if listed.is_empty() {
        return Err(ReadError::invalid(
            "there is no state; the file must hold env.unwrapped.P, bare or as {\"P\": …}",
        ));
    }

    let missing = states.names.iter().enumerate().filter(|&(id, _)| listed.get(id) != Some(&true));
    let note = Note::naming(
        "these states are not in the table, so they are terminal",
        missing.clone().map(|(_, name)| name),
    );
    let unlisted = HashSet::from_iter(missing.map(|(_, name)| name.to_owned()));
    let states = assemble::order_states(&mut rows, states);
    let actions = assemble::order_actions(&mut rows, actions);
    let (mut model, mut notes) = assemble::assemble(rows, states, actions, |_| None)?;
    notes.extend(note);
    notes.extend(Note::naming("these keys are passed over", unread.iter().map(String::as_str)));
    if let Some(start) = start {
        let weights = start_weights(&start, &model.states, &unlisted)?;
        let sum: f64 = start.iter().sum();
        if !assemble::is_near_one(sum) {
            let sum = assemble::tidy(sum);
            return Err(ReadError::invalid(format!(
                "the probabilities in \"start\" sum to {sum}, not 1"
            )));
        }
        model.table = model.table.with_starts(weights)?;
    }
    model.states = renamed(model.states, state_names, &unlisted, "state_names")?;
    model.actions = renamed(model.actions, action_names, &HashSet::new(), "action_names")?;
    Ok((model, notes))
}

fn explain(error: serde_json::Error, document: &mut Document) -> ReadError {
    if error.is_io() {
        return io::Error::from(error).into();
    }
    let advice = match error.classify() {
        Category::Eof => "; the file is empty or cut short",
        Category::Syntax => {
            "; this is not JSON, which has no NaN, inf, True or (…): export with json.dump, and with no NaN"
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

/// What `list` holds for each of the `numbers`, if it is long enough. It need not reach those that
/// are `unlisted` in the table, such as an end that is numbered past the last state.
fn entries<'a, T>(
    list: &'a [T],
    numbers: &Names,
    unlisted: &HashSet<String>,
) -> Option<Vec<Option<&'a T>>> {
    let entry = |number| {
        let entry = list.get(usize::try_from(whole_number(number)?).ok()?);
        (entry.is_some() || unlisted.contains(number)).then_some(entry)
    };
    numbers.iter().map(entry).collect()
}

fn start_weights(
    start: &[f64],
    states: &Names,
    unlisted: &HashSet<String>,
) -> Result<Vec<(StateId, f64)>, ReadError> {
    let possible = |weights: &[f64]| weights.iter().filter(|&&weight| weight != 0.0).count();
    let weights = entries(start, states, unlisted)
        .map(|found| Vec::from_iter(found.into_iter().map(|weight| *weight.unwrap_or(&0.0))))
        .filter(|weights| possible(weights) == possible(start));
    let weights = weights.ok_or_else(|| {
        let (found, wanted) = (start.len(), states.len());
        ReadError::invalid(format!("\"start\" has {found} entries; give one probability for each of the {wanted} states, by number from 0"))
    })?;
    Ok((0..).map(StateId).zip(weights).collect())
}

fn renamed(
    numbers: Names,
    names: Option<Vec<String>>,
    unlisted: &HashSet<String>,
    key: &str,
) -> Result<Names, ReadError> {
    let Some(names) = names else { return Ok(numbers) };
    let names = entries(&names, &numbers, unlisted)
        .map(|found| {
            let pairs = found.into_iter().zip(numbers.iter());
            Names::from_iter(pairs.map(|(name, number)| name.map_or(number, String::as_str)))
        })
        .filter(|names| names.unusable().is_none());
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
    write!(out, "{{\"P\":{{")?;
    write_in_pieces(&mut out, table.state_count(), table.transition_count(), |piece, text| {
        let push = |text: &mut Vec<u8>, piece: &str| text.extend_from_slice(piece.as_bytes());
        for state in piece {
            push(text, comma(state));
            push(text, "\n\"");
            push_integer(text, state);
            push(text, "\":{");
            for (index, choice) in table.choices(StateId(state as u32)).enumerate() {
                push(text, comma(index));
                push(text, "\"");
                push_integer(text, choice.action.0);
                push(text, "\":[");
                for (index, (outcome, done)) in
                    choice.outcomes().zip(model.done_flags(choice)).enumerate()
                {
                    push(text, comma(index));
                    push(text, "[");
                    push_float(text, outcome.probability);
                    push(text, ",");
                    push_integer(text, outcome.next.0);
                    push(text, ",");
                    push_float(text, outcome.reward);
                    let is_done = done || table.is_terminal(outcome.next);
                    push(text, if is_done { ",true]" } else { ",false]" });
                }
                push(text, "]");
            }
            push(text, "}");
        }
        Ok(())
    })?;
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
