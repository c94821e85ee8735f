//! A policy's values as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::Solution;
use mdp_core::solve::Objective;
use mdp_report::{ColourScale, Field};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::json::{Streamed, Value};
use crate::pictures::{Canvas, Layer};
use crate::solve::Question;
use crate::summary::{rounded, write_bound, write_states};
use crate::tables::write_by_state;
use crate::text::printable;
use crate::{Answer, Failure, Folder, Loaded};

/// What a policy earns, beside the optimum.
#[derive(Debug)]
pub struct EvaluateAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) question: Question<'a>,
    /// The policy's values and their bounds.
    pub earned: Solution,
    /// The optimal ones, if they could be found.
    pub optimal: Option<Solution>,
    /// The time that finding both took.
    pub seconds: f64,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    state: &'a str,
    value: Value,
    regret: Option<Value>,
}

impl EvaluateAnswer<'_> {
    /// By how much the policy does worse than the optimum, from each named state. It is never
    /// negative, and it is 0 where both are the same infinity.
    pub fn regrets(&self) -> Option<Vec<f64>> {
        (0..self.loaded.model.state_names().len()).map(|state| self.regret(state)).collect()
    }

    /// No value, of the policy or of the optimum, is further than this from the truth.
    pub fn error_bound(&self) -> f64 {
        self.earned.error_bound().max(self.optimal.as_ref().map_or(0.0, Solution::error_bound))
    }

    fn regret(&self, state: usize) -> Option<f64> {
        let earned = self.earned.values()[state];
        let best = self.optimal.as_ref()?.values()[state];
        let regret =
            if self.question.objective == Objective::Max { best - earned } else { earned - best };
        // The difference of equal infinities is NaN, which this turns into 0.
        Some(regret.max(0.0))
    }

    fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.loaded.model.state_names().iter().enumerate().map(|(state, name)| Row {
            state: name,
            value: Value(self.earned.values()[state]),
            regret: self.regret(state).map(Value),
        })
    }
}

impl Serialize for EvaluateAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let optimal_start = self.optimal.as_ref().and_then(Solution::start_value);
        let mut object = json.serialize_struct("Answer", 5)?;
        object.serialize_field("states", &Streamed(|| self.rows()))?;
        object.serialize_field("start_value", &self.earned.start_value().map(Value))?;
        object.serialize_field("optimal_start_value", &optimal_start.map(Value))?;
        object.serialize_field("error_bound", &self.error_bound())?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for EvaluateAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { loaded, question, earned, optimal, .. } = self;
        writeln!(out, "{}, {question}", loaded.heading())?;
        if let Some(value) = question.start_value(loaded.model.table(), earned) {
            let best = optimal
                .as_ref()
                .and_then(|optimal| question.start_value(loaded.model.table(), optimal));
            let best = best.map_or(String::new(), |best| format!(" (the optimum is {best})"));
            writeln!(out, "Start value: {value}{best}")?;
        }
        write_bound(out, self.error_bound(), self.seconds)?;
        let line = |(state, row): (usize, Row)| {
            let error = earned.error_bounds()[state];
            let both =
                error + optimal.as_ref().map_or(0.0, |optimal| optimal.error_bounds()[state]);
            let regret = row.regret.map_or(String::new(), |regret| rounded(regret.0, both));
            vec![printable(row.state), question.rounded(row.value.0, error), regret]
        };
        write_states(out, &["state", "value", "regret"], self.rows().enumerate().map(line))
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["policy_values.svg", "regret.svg"]);
        let values = self.earned.values();
        let row = |state: usize, name: &str| -> [[Field; 3]; 1] {
            [[name.into(), (values[state] + 0.0).into(), self.regret(state).into()]]
        };
        let names = self.loaded.model.state_names();
        folder.write("evaluation.csv", |out| {
            write_by_state(out, &["state", "value", "regret"], names, row)
        })?;

        let Some(canvas) = Canvas::of(self.loaded, folder)? else { return Ok(()) };
        let mut draw = |file: &str, title: &str, noun: &str, values: &[f64]| {
            let scale = ColourScale::spanning(noun, &values[..names.len()]);
            canvas.write_one(folder, file, Layer::values(title, values, scale))
        };
        draw("policy_values.svg", "The policy's values", self.question.noun(), values)?;
        match self.regrets() {
            Some(regrets) => draw("regret.svg", "What the policy loses", "regret", &regrets),
            None => Ok(()),
        }
    }
}
