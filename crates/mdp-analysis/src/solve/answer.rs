//! A solution as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::{ActionId, Solution, StateId};
use mdp_experiments::{maze_grid, maze_map, policy_arrows};
use mdp_formats::Names;
use mdp_report::{ColourScale, Field, Figure};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::tables::write_by_state;
use crate::text::printable;
use crate::{Answer, Failure, Folder, Loaded};

const STATES_SHOWN: usize = 20;

/// The optimal values and actions of a model.
#[derive(Debug)]
pub struct SolveAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) discount: f64,
    /// The values, their bounds and the actions.
    pub solution: Solution,
    /// The time that solving took.
    pub seconds: f64,
}

/// A number, or the string `inf` or `-inf`, which JSON has no number for.
#[derive(Clone, Copy)]
struct Value(f64);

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

#[derive(serde::Serialize)]
struct Row<'a> {
    state: &'a str,
    value: Value,
    action: Option<&'a str>,
    optimal_actions: Actions<'a>,
}

/// Some actions, which show as their names.
#[derive(Clone, Copy)]
struct Actions<'a> {
    ids: &'a [ActionId],
    names: &'a Names,
}

impl<'a> Actions<'a> {
    fn names(self) -> impl Iterator<Item = &'a str> {
        self.ids.iter().map(|action| &self.names[action.index()])
    }
}

impl Serialize for Actions<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_seq(self.names())
    }
}

/// The rows, made one at a time.
struct Rows<'a>(&'a SolveAnswer<'a>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_seq(self.0.rows())
    }
}

impl Serialize for SolveAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut object = json.serialize_struct("Answer", 4)?;
        object.serialize_field("states", &Rows(self))?;
        object.serialize_field("start_value", &self.solution.start_value().map(Value))?;
        object.serialize_field("error_bound", &self.solution.error_bound())?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for SolveAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { loaded, discount, .. } = self;
        writeln!(out, "{}: {}, discount {discount}", loaded.name(), loaded.size())?;
        let errors = self.solution.error_bounds();
        if let Some(value) = self.solution.start_value() {
            let starts = self.loaded.model.table().starts().iter();
            let error = starts.map(|&(start, weight)| weight * errors[start.index()]).sum();
            writeln!(out, "Start value: {}", rounded(value, error))?;
        }
        // The margin keeps the two digits shown from rounding the bound down.
        let bound = self.solution.error_bound() * 1.06;
        writeln!(out, "Error at most {bound:.1e}; solved in {:.3} s\n", self.seconds)?;

        let mut lines = vec![["state", "value", "action"].map(str::to_owned)];
        lines.extend(self.rows().zip(errors).take(STATES_SHOWN).map(|(row, &error)| {
            [
                printable(row.state),
                rounded(row.value.0, error),
                printable(row.action.unwrap_or("(terminal)")),
            ]
        }));
        let [left, middle] = [0, 1]
            .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
        for [state, value, action] in &lines {
            writeln!(out, "{state:left$}  {value:>middle$}  {action}")?;
        }
        match self.loaded.model.state_names().len().saturating_sub(STATES_SHOWN) {
            0 => Ok(()),
            more => writeln!(out, "… and {more} more; --json or --out DIR gives them all"),
        }
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["values.svg", "policy.svg"]);
        let row = |state, name| -> [Field; 4] {
            let row = self.row(state, name);
            [
                row.state.into(),
                (row.value.0 + 0.0).into(),
                row.action.into(),
                joined(row.optimal_actions.names()).into(),
            ]
        };
        let header = ["state", "value", "action", "optimal_actions"];
        folder.write("solution.csv", |out| {
            write_by_state(out, &header, self.loaded.model.state_names(), |state, name| {
                [row(state, name)]
            })
        })?;

        let Some(maze) = &self.loaded.maze else { return Ok(()) };
        let grid = maze_grid(maze);
        let values = self.solution.values();
        let coloured = |title| {
            maze_map(title, maze, &grid).values(values, ColourScale::spanning("value", values))
        };
        let arrows = policy_arrows(maze, |state| self.solution.action(state));
        for (id, map) in [
            ("values", coloured("Optimal values")),
            ("policy", coloured("An optimal policy").arrows(arrows)),
        ] {
            let figure = Figure::maps(id, 1, &[map]).map_err(Failure::other)?;
            folder.write(format!("{id}.svg"), |out| out.write_all(figure.svg.as_bytes()))?;
        }
        Ok(())
    }
}

impl SolveAnswer<'_> {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let states = self.loaded.model.state_names().iter().enumerate();
        states.map(|(state, name)| self.row(state, name))
    }

    fn row<'a>(&'a self, state: usize, name: &'a str) -> Row<'a> {
        let id = StateId(state as u32);
        let names = self.loaded.model.action_names();
        Row {
            state: name,
            value: Value(self.solution.values()[state]),
            action: self.solution.action(id).map(|action| &names[action.index()]),
            optimal_actions: Actions { ids: self.solution.optimal_actions(id), names },
        }
    }
}

/// `value` with no more decimals than its `error` vouches for.
fn rounded(value: f64, error: f64) -> String {
    let decimals = (-error.log10()).clamp(0.0, 9.0) as usize;
    let rounded = format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let is_tiny = rounded == 0.0 && value.abs() > 10.0 * error;
    if is_tiny || rounded.abs() >= 1e16 { format!("{value:.1e}") } else { rounded.to_string() }
}

/// The `names` as one row of CSV with `|` between its fields.
fn joined<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut row = String::new();
    for name in names {
        if !row.is_empty() {
            row.push('|');
        }
        if name.is_empty() || name.contains(['|', '"', '\r', '\n']) {
            row.extend(["\"", &name.replace('"', "\"\""), "\""]);
        } else {
            row.push_str(name);
        }
    }
    row
}
