//! The rows of a `.tra` or `.drn` file with their labels, and the rules that make a model of them.

use mdp_core::StateId;
use mdp_core::solve::EndlessRuns;

use super::START_LABEL;
use crate::assemble::assemble;
use crate::names::Interner;
use crate::rows::{Row, Rows};
use crate::{ErrorKind, Label, Model, Names, Note, ReadError, limits};

/// The actions of choices below this number are cached. Few states have more, and the limit keeps one
/// huge number from forcing a huge allocation.
const KNOWN_CHOICES: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Transitions {
    /// The action of a row is the number of its choice.
    pub(crate) rows: Rows,
    /// Each run of rows of one labelled choice: its state and number, and the id of its label.
    choice_labels: Vec<((u32, u32), u32)>,
    /// The state, next state and id of the label of each labelled step of a chain.
    pub(super) step_labels: Vec<(u32, u32, u32)>,
    labels: Interner,
}

impl Transitions {
    pub(super) fn with_capacity(rows: usize) -> Self {
        Self { rows: Rows::with_capacity(rows, rows), ..Self::default() }
    }

    /// Records the `label` of a `row`.
    #[inline]
    pub(crate) fn label(
        &mut self,
        row: &Row,
        label: &str,
        is_chain: bool,
    ) -> Result<(), ReadError> {
        // A chain has one action in each state, whatever labels its steps bear.
        if is_chain {
            self.step_labels.push((row.state, row.next, self.labels.id(label)?));
            return Ok(());
        }
        // The first label of a choice is the one that counts.
        let choice = (row.state, row.action);
        if self.choice_labels.last().is_none_or(|&(last, _)| last != choice) {
            self.choice_labels.push((choice, self.labels.id(label)?));
        }
        Ok(())
    }

    pub(super) fn append(&mut self, part: &Self) -> Result<(), ReadError> {
        let ids = self.labels.ids_of(&part.labels.names)?;
        let id = |label: u32| ids[label as usize];
        let choices = part.choice_labels.iter().map(|&(choice, label)| (choice, id(label)));
        self.choice_labels.extend(choices);
        let steps = part.step_labels.iter().map(|&(state, next, label)| (state, next, id(label)));
        self.step_labels.extend(steps);
        self.rows.append(&part.rows)
    }

    /// Sorts the rows and the labels by state, choice and next state.
    pub(crate) fn sort(&mut self) {
        self.rows.sort_with_next();
        self.step_labels.sort_unstable();
        if !self.choice_labels.is_sorted_by_key(|&(choice, _)| choice) {
            self.choice_labels.sort_by_key(|&(choice, _)| choice);
        }
    }

    /// Gives a loop to each of so many `states` that has no row of any probability. The rows are sorted.
    ///
    /// `header_line` is the line that gave the number of states, unless the highest in a row did.
    pub(crate) fn add_loops(
        &mut self,
        states: usize,
        header_line: Option<u64>,
    ) -> Result<(), ReadError> {
        let rows = &mut self.rows;
        let count = rows.len();
        if states > 2 * count + limits::UNMENTIONED_STATES {
            let line = header_line.unwrap_or_else(|| {
                let highest = rows.iter().map(|row| (row.state.max(row.next), row.line)).max();
                highest.map_or(0, |(_, line)| line)
            });
            let message = format!(
                "this makes {states} states, but there are only {count} transitions; correct the number"
            );
            return Err(ReadError::new(ErrorKind::TooLarge, message).at(line));
        }
        let has_rows = rows.states_with_rows(states);
        let without = (0..states as u32).map(StateId).filter(|state| !has_rows[state.index()]);
        rows.insert_loops(&Vec::from_iter(without))?;
        if rows.probabilities.contains(&0.0) {
            let mut is_possible = vec![false; states];
            rows.iter().for_each(|row| is_possible[row.state as usize] |= row.probability != 0.0);
            for state in (0..states as u32).filter(|&state| !is_possible[state as usize]) {
                rows.push(Row { state, next: state, probability: 1.0, ..Row::EMPTY })?;
            }
            rows.sort_with_next();
        }
        Ok(())
    }

    /// The model of rows that have had their loops. If they `may_hold_rates`, a wrong sum says so.
    pub(crate) fn into_model(
        mut self,
        state_count: usize,
        labels: Vec<Label>,
        may_hold_rates: bool,
    ) -> Result<(Model, Vec<Note>), ReadError> {
        let actions = self.name_actions()?;
        let suspect = |_| {
            let cause = "If the numbers are rates, this is a chain in continuous time (CTMC), which cannot be read";
            may_hold_rates.then(|| cause.to_owned())
        };
        let states = Names::of_numbers(0..state_count as u32);
        let (mut model, notes) = assemble(self.rows, states, actions, suspect)?;
        if let Some(label) = labels.iter().find(|label| label.name == START_LABEL) {
            model = model.with_starts(&label.states)?;
        }
        Ok((Model { labels, endless_runs: EndlessRuns::Infinite, ..model }, notes))
    }

    /// Replaces the number of each choice by the id of its action.
    fn name_actions(&mut self) -> Result<Names, ReadError> {
        let Self { rows, choice_labels, labels: label_names, .. } = self;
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
