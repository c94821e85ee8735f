//! Tables with one transition in each row.
//!
//! The columns are `state`, `action`, `next_state`, `probability`, `reward` and optionally `done`,
//! in any order and letter case. The header shows whether commas, tabs or semicolons separate them.
//! Without a `done`, a column such as `terminated`, `terminal` or `is_done` stands for it.

mod header;
mod record;
mod write;

use std::io::Read;

use header::{Column, Header, NAMES};
pub(crate) use record::Record;
pub(crate) use write::losses;
pub use write::{write, write_tabs};

use crate::error::Quoted;
use crate::lines::Lines;
use crate::names::Interner;
use crate::number::{Mark, Numbers};
use crate::rows::{self, Row};
use crate::{Model, Note, ReadError, limits};

/// Reads a transition list. A state with no rows is terminal, and a note names it.
///
/// States are in the order of their first rows, or ascend if all their names are whole numbers.
///
/// # Errors
/// If the text is no such table, or the table is no MDP.
pub fn read(source: impl Read) -> Result<(Model, Vec<Note>), ReadError> {
    let mut lines = Lines::new(source)?;
    let header = Header::find(&mut lines)?;
    let numbers = Numbers::new(if header.separator == b';' { Mark::Comma } else { Mark::Point });
    let mut table = Table {
        header,
        numbers,
        states: Interner::default(),
        actions: Interner::default(),
        rows: Vec::new(),
    };
    let mut record = Record::default();
    while lines.advance()? {
        let line = lines.number();
        read_record(&mut lines, table.header.separator, &mut record)
            .and_then(|()| table.push(&record, line))
            .map_err(|error| error.at(line))?;
    }
    let Table { header, numbers, states, actions, mut rows } = table;
    numbers.finish()?;
    if rows.is_empty() {
        return Err(ReadError::invalid("no transition follows the header; give each one a row"));
    }
    let (states, actions) = rows::renumber(&mut rows, states, actions);
    let (model, mut notes) = rows::assemble(rows, states, actions)?;
    notes.extend(header.notes());
    let terminal = model.table.states().filter(|&state| model.table.is_terminal(state));
    let names = terminal.map(|state| &model.states[state.index()]);
    notes.extend(Note::naming("these states have no rows, so they are terminal", names));
    Ok((model, notes))
}

/// Reads the row that starts in the current line.
pub(crate) fn read_record(
    lines: &mut Lines<'_>,
    separator: u8,
    record: &mut Record,
) -> Result<(), ReadError> {
    record.clear();
    record.extend(lines.text(), separator)?;
    while record.is_in_quotes() {
        if record.bytes() > limits::LINE_BYTES || !lines.advance()? {
            return Err(ReadError::malformed("a quote opens here and never closes"));
        }
        record.extend(lines.text(), separator)?;
    }
    Ok(())
}

struct Table {
    header: Header,
    numbers: Numbers,
    states: Interner,
    actions: Interner,
    rows: Vec<Row>,
}

impl Table {
    fn push(&mut self, record: &Record, line: u64) -> Result<(), ReadError> {
        let header = &self.header;
        let is_comment =
            record.field(0).starts_with('#') && record.field(0).len() == record.bytes();
        if header.finds_nothing_in(record) || is_comment || header.is_repeated_by(record) {
            return Ok(());
        }
        if record.fields().skip(header.width).any(|field| !field.is_empty()) {
            return Err(ReadError::malformed(format!(
                "this row has more fields than the header's {}; put quotes round any name or number that holds a {:?}",
                header.width,
                char::from(header.separator)
            )));
        }
        let field = |column| header.field(record, column);
        let flag = |column: Column| {
            let text = field(column);
            truth(text).ok_or_else(|| {
                let name = header.name(column);
                ReadError::malformed(format!(
                    "{name} is {}; write true, false, 1 or 0",
                    Quoted(text)
                ))
            })
        };
        let is_escaped = flag(Column::Escaped)?;
        let name = |column: Column| {
            let text = field(column);
            match text.strip_prefix('\'').filter(|_| is_escaped).unwrap_or(text) {
                "" => Err(ReadError::malformed(format!(
                    "the {} is missing; fill it in, or remove the row",
                    NAMES[column as usize]
                ))),
                name => Ok(name),
            }
        };
        let (state, action) = (name(Column::State)?, name(Column::Action)?);
        let in_choice = |error: ReadError| error.in_choice(state, action);
        let row = Row {
            state: match self.rows.last() {
                Some(last) if &self.states.names[last.state as usize] == state => last.state,
                _ => self.states.id(state)?,
            },
            action: self.actions.id(action)?,
            next: self.states.id(name(Column::NextState).map_err(in_choice)?)?,
            probability: self.numbers.probability(field(Column::Probability)).map_err(in_choice)?,
            reward: self.numbers.amount(field(Column::Reward), line).map_err(in_choice)?,
            done: flag(Column::Done).map_err(in_choice)?,
            line,
        };
        rows::push(&mut self.rows, row)
    }
}

fn truth(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if is_among(&["", "false", "0", "0.0", "0,0", "no"]) {
        Some(false)
    } else {
        is_among(&["true", "1", "1.0", "1,0", "yes"]).then_some(true)
    }
}
