//! Replacing files whole or not at all.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::Figure;

/// A file or folder could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    /// Where the result was to go.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

/// Files that are written aside, and moved into their folder only once all are complete.
///
/// Dropping it without [`Self::commit`] leaves the folder's files as they were.
#[derive(Debug)]
pub struct StagedFiles {
    folder: PathBuf,
    aside: TempDir,
    names: Vec<OsString>,
}

impl StagedFiles {
    /// Prepares to write into `folder`, creating it if need be.
    ///
    /// # Errors
    /// If the folder cannot be created or written.
    pub fn new(folder: &Path) -> Result<Self, WriteError> {
        let aside = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(".unfinished-").tempdir_in(folder))
            // The name of the temporary folder would only confuse.
            .map_err(|cause| WriteError { path: folder.to_owned(), cause: cause.kind().into() })?;
        Ok(Self { folder: folder.to_owned(), aside, names: Vec::new() })
    }

    /// Stages the file `name`, with whatever `contents` writes.
    ///
    /// # Errors
    /// If writing fails, or a folder has that name.
    pub fn write(
        &mut self,
        name: impl AsRef<OsStr>,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        let name = name.as_ref();
        let path = self.folder.join(name);
        let write = || {
            if path.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut file = BufWriter::new(File::create_new(self.aside.path().join(name))?);
            contents(&mut file)?;
            file.into_inner()?.sync_all()
        };
        write().map_err(|cause| WriteError { path: path.clone(), cause })?;
        self.names.push(name.to_owned());
        Ok(())
    }

    /// Stages a figure as `ID.svg`, and its data as `ID.csv`.
    ///
    /// # Errors
    /// As [`Self::write`].
    pub fn write_figure(&mut self, figure: &Figure) -> Result<(), WriteError> {
        self.write(format!("{}.svg", figure.id), |out| out.write_all(figure.svg.as_bytes()))?;
        self.write(format!("{}.csv", figure.id), |out| figure.data.write_csv(out))
    }

    /// Moves the files into place in the order of their staging, each in one atomic step.
    ///
    /// # Errors
    /// If a file cannot be moved.
    pub fn commit(self) -> Result<(), WriteError> {
        self.names.iter().try_for_each(|name| {
            let path = self.folder.join(name);
            fs::rename(self.aside.path().join(name), &path)
                .map_err(|cause| WriteError { path, cause })
        })
    }
}
