//! Writing files without harm to the input.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mdp_core::observe::{Observer, note};
use mdp_report::StagedFiles;

use crate::{Answer, Failure, Loaded};

/// A picture in SVG, or a whole page in HTML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The name of its file, such as `values.svg`.
    pub name: String,
    /// What the file would hold.
    pub text: String,
}

/// Files that appear together once all are complete, and never in place of an input.
#[derive(Debug)]
pub struct Folder<'a> {
    path: PathBuf,
    /// `None` if only the pictures are wanted, and in memory.
    staged: Option<StagedFiles>,
    pictures: Vec<Picture>,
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
        let place = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let staged = StagedFiles::new(place)
            .map_err(|error| Failure::input(format!("{error}; choose another place")))?;
        Ok(Self {
            path: path.to_owned(),
            staged: Some(staged),
            inputs: &loaded.files,
            ..Self::in_memory()
        })
    }

    fn in_memory() -> Self {
        Self {
            path: PathBuf::new(),
            staged: None,
            pictures: Vec::new(),
            inputs: &[],
            written: Vec::new(),
            optional: &[],
            remarks: Vec::new(),
        }
    }

    /// The pictures and pages of an `answer`. Its tables are not made, and no file is touched.
    ///
    /// # Errors
    /// If one cannot be drawn.
    pub fn pictures_of(answer: &impl Answer) -> Result<Vec<Picture>, Failure> {
        let mut folder = Self::in_memory();
        answer.write(&mut folder)?;
        Ok(folder.pictures)
    }

    /// Whether tables are written, and not only pictures kept.
    pub(crate) fn takes_tables(&self) -> bool {
        self.staged.is_some()
    }

    /// Names the files that an earlier run of this command may have written, and this one may not.
    pub(crate) fn may_hold(&mut self, names: &'static [&'static str]) {
        self.optional = names;
    }

    /// Adds a warning about one of the files, to be given when they are committed.
    pub(crate) fn warn(&mut self, warning: String) {
        self.remarks.push(format!("warning: {warning}"));
    }

    /// Adds a note about one of the files, to be given when they are committed.
    pub(crate) fn note(&mut self, note: String) {
        self.remarks.push(format!("note: {note}"));
    }

    pub(crate) fn write(
        &mut self,
        name: impl AsRef<OsStr>,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let path = self.path.join(name.as_ref());
        let Some(staged) = &mut self.staged else {
            if path.extension().is_some_and(|it| it == "svg" || it == "html") {
                let mut bytes = Vec::new();
                contents(&mut bytes).map_err(Failure::other)?;
                let text = String::from_utf8(bytes).map_err(Failure::other)?;
                self.pictures.push(Picture { name: path.display().to_string(), text });
            }
            return Ok(());
        };
        let refuse = |cause| {
            Failure::input(format!(
                "{} is {cause}; choose another place for the output",
                path.display()
            ))
        };
        if is_among(&path, self.inputs) {
            return Err(refuse("an input, and would be overwritten"));
        }
        if path.is_dir() {
            return Err(refuse("a folder"));
        }
        staged.write(name, contents).map_err(Failure::other)?;
        self.written.push(path);
        Ok(())
    }

    pub(crate) fn write_text(&mut self, name: &str, text: &str) -> Result<(), Failure> {
        self.write(name, |out| out.write_all(text.as_bytes()))
    }

    /// Puts the files in place, removes what is left of the results that they replace, and gives
    /// their paths.
    ///
    /// # Errors
    /// If a file cannot be moved or removed.
    pub fn commit(mut self, observer: &dyn Observer) -> Result<Vec<String>, Failure> {
        for remark in &self.remarks {
            note(observer, format_args!("{remark}"))?;
        }
        let Some(staged) = self.staged.take() else { return Ok(Vec::new()) };
        let mut stale = Vec::new();
        for &name in self.optional {
            let path = self.path.join(name);
            if !path.exists() || self.written.contains(&path) || is_among(&path, self.inputs) {
                continue;
            }
            if staged.supersedes(name) {
                stale.push(name);
            } else {
                let kept = "is not of this run; it is kept, since it may be yours";
                note(observer, format_args!("note: {} {kept}", path.display()))?;
            }
        }
        staged.commit_and_remove(&stale).map_err(Failure::other)?;
        Ok(self.written.iter().map(|path| path.display().to_string()).collect())
    }
}

/// Whether `path` is one of the `files`, under any name.
fn is_among(path: &Path, files: &[PathBuf]) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == real))
}
