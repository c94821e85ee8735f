//! The plain rows of a block, in one pass.

use super::columns::Column;
use super::header::Header;
use super::keys::{FIRST_TEXT, Keys};
use super::truth;
use crate::blocks::Block;
use crate::cursor::{Cursor, Decimal};
use crate::number::Numbers;
use crate::record::trimmed;
use crate::rows::{Row, Rows};

/// The rows of a part of the file, with keys of its own.
pub(crate) struct Part {
    pub(crate) rows: Rows,
    pub(super) states: Keys,
    pub(super) actions: Keys,
    pub(super) numbers: Numbers,
    /// The lines of the rows of a log that are truncated.
    pub(crate) time_outs: Vec<u64>,
    /// The first of them that gives no next state.
    pub(crate) blind_time_out: Option<u64>,
}

/// A name in a row.
#[derive(Clone, Copy)]
enum Name<'a> {
    Number(u32),
    Text(&'a str),
}

impl Name<'_> {
    /// Rows often repeat the name above them, whose key is `last`.
    #[inline(always)]
    fn key(self, keys: &mut Keys, last: u32) -> Option<u32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) if keys.is_text(last, text) => Some(last),
            Self::Text(text) => keys.of(text).ok(),
        }
    }
}

/// Reads blocks in which each line is empty, or has the header's fields, with decimal points.
pub(super) struct Scanner {
    separator: u8,
    /// What each field holds, if it is read.
    columns: Vec<Option<Column>>,
    has_escapes: bool,
    numbers: Numbers,
}

impl Scanner {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            separator: header.separator,
            columns: header.columns(),
            has_escapes: header.has(Column::Escaped),
            numbers: header.numbers(),
        }
    }

    pub(super) fn scan(&self, block: &Block) -> Option<Part> {
        let mut rows = Rows::with_capacity(block.line_count, block.line_count);
        let mut states = Keys::default();
        let mut actions = Keys::default();
        let mut numbers = self.numbers.clone();
        let mut cursor = Cursor::new(&block.text);
        let mut time_outs = Vec::new();
        // Each row of a log is one sample.
        let mut row = Row { probability: 1.0, ..Row::EMPTY };
        let mut state = Name::Number(0);
        // A chain has no column for its one action, which is named 0.
        let mut action = Name::Number(0);
        let mut next = Name::Number(0);
        let mut probability = Decimal::NONE;
        let mut reward = Decimal::NONE;
        for line in block.first_line.. {
            if cursor.is_at_end() {
                break;
            }
            if cursor.skip_line_end() {
                continue;
            }
            for (place, column) in self.columns.iter().enumerate() {
                if place > 0 && !cursor.skip(self.separator) {
                    return None;
                }
                match column {
                    Some(Column::State) => state = self.name(&mut cursor)?,
                    Some(Column::Action) => action = self.name(&mut cursor)?,
                    Some(Column::NextState) => next = self.name(&mut cursor)?,
                    Some(Column::Probability) => {
                        row.probability = number(&mut cursor, &mut probability, &mut numbers, None)?
                    }
                    Some(Column::Reward) => {
                        row.reward = number(&mut cursor, &mut reward, &mut numbers, Some(line))?
                    }
                    Some(Column::Done) => row.done = truth(self.text(&mut cursor)?)?,
                    Some(Column::Truncated) => {
                        if truth(self.text(&mut cursor)?)? {
                            time_outs.push(line);
                        }
                    }
                    Some(Column::Escaped) => _ = truth(self.text(&mut cursor)?)?,
                    None => _ = self.text(&mut cursor)?,
                }
            }
            if !cursor.skip_line_end() {
                return None;
            }
            if rows.len() == 0 && matches!(state, Name::Text(_)) {
                states.reserve(block.line_count);
            }
            row.state = state.key(&mut states, row.state)?;
            row.action = action.key(&mut actions, row.action)?;
            row.next = next.key(&mut states, 0)?;
            row.line = line;
            rows.push_to_part(row);
        }
        Some(Part { rows, states, actions, numbers, time_outs, blind_time_out: None })
    }

    #[inline(always)]
    fn name<'a>(&self, cursor: &mut Cursor<'a>) -> Option<Name<'a>> {
        let mut ahead = *cursor;
        if let Some(number) = ahead.whole_number()
            && number < FIRST_TEXT
            && (ahead.peek() == self.separator || matches!(ahead.peek(), b'\n' | b'\r'))
        {
            *cursor = ahead;
            return Some(Name::Number(number));
        }
        let text = self.text(cursor)?;
        if text.is_empty() || (self.has_escapes && text.starts_with('\'')) {
            return None;
        }
        Some(Name::Text(text))
    }

    /// A field that is bare, or in quotes that hold no quote and no line end.
    #[inline(always)]
    fn text<'a>(&self, cursor: &mut Cursor<'a>) -> Option<&'a str> {
        if cursor.skip(b'"') {
            let text = cursor.until(b'"')?;
            return cursor.skip(b'"').then_some(text);
        }
        let text = trimmed(cursor.until(self.separator)?);
        (!text.starts_with('"')).then_some(text)
    }
}

/// Reads a number, and tells `numbers` of its decimal point. Only a reward comes with its `line`, since
/// only its point could separate thousands.
#[inline(always)]
fn number(
    cursor: &mut Cursor<'_>,
    above: &mut Decimal,
    numbers: &mut Numbers,
    line: Option<u64>,
) -> Option<f64> {
    while cursor.skip(b' ') {}
    let (number, text) = cursor.decimal(above)?;
    numbers.observe_point(text, line);
    Some(number)
}
