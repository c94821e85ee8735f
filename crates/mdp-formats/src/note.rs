//! What a user should know although nothing failed.

use std::fmt;

use crate::error::Quoted;

/// How many names a note spells out.
const NAMES_SHOWN: usize = 20;

/// Something that a reader assumed, or that a writer cannot keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    message: String,
    changes_values: bool,
}

impl Note {
    /// Whether the model that is written may solve to other values than the original.
    pub fn changes_values(&self) -> bool {
        self.changes_values
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), changes_values: false }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { message: message.into(), changes_values: true }
    }

    /// The `message` followed by the `names`, unless there are none.
    pub(crate) fn naming<'a>(message: &str, names: impl Iterator<Item = &'a str>) -> Option<Self> {
        Some(Self::new(format!("{message}: {}", listed(names)?)))
    }
}

/// The first of the `names` in quotes, and how many more there are, unless there are none.
pub(crate) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let shown: Vec<String> =
        names.by_ref().take(NAMES_SHOWN).map(|name| Quoted(name).to_string()).collect();
    let more = match names.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!shown.is_empty()).then(|| shown.join(", ") + &more)
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
