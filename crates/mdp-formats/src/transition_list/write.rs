//! Writing a transition list that is safe to open in a spreadsheet.

use std::io::{self, BufWriter, Write};

use super::header::{Column, NAMES, USUAL};
use crate::number::Shortest;
use crate::spelling::{is_float_id, without_decimal_commas};
use crate::{Model, Names, Note};

/// Whether a spreadsheet would run `name` as a formula.
fn is_formula(name: &str) -> bool {
    let is_number = name.starts_with('-') && name.parse().is_ok_and(f64::is_finite);
    name.starts_with(['\t', '\r'])
        || (name.trim_start().starts_with(['=', '+', '-', '@']) && !is_number)
}

/// The names as fields. Once one name needs an apostrophe, so do those that start with their own.
fn fields(names: &Names, escapes: bool) -> Names {
    let field = |name: &str| {
        let guard = if escapes && (is_formula(name) || name.starts_with('\'')) { "'" } else { "" };
        if name.contains([',', ';', '\t', '"', '\r', '\n']) || name.trim() != name {
            format!("\"{guard}{}\"", name.replace('"', "\"\""))
        } else {
            format!("{guard}{name}")
        }
    };
    names.iter().map(field).collect()
}

/// Writes `model` with commas.
///
/// A name that a spreadsheet would run, such as `=1+1`, gets an apostrophe in front. The column
/// `apostrophe_added` then tells [`read`](super::read) to take it off again. With that column,
/// names such as `1.0` are read as they stand, so a model that has such names gets it too.
///
/// # Errors
/// If `out` fails.
pub fn write(model: &Model, out: impl Write) -> io::Result<()> {
    write_with(model, ",", out)
}

/// Like [`write()`], with tabs.
///
/// # Errors
/// If `out` fails.
pub fn write_tabs(model: &Model, out: impl Write) -> io::Result<()> {
    write_with(model, "\t", out)
}

fn write_with(model: &Model, separator: &str, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let escapes = [&model.states, &model.actions].into_iter().any(|names| {
        names.iter().any(|name| is_formula(name) || is_float_id(name))
            || without_decimal_commas(names).is_some()
    });
    let states = fields(&model.states, escapes);
    let actions = fields(&model.actions, escapes);
    let mut header = NAMES[..USUAL].to_vec();
    if !model.done.is_empty() {
        header.push(NAMES[Column::Done as usize]);
    }
    if escapes {
        header.push(NAMES[Column::Escaped as usize]);
    }
    writeln!(out, "{}", header.join(separator))?;
    for transition in model.transitions() {
        let outcome = transition.outcome;
        let names = [
            &states[transition.state.index()],
            &actions[transition.action.index()],
            &states[outcome.next.index()],
        ];
        for name in names {
            out.write_all(name.as_bytes())?;
            out.write_all(separator.as_bytes())?;
        }
        write!(out, "{}{separator}{}", Shortest(outcome.probability), Shortest(outcome.reward))?;
        if !model.done.is_empty() {
            write!(out, "{separator}{}", transition.done)?;
        }
        if escapes {
            let is_guarded = |name: &&str| name.starts_with('\'') || name.starts_with("\"'");
            write!(out, "{separator}{}", names.iter().any(is_guarded))?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}

pub(crate) fn losses(model: &Model) -> Vec<Note> {
    let mut is_mentioned = vec![false; model.states.len()];
    for transition in model.transitions() {
        is_mentioned[transition.state.index()] = true;
        is_mentioned[transition.outcome.next.index()] = true;
    }
    let lost =
        model.states.iter().zip(is_mentioned).filter(|&(_, kept)| !kept).map(|(name, _)| name);
    let mut notes = Vec::from_iter(Note::naming(
        "a transition list cannot hold terminal states that nothing leads to",
        lost,
    ));
    if !model.table.starts().is_empty() {
        notes.push(Note::new(
            "a transition list cannot hold the start, so the copy has no start value",
        ));
    }
    notes
}
