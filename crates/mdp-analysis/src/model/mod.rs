//! Loading a model from any file or built-in.

mod built_in;
mod companions;
mod ends;
mod files;
mod footprint;
mod loaded;

use std::fmt::Display;
use std::path::PathBuf;

use mdp_core::observe::{Observer, Stopped, note};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_formats::Model;

use built_in::PREFIX;
pub use built_in::built_ins;
pub(crate) use ends::choices;
pub use files::InputFormat;
use files::read_file;
pub(crate) use footprint::check_writing;
pub use loaded::Loaded;

use crate::Failure;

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
    /// The seed behind anything random, in the model and in the work on it.
    pub seed: u64,
}

/// What a file or a built-in holds.
enum Contents {
    Maze(Box<Maze>),
    Table(Box<Model>),
}

impl From<Maze> for Contents {
    fn from(maze: Maze) -> Self {
        Self::Maze(Box::new(maze))
    }
}

impl From<Model> for Contents {
    fn from(model: Model) -> Self {
        Self::Table(Box::new(model))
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
        Loader { source: self, observer, discount: None }.load()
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
        Loader { source: self, observer, discount: Some(discount) }.load()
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
    /// `None` if no values are wanted.
    discount: Option<f64>,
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
        let mut files = Vec::new();
        let contents = match built_in {
            Some(name) => built_in::named(name, source.seed)?,
            None => self.read(format, &mut files)?,
        };
        let (model, maze) = match contents {
            Contents::Maze(maze) => {
                let (model, maze) = self.apply_to_maze(*maze)?;
                (model, Some(maze))
            }
            Contents::Table(model) => (self.apply_to_table(*model)?, None),
        };
        Ok(Loaded { model, maze, files, source: source.clone() })
    }

    fn note(&self, message: impl Display) -> Result<(), Stopped> {
        note(self.observer, format_args!("note: {}: {message}", self.source.model.display()))
    }

    fn refuse(&self, message: impl Display) -> Failure {
        self.source.refuse(message)
    }
}
