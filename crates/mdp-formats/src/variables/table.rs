//! Variables from a file that gives each state a row.

use std::borrow::Cow;
use std::io::Read;

use super::{Column, Variables, ends};
use crate::error::Quoted;
use crate::lookup::Lookup;
use crate::number::finite;
use crate::record::Record;
use crate::sheet::{MAX_BYTES, Sheet, is_headed};
use crate::{Model, Note, ReadError, read_text};

/// What the column of states may be headed, from the surest on. A data frame's index has no heading.
const STATE_HEADINGS: [&str; 9] =
    ["state", "states", "statename", "stateid", "idstate", "name", "id", "s", ""];

/// Reads a table whose column `state` names the states, and whose other columns are variables, or
/// PRISM's `.sta` file. An empty field is no value. A state in which runs end needs no row, and a
/// note names the rows that are of no state.
///
/// # Errors
/// If there is no such header, any other state has no row, or a state has two.
pub fn read(source: impl Read, model: &Model) -> Result<(Variables, Vec<Note>), ReadError> {
    let text = read_text(source, MAX_BYTES)?;
    let text = prism_states_as_table(&text).map_or(Cow::Borrowed(text.as_str()), Cow::Owned);
    let (mut sheet, state_column) = find_header(&text)?;
    let states = model.state_names();
    let mut columns = Vec::new();
    for (at, heading) in sheet.header().fields().enumerate() {
        if at != state_column && !heading.is_empty() {
            columns.push((at, Column::new(heading, states.len())));
        }
    }

    let index = Lookup::of(states);
    let has_decimal_commas = sheet.separator() == b';';
    let mut has_row = vec![false; states.len()];
    let mut unknown_states = Vec::new();
    while let Some((line, row)) = sheet.next_row()? {
        let name = row.field(state_column);
        let Some(state) = index.find(name) else {
            unknown_states.push(name.to_owned());
            continue;
        };
        if std::mem::replace(&mut has_row[state], true) {
            return Err(
                ReadError::invalid(format!("state {} has a second row", Quoted(name))).at(line)
            );
        }
        for (at, column) in &mut columns {
            let field = row.field(*at);
            if has_decimal_commas && finite(&field.replace(',', ".")).is_some() {
                column.set(state, &field.replace(',', "."))?;
            } else {
                column.set(state, field)?;
            }
        }
    }
    let is_end = ends(model);
    let has_any_row = has_row.contains(&true);
    let is_missing = |&state: &usize| !(has_row[state] || is_end[state] && has_any_row);
    if let Some(state) = (0..states.len()).find(is_missing) {
        let error = ReadError::invalid(format!("state {} has no row", Quoted(&states[state])));
        return Err(match unknown_states.first() {
            Some(name) => {
                error.suspecting(format_args!("The row of {} is of no state", Quoted(name)))
            }
            None => error.suspecting("Give each state one"),
        });
    }
    let unknown_states = unknown_states.iter().map(String::as_str);
    let note = Note::naming(
        "these rows are of no state of the model, and are passed over",
        unknown_states,
    );
    let variables =
        Variables::new(columns.into_iter().map(|(_, column)| column.finish()).collect())?;
    Ok((variables, Vec::from_iter(note)))
}

/// The rows, and the column of the states.
fn find_header(text: &str) -> Result<(Sheet<'_>, usize), ReadError> {
    for wanted in STATE_HEADINGS {
        let column =
            |header: &Record| header.fields().position(|heading| is_headed(heading, wanted));
        let is_header = |header: &Record| {
            column(header).is_some_and(|at| {
                let mut others = header.fields().enumerate().filter(|other| other.0 != at);
                (at == 0 || !wanted.is_empty()) && others.any(|(_, heading)| !heading.is_empty())
            })
        };
        if let Some(sheet) = Sheet::find(text, is_header)? {
            let at = column(sheet.header()).unwrap_or_default();
            return Ok((sheet, at));
        }
    }
    Err(ReadError::malformed(
        "the header must name the column state and a column for each variable, with commas, tabs \
         or semicolons between them",
    ))
}

/// PRISM lists the variables as `(x,y)`, and then each state as `0:(1,2)`.
fn prism_states_as_table(text: &str) -> Option<String> {
    fn in_brackets(line: &str) -> Option<&str> {
        line.strip_prefix('(')?.strip_suffix(')')
    }
    let mut lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    let mut table = format!("state,{}\n", in_brackets(lines.next()?)?);
    for line in lines {
        let (state, values) = line.split_once(':')?;
        table.extend([state, ",", in_brackets(values)?, "\n"]);
    }
    Some(table)
}
