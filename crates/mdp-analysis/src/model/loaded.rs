//! A model that is ready for the commands.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mdp_core::observe::{Observer, Stopped};
use mdp_core::{ActionId, FiniteMdp, Seed, StateId, ValueSet};
use mdp_domains::maze::Maze;
use mdp_formats::variables::Variables;
use mdp_formats::{Model, policy, value_table};

use super::{ModelSource, footprint, note_on, pass_on, read_file};
use crate::text::counted;
use crate::{Failure, GivenPolicy};

/// A model with its goals and starts, its name, and the seed for the work on it.
#[derive(Debug)]
pub struct Loaded {
    pub(crate) model: Model,
    /// A maze's goals, or the states that the source names as goals: ascending, and each once.
    pub(crate) goals: Vec<StateId>,
    pub(crate) maze: Option<Maze>,
    pub(super) variables: OnceLock<Option<Variables>>,
    /// Every file that was read, so that none is overwritten.
    pub(crate) files: Vec<PathBuf>,
    pub(super) source: ModelSource,
}

impl Loaded {
    /// A `model` that is already in memory. Messages call it by `name`.
    pub fn new(name: &str, model: Model, seed: u64) -> Self {
        let source = ModelSource { seed, ..ModelSource::new(name) };
        Self {
            model,
            goals: Vec::new(),
            maze: None,
            variables: OnceLock::new(),
            files: Vec::new(),
            source,
        }
    }

    /// The transitions, with their names.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Where the model came from, and what was changed in it.
    pub fn source(&self) -> &ModelSource {
        &self.source
    }

    /// The layout, if the model is a maze. Its states are the model's.
    pub fn maze(&self) -> Option<&Maze> {
        self.maze.as_ref()
    }

    /// Reads a table of value functions over the model's states.
    ///
    /// # Errors
    /// If the file cannot be read, or its rows are not those states.
    pub fn read_values(
        &mut self,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<ValueSet, Failure> {
        footprint::check_value_table(path)?;
        let read = |file| value_table::read(file, self.model.state_names());
        let (values, notes) = read_file(path, &mut self.files, read)?;
        pass_on(path, &notes, observer)?;
        Ok(values)
    }

    /// Reads a policy for the model.
    ///
    /// # Errors
    /// If the file cannot be read, or does not give each state its actions.
    pub fn read_policy(
        &mut self,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<GivenPolicy, Failure> {
        let (chances, notes) =
            read_file(path, &mut self.files, |file| policy::read(file, &self.model))?;
        pass_on(path, &notes, observer)?;
        Ok(GivenPolicy::ByChoice(chances))
    }

    /// The model as its user named it.
    pub(crate) fn name(&self) -> impl Display {
        self.source.model.display()
    }

    /// The model's name and size, with which every summary starts.
    pub(crate) fn heading(&self) -> String {
        let states = counted(self.model.table().state_count(), "state");
        let transitions = counted(self.model.table().transition_count(), "transition");
        format!("{}: {states}, {transitions}", self.name())
    }

    /// [`Model::mdp`], which may have one more state than there are names.
    pub(crate) fn mdp(&self) -> Result<Cow<'_, FiniteMdp>, Failure> {
        self.model.mdp().map_err(Failure::other)
    }

    /// The state that `done` transitions lead to has no name of its own, and is called `(done)`.
    pub(crate) fn state_name(&self, state: StateId) -> &str {
        let names = self.model.state_names();
        if state.index() < names.len() { &names[state.index()] } else { "(done)" }
    }

    pub(crate) fn action_name(&self, action: ActionId) -> &str {
        &self.model.action_names()[action.index()]
    }

    pub(crate) fn seed(&self) -> Seed {
        Seed::new(self.source.seed)
    }

    pub(crate) fn has_goal(&self) -> bool {
        !self.source.goals.is_empty()
    }

    /// If the model is a maze, its moves with the goals as ordinary cells.
    pub(crate) fn maze_without_goals(&self) -> Result<Option<FiniteMdp>, Failure> {
        let Some(maze) = &self.maze else { return Ok(None) };
        footprint::check_moves(maze, self.source.dynamics(), &self.source.model)?;
        let open = maze.clone().with_goals([]).and_then(|maze| maze.mdp(self.source.dynamics()));
        open.map(Some).map_err(|error| self.refuse(error))
    }

    /// Passes on a note that names the model.
    pub(crate) fn note(
        &self,
        observer: &dyn Observer,
        message: impl Display,
    ) -> Result<(), Stopped> {
        note_on(self.name(), message, observer)
    }

    /// A refusal of the call, which names the model.
    pub(crate) fn refuse(&self, message: impl Display) -> Failure {
        self.source.refuse(message)
    }

    /// A failure of the work, which names the model.
    pub(crate) fn fail(&self, message: impl Display) -> Failure {
        Failure::other(format!("{}: {message}", self.name()))
    }
}
