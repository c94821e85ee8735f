//! Tables with one transition in each row.
//!
//! The columns are `state`, `action`, `next_state`, `probability`, `reward` and optionally `done`,
//! in any order and letter case. The header shows whether commas, tabs or semicolons separate them.
//! Without a `done`, a column such as `terminated`, `terminal` or `is_done` stands for it.
//! Without an `action`, the model is a chain.

mod columns;
mod header;
mod keys;
mod scan;
mod table;
mod write;

use std::io::Read;

pub(crate) use columns::{Column, Kind, letters};
pub(crate) use header::{Header, LINES_SEARCHED};
use keys::Settled;
pub(crate) use scan::Part;
pub(crate) use table::Table;
pub(crate) use write::losses;
pub use write::{write, write_tabs};

use crate::assemble::{assemble, order_actions, order_states};
use crate::lines::Lines;
use crate::names::Interner;
use crate::record::trimmed;
use crate::rows::Rows;
use crate::{Model, Names, Note, ReadError, spelling};

/// Reads a transition list. A state with no rows is terminal, and a note names it.
///
/// States are in the order of their first rows, or ascend if all their names are whole numbers.
/// `1` and `1.0` are one name. An action whose probabilities are all 0 is left out, and so is one
/// with an infinite reward: see [`Model::implied_objective`].
///
/// # Errors
/// If the text is no such table, or the table is no MDP.
pub fn read(source: impl Read) -> Result<(Model, Vec<Note>), ReadError> {
    let mut lines = Lines::new(source)?;
    let header = Header::find(&mut lines, Kind::List)?;
    let mut table = Table::new(&header);
    table.read(lines, |_| Ok(()))?;
    let repeated_header = table.repeated_header;
    let Named { rows, states, actions, respelled } = Named::of(table.finish()?, &header)?;
    let suspect = |sum| match repeated_header {
        Some(line) if sum > 1.0 => Some(format!(
            "If the second header, in line {line}, starts another model, give each its own file"
        )),
        _ => header.suspect(sum),
    };
    let (model, mut notes) = assemble(rows, states, actions, suspect)?;
    notes.extend(header.notes().chain(respelled));
    let terminal = model.table.states().filter(|&state| model.table.is_terminal(state));
    let names = terminal.map(|state| &model.states[state.index()]);
    notes.extend(Note::naming("these states have no rows, so they are terminal", names));
    Ok((model, notes))
}

/// Rows whose ids are places among their final names.
pub(crate) struct Named {
    pub(crate) rows: Rows,
    pub(crate) states: Names,
    pub(crate) actions: Names,
    /// Says so if several spellings of a number became one name.
    pub(crate) respelled: Option<Note>,
}

impl Named {
    pub(crate) fn of(whole: Part, header: &Header) -> Result<Self, ReadError> {
        let Part { mut rows, states, actions, numbers, .. } = whole;
        let mut states = states.settle_states(&mut rows)?;
        let mut actions = actions.settle_actions(&mut rows)?;
        let mut respelled = None;
        if !header.has(Column::Escaped) {
            respelled = join_spellings(&mut rows, &mut states, &mut actions, header.separator)?;
        }
        numbers.finish()?;
        if rows.len() == 0 {
            return Err(ReadError::invalid(
                "no transition follows the header; give each one a row",
            ));
        }
        let states = match states {
            Settled::Numbers(names) => names,
            Settled::Texts(texts) => order_states(&mut rows, texts),
        };
        let actions = match actions {
            Settled::Numbers(names) => names,
            Settled::Texts(texts) => order_actions(&mut rows, texts),
        };
        Ok(Self { rows, states, actions, respelled })
    }
}

/// Makes one state, or one action, of all spellings of a whole number. A note says if any met.
fn join_spellings(
    rows: &mut Rows,
    states: &mut Settled,
    actions: &mut Settled,
    separator: u8,
) -> Result<Option<Note>, ReadError> {
    let mut have_met = false;
    if let Settled::Texts(states) = states {
        let before = states.names.len();
        if separator != b',' {
            rename(states, spelling::without_decimal_commas(&states.names), |ids| {
                rows.map_states(ids)
            })?;
        }
        let has_rows = || {
            let mut has_rows = vec![false; states.names.len()];
            rows.states.iter().for_each(|state| has_rows[state.index()] = true);
            has_rows
        };
        let names = spelling::respelled(&states.names, has_rows)?;
        rename(states, names, |ids| rows.map_states(ids))?;
        have_met |= states.names.len() < before;
    }
    if let Settled::Texts(actions) = actions {
        let before = actions.names.len();
        if separator != b',' {
            rename(actions, spelling::without_decimal_commas(&actions.names), |ids| {
                rows.map_actions(ids)
            })?;
        }
        let names = spelling::respelled(&actions.names, || vec![true; actions.names.len()])?;
        rename(actions, names, |ids| rows.map_actions(ids))?;
        have_met |= actions.names.len() < before;
    }
    Ok(have_met.then(|| {
        Note::new("names that spell the same whole number, as 1 and 1.0 do, are read as one")
    }))
}

/// If there are new `names`, gives them to `interner`, and has `renumber` change the old ids.
fn rename(
    interner: &mut Interner,
    names: Option<Names>,
    renumber: impl FnOnce(&dyn Fn(u32) -> u32),
) -> Result<(), ReadError> {
    if let Some(names) = names {
        let ids = interner.rename(&names)?;
        renumber(&|id| ids[id as usize]);
    }
    Ok(())
}

fn truth(text: &str) -> Option<bool> {
    let bare = trimmed(text);
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(bare));
    if text.is_empty() || is_among(&["", "false", "0", "no"]) {
        return Some(false);
    }
    if is_among(&["true", "1", "yes"]) {
        return Some(true);
    }
    // NumPy writes a flag as it writes any number.
    let number: f64 = text.parse().or_else(|_| text.trim().replace(',', ".").parse()).ok()?;
    (number == 0.0 || number == 1.0).then_some(number == 1.0)
}
