//! Replacing files whole or not at all.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use tempfile::TempDir;

/// The folders in which this process is staging files. Creating a file and committing hold the lock,
/// so an interrupt never falls in the middle of either.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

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
/// Dropping it without [`Self::commit`] leaves everything as it was. A file that replaces another
/// gets its permissions.
#[derive(Debug)]
pub struct StagedFiles {
    folder: PathBuf,
    /// Made by the first write, so that work which is killed before then leaves nothing.
    aside: Option<TempDir>,
    names: Vec<OsString>,
    /// All the files get this time of modification, which later shows that they belong together.
    stamp: SystemTime,
}

impl StagedFiles {
    /// Prepares to write into `folder`, which [`Self::commit`] creates if need be.
    ///
    /// # Errors
    /// If the folder cannot be created or written.
    pub fn new(folder: &Path) -> Result<Self, WriteError> {
        let files = Self {
            folder: folder.to_owned(),
            aside: None,
            names: Vec::new(),
            stamp: SystemTime::now(),
        };
        let _no_interrupt = unfinished();
        files.make_aside().map_err(|cause| WriteError { path: folder.to_owned(), cause })?;
        Ok(files)
    }

    /// A new folder on the same file system as the target, so that files can be moved in one step.
    fn make_aside(&self) -> io::Result<TempDir> {
        let existing = self.folder.ancestors().find(|path| path.symlink_metadata().is_ok());
        let made = tempfile::Builder::new()
            .prefix(".unfinished-")
            .tempdir_in(existing.unwrap_or(Path::new(".")));
        // The name of the temporary folder would only confuse.
        made.map_err(|cause| cause.kind().into())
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
            let mut out = BufWriter::new(self.create(name)?);
            contents(&mut out)?;
            let file = out.into_inner()?;
            // A file system that refuses this only keeps `supersedes` from recognising the file.
            let _ = file.set_modified(self.stamp);
            file.sync_all()
        };
        write().map_err(|cause| WriteError { path, cause })?;
        self.names.push(name.to_owned());
        Ok(())
    }

    fn create(&mut self, name: &OsStr) -> io::Result<File> {
        let old = self.folder.join(name).metadata().ok();
        if old.as_ref().is_some_and(Metadata::is_dir) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut unfinished = unfinished();
        let aside = match self.aside.take() {
            Some(aside) => aside,
            None => self.make_aside().inspect(|made| unfinished.push(made.path().to_owned()))?,
        };
        let file = File::create_new(self.aside.insert(aside).path().join(name))?;
        if let Some(old) = old.filter(Metadata::is_file) {
            copy_access(&old, &file)?;
        }
        Ok(file)
    }

    /// Whether the folder's file `name` was written together with one that is about to be replaced,
    /// and has not been changed since.
    pub fn supersedes(&self, name: impl AsRef<OsStr>) -> bool {
        let modified = |name: &OsStr| self.folder.join(name).symlink_metadata()?.modified();
        let Ok(time) = modified(name.as_ref()) else { return false };
        self.names.iter().any(|replaced| modified(replaced).is_ok_and(|other| other == time))
    }

    /// Moves the files into place in the order of their staging, each in one atomic step.
    ///
    /// # Errors
    /// If a file cannot be moved.
    pub fn commit(self) -> Result<(), WriteError> {
        self.commit_and_remove(&[])
    }

    /// Like [`Self::commit`], and then removes the folder's `stale` files.
    ///
    /// # Errors
    /// If a file cannot be moved or removed.
    pub fn commit_and_remove(self, stale: &[&str]) -> Result<(), WriteError> {
        let _no_interrupt = unfinished();
        let failure = |path: PathBuf| move |cause| WriteError { path, cause };
        fs::create_dir_all(&self.folder).map_err(failure(self.folder.clone()))?;
        if let Some(aside) = &self.aside {
            for name in &self.names {
                let path = self.folder.join(name);
                fs::rename(aside.path().join(name), &path).map_err(failure(path))?;
            }
        }
        for path in stale.iter().map(|name| self.folder.join(name)) {
            fs::remove_file(&path).map_err(failure(path))?;
        }
        Ok(())
    }

    /// For a program that is interrupted: removes all that it has staged and not committed, and calls
    /// `exit` while no thread can stage or commit more.
    pub fn discard_all(exit: impl FnOnce()) {
        let unfinished = unfinished();
        for folder in unfinished.iter() {
            // The program is about to end, and could do nothing about a failure.
            let _ = fs::remove_dir_all(folder);
        }
        exit();
    }
}

impl Drop for StagedFiles {
    fn drop(&mut self) {
        if let Some(aside) = self.aside.take() {
            let mut unfinished = unfinished();
            unfinished.retain(|folder| folder != aside.path());
            drop(aside);
        }
    }
}

/// Lets nobody read `new` who could not read the `old` file.
#[cfg(unix)]
fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    // Only the superuser may give a file away. Anyone may give it to a group of their own.
    let keeps_group = fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
        || fchown(new, None, Some(old.gid())).is_ok();
    let mode = old.mode() & if keeps_group { 0o777 } else { 0o707 };
    if new.metadata()?.mode() & 0o777 == mode {
        return Ok(());
    }
    new.set_permissions(fs::Permissions::from_mode(mode))
}

/// Elsewhere, a file gets its access rights from its folder.
#[cfg(not(unix))]
fn copy_access(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
