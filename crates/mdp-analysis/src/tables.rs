//! Writing a table with some rows for each state.

use std::io::{self, Write};

use mdp_formats::{Names, write_in_pieces};
use mdp_report::{Field, Table};

/// Writes the rows that `rows_of` makes for each of the `states`, from its position and its name.
/// The text is made on all threads.
pub(crate) fn write_by_state<'a, Rows: IntoIterator<Item: AsRef<[Field]>>>(
    out: &mut dyn Write,
    header: &[impl AsRef<str> + Sync],
    states: &'a Names,
    rows_of: impl Fn(usize, &'a str) -> Rows + Sync,
) -> io::Result<()> {
    write_header(out, header)?;
    write_rows(out, header, states.len(), |state| rows_of(state, &states[state]))
}

pub(crate) fn write_header(out: &mut dyn Write, header: &[impl AsRef<str>]) -> io::Result<()> {
    Table::stream_csv(out, header, Vec::<Vec<Field>>::new())
}

/// Writes the rows that `rows_of` makes for each number below `count`, under a `header` that is there already.
pub(crate) fn write_rows<Rows: IntoIterator<Item: AsRef<[Field]>>>(
    out: &mut dyn Write,
    header: &[impl AsRef<str> + Sync],
    count: usize,
    rows_of: impl Fn(usize) -> Rows + Sync,
) -> io::Result<()> {
    let mut first_line = Vec::new();
    write_header(&mut first_line, header)?;
    // A wide row counts as several lines of a model's file, which have about this many fields.
    const FIELDS_IN_A_LINE: usize = 5;
    let lines = count * header.len().div_ceil(FIELDS_IN_A_LINE);
    write_in_pieces(out, count, lines, |piece, text| {
        Table::stream_csv(&mut *text, header, piece.flat_map(&rows_of))?;
        text.drain(..first_line.len());
        Ok(())
    })
}
