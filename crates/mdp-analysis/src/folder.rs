//! Writing files without harm to the input.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mdp_core::observe::{Observer, note};
use mdp_report::StagedFiles;

use crate::{Failure, Loaded};

/// Files that appear together once all are complete, and never in place of an input.
#[derive(Debug)]
pub struct Folder<'a> {
    path: PathBuf,
    staged: StagedFiles,
    inputs: &'a [PathBuf],
    written: Vec<PathBuf>,
    /// The files that the command writes only for some models or options.
    optional: &'static [&'static str],
    remarks: Vec<String>,
}

impl<'a> Folder<'a> {
    /// Prepares to write results for `loaded` into `path`. Do so before long work, so that a wrong
    /// folder is found at once.
    ///
    /// # Errors
    /// If the folder cannot be created or written.
    pub fn new(path: &Path, loaded: &'a Loaded) -> Result<Self, Failure> {
        let staged =
            StagedFiles::new(if path.as_os_str().is_empty() { Path::new(".") } else { path })
                .map_err(|error| Failure::input(format!("{error}; choose another place")))?;
        Ok(Self {
            path: path.to_owned(),
            staged,
            inputs: &loaded.files,
            written: Vec::new(),
            optional: &[],
            remarks: Vec::new(),
        })
    }

    /// Names the files that an earlier run of this command may have written, and this one may not.
    pub(crate) fn may_hold(&mut self, names: &'static [&'static str]) {
        self.optional = names;
    }

    /// Adds a warning about one of the files, to be given when they are committed.
    pub(crate) fn warn(&mut self, warning: String) {
        self.remarks.push(format!("warning: {warning}"));
    }

    /// Adds a note of the same kind.
    pub(crate) fn note(&mut self, note: String) {
        self.remarks.push(format!("note: {note}"));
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
        self.staged.write(name, contents).map_err(Failure::other)?;
        self.written.push(path);
        Ok(())
    }

    /// Puts the files in place, removes what is left of the results that they replace, and gives
    /// their paths.
    ///
    /// # Errors
    /// If a file cannot be moved or removed.
    pub fn commit(self, observer: &dyn Observer) -> Result<Vec<String>, Failure> {
        for remark in &self.remarks {
            note(observer, format_args!("{remark}"))?;
        }
        let mut stale = Vec::new();
        for &name in self.optional {
            let path = self.path.join(name);
            if !path.exists() || self.written.contains(&path) || self.is_input(&path) {
                continue;
            }
            if self.staged.supersedes(name) {
                stale.push(name);
            } else {
                note(
                    observer,
                    format_args!(
                        "note: {} is not of this run; it is kept, since it may be yours",
                        path.display()
                    ),
                )?;
            }
        }
        self.staged.commit_and_remove(&stale).map_err(Failure::other)?;
        Ok(self.written.iter().map(|path| path.display().to_string()).collect())
    }
}
