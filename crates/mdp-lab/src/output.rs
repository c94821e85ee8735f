//! Writing files without harm to the input.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mdp_report::StagedFiles;

use crate::{Failure, interrupt, note};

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
    /// The files that the command writes only for some models or options.
    optional: &'static [&'static str],
}

impl<'a> Folder<'a> {
    pub(crate) fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self, Failure> {
        let staged =
            StagedFiles::new(if path.as_os_str().is_empty() { Path::new(".") } else { path })
                .map_err(|error| Failure::input(format!("{error}; choose another place")))?;
        Ok(Self { path: path.to_owned(), staged, inputs, written: Vec::new(), optional: &[] })
    }

    /// Names the files that an earlier run of this command may have written, and this one may not.
    pub(crate) fn may_hold(&mut self, names: &'static [&'static str]) {
        self.optional = names;
    }

    fn is_input(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        self.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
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
        if self.is_input(&path) {
            return Err(refuse("an input, and would be overwritten"));
        }
        if path.is_dir() {
            return Err(refuse("a folder"));
        }
        interrupt::clean_up_on_signals();
        self.staged.write(name, contents).map_err(Failure::other)?;
        self.written.push(path);
        Ok(())
    }

    /// Puts the files in place, removes what is left of the results that they replace, and gives
    /// their paths.
    pub(crate) fn commit(self) -> Result<Vec<String>, Failure> {
        let mut stale = Vec::new();
        for &name in self.optional {
            let path = self.path.join(name);
            if !path.exists() || self.written.contains(&path) || self.is_input(&path) {
                continue;
            }
            if self.staged.supersedes(name) {
                stale.push(name);
            } else {
                note(format_args!(
                    "note: {} is not of this run; it is kept, since it may be yours",
                    path.display()
                ));
            }
        }
        self.staged.commit_and_remove(&stale).map_err(Failure::other)?;
        Ok(self.written.iter().map(|path| path.display().to_string()).collect())
    }
}
