//! Finding the header, and the columns that it names.

use super::columns::{COLUMNS, Column, Kind, NAMES, USUAL, letters};
use crate::error::Quoted;
use crate::lines::Lines;
use crate::note::listed;
use crate::number::{self, NO_INTERVALS, Numbers};
use crate::record::Record;
use crate::{ErrorKind, Note, ReadError};

/// How far down a title may push the header.
pub(crate) const LINES_SEARCHED: u64 = 1000;

pub(crate) struct Header {
    kind: Kind,
    pub(crate) separator: u8,
    width: usize,
    places: [Option<usize>; NAMES.len()],
    repeated: Option<Column>,
    /// The heading of the column that stands for `done` under another name.
    done_synonym: Option<String>,
    /// The headings of the columns that are passed over.
    unread: Vec<String>,
}

impl Header {
    /// Reads up to and including the header.
    pub(crate) fn find(lines: &mut Lines<'_>, kind: Kind) -> Result<Self, ReadError> {
        let mut nearest: Option<(Self, u64)> = None;
        let mut is_empty = true;
        let mut log_header = None;
        while lines.number() < LINES_SEARCHED && lines.advance()? {
            is_empty &= lines.text().trim().is_empty();
            let text = lines.text();
            let headers = |kind| b",\t;".iter().filter_map(move |&it| Self::of(text, it, kind));
            if kind == Kind::List && headers(Kind::Log).any(|log| log.missing().next().is_none()) {
                log_header = log_header.or(Some(lines.number()));
            }
            for header in headers(kind) {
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
        let wanted = kind.wanted();
        let other_kind = nearest.as_ref().and_then(|(header, _)| header.other_kind());
        let has_probabilities = nearest.as_ref().is_some_and(|it| it.0.has(Column::Probability));
        if let Some(line) = log_header.filter(|_| other_kind.is_none() && !has_probabilities) {
            let message = format!("there is no column probability; {wanted}");
            return Err(ReadError::new(ErrorKind::Samples, message).at(line));
        }
        Err(match nearest {
            Some((header, line)) => {
                let missing = header.missing().collect::<Vec<_>>().join(" or ");
                let advice = other_kind.unwrap_or(wanted);
                ReadError::malformed(format!("there is no column {missing}; {advice}")).at(line)
            }
            None if is_empty => ReadError::malformed(format!("the file is empty; {wanted}")),
            None => ReadError::malformed(format!("there is no header; {wanted}")),
        })
    }

    fn of(line: &str, separator: u8, kind: Kind) -> Option<Self> {
        let record = Record::of_line(line, separator)?;
        let mut header = Self {
            kind,
            separator,
            width: 0,
            places: [None; NAMES.len()],
            repeated: None,
            done_synonym: None,
            unread: Vec::new(),
        };
        let mut best_ranks = [u8::MAX; NAMES.len()];
        for (column, rank) in record.fields().filter_map(|name| kind.column(name)) {
            best_ranks[column as usize] = best_ranks[column as usize].min(rank);
        }
        for (place, name) in record.fields().enumerate() {
            header.width += 1;
            match kind.column(name) {
                Some((column, rank)) if rank == best_ranks[column as usize] => {
                    if header.places[column as usize].replace(place).is_some() {
                        header.repeated = Some(column);
                    }
                    if column == Column::Done && letters(name) != "done" {
                        header.done_synonym = Some(name.to_owned());
                    }
                }
                _ if name.is_empty() => {}
                _ => header.unread.push(name.to_owned()),
            }
        }
        Some(header)
    }

    /// A reader of numbers, whose usual decimal mark goes with the separator.
    pub(crate) fn numbers(&self) -> Numbers {
        Numbers::new("reward", self.separator)
    }

    /// Whether the column that is read as `done` is named for true ends, as against time-outs.
    pub(crate) fn says_terminated(&self) -> bool {
        self.done_synonym.as_deref().is_some_and(|name| letters(name).contains("termina"))
    }

    /// What to call `column` in a message.
    pub(super) fn name(&self, column: Column) -> &str {
        let synonym = self.done_synonym.as_deref().filter(|_| column == Column::Done);
        synonym.unwrap_or(NAMES[column as usize])
    }

    /// Names every column that is not taken at its word, since any might have changed the values.
    pub(crate) fn notes(&self) -> impl Iterator<Item = Note> {
        let is_usual = self.kind == Kind::Log && self.says_terminated();
        let synonym = self.done_synonym.iter().filter(move |_| !is_usual).map(|name| {
            Note::new(format!(
                "the column {} is read as done: nothing follows such a row",
                Quoted(name)
            ))
        });
        // A solution is a policy, and its other columns are no surprise.
        let is_expected =
            |name: &str| self.kind == Kind::Policy && ["value", "optimal_actions"].contains(&name);
        let unread = self.unread.iter().map(String::as_str).filter(move |name| !is_expected(name));
        let chain = (!self.has(Column::Action))
            .then(|| Note::new("there is no column action, so the model is read as a chain"));
        synonym.chain(chain).chain(Note::naming("these columns are passed over", unread))
    }

    /// Says what the file holds, if a column shows it to be another kind of model.
    fn other_kind(&self) -> Option<String> {
        self.unread.iter().filter(|_| self.kind == Kind::List).find_map(|heading| {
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

    pub(crate) fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// For each field of a row, its column if we read it.
    pub(super) fn columns(&self) -> Vec<Option<Column>> {
        let at =
            |place| COLUMNS.into_iter().find(|&column| self.places[column as usize] == Some(place));
        (0..self.width).map(at).collect()
    }

    /// How many of the usual columns there are.
    fn found(&self) -> usize {
        self.places[..USUAL].iter().flatten().count()
    }

    fn missing(&self) -> impl Iterator<Item = &'static str> {
        let required = self.kind.required().iter().copied();
        required.filter(|&column| !self.has(column)).map(|column| NAMES[column as usize])
    }

    /// The field of `record` in `column`, which is empty if either lacks it.
    pub(crate) fn field<'a>(&self, record: &'a Record, column: Column) -> &'a str {
        self.places[column as usize].map_or("", |place| record.field(place))
    }

    /// Whether `record` is a comment, or blank in all the columns that we read.
    pub(crate) fn passes_over(&self, record: &Record) -> bool {
        let is_comment =
            record.field(0).starts_with('#') && record.field(0).len() == record.bytes();
        is_comment || self.places.iter().flatten().all(|&place| record.field(place).is_empty())
    }

    /// Whether `record` is this header again, as in files that were joined.
    pub(crate) fn is_repeated_by(&self, record: &Record) -> bool {
        let is_named = |&column: &Column| {
            let named = self.kind.column(self.field(record, column));
            // In a policy, `s` and `a` may well be a state and an action.
            let counts =
                |(found, rank)| found == column && (rank == 0 || self.kind != Kind::Policy);
            !self.has(column) || named.is_some_and(counts)
        };
        // One letter rules out nearly every row.
        (!self.has(Column::Reward) || self.field(record, Column::Reward).starts_with(['r', 'R']))
            && COLUMNS[..USUAL].iter().all(is_named)
    }

    /// Refuses a `record` with more fields than there are headings.
    pub(crate) fn check_width(&self, record: &Record) -> Result<(), ReadError> {
        if record.fields().skip(self.width).all(str::is_empty) {
            return Ok(());
        }
        let probability = self.field(record, Column::Probability);
        if number::is_interval(probability) {
            return Err(number::not_a_number("probability", probability));
        }
        Err(ReadError::malformed(format!(
            "this row has more fields than the header's {}; put quotes round any name or number that holds a {:?}",
            self.width,
            char::from(self.separator)
        )))
    }
}
