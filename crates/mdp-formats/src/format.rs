//! The formats, and what each cannot hold.

use std::path::Path;

use mdp_core::solve::{EndlessRuns, Objective};

use crate::{Model, Note, prism, transition_list};

/// A file format for models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// See [`transition_list`].
    TransitionList,
    /// See [`gymnasium`](crate::gymnasium).
    Gymnasium,
    /// See [`prism`].
    Prism,
    /// See [`drn`](crate::drn).
    Drn,
    /// See [`stored`](crate::stored).
    Stored,
}

impl Format {
    /// The format that the extension of `path` stands for, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::TransitionList),
            "json" => Some(Self::Gymnasium),
            "tra" => Some(Self::Prism),
            "drn" => Some(Self::Drn),
            "mdpb" => Some(Self::Stored),
            _ => None,
        }
    }

    /// What would be lost or changed by writing `model` in this format and reading it again.
    pub fn losses(self, model: &Model) -> Vec<Note> {
        let mut notes = match self {
            Self::Prism => prism::losses(model, "a .tra file"),
            Self::Drn => prism::losses(model, "a .drn file"),
            Self::TransitionList => transition_list::losses(model),
            Self::Gymnasium | Self::Stored => Vec::new(),
        };
        if let Some(objective) = model.implied_objective {
            let aim = if objective == Objective::Max { "maximum" } else { "minimum" };
            notes.push(Note::warning(format!(
                "the copy lacks the actions with infinite rewards, so only its {aim} is that of the original"
            )));
        }
        if matches!(self, Self::Prism | Self::Drn | Self::Stored) {
            return notes;
        }
        let labels = model.labels.iter().map(|label| label.name.as_str());
        notes.extend(Note::naming("this format cannot hold labels", labels));
        if model.endless_runs == EndlessRuns::Infinite {
            notes.push(Note::warning(
                "values can change: in a .tra or .drn file a run that misses the goal costs infinity, but in \
                 this format it is worth the sum of its rewards",
            ));
        }
        notes
    }
}
