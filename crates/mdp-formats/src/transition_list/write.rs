//! Writing a transition list that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use mdp_core::StateId;

use super::columns::{Column, NAMES, USUAL};
use crate::number::push_float;
use crate::spelling::{is_float_id, without_decimal_commas};
use crate::{Model, Names, Note, write_in_pieces};

/// Whether a spreadsheet would run `name` as a formula.
fn is_formula(name: &str) -> bool {
    let is_number = name.starts_with('-') && name.parse().is_ok_and(f64::is_finite);
    name.starts_with(['\t', '\r'])
        || (name.trim_start().starts_with(['=', '+', '-', '@']) && !is_number)
}

/// The names as fields. Once one name needs an apostrophe, so do those that start with their own.
fn fields(names: &Names, escapes: bool) -> Names {
    let field = |name| {
        let name: &str = name;
        let guard = if escapes && (is_formula(name) || name.starts_with('\'')) { "'" } else { "" };
        if name.contains([',', ';', '\t', '"', '\r', '\n']) || name.trim() != name {
            Cow::Owned(format!("\"{guard}{}\"", name.replace('"', "\"\"")))
        } else if guard.is_empty() {
            Cow::Borrowed(name)
        } else {
            Cow::Owned(format!("{guard}{name}"))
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
    write_with(model, b',', out)
}

/// Like [`write()`], with tabs.
///
/// # Errors
/// If `out` fails.
pub fn write_tabs(model: &Model, out: impl Write) -> io::Result<()> {
    write_with(model, b'\t', out)
}

fn write_with(model: &Model, separator: u8, mut out: impl Write) -> io::Result<()> {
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
    writeln!(out, "{}", header.join(&char::from(separator).to_string()))?;
    let table = &model.table;
    let push_flag = |text: &mut Vec<u8>, flag: bool| {
        text.push(separator);
        text.extend_from_slice(if flag { b"true" } else { b"false" });
    };
    write_in_pieces(&mut out, table.state_count(), table.transition_count(), |piece, text| {
        for state in piece {
            for choice in table.choices(StateId(state as u32)) {
                let (state, action) = (&states[state], &actions[choice.action.index()]);
                for (outcome, done) in choice.outcomes().zip(model.done_flags(choice)) {
                    let names = [state, action, &states[outcome.next.index()]];
                    for name in names {
                        text.extend_from_slice(name.as_bytes());
                        text.push(separator);
                    }
                    push_float(text, outcome.probability);
                    text.push(separator);
                    push_float(text, outcome.reward);
                    if !model.done.is_empty() {
                        push_flag(text, done);
                    }
                    if escapes {
                        let is_guarded =
                            |name: &&str| name.starts_with('\'') || name.starts_with("\"'");
                        push_flag(text, names.iter().any(is_guarded));
                    }
                    text.push(b'\n');
                }
            }
        }
        Ok(())
    })?;
    out.flush()
}

pub(crate) fn losses(model: &Model) -> Vec<Note> {
    let table = &model.table;
    let mut is_mentioned = Vec::from_iter(table.states().map(|state| !table.is_terminal(state)));
    table.sparse_rows().next.iter().for_each(|next| is_mentioned[next.index()] = true);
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
