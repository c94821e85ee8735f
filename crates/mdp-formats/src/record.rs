//! Splitting a row into fields.
//!
//! CSV libraries do not tell whether a field was quoted, and pass over a quote that never closes.
//! Both matter here: spaces count only inside quotes, and a cut file must be refused.

use crate::lines::Lines;
use crate::{ReadError, limits};

/// The fields of one row, which may span lines.
#[derive(Default)]
pub(crate) struct Record {
    text: String,
    ends: Vec<usize>,
    is_in_quotes: bool,
}

impl Record {
    /// The fields of a `line`, if it is a whole row.
    pub(crate) fn of_line(line: &str, separator: u8) -> Option<Self> {
        let mut record = Self::default();
        record.extend(line, separator).ok()?;
        if record.is_in_quotes { None } else { Some(record) }
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.is_in_quotes = false;
    }

    /// The field at `index`, which is empty beyond the end of the row.
    pub(crate) fn field(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.field(index))
    }

    /// The length of all fields together.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Whether the row goes on in the next line.
    pub(crate) fn is_in_quotes(&self) -> bool {
        self.is_in_quotes
    }

    /// As [`Self::extend`], and refuses quotes that stay open for too long.
    pub(crate) fn add_line(&mut self, line: &str, separator: u8) -> Result<(), ReadError> {
        self.extend(line, separator)?;
        if self.is_in_quotes && self.bytes() > limits::LINE_BYTES {
            return Err(never_closes());
        }
        Ok(())
    }

    /// Adds the fields of a line.
    pub(crate) fn extend(&mut self, mut rest: &str, separator: u8) -> Result<(), ReadError> {
        loop {
            let was_quoted = self.is_in_quotes;
            while self.is_in_quotes {
                let Some((inside, after)) = rest.split_once('"') else {
                    self.text.push_str(rest);
                    return Ok(());
                };
                self.text.push_str(inside);
                self.is_in_quotes = after.starts_with('"');
                rest = after;
                if self.is_in_quotes {
                    // A doubled quote stands for one quote.
                    self.text.push('"');
                    rest = &after[1..];
                }
            }
            let end = rest.bytes().position(|byte| byte == separator);
            let bare = trimmed(&rest[..end.unwrap_or(rest.len())]);
            if was_quoted && !bare.is_empty() {
                return Err(ReadError::malformed(
                    "text follows a closing quote; inside quotes, write a quote as two",
                ));
            }
            if bare.starts_with('"') {
                rest = &rest.trim_start()[1..];
                self.is_in_quotes = true;
                continue;
            }
            self.text.push_str(bare);
            self.ends.push(self.text.len());
            let Some(end) = end else { return Ok(()) };
            rest = &rest[end + 1..];
        }
    }
}

/// Reads the row that starts in the current line.
pub(crate) fn read_record(
    lines: &mut Lines<'_>,
    separator: u8,
    record: &mut Record,
) -> Result<(), ReadError> {
    record.clear();
    record.add_line(lines.text(), separator)?;
    while record.is_in_quotes() {
        if !lines.advance()? {
            return Err(never_closes());
        }
        record.add_line(lines.text(), separator)?;
    }
    Ok(())
}

pub(crate) fn never_closes() -> ReadError {
    ReadError::malformed("a quote opens here and never closes")
}

/// As `str::trim`. Few fields need it, and testing their first and last bytes is faster than decoding them.
#[inline]
pub(crate) fn trimmed(field: &str) -> &str {
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_visible(field.as_bytes().first()) && is_visible(field.as_bytes().last()) {
        field
    } else {
        field.trim()
    }
}
