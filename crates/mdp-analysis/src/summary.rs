//! Numbers and columns for a person to read.

use std::io::{self, Write};

/// A summary shows this many states.
const STATES_SHOWN: usize = 20;

/// `value` with no more decimals than its `error` vouches for.
pub(crate) fn rounded(value: f64, error: f64) -> String {
    let decimals = (-error.log10()).clamp(0.0, 9.0) as usize;
    let rounded = format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let is_tiny = rounded == 0.0 && value.abs() > 10.0 * error;
    if is_tiny || rounded.abs() >= 1e16 { format!("{value:.1e}") } else { rounded.to_string() }
}

/// Writes the line that gives the `bound` and the time.
pub(crate) fn write_bound(out: &mut dyn Write, bound: f64, seconds: f64) -> io::Result<()> {
    // The margin keeps the two digits shown from rounding the bound down.
    writeln!(out, "Error at most {:.1e}; solved in {seconds:.3} s\n", bound * 1.06)
}

/// Writes the first of the `rows` in columns, and says how many more there are. The second column
/// holds numbers.
pub(crate) fn write_states(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let more = rows.len().saturating_sub(STATES_SHOWN);
    let mut lines = vec![Vec::from_iter(header.iter().map(|&heading| heading.to_owned()))];
    lines.extend(rows.take(STATES_SHOWN));
    write_columns(out, &lines, Some(1))?;
    write_remainder(out, more)
}

/// Writes `lines` in columns. The column of `numbers` is aligned to the right, and the others to the left.
pub(crate) fn write_columns(
    out: &mut dyn Write,
    lines: &[Vec<String>],
    numbers: Option<usize>,
) -> io::Result<()> {
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max);
    for line in lines {
        let mut text = String::new();
        for (column, field) in line.iter().enumerate() {
            let width = width(column);
            text += &if numbers == Some(column) {
                format!("{field:>width$}  ")
            } else {
                format!("{field:width$}  ")
            };
        }
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}

/// Says how many `more` rows there are than were shown, if any.
pub(crate) fn write_remainder(out: &mut dyn Write, more: usize) -> io::Result<()> {
    match more {
        0 => Ok(()),
        more => writeln!(out, "… and {more} more; --json or --out DIR gives them all"),
    }
}
