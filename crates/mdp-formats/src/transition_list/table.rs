//! Gathering the rows of a table, in every dialect, with a message for every fault.

use super::columns::{Column, NAMES};
use super::header::Header;
use super::keys::Keys;
use super::scan::{Part, Scanner};
use super::truth;
use crate::ReadError;
use crate::blocks::Block;
use crate::error::Quoted;
use crate::lines::Lines;
use crate::record::{Record, never_closes};
use crate::rows::{Row, Rows};

/// The one action of a chain, named as in a `.tra` file.
const CHAIN_ACTION: &str = "0";

pub(crate) struct Table<'a> {
    header: &'a Header,
    whole: Part,
    /// The last row that was read field by field, and its first line. Its quotes may still be open.
    record: Record,
    record_line: u64,
    /// The first line that repeats the header.
    pub(super) repeated_header: Option<u64>,
}

impl<'a> Table<'a> {
    pub(crate) fn new(header: &'a Header) -> Self {
        let whole = Part {
            rows: Rows::default(),
            states: Keys::default(),
            actions: Keys::default(),
            numbers: header.numbers(),
            time_outs: Vec::new(),
            blind_time_out: None,
        };
        Self { header, whole, record: Record::default(), record_line: 0, repeated_header: None }
    }

    /// Reads the rest of the `lines`. After each block, `drain` may take the rows so far.
    pub(crate) fn read(
        &mut self,
        lines: Lines<'_>,
        mut drain: impl FnMut(&mut Part) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let scanner = Scanner::new(self.header);
        lines.scan_rest(
            |block| scanner.scan(block),
            |block, part| {
                self.gather(block, part)?;
                drain(&mut self.whole)
            },
        )
    }

    /// Adds the rows of the next `block`, which are `scanned` already if they are plain.
    fn gather(&mut self, block: &Block, scanned: Option<Part>) -> Result<(), ReadError> {
        // Inside quotes, lines that look like rows are text.
        if let Some(part) = scanned.filter(|_| !self.record.is_in_quotes()) {
            return self.append(part);
        }
        let mut record = std::mem::take(&mut self.record);
        for (text, line) in block.lines() {
            if !record.is_in_quotes() {
                record.clear();
                self.record_line = line;
            }
            let line = self.record_line;
            record.add_line(text, self.header.separator).map_err(|error| error.at(line))?;
            if !record.is_in_quotes() {
                self.push(&record, line).map_err(|error| error.at(line))?;
            }
        }
        self.record = record;
        Ok(())
    }

    /// All the rows, once the text has ended.
    pub(crate) fn finish(self) -> Result<Part, ReadError> {
        if self.record.is_in_quotes() {
            return Err(never_closes().at(self.record_line));
        }
        Ok(self.whole)
    }

    fn append(&mut self, mut part: Part) -> Result<(), ReadError> {
        if let Some(key) = self.whole.states.adopt(&part.states)? {
            part.rows.map_states(key);
        }
        if let Some(key) = self.whole.actions.adopt(&part.actions)? {
            part.rows.map_actions(key);
        }
        self.whole.numbers.absorb(part.numbers);
        self.whole.time_outs.extend(part.time_outs);
        self.whole.rows.append(&part.rows)
    }

    fn push(&mut self, record: &Record, line: u64) -> Result<(), ReadError> {
        let header = self.header;
        if header.passes_over(record) {
            return Ok(());
        }
        if header.is_repeated_by(record) {
            self.repeated_header.get_or_insert(line);
            return Ok(());
        }
        header.check_width(record)?;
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
        let Part { rows, states, actions, numbers, time_outs, blind_time_out } = &mut self.whole;
        if flag(Column::Truncated).map_err(in_choice)? {
            time_outs.push(line);
            if is_last {
                blind_time_out.get_or_insert(line);
            }
        }
        // Each row of a log is one sample.
        let mut probability = 1.0;
        if header.has(Column::Probability) {
            probability = numbers.probability(field(Column::Probability)).map_err(in_choice)?;
        }
        let row = Row {
            state: match rows.states.last() {
                Some(last) if states.is_text(last.0, state) => last.0,
                _ => states.of(state)?,
            },
            action: actions.of(action)?,
            next: states.of(next)?,
            probability,
            reward: numbers.amount(field(Column::Reward), line).map_err(in_choice)?,
            done,
            line,
        };
        rows.push(row)
    }
}
