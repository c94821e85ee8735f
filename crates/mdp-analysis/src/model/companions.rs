//! The files of labels and rewards that lie beside a `.tra` file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use mdp_formats::{Model, Note, prism};

use super::{Loader, Purpose, read_file};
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

/// The files of one reward structure.
#[derive(Default)]
struct Structure {
    /// What their names add to the model's, such as `2` or `time`.
    mark: String,
    /// The name that PRISM writes into them.
    name: Option<String>,
    files: Vec<PathBuf>,
}

/// Groups `files` of rewards by what their names add to the model's.
fn structures(files: impl Iterator<Item = (String, PathBuf)>) -> Vec<Structure> {
    let mut by_mark = BTreeMap::<String, Structure>::new();
    for (added, path) in files {
        let kinds = [".state", ".trans"];
        let mark = kinds.iter().find_map(|kind| added.strip_suffix(kind)).unwrap_or(&added);
        let mark = mark.trim_start_matches(['.', '_', '-']);
        let structure = by_mark.entry(mark.to_owned()).or_default();
        // A file that cannot be read gets its message if it is chosen.
        let name = File::open(&path).ok().and_then(|file| prism::structure_of(file).ok()?);
        structure.name = structure.name.take().or(name);
        mark.clone_into(&mut structure.mark);
        structure.files.push(path);
    }
    by_mark.into_values().collect()
}

/// What `--reward-structure` could name.
fn listed(structures: &[Structure]) -> String {
    let names =
        structures.iter().map(|structure| structure.name.as_ref().unwrap_or(&structure.mark));
    let names =
        Vec::from_iter(names.filter(|name| !name.is_empty()).map(|name| format!("{name:?}")));
    if names.is_empty() { "none with a name".to_owned() } else { names.join(", ") }
}

impl Loader<'_> {
    pub(super) fn read_prism(
        &self,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Model, Vec<Note>), Failure> {
        let mut reader = read_file(&self.source.model, files, prism::Reader::new)?
            .allow_negative_rewards(self.purpose != Purpose::Values { is_plain_total: true });
        match self.source.labels.clone().or_else(|| beside(&self.source.model, "lab")) {
            Some(path) => read_file(&path, files, |file| reader.labels(file))?,
            None => self.note("no .lab file is beside it; name one with --labels")?,
        }
        for path in self.reward_files()? {
            read_file(&path, files, |file| reader.rewards(file))?;
        }
        reader.finish().map_err(|error| self.refuse(error))
    }

    /// The files that `--rewards` names, or else those beside the model, if they leave no choice.
    fn reward_files(&self) -> Result<Vec<PathBuf>, Failure> {
        if !self.source.rewards.is_empty() {
            return Ok(self.source.rewards.clone());
        }
        if self.ignores_rewards() && self.source.reward_structure.is_none() {
            return Ok(Vec::new());
        }
        let own = Vec::from_iter(
            REWARD_EXTENSIONS.iter().filter_map(|it| beside(&self.source.model, it)),
        );
        let others = other_rewards(&self.source.model);
        let all = || {
            structures(own.iter().map(|path| (String::new(), path.clone())).chain(others.clone()))
        };
        if let Some(wanted) = &self.source.reward_structure {
            return self.files_of(wanted, all());
        }
        let (added, others): (BTreeSet<String>, Vec<PathBuf>) = others.iter().cloned().unzip();
        if others.is_empty() {
            if own.is_empty() {
                self.note("no .srew or .trew file is beside it, so all rewards are 0; name one with --rewards, or give --count-steps")?;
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
        } else if are_numbered || self.purpose != Purpose::Structure {
            let known = listed(&all());
            Err(self.refuse(format_args!(
                "these files beside it may hold different reward structures: {names}; choose among {known} with --reward-structure NAME, or name the files of one with --rewards FILE, once for each file"
            )))
        } else {
            self.note(format_args!("all rewards are 0 unless --rewards names some of {names}"))?;
            Ok(own)
        }
    }

    /// The files of the structure whose name is `wanted`, or else whose files are marked so.
    fn files_of(&self, wanted: &str, mut all: Vec<Structure>) -> Result<Vec<PathBuf>, Failure> {
        let named = all.iter().position(|structure| structure.name.as_deref() == Some(wanted));
        match named.or(all.iter().position(|structure| structure.mark == wanted)) {
            Some(place) => Ok(all.swap_remove(place).files),
            None => Err(self.refuse(format_args!(
                "there is no reward structure {wanted:?}; the files beside it have {}",
                listed(&all)
            ))),
        }
    }
}
