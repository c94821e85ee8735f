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
            let mut have_met = false;
            for (column, names) in [(Column::State, &mut states), (Column::Action, &mut actions)] {
                if let Settled::Texts(texts) = names {
                    have_met |= join_spellings(&mut rows, column, texts, header.separator)?;
                }
            }
            if have_met {
                respelled = Some(Note::new(
                    "names that spell the same whole number, as 1 and 1.0 do, are read as one",
                ));
            }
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

/// Makes one state, or one action, of all spellings of a whole number. Tells whether any were joined.
fn join_spellings(
    rows: &mut Rows,
    column: Column,
    texts: &mut Interner,
    separator: u8,
) -> Result<bool, ReadError> {
    let before = texts.names.len();
    if separator != b','
        && let Some(names) = spelling::without_decimal_commas(&texts.names)
    {
        renumber(rows, column, &texts.rename(&names)?);
    }
    let count = texts.names.len();
    let has_rows =
        || if column == Column::State { rows.states_with_rows(count) } else { vec![true; count] };
    if let Some(names) = spelling::respelled(&texts.names, has_rows)? {
        renumber(rows, column, &texts.rename(&names)?);
    }
    Ok(texts.names.len() < before)
}

fn renumber(rows: &mut Rows, column: Column, new_ids: &[u32]) {
    if column == Column::State {
        rows.map_states(|id| new_ids[id as usize]);
    } else {
        rows.map_actions(|id| new_ids[id as usize]);
    }
}

/// The value of a flag such as `done`. An empty field is false.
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
