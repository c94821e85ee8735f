//! Our binary format, which holds all of a [`Model`] to the bit.
//!
//! Eight bytes of magic number, the format version, and the CRC-32 of the rest, both as
//! little-endian `u32`. The rest is bincode with fixed-width little-endian integers.

use std::io::{self, Read, Write};

use mdp_core::solve::EndlessRuns;
use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use serde::{Deserialize, Serialize};

use crate::lines::Limited;
use crate::{Label, Model, Names, ReadError, limits};

/// The high bit and the line ends show whether the file was mangled as text.
const MAGIC: [u8; 8] = *b"\x89MDPB\r\n\x1a";
const VERSION: u32 = 1;

/// Strings are borrowed and serde grows vectors as their items arrive, so a false length runs into
/// the end of the bytes and allocates nothing to speak of.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    state_names: Vec<&'a str>,
    action_names: Vec<&'a str>,
    /// The state, the action and the number of outcomes.
    choices: Vec<(u32, u32, u32)>,
    /// The next state, the probability and the reward.
    outcomes: Vec<(u32, f64, f64)>,
    done: Vec<bool>,
    starts: Vec<(u32, f64)>,
    labels: Vec<(&'a str, Vec<u32>)>,
    endless_runs_are_infinite: bool,
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_little_endian().with_fixed_int_encoding()
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::malformed(format!(
        "the file is damaged or cut short ({cause}); convert its source again"
    ))
}

/// Reads a stored model, and checks it as any other.
///
/// # Errors
/// If the bytes are of another format or a later version, or are damaged.
pub fn read(mut source: impl Read) -> Result<Model, ReadError> {
    let mut head = Vec::new();
    source.by_ref().take(16).read_to_end(&mut head)?;
    let Some(words) = head.strip_prefix(&MAGIC) else {
        return Err(ReadError::malformed("this is not a stored model: it lacks the magic number"));
    };
    let (&[version, checksum], []) = words.as_chunks() else { return Err(damaged("no header")) };
    let version = u32::from_le_bytes(version);
    if version != VERSION {
        let message = format!(
            "the file has format version {version}, but this program reads version {VERSION}; upgrade it"
        );
        return Err(ReadError::malformed(message));
    }
    let mut bytes = Vec::new();
    Limited::new(source).read_to_end(&mut bytes)?;
    if crc32fast::hash(&bytes) != u32::from_le_bytes(checksum) {
        return Err(damaged("wrong checksum"));
    }
    let (body, length) =
        bincode::serde::borrow_decode_from_slice(&bytes, config()).map_err(damaged)?;
    if length < bytes.len() {
        return Err(damaged("bytes follow the model"));
    }
    model_of(body)
}

fn model_of(body: Body<'_>) -> Result<Model, ReadError> {
    let state_count = body.state_names.len();
    if state_count > limits::STATES {
        return Err(ReadError::too_large(limits::STATES, "states"));
    }
    if body.outcomes.len() > limits::TRANSITIONS {
        return Err(ReadError::too_large(limits::TRANSITIONS, "transitions"));
    }
    let mut builder = MdpBuilder::new(state_count);
    builder.reserve(body.choices.len(), body.outcomes.len());
    let mut rest = &body.outcomes[..];
    for &(state, action, count) in &body.choices {
        let own = rest.split_off(..count as usize).ok_or_else(|| damaged("too few outcomes"))?;
        let outcomes = own.iter().map(|&(next, p, reward)| Outcome::new(StateId(next), p, reward));
        builder.action(StateId(state), ActionId(action), outcomes)?;
    }
    let table =
        builder.build()?.with_starts(body.starts.iter().map(|&(state, p)| (StateId(state), p)))?;
    let flags_fit = body.choices.is_sorted()
        && table.transition_count() == body.outcomes.len()
        && [0, body.outcomes.len()].contains(&body.done.len());
    let labels_fit = body.labels.iter().all(|(name, states)| {
        !name.contains(['"', '\r', '\n'])
            && states.is_sorted_by(|a, b| a < b)
            && states.last().is_none_or(|&last| (last as usize) < state_count)
    });
    if !(flags_fit && labels_fit) {
        return Err(damaged("its parts do not fit together"));
    }

    let mut model =
        Model::new(table, Names::from_iter(body.state_names), Names::from_iter(body.action_names))?;
    let label = |(name, states): (&str, Vec<u32>)| Label {
        name: name.to_owned(),
        states: states.into_iter().map(StateId).collect(),
    };
    model.labels = body.labels.into_iter().map(label).collect();
    if body.endless_runs_are_infinite {
        model.endless_runs = EndlessRuns::Infinite;
    }
    Ok(model.with_done_flags(body.done))
}

/// Writes `model`.
///
/// # Errors
/// If `out` fails.
pub fn write(model: &Model, mut out: impl Write) -> io::Result<()> {
    let table = &model.table;
    let choices = table.states().flat_map(|state| {
        table.choices(state).map(move |choice| (state.0, choice.action.0, choice.next.len() as u32))
    });
    let outcomes =
        model.transitions().map(|t| (t.outcome.next.0, t.outcome.probability, t.outcome.reward));
    let labels = model
        .labels
        .iter()
        .map(|label| (label.name.as_str(), label.states.iter().map(|state| state.0).collect()));
    let body = Body {
        state_names: model.states.iter().collect(),
        action_names: model.actions.iter().collect(),
        choices: choices.collect(),
        outcomes: outcomes.collect(),
        done: model.done.clone(),
        starts: table.starts().iter().map(|&(state, p)| (state.0, p)).collect(),
        labels: labels.collect(),
        endless_runs_are_infinite: model.endless_runs == EndlessRuns::Infinite,
    };
    let bytes = bincode::serde::encode_to_vec(body, config()).map_err(io::Error::other)?;
    out.write_all(&MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    out.write_all(&crc32fast::hash(&bytes).to_le_bytes())?;
    out.write_all(&bytes)?;
    out.flush()
}
