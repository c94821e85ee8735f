//! Streams the JSON into rows, so that no tree of it is ever held.

use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use crate::error::Quoted;
use crate::names::Interner;
use crate::rows::{Row, Rows};
use crate::spelling::LARGEST_ID;
use crate::{ReadError, number};

pub(super) const ONE_MODEL: &str = "if the file holds several models, give each its own";

#[derive(Default)]
pub(super) struct Document {
    pub(super) states: Interner,
    pub(super) actions: Interner,
    pub(super) rows: Rows,
    /// By id, whether a state has had its entry in the table.
    pub(super) listed: Vec<bool>,
    pub(super) start: Option<Vec<f64>>,
    pub(super) state_names: Option<Vec<String>>,
    pub(super) action_names: Option<Vec<String>>,
    /// The keys beside the table that mean nothing to us.
    pub(super) unread: Vec<String>,
    /// The error that stopped the parser, if it was ours: serde can carry only its text.
    pub(super) fault: Option<ReadError>,
    /// The state and action being read.
    choice: Option<(u32, u32)>,
    /// By id, the last state that offered an action.
    offered_by: Vec<Option<u32>>,
    /// By number, the ids of next states, so that few outcomes need to spell a name and look it up.
    next_ids: Vec<Option<u32>>,
}

impl Document {
    /// Names the state and action that were being read.
    pub(super) fn locate(&self, error: ReadError) -> ReadError {
        let Some((state, action)) = self.choice else { return error };
        error.in_choice(&self.states.names[state as usize], &self.actions.names[action as usize])
    }

    fn fail<E: de::Error>(&mut self, fault: ReadError) -> E {
        self.fault = Some(fault);
        E::custom("")
    }

    /// Starts on the entry `number` of the table, or of a state, and gives the level inside it.
    fn enter(&mut self, level: Level, number: f64) -> Result<Level, ReadError> {
        if let Level::State(state) = level {
            let action = self.actions.id(&name_of(number, "action")?)?;
            self.choice = Some((state, action));
            self.offered_by.resize(self.actions.names.len(), None);
            if self.offered_by[action as usize].replace(state) == Some(state) {
                return Err(ReadError::malformed("the action is listed twice; keep one entry"));
            }
            return Ok(Level::Action(state, action));
        }
        let state = self.states.id(&name_of(number, "state")?)?;
        self.listed.resize(self.states.names.len(), false);
        if std::mem::replace(&mut self.listed[state as usize], true) {
            return Err(ReadError::malformed(format!(
                "state {number} is listed twice; keep one entry"
            )));
        }
        Ok(Level::State(state))
    }

    fn next_id(&mut self, number: f64) -> Result<u32, ReadError> {
        let index = number as usize;
        if let Some(&Some(id)) = self.next_ids.get(index).filter(|_| index as f64 == number) {
            return Ok(id);
        }
        let id = self.states.id(&name_of(number, "next state")?)?;
        // The cache grows only with the rows, so that one huge number cannot force a huge allocation.
        if index <= self.rows.len() {
            self.next_ids.resize(self.next_ids.len().max(index + 1), None);
            self.next_ids[index] = Some(id);
        }
        Ok(id)
    }

    fn push(&mut self, state: u32, action: u32, outcome: Listed) -> Result<(), ReadError> {
        let Listed([probability, next, reward, done]) = outcome;
        if done != 0.0 && done != 1.0 {
            return Err(ReadError::malformed(format!("done is {done}; write true or false")));
        }
        if !probability.is_finite() || reward.is_nan() {
            let message = "the probability must be a finite number, and the reward a number";
            return Err(ReadError::malformed(message));
        }
        let next = if next.is_nan() { NO_STATE } else { next };
        // Nothing follows done, so it needs no next state.
        let is_last = done == 1.0 && next == NO_STATE;
        let next = if is_last { state } else { self.next_id(next)? };
        let row = Row { state, action, next, done: done == 1.0, probability, reward, line: 0 };
        self.rows.push(row)
    }
}

fn name_of(number: f64, what: &str) -> Result<String, ReadError> {
    if number.fract() == 0.0 && (0.0..LARGEST_ID).contains(&number) {
        return Ok((number as u64).to_string());
    }
    Err(ReadError::malformed(format!(
        "the {what} {number:?} is not a whole number from 0; an outcome is {OUTCOME}"
    )))
}

/// A number, or the text that Python makes of a number or truth value, such as `np.int64(4)`.
fn number_in(text: &str) -> Option<f64> {
    let bare = text.trim().trim_start_matches("np.");
    let inner = bare
        .split_once('(')
        .filter(|(kind, _)| ["int", "uint", "float"].iter().any(|k| kind.starts_with(k)));
    match inner.and_then(|(_, inner)| inner.strip_suffix(')')).unwrap_or(bare) {
        "True" | "True_" | "true" => Some(1.0),
        "False" | "False_" | "false" => Some(0.0),
        digits => number::plain(digits).or_else(|| number::infinity(digits)),
    }
}

struct Scalar(f64);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(0.0))
    }
}

impl Visitor<'_> for Scalar {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    /// `null` is no number. Only an outcome's next state may be it.
    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self(f64::NAN))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Self, E> {
        Ok(Self(u8::from(truth).into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        if text == "P" {
            return Err(E::custom(format!("\"P\" is inside the table; {ONE_MODEL}")));
        }
        number_in(text)
            .map(Self)
            .ok_or_else(|| E::custom(format!("{} is not a finite number", Quoted(text))))
    }
}

const OUTCOME: &str = "[probability, next_state, reward, done]";

/// What tables give as the next state of a `done` outcome that has none. `null` stands for it too.
const NO_STATE: f64 = -1.0;

/// An outcome as the table lists it.
struct Listed([f64; 4]);

impl<'de> Deserialize<'de> for Listed {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_seq(Self([0.0; 4]))
    }
}

impl<'de> Visitor<'de> for Listed {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(OUTCOME)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        let mut count = 0;
        while let Some(Scalar(number)) = list.next_element()? {
            self.0[count.min(3)] = number;
            count += 1;
        }
        if count == 4 { Ok(self) } else { Err(de::Error::invalid_length(count, &self)) }
    }
}

/// What an object or a list stands for.
#[derive(Clone, Copy)]
enum Level {
    Table,
    State(u32),
    Action(u32, u32),
}

struct Entries<'a>(&'a mut Document, Level);

impl<'de> DeserializeSeed<'de> for Entries<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.1 {
            Level::Action(..) => json.deserialize_seq(self),
            Level::Table | Level::State(_) => json.deserialize_any(self),
        }
    }
}

/// An entry of a list, which is entered only once it is known to exist.
struct Entry<'a>(&'a mut Document, Level, f64);

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Self(document, level, number) = self;
        let inside = document.enter(level, number).map_err(|fault| document.fail(fault))?;
        Entries(document, inside).deserialize(json)
    }
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Level::Table => f.write_str("the states, as in env.unwrapped.P"),
            Level::State(_) => f.write_str("the actions of a state"),
            Level::Action(..) => write!(f, "a list of {OUTCOME}"),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Scalar(number)) = map.next_key()? {
            map.next_value_seed(Entry(self.0, self.1, number))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self(document, level) = self;
        let Level::Action(state, action) = level else {
            let mut number = 0.0;
            while list.next_element_seed(Entry(document, level, number))?.is_some() {
                number += 1.0;
            }
            return Ok(());
        };
        let before = document.rows.len();
        while let Some(outcome) = list.next_element()? {
            document.push(state, action, outcome).map_err(|fault| document.fail(fault))?;
        }
        if document.rows.len() == before {
            // An outcome that cannot happen marks the action as absent.
            let nothing = Listed([0.0, NO_STATE, 0.0, 1.0]);
            document.push(state, action, nothing).map_err(|fault| document.fail(fault))?;
        }
        document.choice = None;
        Ok(())
    }
}

/// The whole file: the table itself, or an object that holds it.
pub(super) struct Top<'a>(pub(super) &'a mut Document);

impl<'de> Visitor<'de> for Top<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("env.unwrapped.P, bare or as {\"P\": …}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        Entries(self.0, Level::Table).visit_seq(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let document = self.0;
        let mut is_wrapped = false;
        while let Some(key) = map.next_key::<String>()? {
            match key.trim().to_ascii_lowercase().as_str() {
                "p" if is_wrapped => {
                    let message = format!("there is a second \"P\"; {ONE_MODEL}");
                    return Err(document.fail(ReadError::malformed(message)));
                }
                "p" => {
                    is_wrapped = true;
                    map.next_value_seed(Entries(document, Level::Table))?;
                }
                "start" => {
                    let start: Option<Vec<Scalar>> = map.next_value()?;
                    document.start =
                        start.map(|list| list.into_iter().map(|Scalar(p)| p).collect());
                }
                "state_names" => document.state_names = map.next_value()?,
                "action_names" => document.action_names = map.next_value()?,
                _ => match number_in(&key) {
                    Some(number) => map.next_value_seed(Entry(document, Level::Table, number))?,
                    None => {
                        map.next_value::<IgnoredAny>()?;
                        document.unread.push(key);
                    }
                },
            }
        }
        // In a bare table, to pass over a key would be to drop a state.
        let Some(key) = document.unread.first().filter(|_| !is_wrapped) else { return Ok(()) };
        let message = format!(
            "the key {} is neither \"P\" nor the number of a state; the file must hold env.unwrapped.P, and {ONE_MODEL}",
            Quoted(key)
        );
        Err(document.fail(ReadError::malformed(message)))
    }
}
