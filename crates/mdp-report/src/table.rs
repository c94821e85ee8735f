//! Tables of text and numbers, written as CSV that spreadsheets read safely.

use std::io::{self, Write};

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// Text, which stays text even if it looks like a formula.
    Text(String),
    /// A number, written so that it reads back exactly.
    Number(f64),
    /// Nothing.
    Empty,
}

/// Named columns, and rows of fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<Field>>,
}

impl Table {
    /// A table with these columns and no rows.
    pub fn new(header: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Appends a row, with one field for each column.
    pub fn push(&mut self, row: impl IntoIterator<Item = Field>) {
        self.rows.push(row.into_iter().collect());
    }

    /// Writes the table as CSV.
    ///
    /// # Errors
    /// If `out` fails, or a row does not fit the header.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        Self::stream_csv(out, &self.header, &self.rows)
    }

    /// Writes rows as CSV as they come, for tables too large to keep.
    ///
    /// # Errors
    /// As [`Self::write_csv`].
    pub fn stream_csv(
        out: impl Write,
        header: &[impl AsRef<str>],
        rows: impl IntoIterator<Item: AsRef<[Field]>>,
    ) -> io::Result<()> {
        let mut csv =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Never).from_writer(out);
        csv.write_record(header.iter().map(|name| quoted(as_spreadsheet_text(name.as_ref()))))?;
        for row in rows {
            csv.write_record(row.as_ref().iter().map(|field| match field {
                Field::Text(text) => quoted(as_spreadsheet_text(text)),
                Field::Number(number) => format!("{number:?}").trim_end_matches(".0").to_owned(),
                Field::Empty => String::new(),
            }))?;
        }
        csv.flush()
    }
}

/// The csv crate would not quote spaces round a name, and many readers then drop them.
fn quoted(text: String) -> String {
    if text.contains([',', '"', '\r', '\n']) || text.trim() != text {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

/// A leading apostrophe keeps a spreadsheet from running text as a formula. Text that already has
/// apostrophes before a formula gets one more, so that a reader can always take one off.
fn as_spreadsheet_text(text: &str) -> String {
    if is_formula(text.trim_start_matches('\'')) { format!("'{text}") } else { text.to_owned() }
}

/// Names such as `-1` and `-1,2` run nothing, and must stay as they are to join with other tables.
fn is_formula(text: &str) -> bool {
    let is_number = |part: &str| part.parse().is_ok_and(f64::is_finite);
    let is_harmless = |text: &str| {
        text.chars().all(|c| c == '+' || c == '-')
            || text.split([',', ';', '_']).map(str::trim).all(is_number)
    };
    let bare = text.trim_start();
    text.starts_with(['\t', '\r'])
        || bare.starts_with(['=', '@'])
        || (bare.starts_with(['+', '-']) && !is_harmless(bare))
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Field {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Field {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl<T: Into<Self>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
