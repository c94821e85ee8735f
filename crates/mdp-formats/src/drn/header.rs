//! The lines that start with `@`, up to `@model`.

use super::without_comment;
use crate::error::Quoted;
use crate::lines::Lines;
use crate::number::NO_INTERVALS;
use crate::prism::unsupported;
use crate::{ReadError, limits, numeric_id};

const WANTED: &str =
    "a DRN file has the lines '@type: MDP', '@nr_states' and '@model' before its states";
const NO_PARAMETERS: &str =
    "this model has parameters, which cannot be read; give them values before the export";

/// A count that the header announces, and its line.
pub(super) type Count = (u64, u64);

pub(super) struct Header {
    pub(super) is_chain: bool,
    pub(super) states: Count,
    pub(super) choices: Option<Count>,
    /// The line after `@reward_models`, with its spaces.
    pub(super) structures: String,
}

/// What the lines so far have given.
#[derive(Default)]
struct Parts {
    is_chain: Option<bool>,
    states: Option<Count>,
    choices: Option<Count>,
    structures: String,
}

impl Header {
    pub(super) fn read(lines: &mut Lines<'_>) -> Result<Self, ReadError> {
        let mut parts = Parts::default();
        // The key whose value may stand in the next line. A title above the first key has none.
        let mut open_key: Option<String> = None;
        let mut has_begun = false;
        while lines.advance()? {
            let text = without_comment(lines.text()).trim_end_matches(['\r', '\n']);
            let (key, value) = match text.trim().strip_prefix('@') {
                Some(entry) => {
                    let (key, value) = entry.split_once([':', ' ', '\t']).unwrap_or((entry, ""));
                    (key.to_ascii_lowercase(), value.trim_start_matches([':', ' ', '\t']))
                }
                None if text.trim().is_empty() || !has_begun => continue,
                None => {
                    let stray = || ReadError::malformed(format!("this line has no key; {WANTED}"));
                    (open_key.take().ok_or_else(stray)?, text)
                }
            };
            has_begun = true;
            if key == "model" {
                let (is_chain, states) = parts.is_chain.zip(parts.states).ok_or_else(|| {
                    ReadError::malformed(format!("the header is not complete; {WANTED}"))
                })?;
                let Parts { choices, structures, .. } = parts;
                return Ok(Self { is_chain, states, choices, structures });
            }
            if value.is_empty() {
                open_key = Some(key);
            } else {
                open_key = None;
                parts.set(&key, value, lines.number())?;
            }
        }
        let cause = if has_begun { "the file is cut short" } else { "there is no header" };
        Err(ReadError::malformed(format!("{cause}; {WANTED}")))
    }
}

impl Parts {
    fn set(&mut self, key: &str, value: &str, line: u64) -> Result<(), ReadError> {
        let word = value.trim().to_ascii_lowercase();
        let count = || {
            let count = numeric_id(&word).and_then(|count| u64::try_from(count).ok());
            let message =
                format!("@{key} is {}, which is not a whole number", Quoted(value.trim()));
            count.map(|count| (count, line)).ok_or_else(|| ReadError::malformed(message))
        };
        match (key, word.as_str()) {
            ("type", "mdp" | "dtmc") => self.is_chain = Some(word == "dtmc"),
            ("type", "markov automaton") => return Err(unsupported("ma")),
            ("type", kind) => return Err(unsupported(kind)),
            ("value_type", "double" | "rational") => {}
            ("value_type", kind) if kind.contains("interval") => {
                return Err(ReadError::malformed(NO_INTERVALS));
            }
            ("value_type" | "parameters" | "placeholders", _) => {
                return Err(ReadError::malformed(NO_PARAMETERS));
            }
            ("reward_models", _) => value.clone_into(&mut self.structures),
            ("nr_states", _) if count()?.0 > limits::STATES as u64 => {
                return Err(ReadError::too_large(limits::STATES, "states"));
            }
            ("nr_states", _) => self.states = Some(count()?),
            ("nr_choices", _) => self.choices = Some(count()?),
            _ => {
                let key = Quoted(key);
                return Err(ReadError::malformed(format!("the key {key} is not one of DRN's")));
            }
        }
        Ok(())
    }
}
