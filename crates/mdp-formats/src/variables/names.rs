//! Variables as the parts of the states' names.

use super::{Column, Variables, ends};
use crate::error::Quoted;
use crate::number::finite;
use crate::{Model, Note, ReadError};

/// What may stand between the parts of a name. Of those that split as many names rightly, the first counts.
const SEPARATORS: [char; 9] = [',', '_', ';', '|', ' ', ':', '/', '-', '.'];
/// The separator is chosen on about so many names, from all over the model.
const NAMES_TRIED: usize = 1000;

/// Calls the parts of each state's name by these `names`. A name may be written as `3_1_0`, `3,1,0`,
/// `(3, 1, 0)`, `[3 1 0]` or `x=3;y=1;key=0`.
///
/// A state whose name is one word, or in which runs end, may have no such parts. It then has no
/// values, and a note names it.
///
/// # Errors
/// If any other name has another number of parts, or a variable's name is empty or used twice.
pub fn from_names(
    model: &Model,
    names: &[impl AsRef<str>],
) -> Result<(Variables, Vec<Note>), ReadError> {
    let states = model.state_names();
    let is_end = ends(model);
    let separator = (names.len() != 1).then(|| {
        let sample = states.iter().step_by(states.len().div_ceil(NAMES_TRIED));
        let fits = |separator| {
            let counts = sample.clone().map(|state| parts(state, Some(separator)).count());
            counts.fold((0, 0), |(right, split), count| {
                (right + usize::from(count == names.len()), split + usize::from(count > 1))
            })
        };
        SEPARATORS.into_iter().rev().max_by_key(|&separator| fits(separator)).unwrap_or(',')
    });
    // A single variable is the whole name. If the other names are numbers, one such as `end` has no value.
    let mut non_terminal = states.iter().zip(&is_end).filter(|(_, is_end)| !**is_end);
    let is_number = |state: &str| parts(state, None).all(|part| finite(part).is_some());
    let needs_number = separator.is_none()
        && is_end.contains(&false)
        && non_terminal.all(|(state, _)| is_number(state));

    let mut columns =
        Vec::from_iter(names.iter().map(|name| Column::new(name.as_ref().trim(), states.len())));
    let mut bare = Vec::new();
    for (at, state) in states.iter().enumerate() {
        let count = parts(state, separator).count();
        if count == names.len() && (!needs_number || is_number(state)) {
            for (column, part) in columns.iter_mut().zip(parts(state, separator)) {
                let labelled =
                    part.split_once('=').filter(|(label, _)| label.trim() == column.name);
                column.set(at, labelled.map_or(part, |(_, value)| value.trim()))?;
            }
        } else if count <= 1 || is_end[at] {
            bare.push(state);
        } else {
            return Err(misfit(state, count, names.len()));
        }
    }
    // A few states such as `start` are exceptions. More show that the names have no such parts.
    let exceptions = bare.len().saturating_sub(is_end.iter().filter(|&&is_end| is_end).count());
    if bare.len() == states.len() || exceptions > states.len() - bare.len() {
        return Err(misfit(bare[0], parts(bare[0], separator).count(), names.len()));
    }
    let note = Note::naming(
        "these states have no variables, since their names lack the parts",
        bare.into_iter(),
    );
    let variables = Variables::new(columns.into_iter().map(Column::finish).collect())?;
    Ok((variables, Vec::from_iter(note)))
}

fn misfit(state: &str, parts: usize, variables: usize) -> ReadError {
    ReadError::invalid(format!(
        "the name of state {} has {parts} part{}, but {variables} variables are named; name each \
         part of names such as 3_1_0 or (3, 1, 0), or give a file with a row for each state",
        Quoted(state),
        if parts == 1 { "" } else { "s" },
    ))
}

/// The parts of `name`, without the brackets and quotes that Python prints round them.
fn parts(name: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    name.split(move |c| Some(c) == separator).map(without_brackets).filter(|part| !part.is_empty())
}

fn without_brackets(part: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "()[]{}<>'\",".contains(c);
    let bare = part.trim_matches(is_wrapping);
    // NumPy 2 prints a number in a tuple as `np.int64(3)`, and a truth as `np.True_`.
    let Some(typed) = bare.strip_prefix("np.") else { return bare };
    typed
        .split_once('(')
        .map_or(typed.trim_end_matches('_'), |(_, value)| value.trim_matches(is_wrapping))
}
