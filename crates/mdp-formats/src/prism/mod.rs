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
mod scan;
mod transitions;
pub(crate) mod words;
mod write;

use std::io::Read;

use crate::lines::Lines;
use crate::rows::Row;
use crate::{Label, Model, Note, ReadError, limits, number};
use header::Header;
pub(crate) use header::unsupported;
pub use rewards::structure_of;
use scan::Scanner;
pub(crate) use transitions::Transitions;
use words::Words;
pub use write::{Part, write};
pub(crate) use write::{choice_count, for_each_line, is_identifier, labels_of, losses};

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
    /// Sorted, with a row for every state.
    transitions: Transitions,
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
            transitions: Transitions::default(),
            reward_structures: Vec::new(),
            labels: Vec::new(),
            allows_negative_rewards: true,
        };
        let scanner = reader.scanner();
        lines.scan_rest(
            |block| scanner.transitions(block),
            |block, part| {
                if let Some(part) = part {
                    return reader.transitions.append(&part);
                }
                for (text, line) in
                    block.lines().filter(|(text, _)| !words::is_blank_or_comment(text))
                {
                    let words = Words::of(text);
                    let blame = |error| other_cause(&words, counts.len()).unwrap_or(error).at(line);
                    reader.push(words.all(), line).map_err(blame)?;
                }
                Ok(())
            },
        )?;
        reader.transitions.sort();
        let rows = &reader.transitions.rows;
        if let Some(&transitions) = counts.last() {
            words::check_count(transitions, rows.len(), "transitions", header_line)?;
        }
        if let [_, choices, _] = counts[..] {
            words::check_count(choices, rows.run_count(), "choices", header_line)?;
        }
        if reader.has_counts {
            reader.transitions.add_loops(reader.state_count, Some(header_line))?;
        } else {
            let highest = rows.states.last().max(rows.next.iter().max());
            let highest =
                highest.ok_or_else(|| ReadError::invalid("no transition follows the header"))?;
            reader.state_count = highest.index() + 1;
            reader.transitions.add_loops(reader.state_count, None)?;
        }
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
    pub fn finish(self) -> Result<(Model, Vec<Note>), ReadError> {
        let (model, mut notes) =
            self.transitions.into_model(self.state_count, self.labels, self.may_hold_rates)?;
        if self.reward_structures.len() > 1 {
            let names = self.reward_structures.iter().map(String::as_str);
            notes.extend(Note::naming("these different reward structures are added up", names));
        }
        Ok((model, notes))
    }

    fn scanner(&self) -> Scanner {
        Scanner { is_chain: self.is_chain, state_count: self.state_count }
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
            self.transitions.label(&row, label, self.is_chain)?;
        }
        self.transitions.rows.push(row)
    }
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
