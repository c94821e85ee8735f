//! A plan as JSON and as a summary.

use std::io::{self, Write};

use mdp_core::solve::Objective;
use mdp_core::{ActionId, Solution, StateId};
use mdp_report::significant;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::ground::sign;
use super::{Models, files};
use crate::describe::describe;
use crate::json::{Streamed, Value};
use crate::summary::{write_remainder, write_states};
use crate::text::{counted, printable};
use crate::{Answer, Failure, Folder, Loaded};

const TASKS_SHOWN: usize = 24;
const LOSSES_SHOWN: usize = 5;
const DIGITS: usize = 7;
/// A loss counts only if it is above twice the solver's default tolerance: this much, or that part of the value.
const ABSOLUTE_TOLERANCE: f64 = 2e-6;
const RELATIVE_TOLERANCE: f64 = 2e-10;

/// A plan with a hierarchy or with options, beside the model's optimum.
#[derive(Debug)]
pub struct PlanAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) discount: f64,
    pub(super) objective: Objective,
    pub(super) models: Models,
    /// The model's own solution.
    pub optimum: Solution,
    /// What the plan earns from each state, or costs under [`Objective::Min`]. `None` where the root
    /// is not planned.
    pub values: Vec<Option<f64>>,
    /// Whether the root can end while the run goes on.
    pub(super) ends_early: bool,
    /// For each state, the position of the root's child, or the action of the process with options.
    pub(super) calls: Vec<Option<usize>>,
    /// The tasks from the root down, or the options.
    pub tasks: Vec<TaskSummary>,
    /// The sweeps of value iteration at the root, unless there are too many to count.
    pub sweeps: Option<u64>,
    /// The same with the model's actions alone.
    pub flat_sweeps: Option<u64>,
    /// The time that all of it took.
    pub seconds: f64,
}

/// One task or option of a plan.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TaskSummary {
    /// Its name.
    pub task: String,
    /// The states in which it is planned.
    pub states: usize,
    /// The blocks of those states in its own quotient.
    pub blocks: usize,
    /// The verdict on what it sees, if it does not see everything.
    pub abstraction: Option<Safety>,
}

/// Whether a task can be solved from what it sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// In all states that it cannot tell apart, the task and each of its calls have one value.
    Safe,
    /// They do not.
    Unsafe,
}

impl Safety {
    pub(super) fn word(self) -> &'static str {
        if self == Self::Safe { "safe" } else { "unsafe" }
    }
}

#[derive(serde::Serialize)]
struct Row<'a> {
    state: &'a str,
    value: Option<Value>,
    loss: Option<f64>,
    call: Option<&'a str>,
}

impl Serialize for PlanAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let row = |(id, state): (StateId, _)| Row {
            state,
            value: self.values[id.index()].map(Value),
            loss: self.loss(id),
            call: self.call(id),
        };
        let mut object = json.serialize_struct("Answer", 8)?;
        object.serialize_field("start_value", &self.start_value().map(Value))?;
        object.serialize_field("optimal_start_value", &self.optimum.start_value().map(Value))?;
        object
            .serialize_field("largest_loss", &self.losses().first().map_or(0.0, |loss| loss.1))?;
        object.serialize_field("sweeps", &self.sweeps)?;
        object.serialize_field("flat_sweeps", &self.flat_sweeps)?;
        object.serialize_field("tasks", &self.tasks)?;
        object.serialize_field("states", &Streamed(|| self.named_states().map(row)))?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for PlanAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}, discount {}", self.loaded.heading(), self.discount)?;
        if let (Some(value), Some(best)) = (self.start_value(), self.optimum.start_value()) {
            let [value, best] = [value, best].map(|value| significant(value, DIGITS));
            writeln!(out, "Start value: {value}; the optimum is {best}")?;
        }
        let [sweeps, flat] = [self.sweeps, self.flat_sweeps]
            .map(|count| count.map_or("too many".to_owned(), |it| it.to_string()));
        writeln!(
            out,
            "Sweeps of value iteration: {sweeps}, against {flat} with actions alone; planned in {:.3} s",
            self.seconds
        )?;
        self.summarise_losses(out)?;

        let noun = if matches!(self.models, Models::Tasks(..)) { "task" } else { "option" };
        let shown = &self.tasks[..self.tasks.len().min(TASKS_SHOWN)];
        let width =
            shown.iter().map(|it| printable(&it.task).chars().count()).fold(noun.len(), usize::max);
        let has_abstractions = self.tasks.iter().any(|task| task.abstraction.is_some());
        writeln!(
            out,
            "\n{noun:width$}   states   blocks{}",
            if has_abstractions { "  sees" } else { "" }
        )?;
        for TaskSummary { task, states, blocks, abstraction } in shown {
            let verdict =
                abstraction.map_or(String::new(), |safety| format!("  {}", safety.word()));
            writeln!(out, "{:width$}  {states:7}  {blocks:7}{verdict}", printable(task))?;
        }
        write_remainder(out, self.tasks.len() - shown.len())
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        files::write(self, folder)
    }
}

impl PlanAnswer<'_> {
    /// The plan's mean value over the model's starts, if it has any.
    pub fn start_value(&self) -> Option<f64> {
        let starts = self.loaded.model.table().starts();
        if starts.is_empty() {
            return None;
        }
        starts.iter().map(|&(start, weight)| Some(weight * self.values[start.index()]?)).sum()
    }

    /// How much worse than the optimum the plan does from `state`, where the root is planned. It is
    /// 0 within the solver's tolerance, and negative only if the root can end before the run does.
    pub fn loss(&self, state: StateId) -> Option<f64> {
        let value = (*self.values.get(state.index())?).filter(|value| value.is_finite())?;
        let loss = sign(self.objective) * (self.optimum.values()[state.index()] - value);
        let tolerance = ABSOLUTE_TOLERANCE.max(RELATIVE_TOLERANCE * value.abs());
        Some(if loss.abs() <= tolerance { 0.0 } else { loss })
    }

    /// The name of what the root calls in `state`: a task, an option or an action.
    pub fn call(&self, state: StateId) -> Option<&str> {
        Some(self.name_of_call((*self.calls.get(state.index())?)?))
    }

    pub(super) fn name_of_call(&self, call: usize) -> &str {
        match &self.models {
            Models::Tasks(hierarchy, _) => {
                hierarchy.name(hierarchy.children(hierarchy.root())[call])
            }
            Models::Options(options, smdp) => match smdp.option_of(ActionId(call as u32)) {
                Some(option) => options.name(option),
                None => &self.loaded.model.action_names()[call],
            },
        }
    }

    pub(super) fn named_states(&self) -> impl Iterator<Item = (StateId, &str)> {
        (0..).map(StateId).zip(self.loaded.model.state_names().iter())
    }

    /// The states in which the plan loses, from the largest loss down.
    fn losses(&self) -> Vec<(StateId, f64)> {
        let all = self.named_states().filter_map(|(state, _)| Some((state, self.loss(state)?)));
        let mut losses = Vec::from_iter(all.filter(|&(_, loss)| loss > 0.0));
        losses.sort_by(|a, b| b.1.total_cmp(&a.1));
        losses
    }

    fn summarise_losses(&self, out: &mut dyn Write) -> io::Result<()> {
        let losses = self.losses();
        if losses.is_empty() && self.ends_early {
            return writeln!(
                out,
                "The root can end before the run does, so what it loses is not known"
            );
        }
        if losses.is_empty() {
            return writeln!(out, "It loses nothing in any state");
        }
        let loses = |state| usize::from(self.loss(state).is_some_and(|loss| loss > 0.0));
        let words = describe(self.loaded, loses, [1]).pop().flatten();
        let place = words.map_or(String::new(), |words| format!(" ({words})"));
        writeln!(
            out,
            "It loses value in {}{place}, most in these:\n",
            counted(losses.len(), "state")
        )?;
        let line = |&(state, loss): &(StateId, f64)| {
            let name = self.loaded.state_name(state);
            vec![printable(name), significant(loss, 4), printable(self.call(state).unwrap_or(""))]
        };
        write_states(out, &["state", "loss", "call"], losses.iter().take(LOSSES_SHOWN).map(line))
    }
}
