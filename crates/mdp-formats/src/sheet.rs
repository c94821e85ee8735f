//! Tables with a header that say something of a model's states, as people save them.

use crate::ReadError;
use crate::error::Quoted;
use crate::lines::Lines;
use crate::record::{Record, read_record};
use crate::transition_list::{LINES_SEARCHED, letters};

/// Tables of values, options and variables are held whole in memory, and may be this large.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// The rows below a header.
pub(crate) struct Sheet<'a> {
    lines: Lines<'a>,
    separator: u8,
    header: Record,
    row: Record,
}

/// Whether a `heading` is the word `name`, whatever its case and punctuation.
pub(crate) fn is_headed(heading: &str, name: &str) -> bool {
    letters(heading) == name
}

impl<'a> Sheet<'a> {
    /// Finds the first line that `is_header` when commas, tabs, semicolons or bars part it.
    pub(crate) fn find(
        text: &'a str,
        is_header: impl Fn(&Record) -> bool,
    ) -> Result<Option<Self>, ReadError> {
        let mut lines = Lines::new(text.as_bytes())?;
        while lines.number() < LINES_SEARCHED && lines.advance()? {
            for &separator in b",\t;|" {
                if let Some(header) = Record::of_line(lines.text(), separator)
                    && is_header(&header)
                {
                    return Ok(Some(Self { lines, separator, header, row: Record::default() }));
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn header(&self) -> &Record {
        &self.header
    }

    pub(crate) fn separator(&self) -> u8 {
        self.separator
    }

    /// The column that is headed `name`, if one is.
    pub(crate) fn column(&self, name: &str) -> Result<Option<usize>, ReadError> {
        let mut columns = self.header.fields().enumerate().filter(|it| is_headed(it.1, name));
        let first = columns.next().map(|(at, _)| at);
        if columns.next().is_some() {
            let message = format!("two columns stand for {name}; remove or rename one");
            return Err(ReadError::malformed(message).at(self.lines.number()));
        }
        Ok(first)
    }

    /// The next row and its line. Blank rows and repeats of the header are passed over.
    pub(crate) fn next_row(&mut self) -> Result<Option<(u64, &Record)>, ReadError> {
        while self.lines.advance()? {
            let line = self.lines.number();
            read_record(&mut self.lines, self.separator, &mut self.row)
                .map_err(|it| it.at(line))?;
            if self.row.bytes() == 0 || self.row.fields().eq(self.header.fields()) {
                continue;
            }
            let width = self.header.fields().count();
            if let Some(extra) = self.row.fields().skip(width).find(|field| !field.is_empty()) {
                return Err(ReadError::malformed(format!(
                    "{} is past the last column of the header; put a name such as 3,4 in quotes",
                    Quoted(extra)
                ))
                .at(line));
            }
            return Ok(Some((line, &self.row)));
        }
        Ok(None)
    }
}
