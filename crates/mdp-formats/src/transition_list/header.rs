//! Finding the header, and the columns that it names.

use super::record::Record;
use crate::error::Quoted;
use crate::lines::Lines;
use crate::note::listed;
use crate::number::NO_INTERVALS;
use crate::{Note, ReadError};

/// How far down a title may push the header.
const LINES_SEARCHED: u64 = 1000;
const WANTED: &str = "the header must name the columns state, action, next_state, probability and \
                      reward, with commas, tabs or semicolons between them";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    State,
    Action,
    NextState,
    Probability,
    Reward,
    Done,
    Escaped,
}

/// The names of the columns, in their order. The first five are usual, but a chain needs no action.
pub(super) const NAMES: [&str; 7] =
    ["state", "action", "next_state", "probability", "reward", "done", "apostrophe_added"];
pub(super) const USUAL: usize = 5;

/// What other tools call `done`. One of these stands for it where no column has that name.
const DONE_SYNONYMS: [&str; 7] =
    ["terminated", "terminal", "isdone", "isterminated", "isterminal", "dones", "terminals"];

/// A column's name without its case and punctuation.
fn letters(name: &str) -> String {
    let kept = name.chars().filter(|c| !(c.is_whitespace() || "_-.#\"\u{feff}".contains(*c)));
    kept.collect::<String>().to_ascii_lowercase()
}

impl Column {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match letters(name).as_str() {
            "state" | "idstatefrom" => Self::State,
            "action" | "idaction" => Self::Action,
            "nextstate" | "idstateto" => Self::NextState,
            "probability" => Self::Probability,
            "reward" => Self::Reward,
            "done" => Self::Done,
            "apostropheadded" => Self::Escaped,
            _ => return None,
        })
    }
}

pub(super) struct Header {
    pub(super) separator: u8,
    pub(super) width: usize,
    places: [Option<usize>; NAMES.len()],
    repeated: Option<Column>,
    /// The heading of the column that stands for `done` under another name.
    done_synonym: Option<String>,
    /// The headings of the columns that are passed over.
    unread: Vec<String>,
}

impl Header {
    /// Reads up to and including the header.
    pub(super) fn find(lines: &mut Lines<'_>) -> Result<Self, ReadError> {
        let mut nearest: Option<(Self, u64)> = None;
        let mut is_empty = true;
        while lines.number() < LINES_SEARCHED && lines.advance()? {
            is_empty &= lines.text().trim().is_empty();
            for header in b",\t;".iter().filter_map(|&separator| Self::of(lines.text(), separator))
            {
                if header.missing().next().is_none() {
                    let Some(column) = header.repeated else { return Ok(header) };
                    let message = format!(
                        "two columns stand for {}; remove or rename one",
                        NAMES[column as usize]
                    );
                    return Err(ReadError::malformed(message).at(lines.number()));
                }
                if header.found() > nearest.as_ref().map_or(0, |(near, _)| near.found()) {
                    nearest = Some((header, lines.number()));
                }
            }
        }
        Err(match nearest {
            Some((header, line)) => {
                let missing = header.missing().collect::<Vec<_>>().join(" or ");
                let advice = header.other_kind().unwrap_or_else(|| WANTED.to_owned());
                ReadError::malformed(format!("there is no column {missing}; {advice}")).at(line)
            }
            None if is_empty => ReadError::malformed(format!("the file is empty; {WANTED}")),
            None => ReadError::malformed(format!("there is no header; {WANTED}")),
        })
    }

    fn of(line: &str, separator: u8) -> Option<Self> {
        let mut record = Record::default();
        record.extend(line, separator).ok().filter(|()| !record.is_in_quotes())?;
        let mut header = Self {
            separator,
            width: 0,
            places: [None; NAMES.len()],
            repeated: None,
            done_synonym: None,
            unread: Vec::new(),
        };
        let has_done = record.fields().any(|name| Column::named(name) == Some(Column::Done));
        for (place, name) in record.fields().enumerate() {
            header.width += 1;
            let mut column = Column::named(name);
            if !has_done && DONE_SYNONYMS.contains(&letters(name).as_str()) {
                (column, header.done_synonym) = (Some(Column::Done), Some(name.to_owned()));
            }
            match column {
                Some(column) if header.places[column as usize].replace(place).is_some() => {
                    header.repeated = Some(column);
                }
                None if !name.is_empty() => header.unread.push(name.to_owned()),
                _ => {}
            }
        }
        Some(header)
    }

    /// What to call `column` in a message.
    pub(super) fn name(&self, column: Column) -> &str {
        let synonym = self.done_synonym.as_deref().filter(|_| column == Column::Done);
        synonym.unwrap_or(NAMES[column as usize])
    }

    /// Names every column that is not taken at its word, since any might have changed the values.
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let synonym = self.done_synonym.iter().map(|name| {
            Note::new(format!(
                "the column {} is read as done: nothing follows such a row",
                Quoted(name)
            ))
        });
        let unread = self.unread.iter().map(String::as_str);
        let chain = (!self.has(Column::Action))
            .then(|| Note::new("there is no column action, so the model is read as a chain"));
        synonym.chain(chain).chain(Note::naming("these columns are passed over", unread))
    }

    /// Says what the file holds, if a column shows it to be another kind of model.
    fn other_kind(&self) -> Option<String> {
        self.unread.iter().find_map(|heading| {
            let name = letters(heading);
            let is_bound = ["lower", "upper", "low", "high", "min", "max"].iter().any(|bound| {
                let rest = name.strip_prefix(bound).or(name.strip_suffix(bound));
                rest.is_some_and(|rest| ["", "bound", "p", "prob", "probability"].contains(&rest))
            });
            let kind = match name.as_str() {
                "rate" | "transitionrate" if !self.has(Column::Probability) => {
                    "a model in continuous time (CTMC), which cannot be read; uniformise it"
                        .to_owned()
                }
                "observation" | "idobservation" | "obs" if self.has(Column::State) => {
                    "a POMDP, which cannot be read".to_owned()
                }
                _ if is_bound && !self.has(Column::Probability) => {
                    format!("intervals, and {NO_INTERVALS}")
                }
                _ => return None,
            };
            Some(format!("the column {} suggests {kind}", Quoted(heading)))
        })
    }

    /// What the header suggests as the cause of probabilities whose `sum` is not 1.
    pub(super) fn suspect(&self, sum: f64) -> Option<String> {
        if sum < 1.0 {
            return None;
        }
        let unread = listed(self.unread.iter().map(String::as_str));
        if !self.has(Column::Action) {
            let unread = unread.map_or(String::new(), |names| format!(" (it passes over {names})"));
            return Some(format!(
                "With no column headed action, the file is read as a chain{unread}"
            ));
        }
        self.other_kind().map(|kind| format!("Also, {kind}")).or(unread.map(|names| {
            format!("If a column that is passed over ({names}) tells several models apart, keep the rows of one")
        }))
    }

    pub(super) fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// For each field of a row, its column if we read it.
    pub(super) fn columns(&self) -> Vec<Option<Column>> {
        use Column::{Action, Done, Escaped, NextState, Probability, Reward, State};
        let all = [State, Action, NextState, Probability, Reward, Done, Escaped];
        let at =
            |place| all.into_iter().find(|&column| self.places[column as usize] == Some(place));
        (0..self.width).map(at).collect()
    }

    /// How many of the usual columns there are.
    fn found(&self) -> usize {
        self.places[..USUAL].iter().flatten().count()
    }

    fn missing(&self) -> impl Iterator<Item = &'static str> {
        use Column::{NextState, Probability, Reward, State};
        let required = [State, NextState, Probability, Reward].into_iter();
        required.filter(|&column| !self.has(column)).map(|column| NAMES[column as usize])
    }

    /// The field of `record` in `column`, which is empty if either lacks it.
    pub(super) fn field<'a>(&self, record: &'a Record, column: Column) -> &'a str {
        self.places[column as usize].map_or("", |place| record.field(place))
    }

    /// Whether `record` is blank in all the columns that we read.
    pub(super) fn finds_nothing_in(&self, record: &Record) -> bool {
        self.places.iter().flatten().all(|&place| record.field(place).is_empty())
    }

    /// Whether `record` is this header again, as in files that were joined.
    pub(super) fn is_repeated_by(&self, record: &Record) -> bool {
        use Column::{Action, NextState, Probability, Reward, State};
        let is_named = |&column: &Column| {
            !self.has(column) || Column::named(self.field(record, column)) == Some(column)
        };
        self.field(record, Reward).starts_with(['r', 'R'])
            && [State, Action, NextState, Probability, Reward].iter().all(is_named)
    }
}
