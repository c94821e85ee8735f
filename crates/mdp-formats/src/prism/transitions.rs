//! The rows of a `.tra` file, or of a part of it, with their labels.

use crate::ReadError;
use crate::names::Interner;
use crate::rows::{Row, Rows};

#[derive(Debug, Default)]
pub(crate) struct Transitions {
    /// The action of a row is the number of its choice.
    pub(crate) rows: Rows,
    /// Each run of rows of one labelled choice: its state and number, and the id of its label.
    pub(super) choice_labels: Vec<((u32, u32), u32)>,
    /// The state, next state and id of the label of each labelled step of a chain.
    pub(super) step_labels: Vec<(u32, u32, u32)>,
    pub(super) labels: Interner,
}

impl Transitions {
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
    pub(super) fn sort(&mut self) {
        self.rows.sort_with_next();
        self.step_labels.sort_unstable();
        if !self.choice_labels.is_sorted_by_key(|&(choice, _)| choice) {
            self.choice_labels.sort_by_key(|&(choice, _)| choice);
        }
    }
}
