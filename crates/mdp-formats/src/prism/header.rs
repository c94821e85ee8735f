//! The top of a `.tra` file, which tells the kind of model.

use super::words::{self, Words};
use crate::lines::Lines;
use crate::number::NO_INTERVALS;
use crate::{ReadError, limits};

const WANTED: &str = "a .tra file starts with 'mdp' or 'dtmc' (Storm), or with its numbers of states, choices (in an MDP) and transitions (PRISM)";

pub(super) struct Header {
    pub(super) is_chain: bool,
    /// Whether the file says its kind. PRISM writes a CTMC like any chain, but for a comment.
    pub(super) is_declared: bool,
    /// PRISM's counts, or none.
    pub(super) counts: Vec<u64>,
}

/// Whether `words` are the line with which Storm starts a file.
pub(super) fn is_type_line(words: &[&str]) -> bool {
    matches!(words, [word] if word.eq_ignore_ascii_case("mdp") || word.eq_ignore_ascii_case("dtmc"))
}

/// The refusal of a `kind` of model, as PRISM or Storm abbreviate it.
pub(crate) fn unsupported(kind: &str) -> ReadError {
    let cause = match kind {
        "ctmc" => "this is a chain in continuous time (CTMC), whose numbers are rates",
        "ctmdp" | "ma" => "this is a model in continuous time, whose numbers include rates",
        "pomdp" => "this is a POMDP, whose states are hidden behind observations",
        "imdp" | "idtmc" | "ipomdp" => return ReadError::malformed(NO_INTERVALS),
        "smg" | "stpg" | "csg" => "this is a game of several players",
        _ => "this is another kind of model",
    };
    ReadError::malformed(format!(
        "{cause}; only MDPs and chains in discrete time (DTMC) can be read"
    ))
}

pub(super) fn read(lines: &mut Lines<'_>) -> Result<Header, ReadError> {
    let mut is_declared = false;
    while lines.advance()? {
        let text = lines.text().trim().to_ascii_lowercase();
        if let Some(rest) = text.strip_prefix("# transitions (") {
            match rest.split(')').next().unwrap_or(rest) {
                "mdp" | "dtmc" => is_declared = true,
                kind => return Err(unsupported(kind)),
            }
        }
        if words::is_blank_or_comment(&text) {
            continue;
        }
        return match (text.as_str(), Words::of(&text).counts().as_deref()) {
            ("mdp" | "dtmc", _) => {
                Ok(Header { is_chain: text == "dtmc", is_declared: true, counts: Vec::new() })
            }
            ("ctmc" | "ctmdp" | "ma" | "pomdp" | "imdp" | "idtmc" | "smg", _) => {
                Err(unsupported(&text))
            }
            // The fourth count is of observations. A row with no header above it starts with state 0.
            (_, Some(&[1..=u64::MAX, _, _, _])) => Err(unsupported("pomdp")),
            (_, Some(&[states, _] | &[states, _, _])) if states > limits::STATES as u64 => {
                Err(ReadError::too_large(limits::STATES, "states"))
            }
            (_, Some(counts @ ([_, _] | [_, _, _]))) if counts[0] > 0 => {
                Ok(Header { is_chain: counts.len() == 2, is_declared, counts: counts.to_vec() })
            }
            _ => Err(ReadError::malformed(format!("this is not a header; {WANTED}"))),
        };
    }
    Err(ReadError::malformed(format!("the file is empty; {WANTED}")))
}
