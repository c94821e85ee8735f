//! The states, actions and transitions that follow `@model`.

use mdp_core::StateId;

use super::header::Header;
use super::structures::{self, Rewards};
use super::without_comment;
use crate::cursor::{Cursor, Decimal};
use crate::error::Quoted;
use crate::names::Interner;
use crate::prism::{Transitions, words};
use crate::rows::Row;
use crate::{Label, Model, Note, ReadError};

/// What Storm calls an action that has no label.
const NO_LABEL: &str = "__NOLABEL__";

pub(super) struct Body<'a> {
    header: &'a Header,
    wanted: Rewards<'a>,
    /// How many rewards each pair of brackets holds, and the place of the chosen one. Known from the first pair.
    structures: Option<(usize, Option<usize>)>,
    transitions: Transitions,
    label_names: Interner,
    labels: Vec<Label>,
    states: usize,
    choices: usize,
    /// Of the current state.
    state_reward: f64,
    state_choices: u32,
    /// The row that the current action's transitions fill in, and whether it has had any.
    row: Row,
    has_outcomes: bool,
    above: Decimal,
}

impl<'a> Body<'a> {
    pub(super) fn new(header: &'a Header, wanted: Rewards<'a>) -> Self {
        Self {
            header,
            wanted,
            structures: None,
            transitions: Transitions::default(),
            label_names: Interner::default(),
            labels: Vec::new(),
            states: 0,
            choices: 0,
            state_reward: 0.0,
            state_choices: 0,
            row: Row::EMPTY,
            has_outcomes: true,
            above: Decimal::NONE,
        }
    }

    pub(super) fn add(&mut self, text: &str, line: u64) -> Result<(), ReadError> {
        let text = text.trim_ascii();
        if let Some((next, probability)) = self.plain_transition(text) {
            return self.transition(next, probability, line);
        }
        let text = if text.contains('/') { without_comment(text).trim() } else { text.trim() };
        let (keyword, rest) = first_word(text);
        if keyword.eq_ignore_ascii_case("action") {
            self.action(rest, line)
        } else if keyword.eq_ignore_ascii_case("state") {
            self.state(rest, line)
        } else if text.starts_with('@') {
            Err(ReadError::malformed(
                "this is a second header; if the file holds several models, give each its own",
            ))
        } else if let Some((next, probability)) = text.split_once(':') {
            let next = words::index(next.trim(), "state", self.header.states.0 as usize)?;
            self.transition(next, words::value(probability.trim(), "probability")?, line)
        } else if text.is_empty() {
            Ok(())
        } else {
            Err(ReadError::malformed(
                "a line must be 'state N [rewards] labels', 'action NAME [rewards]' or 'TARGET : PROBABILITY'",
            ))
        }
    }

    /// Most lines are a transition just as Storm writes it, and this reads them in one pass.
    #[inline]
    fn plain_transition(&mut self, text: &str) -> Option<(u32, f64)> {
        let mut cursor = Cursor::new(text);
        let next = cursor.whole_number().filter(|&next| u64::from(next) < self.header.states.0)?;
        if !(cursor.skip(b' ') && cursor.skip(b':') && cursor.skip(b' ')) {
            return None;
        }
        let (probability, _) = cursor.decimal(&mut self.above)?;
        cursor.is_at_end().then_some((next, probability))
    }

    fn state(&mut self, text: &str, line: u64) -> Result<(), ReadError> {
        self.end_state()?;
        let (number, rest) = first_word(text);
        let state = words::index(number, "state", self.header.states.0 as usize)?;
        if state as usize != self.states {
            let message = format!("this is state {state}, but state {} comes next", self.states);
            return Err(ReadError::malformed(message));
        }
        let (reward, mut rest) = self.rewards(rest)?;
        while !rest.is_empty() {
            let (name, after) = match rest.strip_prefix('"') {
                Some(quoted) => quoted
                    .split_once('"')
                    .ok_or_else(|| ReadError::malformed("a quote opens here and never closes"))?,
                None => rest.split_once([' ', '\t']).unwrap_or((rest, "")),
            };
            if name.contains('"') || rest.starts_with(['[', '!', '{']) {
                return Err(ReadError::malformed(format!(
                    "{} is not a label; a state has its number, then any rewards in brackets, then its labels",
                    Quoted(name)
                )));
            }
            self.label(name, StateId(state))?;
            rest = after.trim_start();
        }
        self.states += 1;
        self.state_reward = reward;
        self.state_choices = 0;
        self.row = Row { state, reward, line, ..Row::EMPTY };
        Ok(())
    }

    fn label(&mut self, name: &str, state: StateId) -> Result<(), ReadError> {
        let id = self.label_names.id(name)? as usize;
        if id == self.labels.len() {
            self.labels.push(Label { name: name.to_owned(), states: Vec::new() });
        }
        if self.labels[id].states.last() != Some(&state) {
            self.labels[id].states.push(state);
        }
        Ok(())
    }

    fn action(&mut self, text: &str, line: u64) -> Result<(), ReadError> {
        self.end_action()?;
        if self.states == 0 {
            return Err(ReadError::malformed("this comes before the first state"));
        }
        if self.header.is_chain && self.state_choices > 0 {
            return Err(ReadError::malformed(
                "the type is DTMC, but this state has a second action; make it MDP",
            ));
        }
        let (name, rest) = text.split_at(text.find('[').unwrap_or(text.len()));
        let (reward, rest) = self.rewards(rest)?;
        if !rest.is_empty() {
            return Err(ReadError::malformed("text follows the rewards of this action"));
        }
        let sum = words::add_rewards(self.state_reward, reward).ok_or_else(|| {
            ReadError::invalid("the rewards add up to more than a double can hold")
        })?;
        self.row = Row { action: self.state_choices, reward: sum, line, ..self.row };
        let name = name.trim_end();
        if !(name.is_empty() || name == NO_LABEL) {
            self.transitions.label(&self.row, name, false)?;
        }
        self.state_choices += 1;
        self.choices += 1;
        self.has_outcomes = false;
        Ok(())
    }

    #[inline]
    fn transition(&mut self, next: u32, probability: f64, line: u64) -> Result<(), ReadError> {
        if self.state_choices == 0 {
            if !self.header.is_chain {
                return Err(ReadError::malformed("this transition has no 'action' line above it"));
            }
            self.action("", line)?;
        }
        self.has_outcomes = true;
        // A choice's rows all bear the line of its action, where a wrong sum is reported.
        let line = if probability < 0.0 { line } else { self.row.line };
        self.transitions.rows.push(Row { next, probability, line, ..self.row })
    }

    /// The chosen reward, if `text` starts with brackets, and what follows them.
    fn rewards<'t>(&mut self, text: &'t str) -> Result<(f64, &'t str), ReadError> {
        let Some(inside) = text.strip_prefix('[') else { return Ok((0.0, text)) };
        let unclosed = || ReadError::malformed("a bracket opens here and never closes");
        let (inside, rest) = inside.split_once(']').ok_or_else(unclosed)?;
        if inside.trim().is_empty() {
            return Ok((0.0, rest.trim_start()));
        }
        let found = inside.bytes().filter(|&byte| byte == b',').count() + 1;
        let (count, place) = match self.structures {
            Some(known) => known,
            None => {
                let names = structures::names(&self.header.structures, found)?;
                *self.structures.insert((found, self.wanted.place(&names)?))
            }
        };
        if found != count {
            let message = format!("these brackets hold {found} rewards, and those above {count}");
            return Err(ReadError::malformed(message));
        }
        let reward = match place.and_then(|place| inside.split(',').nth(place)).map(str::trim) {
            None | Some("0") => 0.0,
            Some(word) => words::reward(word)?,
        };
        Ok((reward, rest.trim_start()))
    }

    fn end_action(&self) -> Result<(), ReadError> {
        if self.has_outcomes {
            return Ok(());
        }
        let message = "this action has no transition; the file is cut short, or a line is missing";
        Err(ReadError::malformed(message).at(self.row.line))
    }

    /// A state without actions loops, as in a `.tra` file.
    fn end_state(&mut self) -> Result<(), ReadError> {
        self.end_action()?;
        if self.states > 0 && self.state_choices == 0 {
            let next = self.row.state;
            self.transitions.rows.push(Row { next, probability: 1.0, ..self.row })?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<(Model, Vec<Note>), ReadError> {
        self.end_state()?;
        let (states, line) = self.header.states;
        words::check_count(states, self.states, "states", line)?;
        if let Some((choices, line)) = self.header.choices {
            words::check_count(choices, self.choices, "choices", line)?;
        }
        if self.structures.is_none() {
            self.wanted.place(&Vec::from_iter(self.header.structures.split_ascii_whitespace()))?;
        }
        self.transitions.sort();
        self.transitions.add_loops(self.states, Some(line))?;
        self.transitions.into_model(self.states, self.labels, false)
    }
}

/// The first word of `text`, and the rest. Brackets need no space before them.
fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| matches!(byte, b' ' | b'\t' | b'['));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_start())
}
