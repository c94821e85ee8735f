//! The policy for each number of steps left, as a table.

use std::io::{self, Write};

use mdp_core::observe::Stopped;
use mdp_core::solve::Stage;
use mdp_core::{ActionId, StateId};
use mdp_report::Field;

use super::Question;
use crate::tables::{write_header, write_rows};
use crate::{Failure, Loaded, SolveSettings};

/// The table may have this many rows, which take some gigabytes.
const MOST_ROWS: u64 = 200_000_000;
/// Rows wait until there are this many, so that a small model's stages are written together.
const BATCH: usize = 1 << 15;

const HEADER: [&str; 4] = ["steps_left", "state", "value", "action"];

struct Row {
    steps_left: u32,
    state: StateId,
    value: f64,
    action: ActionId,
}

impl SolveSettings {
    /// Refuses a horizon whose policies are too many to write for this model. Ask before the solve, if
    /// its files are wanted.
    ///
    /// # Errors
    /// If they would take over 200 million rows.
    pub fn check_output(&self, loaded: &Loaded) -> Result<(), Failure> {
        let states = loaded.model.state_names().len() as u64;
        let rows = states * u64::from(self.horizon.unwrap_or(0));
        if rows <= MOST_ROWS {
            return Ok(());
        }
        Err(loaded.refuse(format!(
            "--out would write {rows} rows, one for each state and number of steps left, which is over the limit of {MOST_ROWS}; give a shorter --horizon, or use --json for the first step"
        )))
    }
}

/// Solves again, and writes each stage as it comes.
pub(super) fn write(loaded: &Loaded, question: &Question, out: &mut dyn Write) -> io::Result<()> {
    let flush = |rows: &[Row], out: &mut dyn Write| {
        write_rows(out, &HEADER, rows.len(), |at| -> [[Field; 4]; 1] {
            let Row { steps_left, state, value, action } = rows[at];
            let state = loaded.state_name(state);
            let action = loaded.action_name(action);
            [[f64::from(steps_left).into(), state.into(), (value + 0.0).into(), action.into()]]
        })
    };
    write_header(out, &HEADER)?;
    let mdp = loaded.model.mdp().map_err(io::Error::other)?;
    let mut rows = Vec::new();
    let mut written = Ok(());
    let solved = question.schedule(&mdp, |Stage { steps_left, actions, values, .. }| {
        for ((state, &action), &value) in mdp.states().zip(actions).zip(values) {
            if let Some(action) = action {
                rows.push(Row { steps_left, state, value, action });
            }
        }
        if rows.len() >= BATCH {
            written = flush(&rows, out);
            rows.clear();
        }
        if written.is_ok() { Ok(()) } else { Err(Stopped) }
    });
    written?;
    solved.map_err(io::Error::other)?;
    flush(&rows, out)
}
