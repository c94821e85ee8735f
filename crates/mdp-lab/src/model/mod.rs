//! The options that name a model, which every command on a model shares.

mod built_in;
mod companions;
mod files;
mod footprint;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use mdp_core::solve::Objective;
use mdp_core::{FiniteMdp, StateId, ValueSet};
use mdp_domains::maze::{Cell, Dynamics, Maze};
use mdp_formats::{Model, numeric_id, value_table};

pub(crate) use built_in::{BUILT_INS, PREFIX};
use files::{InputFormat, read_file};
pub(crate) use footprint::check_writing;

use crate::console::counted;
use crate::{Failure, note};

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct ModelOptions {
    /// A file (.csv, .tsv, .json, .tra, .mdpb, or else a maze), or a built-in such as builtin:taxi
    model: PathBuf,
    /// Read MODEL in this format, whatever its extension
    #[arg(long, ignore_case = true, help_heading = "Model")]
    format: Option<InputFormat>,
    /// A state, a maze's ROW,COLUMN or a label at which runs end; repeatable; replaces a maze's goals, but adds to the ends of any other model, even one converted from a maze
    #[arg(long, value_name = "STATE", allow_negative_numbers = true, help_heading = "Model")]
    goal: Vec<String>,
    /// Where runs start, given like --goal; repeatable; replaces the file's own
    #[arg(long, value_name = "STATE", allow_negative_numbers = true, help_heading = "Model")]
    start: Vec<String>,
    /// In a maze, the chance that a move is drawn from the unblocked ones instead [default: 0]
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = unit_interval, help_heading = "Model")]
    slip: Option<f64>,
    /// The labels of a .tra file [default: the .lab beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    labels: Option<PathBuf>,
    /// Rewards of a .tra file; repeatable, and they add [default: the .srew and .trew beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    rewards: Vec<PathBuf>,
    /// The seed behind anything random, such as builtin:garnet
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
}

/// Parses an argument that lies in [0, 1].
pub(crate) fn unit_interval(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or("give a number from 0 to 1, such as 0.9")
}

/// Parses an argument that counts something.
pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number from 1, such as 10")
}

/// What a file or a built-in holds.
enum Source {
    Maze(Box<Maze>),
    Table(Box<Model>),
}

impl From<Maze> for Source {
    fn from(maze: Maze) -> Self {
        Self::Maze(Box::new(maze))
    }
}

impl From<Model> for Source {
    fn from(model: Model) -> Self {
        Self::Table(Box::new(model))
    }
}

/// A model with the options applied.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) model: Model,
    /// The layout, if the model is a maze. Its states are the model's.
    pub(crate) maze: Option<Maze>,
    /// Every file that was read, so that none is overwritten.
    pub(crate) files: Vec<PathBuf>,
}

impl Loaded {
    pub(crate) fn size(&self) -> String {
        let table = self.model.table();
        format!(
            "{}, {}",
            counted(table.state_count(), "state"),
            counted(table.transition_count(), "transition")
        )
    }

    /// Reads a table of value functions over the model's states, and prints the reader's notes.
    pub(crate) fn read_values(&mut self, path: &Path) -> Result<ValueSet, Failure> {
        footprint::check_value_table(path)?;
        let read = |file| value_table::read_with_notes(file, self.model.state_names());
        let (values, notes) = read_file(path, &mut self.files, read)?;
        notes.iter().for_each(|text| note(format_args!("note: {}: {text}", path.display())));
        Ok(values)
    }
}

impl ModelOptions {
    /// Reads the model, and prints the reader's notes.
    pub(crate) fn load(&self) -> Result<Loaded, Failure> {
        self.load_for_discount(None)
    }

    /// Like [`Self::load`], and refuses at their line any rewards that `discount` rules out.
    pub(crate) fn load_for_discount(&self, discount: Option<f64>) -> Result<Loaded, Failure> {
        let built_in = self.model.to_str().and_then(|name| name.strip_prefix(PREFIX));
        let format = self.format.unwrap_or_else(|| InputFormat::of(&self.model));
        let is_prism = built_in.is_none() && format == InputFormat::Prism;
        if !is_prism && (self.labels.is_some() || !self.rewards.is_empty()) {
            return Err(
                self.refuse("--labels and --rewards are only for .tra files; leave them out")
            );
        }
        let mut files = Vec::new();
        let source = match built_in {
            Some(name) => built_in::named(name, self.seed)?,
            None => self.read(format, discount, &mut files)?,
        };
        Ok(match source {
            Source::Maze(maze) => {
                let (model, maze) = self.apply_to_maze(*maze)?;
                Loaded { model, maze: Some(maze), files }
            }
            Source::Table(model) => {
                Loaded { model: self.apply_to_table(*model)?, maze: None, files }
            }
        })
    }

    /// The model as its user named it.
    pub(crate) fn name(&self) -> impl Display {
        self.model.display()
    }

    pub(crate) fn has_goal(&self) -> bool {
        !self.goal.is_empty()
    }

    /// If the model is a maze, its moves with the goals as ordinary cells.
    pub(crate) fn maze_without_goals(&self, loaded: &Loaded) -> Result<Option<FiniteMdp>, Failure> {
        let Some(maze) = &loaded.maze else { return Ok(None) };
        footprint::check_moves(maze, self.dynamics(), &self.model)?;
        let open = maze.clone().with_goals([]).and_then(|maze| maze.mdp(self.dynamics()));
        open.map(Some).map_err(|error| self.refuse(error))
    }

    /// Refuses an `objective` for which the actions that were left out would be infinitely good.
    pub(crate) fn check_objective(
        &self,
        model: &Model,
        objective: Objective,
    ) -> Result<(), Failure> {
        match (model.implied_objective(), objective) {
            (Some(Objective::Min), Objective::Max) => Err(self.refuse(
                "a reward of inf is infinitely good when rewards are sought; if the numbers are costs, give --objective min, and otherwise forbid an action with -inf",
            )),
            (Some(Objective::Max), Objective::Min) => Err(self.refuse(
                "a cost of -inf is infinitely good under --objective min; forbid an action with a cost of inf",
            )),
            _ => Ok(()),
        }
    }

    fn dynamics(&self) -> Dynamics {
        Dynamics::Slip(self.slip.unwrap_or(0.0))
    }

    /// Prints a note that names the model.
    fn note(&self, message: impl Display) {
        note(format_args!("note: {}: {message}", self.name()));
    }

    /// A refusal that names the model.
    pub(crate) fn refuse(&self, message: impl Display) -> Failure {
        Failure::input(format!("{}: {message}", self.name()))
    }

    fn apply_to_maze(&self, mut maze: Maze) -> Result<(Model, Maze), Failure> {
        if self.has_goal() {
            let goals = self.cells("--goal", &self.goal)?;
            maze =
                maze.with_goals(goals).map_err(|error| self.refuse(format!("--goal: {error}")))?;
        }
        if !self.start.is_empty() {
            let starts = self.cells("--start", &self.start)?;
            maze = maze
                .with_starts(starts)
                .map_err(|error| self.refuse(format!("--start: {error}")))?;
        }
        footprint::check_moves(&maze, self.dynamics(), &self.model)?;
        let mdp = maze.mdp(self.dynamics()).map_err(|error| self.refuse(error))?;
        let name = |&(row, column): &Cell| fmt::from_fn(move |f| write!(f, "{row},{column}"));
        let states = maze.cells().iter().map(name).collect();
        let actions = maze.directions().iter().map(|direction| direction.name()).collect();
        Ok((Model::new(mdp, states, actions).map_err(Failure::other)?, maze))
    }

    fn cells(&self, option: &str, names: &[String]) -> Result<Vec<Cell>, Failure> {
        let index = |text: &str| text.parse().ok().or_else(|| numeric_id(text)?.try_into().ok());
        let cell = |name: &str| {
            let (row, column) = name.trim_matches(['(', ')', ' ']).split_once(',')?;
            index(row.trim()).zip(index(column.trim()))
        };
        let refusal = |name| {
            self.refuse(format!(
                "{option} {name:?} is not a cell; write ROW,COLUMN, from 0,0 at the top left"
            ))
        };
        names.iter().map(|name| cell(name).ok_or_else(|| refusal(name))).collect()
    }

    fn apply_to_table(&self, mut model: Model) -> Result<Model, Failure> {
        if self.slip.is_some() {
            return Err(self.refuse("--slip is only for mazes; leave it out"));
        }
        if self.has_goal() {
            let goals = self.states(&model, "--goal", &self.goal)?;
            model = model.with_goals(&goals).map_err(Failure::other)?;
            self.note_other_ends(&model, goals);
        }
        if !self.start.is_empty() {
            let starts = self.states(&model, "--start", &self.start)?;
            model = model.with_starts(&starts).map_err(Failure::other)?;
        }
        Ok(model)
    }

    /// A table has no moves out of its old goals, so `--goal` cannot turn them into ordinary states.
    fn note_other_ends(&self, model: &Model, mut goals: Vec<StateId>) {
        goals.sort_unstable();
        let mut others = model.end_states();
        others.retain(|state| goals.binary_search(state).is_err());
        if !others.is_empty() {
            self.note(format_args!(
                "--goal adds to this model's own ends, so runs still end at {}",
                some(others.iter().map(|state| &model.state_names()[state.index()]))
            ));
        }
    }

    /// The states that bear each label, or else each name.
    fn states(
        &self,
        model: &Model,
        option: &str,
        names: &[String],
    ) -> Result<Vec<StateId>, Failure> {
        let mut states = Vec::new();
        for name in names {
            if let Some(label) = model.labels().iter().find(|label| label.name == *name) {
                if label.states.is_empty() {
                    self.note(format_args!("no state has the label {name:?}"));
                }
                states.extend(&label.states);
            } else {
                let unknown = || {
                    self.refuse(format!(
                        "{option} {name:?} is not in the model; {}",
                        choices(model)
                    ))
                };
                states.push(model.state(name).ok_or_else(unknown)?);
            }
        }
        Ok(states)
    }
}

/// The first few `names`, in quotes.
fn some<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { ", …" } else { "" };
    names.take(SHOWN).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ") + more
}

/// What `--goal` and `--start` could name.
pub(crate) fn choices(model: &Model) -> String {
    match model.labels() {
        [] => format!("its states are {}", some(model.state_names().iter())),
        labels => {
            format!("its labels are {}", some(labels.iter().map(|label| label.name.as_str())))
        }
    }
}
