//! Tables with one transition in each row.
//!
//! The columns are `state`, `action`, `next_state`, `probability`, `reward` and optionally `done`,
//! in any order and letter case. The header shows whether commas, tabs or semicolons separate them.
//! Without a `done`, a column such as `terminated`, `terminal` or `is_done` stands for it.
//! Without an `action`, the model is a chain.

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
use crate::number::{self, Mark, Numbers};
use crate::rows::{self, Row};
use crate::{Model, Names, Note, ReadError, limits, spelling};

/// The one action of a chain, named as in a `.tra` file.
const CHAIN_ACTION: &str = "0";

/// Reads a transition list. A state with no rows is terminal, and a note names it.
///
/// States are in the order of their first rows, or ascend if all their names are whole numbers.
/// `1` and `1.0` are one name. An action whose probabilities are all 0 is left out, and so is one
/// with an infinite reward: see [`Model::implied_objective`].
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
        repeated_header: None,
    };
    let mut record = Record::default();
    while lines.advance()? {
        let line = lines.number();
        read_record(&mut lines, table.header.separator, &mut record)
            .and_then(|()| table.push(&record, line))
            .map_err(|error| error.at(line))?;
    }
    let respelled =
        if table.header.has(Column::Escaped) { None } else { table.join_spellings()? };
    let Table { header, numbers, states, actions, mut rows, repeated_header } = table;
    numbers.finish()?;
    if rows.is_empty() {
        return Err(ReadError::invalid("no transition follows the header; give each one a row"));
    }
    let (states, actions) = rows::renumber(&mut rows, states, actions);
    let suspect = |sum| match repeated_header {
        Some(line) if sum > 1.0 => Some(format!(
            "If the second header, in line {line}, starts another model, give each its own file"
        )),
        _ => header.suspect(sum),
    };
    let (model, mut notes) = rows::assemble(rows, states, actions, suspect)?;
    notes.extend(header.notes().chain(respelled));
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
    /// The first line that repeats the header.
    repeated_header: Option<u64>,
}

impl Table {
    /// Makes one state, or one action, of all spellings of a whole number. A note says if any met.
    fn join_spellings(&mut self) -> Result<Option<Note>, ReadError> {
        let count = |table: &Self| table.states.names.len() + table.actions.names.len();
        let before = count(self);
        if self.header.separator != b',' {
            self.rename_states(spelling::without_decimal_commas(&self.states.names))?;
            self.rename_actions(spelling::without_decimal_commas(&self.actions.names))?;
        }
        let has_rows = || {
            let mut has_rows = vec![false; self.states.names.len()];
            self.rows.iter().for_each(|row| has_rows[row.state as usize] = true);
            has_rows
        };
        self.rename_states(spelling::respelled(&self.states.names, has_rows)?)?;
        let all = || vec![true; self.actions.names.len()];
        self.rename_actions(spelling::respelled(&self.actions.names, all)?)?;
        Ok((count(self) < before).then(|| {
            Note::new("names that spell the same whole number, as 1 and 1.0 do, are read as one")
        }))
    }

    fn rename_states(&mut self, names: Option<Names>) -> Result<(), ReadError> {
        let Some(names) = names else { return Ok(()) };
        let ids = self.states.rename(&names)?;
        for row in &mut self.rows {
            row.state = ids[row.state as usize];
            row.next = ids[row.next as usize];
        }
        Ok(())
    }

    fn rename_actions(&mut self, names: Option<Names>) -> Result<(), ReadError> {
        let Some(names) = names else { return Ok(()) };
        let ids = self.actions.rename(&names)?;
        self.rows.iter_mut().for_each(|row| row.action = ids[row.action as usize]);
        Ok(())
    }

    fn push(&mut self, record: &Record, line: u64) -> Result<(), ReadError> {
        let header = &self.header;
        let is_comment =
            record.field(0).starts_with('#') && record.field(0).len() == record.bytes();
        if header.finds_nothing_in(record) || is_comment {
            return Ok(());
        }
        if header.is_repeated_by(record) {
            self.repeated_header.get_or_insert(line);
            return Ok(());
        }
        if record.fields().skip(header.width).any(|field| !field.is_empty()) {
            let probability = header.field(record, Column::Probability);
            if number::is_interval(probability) {
                return Err(number::not_a_number("probability", probability));
            }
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
        let state = name(Column::State)?;
        let action = if header.has(Column::Action) { name(Column::Action)? } else { CHAIN_ACTION };
        let in_choice = |error: ReadError| error.in_choice(state, action);
        let done = flag(Column::Done).map_err(in_choice)?;
        // Nothing follows done, so it needs no next state.
        let is_last = done && field(Column::NextState).is_empty();
        let next = if is_last { state } else { name(Column::NextState).map_err(in_choice)? };
        let row = Row {
            state: match self.rows.last() {
                Some(last) if &self.states.names[last.state as usize] == state => last.state,
                _ => self.states.id(state)?,
            },
            action: self.actions.id(action)?,
            next: self.states.id(next)?,
            probability: self.numbers.probability(field(Column::Probability)).map_err(in_choice)?,
            reward: self.numbers.amount(field(Column::Reward), line).map_err(in_choice)?,
            done,
            line,
        };
        rows::push(&mut self.rows, row)
    }
}

fn truth(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if text.is_empty() || is_among(&["", "false", "0", "no"]) {
        return Some(false);
    }
    if is_among(&["true", "1", "yes"]) {
        return Some(true);
    }
    // NumPy writes a flag as it writes any number.
    let number: f64 = text.parse().or_else(|_| text.trim().replace(',', ".").parse()).ok()?;
    (number == 0.0 || number == 1.0).then_some(number == 1.0)
}
