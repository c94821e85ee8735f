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

use mdp_core::StateId;
use mdp_core::solve::EndlessRuns;

use crate::assemble::assemble;
use crate::lines::Lines;
use crate::names::Interner;
use crate::rows::Row;
use crate::{Label, Model, Names, Note, ReadError, limits, number};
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
/// Few states have more choices than this, and a stray number must not claim memory.
const KNOWN_CHOICES: usize = 4096;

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
                for (text, line) in block.lines().filter(|(text, _)| !words::is_remark(text)) {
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
        let states = Names::of_numbers(0..self.state_count as u32);
        let (mut model, mut notes) = assemble(self.transitions.rows, states, actions, suspect)?;
        if self.reward_structures.len() > 1 {
            let names = self.reward_structures.iter().map(String::as_str);
            notes.extend(Note::naming("these different reward structures are added up", names));
        }
        if let Some(label) = self.labels.iter().find(|label| label.name == START_LABEL) {
            model = model.with_starts(&label.states)?;
        }
        Ok((Model { labels: self.labels, endless_runs: EndlessRuns::Infinite, ..model }, notes))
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

    /// Fixes the number of states, and gives a loop to each that has no row of any probability.
    fn settle_states(&mut self, header_line: u64) -> Result<(), ReadError> {
        let rows = &mut self.transitions.rows;
        if !self.has_counts {
            let highest = rows.states.last().max(rows.next.iter().max());
            let highest =
                highest.ok_or_else(|| ReadError::invalid("no transition follows the header"))?;
            self.state_count = highest.index() + 1;
        }
        let states = self.state_count;
        let count = rows.len();
        if states > 2 * count + limits::UNMENTIONED_STATES {
            let mut line = header_line;
            if !self.has_counts {
                let highest = rows.iter().map(|row| (row.state.max(row.next), row.line)).max();
                line = highest.map_or(line, |(_, line)| line);
            }
            let message = format!(
                "this makes {states} states, but there are only {count} transitions; correct the number"
            );
            return Err(ReadError::new(crate::ErrorKind::TooLarge, message).at(line));
        }
        let mut has_rows = vec![false; states];
        rows.states.iter().for_each(|state| has_rows[state.index()] = true);
        let without = (0..states as u32).map(StateId).filter(|state| !has_rows[state.index()]);
        rows.insert_loops(&Vec::from_iter(without))?;
        if rows.probabilities.contains(&0.0) {
            let mut is_possible = vec![false; states];
            rows.iter().for_each(|row| is_possible[row.state as usize] |= row.probability != 0.0);
            for state in (0..states as u32).filter(|&state| !is_possible[state as usize]) {
                rows.push(Row {
                    state,
                    action: 0,
                    next: state,
                    done: false,
                    probability: 1.0,
                    reward: 0.0,
                    line: 0,
                })?;
            }
            rows.sort_with_next();
        }
        Ok(())
    }

    /// Replaces the number of each choice by the id of its action.
    fn name_actions(&mut self) -> Result<Names, ReadError> {
        let Transitions { rows, choice_labels, labels: label_names, .. } = &mut self.transitions;
        let mut labels = choice_labels.chunk_by(|a, b| a.0 == b.0).map(|runs| runs[0]).peekable();
        let mut actions = Interner::default();
        // The action of each label and each small number, which spares spelling it for every choice.
        let mut of_labels = vec![None; label_names.names.len()];
        let mut of_numbers = vec![None; KNOWN_CHOICES];
        let mut offered_by = Vec::new();
        for (&state, id) in rows.states.iter().zip(&mut rows.actions) {
            let choice = id.0;
            let label = labels.next_if(|&(labelled, _)| labelled == (state.0, choice));
            let known = match label {
                Some((_, label)) => &mut of_labels[label as usize],
                None => match of_numbers.get_mut(choice as usize) {
                    Some(known) => known,
                    None => &mut None,
                },
            };
            let mut action = match (*known, label) {
                (Some(action), _) => action,
                (None, Some((_, label))) => actions.id(&label_names.names[label as usize])?,
                (None, None) => actions.id(itoa::Buffer::new().format(choice))?,
            };
            *known = Some(action);
            // Two choices of a state may bear one label.
            loop {
                if offered_by.len() < actions.names.len() {
                    offered_by.resize(actions.names.len(), None);
                }
                if offered_by[action as usize].replace(state) != Some(state) {
                    break;
                }
                action = actions.id(&format!("{}_{choice}", &actions.names[action as usize]))?;
            }
            id.0 = action;
        }
        Ok(actions.names)
    }
}

/// The model of so many states, by the rules of a `.tra` file. Their number was given in `line`.
pub(crate) fn model_of(
    state_count: usize,
    mut transitions: Transitions,
    labels: Vec<Label>,
    line: u64,
) -> Result<(Model, Vec<Note>), ReadError> {
    transitions.sort();
    let mut reader = Reader {
        state_count,
        is_chain: false,
        may_hold_rates: false,
        has_counts: true,
        transitions,
        reward_structures: Vec::new(),
        labels,
        allows_negative_rewards: true,
    };
    reader.settle_states(line)?;
    reader.finish()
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
