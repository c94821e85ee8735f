//! `.lab` files.

use hashbrown::HashMap;
use mdp_core::StateId;

use super::words;
use crate::error::Quoted;
use crate::lines::Lines;
use crate::{Label, ReadError};

const WANTED: &str = "a file of labels starts with '0=\"init\" 1=\"…\"' (PRISM), or with the names between '#DECLARATION' and '#END' (Storm)";

pub(super) fn read(lines: &mut Lines<'_>, state_count: usize) -> Result<Vec<Label>, ReadError> {
    let declared = read_declarations(lines)?.ok_or_else(|| ReadError::malformed(WANTED))?;
    let mut places = HashMap::new();
    let mut names = hashbrown::HashSet::new();
    for (place, (key, name)) in declared.iter().enumerate() {
        if places.insert(key.as_str(), place).is_some() || !names.insert(name) {
            return Err(ReadError::malformed(format!(
                "the label {} or its number is declared twice",
                Quoted(name)
            )));
        }
    }
    let mut labels: Vec<Label> =
        declared.iter().map(|(_, name)| Label { name: name.clone(), states: Vec::new() }).collect();
    while words::advance(lines)? {
        let text = lines.text().trim();
        let (state, keys) = text.split_once([':', ' ', '\t']).unwrap_or((text, ""));
        let state = StateId(words::index(state, "state", state_count)?);
        for key in keys.trim_start_matches([':', ' ']).split_ascii_whitespace() {
            let unknown = || {
                ReadError::malformed(format!(
                    "the label {} is not declared at the top",
                    Quoted(key)
                ))
            };
            labels[*places.get(key).ok_or_else(unknown)?].states.push(state);
        }
    }
    for label in &mut labels {
        label.states.sort_unstable();
        label.states.dedup();
    }
    Ok(labels)
}

/// The word that stands for each label in the rows, and its name.
fn read_declarations(lines: &mut Lines<'_>) -> Result<Option<Vec<(String, String)>>, ReadError> {
    while lines.advance()? {
        let text = lines.text().trim();
        if text.eq_ignore_ascii_case("#DECLARATION") {
            return read_storm_declarations(lines);
        }
        if !words::is_blank_or_comment(text) {
            let pieces: Vec<&str> = text.split('"').collect();
            let (pairs, [""]) = pieces.as_chunks() else { return Ok(None) };
            let declaration = |[key, name]: &[&str; 2]| {
                Some((key.trim().strip_suffix('=')?.trim().to_owned(), (*name).to_owned()))
            };
            return Ok(pairs.iter().map(declaration).collect());
        }
    }
    Ok(None)
}

fn read_storm_declarations(
    lines: &mut Lines<'_>,
) -> Result<Option<Vec<(String, String)>>, ReadError> {
    let mut declared = Vec::new();
    while lines.advance()? {
        if lines.text().trim().eq_ignore_ascii_case("#END") {
            return Ok(Some(declared));
        }
        declared.extend(
            lines
                .text()
                .split_ascii_whitespace()
                .map(|name| (name.to_owned(), name.replace('"', ""))),
        );
    }
    Ok(None)
}
