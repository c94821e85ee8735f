//! Loading a model from any file or built-in.

mod built_in;
mod companions;
mod ends;
mod episodes;
mod files;
mod footprint;
mod loaded;
mod variables;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mdp_core::observe::{Observer, Stopped, note};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_formats::variables::Variables;
use mdp_formats::{Model, Note};

use built_in::PREFIX;
pub use built_in::built_ins;
pub(crate) use ends::{choices, ends};
pub(crate) use episodes::{can_end, episodic, only_idles};
pub use files::InputFormat;
pub(crate) use files::read_file;
pub(crate) use footprint::check_writing;
pub use loaded::Loaded;
pub use variables::VariableSource;

use crate::{Failure, SolveSettings};

/// Where a model comes from, and what is changed in it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelSource {
    /// A file, or a built-in such as `builtin:taxi`.
    pub model: PathBuf,
    /// The format of the file, if its extension should not decide.
    pub format: Option<InputFormat>,
    /// States, labels or a maze's `ROW,COLUMN` at which runs end. They replace a maze's goals, and
    /// add to the ends of any other model.
    pub goals: Vec<String>,
    /// Where runs start, named like the goals. They replace the model's own starts.
    pub starts: Vec<String>,
    /// In a maze, the chance that a move is drawn from the unblocked ones instead.
    pub slip: Option<f64>,
    /// The labels of a `.tra` file, if not those beside it.
    pub labels: Option<PathBuf>,
    /// The rewards of a `.tra` file, if not those beside it. They add.
    pub rewards: Vec<PathBuf>,
    /// The reward structure to read, where a `.drn` file or the files beside a `.tra` have several.
    pub reward_structure: Option<String>,
    /// In a maze, what entering a pit pays, if not −100.
    pub pit_reward: Option<f64>,
    /// Makes every step pay 1 in place of its reward, so that a total counts steps. Not for a maze.
    pub count_steps: bool,
    /// The variables of the states, if the model has none or too few of its own.
    pub variables: Option<VariableSource>,
    /// The one or two variables that pictures run over, if not the default ones.
    pub plot: Vec<String>,
    /// The variables whose values each get a panel. One written as `key=1` keeps only that value.
    pub facets: Vec<String>,
    /// The seed behind anything random, in the model and in the work on it.
    pub seed: u64,
}

/// Gives `observer` a note that names its `subject`, such as a model or a file.
pub(crate) fn note_on(
    subject: impl Display,
    message: impl Display,
    observer: &dyn Observer,
) -> Result<(), Stopped> {
    note(observer, format_args!("note: {subject}: {message}"))
}

/// Gives `observer` a reader's `notes` on the file at `path`.
pub(crate) fn pass_on(path: &Path, notes: &[Note], observer: &dyn Observer) -> Result<(), Stopped> {
    notes.iter().try_for_each(|text| note_on(path.display(), text, observer))
}

/// What a model is loaded for, which decides what is asked of its rewards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// No values, though the rewards may be kept or compared.
    Structure,
    /// In the plain total of a whole run, a model checker's rewards must not be negative.
    Values { is_plain_total: bool },
    /// Rewards play no part.
    Probabilities,
    /// The model was loaded before, so its notes are not given again.
    Changing,
}

/// What a file or a built-in holds.
enum Contents {
    Maze(Box<Maze>),
    Table(Box<Model>, Option<Variables>),
}

impl From<Maze> for Contents {
    fn from(maze: Maze) -> Self {
        Self::Maze(Box::new(maze))
    }
}

impl From<Model> for Contents {
    fn from(model: Model) -> Self {
        Self::Table(Box::new(model), None)
    }
}

impl ModelSource {
    /// The model at this path, or this built-in, as it stands.
    pub fn new(model: impl Into<PathBuf>) -> Self {
        Self { model: model.into(), ..Self::default() }
    }

    /// Reads the model. The reader's notes go to `observer`.
    ///
    /// # Errors
    /// If the model cannot be read or does not fit in memory, or a setting does not suit it.
    pub fn load(&self, observer: &dyn Observer) -> Result<Loaded, Failure> {
        Loader { source: self, observer, purpose: Purpose::Structure }.load()
    }

    /// Like [`Self::load`], for a model whose values are wanted at this `discount`. Rewards that the
    /// discount rules out are refused at their line.
    ///
    /// # Errors
    /// As [`Self::load`], and if it is unclear which files hold the rewards.
    pub fn load_for_discount(
        &self,
        discount: f64,
        observer: &dyn Observer,
    ) -> Result<Loaded, Failure> {
        let settings = SolveSettings { discount: Some(discount), ..SolveSettings::default() };
        self.load_to_solve(&settings, observer)
    }

    /// Like [`Self::load_for_discount`], for any `settings`. For a probability, no reward is read.
    ///
    /// # Errors
    /// As that, and if the settings cannot go together.
    pub fn load_to_solve(
        &self,
        settings: &SolveSettings,
        observer: &dyn Observer,
    ) -> Result<Loaded, Failure> {
        settings.check()?;
        Loader { source: self, observer, purpose: settings.purpose() }.load()
    }

    /// A copy of a model that is `loaded` already, with this source's changes. Its own name stays, and so
    /// do its goals, starts, slip, variables and pictures where this source names none.
    ///
    /// # Errors
    /// If a setting does not suit the model, or is one for reading a file.
    pub fn change(&self, loaded: &Loaded, observer: &dyn Observer) -> Result<Loaded, Failure> {
        let old = &loaded.source;
        let picks_files = self.labels.is_some() || !self.rewards.is_empty();
        if picks_files || self.format.is_some() || self.reward_structure.is_some() {
            return Err(old.refuse(
                "--format, --labels, --rewards and --reward-structure apply only while a file is read",
            ));
        }
        let mut source =
            Self { model: old.model.clone(), slip: self.slip.or(old.slip), ..self.clone() };
        if source.plot.is_empty() && source.facets.is_empty() {
            source.plot = old.plot.clone();
            source.facets = old.facets.clone();
        }
        let contents =
            loaded.maze.clone().map_or_else(|| loaded.model.clone().into(), Contents::from);
        let loader = Loader { source: &source, observer, purpose: Purpose::Changing };
        let mut changed = loader.apply_to(contents, loaded.files.clone())?;
        changed.variables = loaded.variables.clone();
        if self.goals.is_empty() {
            changed.goals = loaded.goals.clone();
            changed.source.goals = old.goals.clone();
        }
        changed.with_named_variables(observer)
    }

    fn dynamics(&self) -> Dynamics {
        Dynamics::Slip(self.slip.unwrap_or(0.0))
    }

    fn refuse(&self, message: impl Display) -> Failure {
        Failure::input(format!("{}: {message}", self.model.display()))
    }
}

struct Loader<'a> {
    source: &'a ModelSource,
    observer: &'a dyn Observer,
    purpose: Purpose,
}

impl Loader<'_> {
    fn load(&self) -> Result<Loaded, Failure> {
        let source = self.source;
        let built_in = source.model.to_str().and_then(|name| name.strip_prefix(PREFIX));
        let format = source.format.unwrap_or_else(|| InputFormat::of(&source.model));
        let is_prism = built_in.is_none() && format == InputFormat::Prism;
        if !is_prism && (source.labels.is_some() || !source.rewards.is_empty()) {
            return Err(
                self.refuse("--labels and --rewards are only for .tra files; leave them out")
            );
        }
        let has_structures = is_prism || built_in.is_none() && format == InputFormat::Drn;
        if source.reward_structure.is_some() && !has_structures {
            return Err(
                self.refuse("--reward-structure is only for .drn and .tra files; leave it out")
            );
        }
        if source.reward_structure.is_some() && !source.rewards.is_empty() {
            return Err(self.refuse(
                "--rewards and --reward-structure both choose the rewards; leave one out",
            ));
        }
        if source.count_steps && (source.reward_structure.is_some() || !source.rewards.is_empty()) {
            return Err(self.refuse(
                "--count-steps replaces the rewards, so none can be chosen; leave one out",
            ));
        }
        let mut files = Vec::new();
        let contents = match built_in {
            Some(name) => built_in::named(name, source.seed)?,
            None => self.read(format, &mut files)?,
        };
        self.apply_to(contents, files)?.with_named_variables(self.observer)
    }

    /// Whether the file's own rewards will be thrown away.
    fn ignores_rewards(&self) -> bool {
        self.purpose == Purpose::Probabilities || self.source.count_steps
    }

    fn apply_to(&self, contents: Contents, files: Vec<PathBuf>) -> Result<Loaded, Failure> {
        // A maze's variables are made when they are first asked for.
        let mut variables = OnceLock::new();
        let (model, goals, maze) = match contents {
            Contents::Maze(maze) => {
                let (model, maze) = self.apply_to_maze(*maze)?;
                (model, maze.goals().to_vec(), Some(maze))
            }
            Contents::Table(model, own) => {
                variables = own.into();
                let (model, goals) = self.apply_to_table(*model)?;
                (model, goals, None)
            }
        };
        Ok(Loaded { model, goals, maze, variables, files, source: self.source.clone() })
    }

    fn note(&self, message: impl Display) -> Result<(), Stopped> {
        note_on(self.source.model.display(), message, self.observer)
    }

    fn refuse(&self, message: impl Display) -> Failure {
        self.source.refuse(message)
    }
}
