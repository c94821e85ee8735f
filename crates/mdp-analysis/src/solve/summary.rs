//! Values as JSON and for a person to read.

use std::io::{self, Write};

use mdp_core::{FiniteMdp, Solution};
use serde::{Serialize, Serializer};

use super::Question;

/// A summary shows so many states.
const STATES_SHOWN: usize = 20;

/// A number, or the string `inf` or `-inf`, which JSON has no number for.
#[derive(Clone, Copy)]
pub(crate) struct Value(pub(crate) f64);

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        // Adding 0 turns −0 into 0.
        if self.0.is_finite() {
            json.serialize_f64(self.0 + 0.0)
        } else {
            json.collect_str(&self.0)
        }
    }
}

/// A list whose items are made one at a time, by the iterator that the function returns.
pub(crate) struct Streamed<F>(pub(crate) F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_seq(self.0())
    }
}

/// `value` with no more decimals than its `error` vouches for.
pub(crate) fn rounded(value: f64, error: f64) -> String {
    let decimals = (-error.log10()).clamp(0.0, 9.0) as usize;
    let rounded = format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let is_tiny = rounded == 0.0 && value.abs() > 10.0 * error;
    if is_tiny || rounded.abs() >= 1e16 { format!("{value:.1e}") } else { rounded.to_string() }
}

impl Question<'_> {
    /// As [`rounded`]. A probability shows as 0 or 1 only if it is.
    pub(crate) fn rounded(&self, value: f64, error: f64) -> String {
        let text = rounded(value, error);
        let only_rounds = (text == "0" || text == "1") && value != 0.0 && value != 1.0;
        if self.settings.reach && only_rounds { format!("almost {text}") } else { text }
    }

    /// The start value of a `solution` of `mdp`, rounded to its error.
    pub(crate) fn start_value(&self, mdp: &FiniteMdp, solution: &Solution) -> Option<String> {
        let errors = solution.error_bounds();
        let error =
            mdp.starts().iter().map(|&(start, weight)| weight * errors[start.index()]).sum();
        Some(self.rounded(solution.start_value()?, error))
    }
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
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths = Vec::from_iter((0..header.len()).filter_map(width));
    for line in &lines {
        let mut text = String::new();
        for (column, (field, &width)) in line.iter().zip(&widths).enumerate() {
            text += &if column == 1 {
                format!("{field:>width$}  ")
            } else {
                format!("{field:width$}  ")
            };
        }
        writeln!(out, "{}", text.trim_end())?;
    }
    match more {
        0 => Ok(()),
        more => writeln!(out, "… and {more} more; --json or --out DIR gives them all"),
    }
}
