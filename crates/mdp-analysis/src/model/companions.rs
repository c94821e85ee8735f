//! The files of labels and rewards that lie beside a `.tra` file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mdp_formats::{Model, Note, prism};

use super::{Loader, read_file};
use crate::Failure;

const REWARD_EXTENSIONS: [&str; 2] = ["srew", "trew"];

/// The file that differs from `path` only in having `extension`, in either letter case.
fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    let spellings = [extension.to_owned(), extension.to_uppercase()];
    spellings.into_iter().map(|spelling| path.with_extension(spelling)).find(|path| path.is_file())
}

/// The files of rewards whose names add something to that of the model, with what they add.
///
/// PRISM numbers its reward structures, as in `m1.srew`. People write `m_time.srew`, and
/// Storm's users `m.time.state.rew`.
fn other_rewards(model: &Path) -> Vec<(String, PathBuf)> {
    let stem = model.file_stem().unwrap_or_default().to_string_lossy();
    let Ok(entries) = Path::new(".").join(model).with_file_name("").read_dir() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for name in entries.flatten().map(|entry| entry.file_name()) {
        let text = name.to_string_lossy();
        let path = model.with_file_name(&name);
        let Some((added, extension)) = text.strip_prefix(&*stem).and_then(|it| it.rsplit_once('.'))
        else {
            continue;
        };
        let extension = extension.to_ascii_lowercase();
        let is_ours = if added.is_empty() {
            extension == "rew"
        } else {
            // `m1.srew` beside `m1.tra` belongs to another model.
            (is_number(added) || added.starts_with(['.', '_', '-']))
                && (extension == "rew" || REWARD_EXTENSIONS.contains(&&*extension))
                && beside(&path, "tra").is_none()
        };
        if is_ours {
            found.push((added.to_owned(), path));
        }
    }
    found.sort();
    found
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
}

impl Loader<'_> {
    pub(super) fn read_prism(
        &self,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Model, Vec<Note>), Failure> {
        let mut reader = read_file(&self.source.model, files, prism::Reader::new)?
            .allow_negative_rewards(self.discount != Some(1.0));
        match self.source.labels.clone().or_else(|| beside(&self.source.model, "lab")) {
            Some(path) => read_file(&path, files, |file| reader.labels(file))?,
            None => self.note("no .lab file is beside it; name one with --labels")?,
        }
        for path in self.reward_files(self.discount.is_some())? {
            read_file(&path, files, |file| reader.rewards(file))?;
        }
        reader.finish().map_err(|error| self.refuse(error))
    }

    /// The files that `--rewards` names, or else those beside the model, if they leave no choice.
    fn reward_files(&self, needs_values: bool) -> Result<Vec<PathBuf>, Failure> {
        if !self.source.rewards.is_empty() {
            return Ok(self.source.rewards.clone());
        }
        let own = Vec::from_iter(
            REWARD_EXTENSIONS.iter().filter_map(|it| beside(&self.source.model, it)),
        );
        let (added, others): (BTreeSet<String>, Vec<PathBuf>) =
            other_rewards(&self.source.model).into_iter().unzip();
        if others.is_empty() {
            if own.is_empty() {
                self.note("no .srew or .trew file is beside it, so all rewards are 0; name one with --rewards")?;
            }
            return Ok(own);
        }
        let names = Vec::from_iter(others.iter().map(|path| format!("{path:?}"))).join(", ");
        let are_numbered = added.iter().all(|it| is_number(it));
        if !own.is_empty() {
            self.note(format_args!(
                "these files are not read unless --rewards names them: {names}"
            ))?;
            Ok(own)
        } else if are_numbered && added.len() == 1 {
            self.note(format_args!("the rewards are read from {names}"))?;
            Ok(others)
        } else if are_numbered || needs_values {
            Err(self.refuse(format_args!(
                "these files beside it may hold different reward structures: {names}; name those of one with --rewards FILE, once for each file"
            )))
        } else {
            self.note(format_args!("all rewards are 0 unless --rewards names some of {names}"))?;
            Ok(own)
        }
    }
}
