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
    let mut first_line = Vec::new();
    Table::stream_csv(&mut first_line, header, Vec::<Vec<Field>>::new())?;
    out.write_all(&first_line)?;
    // A wide row counts as several lines of a model's file, which have about this many fields.
    const FIELDS_IN_A_LINE: usize = 5;
    let lines = states.len() * header.len().div_ceil(FIELDS_IN_A_LINE);
    write_in_pieces(out, states.len(), lines, |piece, text| {
        Table::stream_csv(
            &mut *text,
            header,
            piece.flat_map(|state| rows_of(state, &states[state])),
        )?;
        text.drain(..first_line.len());
        Ok(())
    })
}
