//! The explicit files of the model checkers PRISM and Storm, for MDPs and for chains.
//!
//! ```
//! use mdp_formats::prism::Reader;
//!
//! let mut reader = Reader::new("2 3\n0 0 1/2\n0 1 1/2\n1 1 1\n".as_bytes())?;
//! reader.labels("0=\"init\" 1=\"done\"\n0: 0\n1: 1\n".as_bytes())?;
//! reader.rewards("2 1\n0 1\n".as_bytes())?;
//! let (model, _notes) = reader.finish()?;
//! let done = model.labels()[1].states.clone();
//! assert!(model.with_goals(&done)?.table().is_terminal(done[0]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod labels;
mod rewards;
mod words;
mod write;

use std::io::Read;

use mdp_core::solve::EndlessRuns;

use crate::lines::Lines;
use crate::names::Interner;
use crate::rows::{self, Row};
use crate::{Label, Model, Names, Note, ReadError, limits, number};
use header::Header;
use words::Words;
pub(crate) use write::losses;
pub use write::{Part, write};

/// The label of the start states.
const START_LABEL: &str = "init";

/// Reads a `.tra` file, then any files of labels and rewards that go with it.
#[derive(Debug)]
pub struct Reader {
    state_count: usize,
    is_chain: bool,
    /// Whether the file is a chain that does not say that its time is discrete.
    may_hold_rates: bool,
    /// PRISM's files start with their counts, and Storm's do not.
    has_counts: bool,
    /// Ascending by state, choice and next state. The `action` is the number of the choice.
    rows: Vec<Row>,
    /// Each run of rows of one labelled choice: its state and number, and the id of its label.
    choice_labels: Vec<((u32, u32), u32)>,
    /// The state, next state and id of the label of each labelled step of a chain, ascending.
    step_labels: Vec<(u32, u32, u32)>,
    action_labels: Interner,
    /// The different names that the files of rewards have given their structures.
    reward_structures: Vec<String>,
    labels: Vec<Label>,
    allows_negative_rewards: bool,
}

impl Reader {
    /// Reads the transitions. A state with no rows loops.
    ///
    /// # Errors
    /// If the text is not the `.tra` file of an MDP or of a chain in discrete time.
    pub fn new(transitions: impl Read) -> Result<Self, ReadError> {
        let mut lines = Lines::new(transitions)?;
        let Header { is_chain, is_declared, counts } =
            header::read(&mut lines).map_err(|error| error.at(lines.number()))?;
        let header_line = lines.number();
        let mut reader = Self {
            state_count: counts.first().map_or(limits::STATES, |&states| states as usize),
            is_chain,
            may_hold_rates: is_chain && !is_declared,
            has_counts: !counts.is_empty(),
            rows: Vec::new(),
            choice_labels: Vec::new(),
            step_labels: Vec::new(),
            action_labels: Interner::default(),
            reward_structures: Vec::new(),
            labels: Vec::new(),
            allows_negative_rewards: true,
        };
        while words::advance(&mut lines)? {
            let line = lines.number();
            let words = Words::of(lines.text());
            let blame = |error| other_cause(&words, counts.len()).unwrap_or(error).at(line);
            reader.push(words.all(), line).map_err(blame)?;
        }
        reader.step_labels.sort_unstable();
        reader.rows.sort_by_key(place);
        if let Some(&transitions) = counts.last() {
            words::check_count(transitions, reader.rows.len(), "transitions", header_line)?;
        }
        if let [_, choices, _] = counts[..] {
            let found = reader.rows.chunk_by(|a, b| a.choice() == b.choice()).count();
            words::check_count(choices, found, "choices", header_line)?;
        }
        reader.settle_states(header_line)?;
        Ok(reader)
    }

    /// Sets whether later calls of [`rewards`](Self::rewards) take negative ones, as they do by
    /// default. Undiscounted values are not defined with them.
    #[must_use]
    pub fn allow_negative_rewards(self, allows_negative_rewards: bool) -> Self {
        Self { allows_negative_rewards, ..self }
    }

    /// Reads a file of labels, in place of any before it. The states labelled `init` are the starts.
    ///
    /// # Errors
    /// If the text is no such file, or is of another model.
    pub fn labels(&mut self, source: impl Read) -> Result<(), ReadError> {
        let mut lines = Lines::new(source)?;
        self.labels =
            labels::read(&mut lines, self.state_count).map_err(|error| error.at(lines.number()))?;
        Ok(())
    }

    /// The model, whose states are named by their numbers. An action is named by its label, or else
    /// by the number of its choice.
    ///
    /// # Errors
    /// If the transitions are no MDP.
    pub fn finish(mut self) -> Result<(Model, Vec<Note>), ReadError> {
        let actions = self.name_actions()?;
        let suspect = |_| {
            let cause = "If the numbers are rates, this is a chain in continuous time (CTMC), which cannot be read";
            self.may_hold_rates.then(|| cause.to_owned())
        };
        let (mut model, mut notes) =
            rows::assemble(self.rows, (0..self.state_count).collect(), actions, suspect)?;
        if self.reward_structures.len() > 1 {
            let names = self.reward_structures.iter().map(String::as_str);
            notes.extend(Note::naming("these different reward structures are added up", names));
        }
        if let Some(label) = self.labels.iter().find(|label| label.name == START_LABEL) {
            model = model.with_starts(&label.states)?;
        }
        Ok((Model { labels: self.labels, endless_runs: EndlessRuns::Infinite, ..model }, notes))
    }

    fn push(&mut self, words: &[&str], line: u64) -> Result<(), ReadError> {
        let (state, choice, next, probability, label) = match (self.is_chain, words) {
            (true, &[state, next, probability]) => (state, "0", next, probability, None),
            (true, &[state, next, probability, label]) if label.parse::<f64>().is_err() => {
                (state, "0", next, probability, Some(label))
            }
            (false, &[state, choice, next, probability]) => {
                (state, choice, next, probability, None)
            }
            (false, &[state, choice, next, probability, label]) => {
                (state, choice, next, probability, Some(label))
            }
            (true, _) => {
                return Err(ReadError::malformed(
                    "the header is that of a chain, whose rows are 'state next_state probability'",
                ));
            }
            (false, _) => {
                return Err(ReadError::malformed(
                    "the header is that of an MDP, whose rows are 'state choice next_state probability', with an optional action",
                ));
            }
        };
        let row = Row {
            state: words::index(state, "state", self.state_count)?,
            action: words::index(choice, "choice", limits::STATES)?,
            next: words::index(next, "state", self.state_count)?,
            probability: words::value(probability, "probability")
                .map_err(|error| error.in_choice(state, label.unwrap_or(choice)))?,
            reward: 0.0,
            done: false,
            line,
        };
        if let Some(label) = label {
            let label = self.action_labels.id(label)?;
            // A chain has one action in each state, whatever labels its steps bear.
            if self.is_chain {
                self.step_labels.push((row.state, row.next, label));
            } else if self.choice_labels.last() != Some(&(row.choice(), label)) {
                self.choice_labels.push((row.choice(), label));
            }
        }
        rows::push(&mut self.rows, row)
    }

    /// Fixes the number of states, and gives a loop to each that has no row of any probability.
    fn settle_states(&mut self, header_line: u64) -> Result<(), ReadError> {
        let mut line = header_line;
        if !self.has_counts {
            let highest = self.rows.iter().map(|row| (row.state.max(row.next), row.line)).max();
            let (state, its_line) =
                highest.ok_or_else(|| ReadError::invalid("no transition follows the header"))?;
            (self.state_count, line) = (state as usize + 1, its_line);
        }
        let states = self.state_count;
        let rows = self.rows.len();
        if states > 2 * rows + limits::UNMENTIONED_STATES {
            let message = format!(
                "this makes {states} states, but there are only {rows} transitions; correct the number"
            );
            return Err(ReadError::new(crate::ErrorKind::TooLarge, message).at(line));
        }
        let mut has_rows = vec![false; states];
        self.rows.iter().for_each(|row| has_rows[row.state as usize] |= row.probability != 0.0);
        for state in (0..states as u32).filter(|&state| !has_rows[state as usize]) {
            let row = Row {
                state,
                action: 0,
                next: state,
                done: false,
                probability: 1.0,
                reward: 0.0,
                line: 0,
            };
            rows::push(&mut self.rows, row)?;
        }
        if self.rows.len() > rows {
            self.rows.sort_by_key(place);
        }
        Ok(())
    }

    /// Replaces the number of each row's choice by the id of its action.
    fn name_actions(&mut self) -> Result<Names, ReadError> {
        self.choice_labels.sort_by_key(|&(choice, _)| choice);
        let mut labels =
            self.choice_labels.chunk_by(|a, b| a.0 == b.0).map(|runs| runs[0]).peekable();
        let mut actions = Interner::default();
        let mut offered_by = Vec::new();
        for rows in self.rows.chunk_by_mut(|a, b| a.choice() == b.choice()) {
            let (state, choice) = rows[0].choice();
            let mut name = match labels.next_if(|&(labelled, _)| labelled == (state, choice)) {
                Some((_, label)) => self.action_labels.names[label as usize].to_owned(),
                None => choice.to_string(),
            };
            // Two choices of a state may bear one label.
            let action = loop {
                let action = actions.id(&name)?;
                offered_by.resize(actions.names.len(), None);
                if offered_by[action as usize].replace(state) != Some(state) {
                    break action;
                }
                name = format!("{name}_{choice}");
            };
            rows.iter_mut().for_each(|row| row.action = action);
        }
        Ok(actions.names)
    }
}

fn place(row: &Row) -> (u32, u32, u32) {
    (row.state, row.action, row.next)
}

/// A better reason to refuse a row than its shape, in a file whose header has so many `counts`.
fn other_cause(words: &Words<'_>, counts: usize) -> Option<ReadError> {
    if header::is_type_line(words.all()) || words.counts().is_some_and(|it| it.len() == counts) {
        return Some(ReadError::malformed(
            "this is a second header, or a row that is cut short; if the file holds several models, give each its own",
        ));
    }
    let interval = words.all().iter().find(|word| number::is_interval(word))?;
    Some(number::not_a_number("probability", interval))
}
