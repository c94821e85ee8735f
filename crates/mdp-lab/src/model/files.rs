//! Opening a model's files.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use mdp_domains::maze::Maze;
use mdp_formats::{
    Format, Model, Note, ReadError, gymnasium, limits, prism, stored, transition_list,
};

use super::{ModelOptions, PREFIX, Source};
use crate::{Failure, note};

/// Room for the most cells that a maze may have, in its most wordy dialect.
const MAZE_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum InputFormat {
    #[value(alias = "tsv")]
    Csv,
    #[value(alias = "json")]
    Gymnasium,
    #[value(alias = "storm")]
    Prism,
    Stored,
    Maze,
}

impl InputFormat {
    pub(super) fn of(path: &Path) -> Self {
        match Format::of(path) {
            Some(Format::TransitionList) => Self::Csv,
            Some(Format::Gymnasium) => Self::Gymnasium,
            Some(Format::Prism) => Self::Prism,
            Some(Format::Stored) => Self::Stored,
            None => Self::Maze,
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
    reader(file).map_err(|error| refuse(&error))
}

impl ModelOptions {
    pub(super) fn read(
        &self,
        format: InputFormat,
        discount: Option<f64>,
        files: &mut Vec<PathBuf>,
    ) -> Result<Source, Failure> {
        let path = &self.model;
        let (model, notes) = match format {
            InputFormat::Csv => read_file(path, files, transition_list::read)?,
            InputFormat::Gymnasium => read_file(path, files, gymnasium::read)?,
            InputFormat::Stored => (read_file(path, files, stored::read)?, Vec::new()),
            InputFormat::Prism => self.read_prism(discount, files)?,
            InputFormat::Maze => return self.read_maze(files).map(Source::from),
        };
        notes.iter().for_each(|text| note(format_args!("note: {}: {text}", self.name())));
        Ok(model.into())
    }

    fn read_maze(&self, files: &mut Vec<PathBuf>) -> Result<Maze, Failure> {
        let text = read_file(&self.model, files, |file| mdp_formats::read_text(file, MAZE_BYTES))?;
        let hint = if self.format.is_none() {
            " (read as a maze; for another format, give --format)"
        } else {
            ""
        };
        text.parse().map_err(|error| self.refuse(format!("{error}{hint}")))
    }

    fn read_prism(
        &self,
        discount: Option<f64>,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Model, Vec<Note>), Failure> {
        let beside = |extension: &str| {
            let spellings = [extension.to_owned(), extension.to_uppercase()];
            spellings
                .into_iter()
                .map(|spelling| self.model.with_extension(spelling))
                .find(|path| path.is_file())
        };
        let mut reader = read_file(&self.model, files, prism::Reader::new)?
            .allow_negative_rewards(discount != Some(1.0));
        match self.labels.clone().or_else(|| beside("lab")) {
            Some(path) => read_file(&path, files, |file| reader.labels(file))?,
            None => note(format_args!(
                "note: {}: no .lab file is beside it; name one with --labels",
                self.name()
            )),
        }
        let mut rewards = self.rewards.clone();
        if rewards.is_empty() {
            rewards.extend(["srew", "trew"].into_iter().filter_map(beside));
        }
        if rewards.is_empty() {
            note(format_args!(
                "note: {}: no .srew or .trew file is beside it, so all rewards are 0; name one with --rewards",
                self.name()
            ));
        }
        for path in rewards {
            read_file(&path, files, |file| reader.rewards(file))?;
        }
        reader.finish().map_err(|error| self.refuse(error))
    }
}
