//! Opening a model's files.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use mdp_domains::maze::{Drawing, Maze, MazeError};
use mdp_formats::drn::{self, Rewards};
use mdp_formats::{ErrorKind, Format, ReadError, gymnasium, limits, log, stored, transition_list};

use super::{Contents, Loader, PREFIX, footprint, pass_on};
use crate::Failure;

/// Room for the most cells that a maze may have, in its most wordy dialect.
const MAZE_BYTES: usize = 512 << 20;

/// How a model's file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// A transition list, with any separator.
    Csv,
    /// Gymnasium's table, as JSON.
    Gymnasium,
    /// PRISM's or Storm's explicit files.
    Prism,
    /// The DRN that Storm and PRISM export.
    Drn,
    /// A log of samples. No extension stands for it.
    Log,
    /// A stored model.
    Stored,
    /// A maze, in any dialect.
    Maze,
}

impl InputFormat {
    pub(super) fn of(path: &Path) -> Self {
        match Format::of(path) {
            Some(Format::TransitionList) => Self::Csv,
            Some(Format::Gymnasium) => Self::Gymnasium,
            Some(Format::Prism) => Self::Prism,
            Some(Format::Drn) => Self::Drn,
            Some(Format::Stored) => Self::Stored,
            _ => Self::Maze,
        }
    }
}

/// Gives the file at `path` to `reader`, and adds it to the `files` that were read.
pub(crate) fn read_file<T>(
    path: &Path,
    files: &mut Vec<PathBuf>,
    reader: impl FnOnce(File) -> Result<T, ReadError>,
) -> Result<T, Failure> {
    let refuse = |message: &dyn Display| Failure::input(format!("{}: {message}", path.display()));
    let file = File::open(path).map_err(|error| {
        let is_bare_word = files.is_empty() && path.extension().is_none();
        let hint = if is_bare_word {
            format!(", or write {PREFIX}NAME for a model of `mdp-lab list`")
        } else {
            String::new()
        };
        refuse(&format_args!("cannot open it: {error}; check the path{hint}"))
    })?;
    if file.metadata().is_ok_and(|about| about.len() > limits::FILE_BYTES) {
        return Err(refuse(&format_args!(
            "this is over the limit of {} bytes in a file",
            limits::FILE_BYTES
        )));
    }
    files.push(path.to_owned());
    reader(file).map_err(|error| {
        let remedy = match error.kind() {
            ErrorKind::Samples => ". If each row is one sample, give --format log",
            ErrorKind::RewardStructure => "; choose with --reward-structure NAME",
            _ => "",
        };
        refuse(&format_args!("{error}{remedy}"))
    })
}

impl Loader<'_> {
    pub(super) fn read(
        &self,
        format: InputFormat,
        files: &mut Vec<PathBuf>,
    ) -> Result<Contents, Failure> {
        let path = &self.source.model;
        footprint::check_file(path, format)?;
        let (model, notes) = match format {
            InputFormat::Csv => read_file(path, files, transition_list::read)?,
            InputFormat::Gymnasium => read_file(path, files, gymnasium::read)?,
            InputFormat::Stored => (read_file(path, files, stored::read)?, Vec::new()),
            InputFormat::Prism => self.read_prism(files)?,
            InputFormat::Drn => read_file(path, files, |file| drn::read(file, self.drn_rewards()))?,
            InputFormat::Log => read_file(path, files, log::read)?,
            InputFormat::Maze => return self.read_maze(files).map(Contents::from),
        };
        pass_on(path, &notes, self.observer)?;
        let is_unpaid = || model.table().sparse_rows().rewards.iter().all(|&reward| reward == 0.0);
        if format == InputFormat::Drn && !self.ignores_rewards() && is_unpaid() {
            self.note("all rewards are 0; for the expected number of steps, give --count-steps")?;
        }
        Ok(model.into())
    }

    fn drn_rewards(&self) -> Rewards<'_> {
        match &self.source.reward_structure {
            Some(name) => Rewards::Named(name),
            None if self.ignores_rewards() => Rewards::Ignored,
            None => Rewards::Sole,
        }
    }

    fn read_maze(&self, files: &mut Vec<PathBuf>) -> Result<Maze, Failure> {
        let text =
            read_file(&self.source.model, files, |file| mdp_formats::read_text(file, MAZE_BYTES))?;
        let drawing: Drawing = text.parse().map_err(|error| self.refuse_maze(&error))?;
        footprint::check_drawing(&drawing, &self.source.model)?;
        drawing.into_maze().map_err(|error| self.refuse(error))
    }

    /// A file is read as a maze when nothing else is known of it, so it may not be meant as one.
    fn refuse_maze(&self, error: &MazeError) -> Failure {
        if self.source.format.is_some() {
            return self.refuse(error);
        }
        let extension = self.source.model.extension().unwrap_or_default().to_ascii_lowercase();
        self.refuse(match (extension.to_str().unwrap_or(""), error) {
            ("pomdp" | "pomdpx", _) => "by its name this is a POMDP, and only MDPs and chains can be read".to_owned(),
            ("prism" | "pm" | "nm" | "jani", _) => "this format cannot be read; have PRISM or Storm export the model as .drn, or as .tra, .lab and reward files".to_owned(),
            ("lab" | "sta" | "srew" | "trew" | "rew", _) => "this file goes with a .tra file; give that as the model".to_owned(),
            (_, MazeError::OtherText) => format!("{error}, and its extension names no other format; if it is a transition list, a log, Gymnasium's table, or a .tra or .drn file, give --format csv, log, gymnasium, prism or drn"),
            _ => format!("{error} (read as a maze; for another format, give --format)"),
        })
    }
}
