//! Writing files without harm to the input.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mdp_report::StagedFiles;

use crate::Failure;

/// The options for the results of a command on a model.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct OutputOptions {
    /// Print the whole result as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Write tables and, for a maze, pictures into DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl OutputOptions {
    /// The folder of `--out`, if any. Open it before long work, so that a wrong one is found at once.
    pub(crate) fn folder<'a>(&self, inputs: &'a [PathBuf]) -> Result<Option<Folder<'a>>, Failure> {
        self.out.as_deref().map(|path| Folder::new(path, inputs)).transpose()
    }
}

/// Files that appear together once all are complete, and never in place of an input.
#[derive(Debug)]
pub(crate) struct Folder<'a> {
    path: PathBuf,
    staged: StagedFiles,
    inputs: &'a [PathBuf],
    written: Vec<PathBuf>,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self, Failure> {
        let staged =
            StagedFiles::new(if path.as_os_str().is_empty() { Path::new(".") } else { path })
                .map_err(|error| Failure::input(format!("{error}; choose another place")))?;
        Ok(Self { path: path.to_owned(), staged, inputs, written: Vec::new() })
    }

    pub(crate) fn write(
        &mut self,
        name: impl AsRef<OsStr>,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let path = self.path.join(name.as_ref());
        let refuse = |cause| {
            Failure::input(format!(
                "{} is {cause}; choose another place for the output",
                path.display()
            ))
        };
        let is_input = |real: PathBuf| {
            self.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
        };
        if path.canonicalize().is_ok_and(is_input) {
            return Err(refuse("an input, and would be overwritten"));
        }
        if path.is_dir() {
            return Err(refuse("a folder"));
        }
        self.staged.write(name, contents).map_err(Failure::other)?;
        self.written.push(path);
        Ok(())
    }

    /// Puts the files in place, and gives their paths.
    pub(crate) fn commit(self) -> Result<Vec<String>, Failure> {
        self.staged.commit().map_err(Failure::other)?;
        Ok(self.written.iter().map(|path| path.display().to_string()).collect())
    }
}
