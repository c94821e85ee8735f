//! A solution as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::{ActionId, Solution, SolveError, StateId};
use mdp_formats::Names;
use mdp_report::{ColourScale, Field};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Question, schedule};
use crate::json::{Streamed, Value};
use crate::pictures::{Canvas, Layer};
use crate::summary::{rounded, write_bound, write_states};
use crate::tables::write_by_state;
use crate::text::printable;
use crate::{Answer, Failure, Folder, Loaded};

/// A summary shows the Q-values of this many actions of a state.
const ACTIONS_SHOWN: usize = 6;

/// The optimal values and actions of a model.
#[derive(Debug)]
pub struct SolveAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) question: Question<'a>,
    /// The values, their bounds and the actions.
    pub solution: Solution,
    /// The Q-value of each choice, after [`Self::with_q_values`]. It is NaN where an action can lead
    /// to both +∞ and −∞.
    pub q_values: Option<Vec<f64>>,
    /// The time that solving took.
    pub seconds: f64,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    state: &'a str,
    value: Value,
    action: Option<&'a str>,
    optimal_actions: Actions<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    q: Option<QValues<'a>>,
}

/// The Q-values of one state, which show as an object.
#[derive(Clone, Copy)]
struct QValues<'a> {
    actions: Actions<'a>,
    values: &'a [f64],
}

impl<'a> QValues<'a> {
    fn pairs(self) -> impl Iterator<Item = (&'a str, Option<f64>)> {
        self.actions.names().zip(self.values.iter().map(|&q| Some(q + 0.0).filter(|q| !q.is_nan())))
    }
}

impl Serialize for QValues<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_map(self.pairs().map(|(action, q)| (action, q.map(Value))))
    }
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

impl Serialize for SolveAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut object = json.serialize_struct("Answer", 4)?;
        object.serialize_field("states", &Streamed(|| self.rows()))?;
        object.serialize_field("start_value", &self.solution.start_value().map(Value))?;
        object.serialize_field("error_bound", &self.solution.error_bound())?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for SolveAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { loaded, question, solution, .. } = self;
        writeln!(out, "{}, {question}", loaded.heading())?;
        if let Some(value) = question.start_value(loaded.model.table(), solution) {
            writeln!(out, "Start value: {value}")?;
        }
        write_bound(out, solution.error_bound(), self.seconds)?;
        let line = |(row, &error): (Row, &f64)| {
            let action = printable(row.action.unwrap_or("(terminal)"));
            let q = row.q.map_or(String::new(), |q| in_a_line(q, solution.error_bound()));
            vec![printable(row.state), self.question.rounded(row.value.0, error), action, q]
        };
        let header = ["state", "value", "action", if self.q_values.is_some() { "q" } else { "" }];
        write_states(out, &header, self.rows().zip(solution.error_bounds()).map(line))
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["values.svg", "policy.svg", "q_values.csv", "schedule.csv"]);
        if folder.takes_tables() {
            self.question.settings.check_output(self.loaded)?;
        }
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

        if self.q_values.is_some() {
            let rows = |state, name| {
                let pairs = self.row(state, name).q.into_iter().flat_map(QValues::pairs);
                pairs.map(move |(action, q)| -> [Field; 3] {
                    [name.into(), action.into(), q.into()]
                })
            };
            let names = self.loaded.model.state_names();
            folder.write("q_values.csv", |out| {
                write_by_state(out, &["state", "action", "q"], names, rows)
            })?;
        }
        if self.question.settings.horizon.is_some() {
            folder
                .write("schedule.csv", |out| schedule::write(self.loaded, &self.question, out))?;
        }

        let Some(canvas) = Canvas::of(self.loaded, folder)? else { return Ok(()) };
        let values = self.solution.values();
        let scale = ColourScale::spanning(self.question.noun(), &values[..self.rows().len()]);
        let coloured = |title| Layer::values(title, values, scale.clone());
        canvas.write_one(folder, "values.svg", coloured("Optimal values"))?;
        let policy = coloured("An optimal policy").acting(self.solution.policy().to_vec());
        canvas.write_one(folder, "policy.svg", policy)
    }
}

impl SolveAnswer<'_> {
    /// Adds the Q-values, which every form of the answer then shows.
    ///
    /// # Errors
    /// If the model with its ends cannot be built again.
    pub fn with_q_values(self) -> Result<Self, Failure> {
        Ok(Self { q_values: Some(self.find_q_values()?), ..self })
    }

    /// The Q-value of each choice, whether or not the answer shows them.
    ///
    /// # Errors
    /// As [`Self::with_q_values`].
    pub fn find_q_values(&self) -> Result<Vec<f64>, Failure> {
        let mdp = self.loaded.mdp()?;
        let mut all = Vec::with_capacity(mdp.choice_count());
        for state in mdp.states() {
            match self.solution.q_values(&mdp, state) {
                Ok(own) => all.extend(own.into_iter().map(|(_, q)| q)),
                // Only an undiscounted total can be infinite, so the others are plain look-aheads.
                Err(SolveError::MixedRewards { .. }) => {
                    let values = self.solution.values();
                    all.extend(mdp.choices(state).map(|choice| {
                        let outcomes = choice.outcomes();
                        outcomes
                            .map(|o| o.probability * (o.reward + values[o.next.index()]))
                            .sum::<f64>()
                    }));
                }
                Err(error) => return Err(self.loaded.fail(error)),
            }
        }
        Ok(all)
    }

    fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        let states = self.loaded.model.state_names().iter().enumerate();
        states.map(|(state, name)| self.row(state, name))
    }

    fn row<'a>(&'a self, state: usize, name: &'a str) -> Row<'a> {
        let id = StateId(state as u32);
        let names = self.loaded.model.action_names();
        let table = self.loaded.model.table();
        let actions = Actions { ids: table.actions(id), names };
        Row {
            q: self
                .q_values
                .as_ref()
                .map(|all| QValues { actions, values: &all[table.choice_range(id)] }),
            state: name,
            value: Value(self.solution.values()[state]),
            action: self.solution.action(id).map(|action| &names[action.index()]),
            optimal_actions: Actions { ids: self.solution.optimal_actions(id), names },
        }
    }
}

/// The first Q-values of a state, rounded to their `error`.
fn in_a_line(q: QValues, error: f64) -> String {
    let shown = q.pairs().take(ACTIONS_SHOWN).map(|(action, q)| {
        format!("{} {}", printable(action), q.map_or("undefined".to_owned(), |q| rounded(q, error)))
    });
    let more = if q.values.len() > ACTIONS_SHOWN { ", …" } else { "" };
    Vec::from_iter(shown).join(", ") + more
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
