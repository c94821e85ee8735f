//! Models from NumPy's and SciPy's arrays. The Python side has brought each layout to one of two forms.

use std::ops::Range;

use mdp_core::{ActionId, Columns, StateId};
use mdp_formats::{Note, ReadError, arrays};
use numpy::ndarray::{ArrayView1, ArrayView3, s};
use numpy::{PyReadonlyArray1, PyReadonlyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::model::{Model, named};
use crate::work::Call;

/// What messages call such a model.
const NAME: &str = "arrays";

type Read = Result<(mdp_formats::Model, Vec<Note>), ReadError>;

/// Both arrays are indexed by state, action and next state, with any strides.
#[pyfunction]
pub(crate) fn from_dense(
    py: Python<'_>,
    probabilities: PyReadonlyArray3<'_, f64>,
    rewards: PyReadonlyArray3<'_, f64>,
    listener: Py<PyAny>,
) -> PyResult<Model> {
    let (probabilities, rewards) = (probabilities.as_array(), rewards.as_array());
    if probabilities.dim() != rewards.dim() {
        return Err(PyValueError::new_err("the probabilities and the rewards differ in shape"));
    }
    Call::new(listener).run_on(py, probabilities.len(), |observer| {
        named(NAME, read_dense(probabilities, rewards), observer)
    })
}

fn read_dense(probabilities: ArrayView3<f64>, rewards: ArrayView3<f64>) -> Read {
    let (states, actions, _) = probabilities.dim();
    let count =
        probabilities.fold(0, |count, &probability| count + usize::from(probability != 0.0));
    let mut columns = arrays::room_for(states * actions, count)?;
    for state in 0..states {
        for action in 0..actions {
            let paid = rewards.slice(s![state, action, ..]);
            for (next, &chance) in probabilities.slice(s![state, action, ..]).iter().enumerate() {
                if chance != 0.0 {
                    push_outcome(&mut columns, next, chance, paid[next]);
                }
            }
            columns.states.push(StateId(state as u32));
            columns.actions.push(ActionId(action as u32));
            end_choice(&mut columns, paid.get(0).copied().unwrap_or(0.0));
        }
    }
    arrays::read(states, actions, columns)
}

fn push_outcome(columns: &mut Columns, next: usize, probability: f64, reward: f64) {
    columns.next.push(StateId(next as u32));
    columns.probabilities.push(probability);
    columns.rewards.push(reward);
}

/// A choice with no outcome gets one of probability 0, to show its `reward`.
fn end_choice(columns: &mut Columns, reward: f64) {
    if columns.first_outcome.last() == Some(&(columns.next.len() as u32)) {
        push_outcome(columns, 0, 0.0, reward);
    }
    columns.first_outcome.push(columns.next.len() as u32);
}

/// A matrix in compressed sparse rows, each of which is one state and action.
#[derive(FromPyObject)]
pub(crate) struct Block<'py> {
    states: PyReadonlyArray1<'py, i64>,
    actions: PyReadonlyArray1<'py, i64>,
    offsets: PyReadonlyArray1<'py, i32>,
    next: PyReadonlyArray1<'py, i32>,
    probabilities: PyReadonlyArray1<'py, f64>,
    /// One for each row, or else one for each entry.
    rewards: PyReadonlyArray1<'py, f64>,
    pays_by_entry: bool,
}

/// A [`Block`] whose lengths fit together.
struct Rows<'a> {
    states: ArrayView1<'a, i64>,
    actions: ArrayView1<'a, i64>,
    offsets: &'a [i32],
    next: &'a [i32],
    probabilities: &'a [f64],
    rewards: &'a [f64],
    pays_by_entry: bool,
}

impl Block<'_> {
    fn rows(&self, count: usize) -> PyResult<Rows<'_>> {
        let rows = Rows {
            states: self.states.as_array(),
            actions: self.actions.as_array(),
            offsets: self.offsets.as_slice()?,
            next: self.next.as_slice()?,
            probabilities: self.probabilities.as_slice()?,
            rewards: self.rewards.as_slice()?,
            pays_by_entry: self.pays_by_entry,
        };
        let entries = rows.next.len();
        let fit_together = [rows.states.len(), rows.actions.len()] == [count; 2]
            && rows.offsets.len() == count + 1
            && rows.offsets[0] >= 0
            && rows.offsets.is_sorted()
            && rows.offsets[count] as usize <= entries
            && rows.probabilities.len() == entries
            && rows.rewards.len() == if rows.pays_by_entry { entries } else { count };
        if fit_together {
            Ok(rows)
        } else {
            Err(PyValueError::new_err("the sparse matrix is damaged"))
        }
    }
}

impl Rows<'_> {
    /// Adds these `rows` to the `columns`. A number that is no id becomes one that is out of range.
    #[inline(always)]
    fn copy(&self, rows: Range<usize>, columns: &mut Columns) {
        let id = |number: i64| u32::try_from(number).unwrap_or(u32::MAX);
        columns.states.extend(rows.clone().map(|row| StateId(id(self.states[row]))));
        columns.actions.extend(rows.clone().map(|row| ActionId(id(self.actions[row]))));
        let (first, before) = (self.offsets[rows.start], columns.next.len());
        let ends = self.offsets[rows.start + 1..=rows.end]
            .iter()
            .map(|end| before + (end - first) as usize);
        columns.first_outcome.extend(ends.clone().map(|end| end as u32));

        let entries = first as usize..self.offsets[rows.end] as usize;
        columns.next.extend(self.next[entries.clone()].iter().map(|&next| StateId(next as u32)));
        columns.probabilities.extend_from_slice(&self.probabilities[entries.clone()]);
        if self.pays_by_entry {
            columns.rewards.extend_from_slice(&self.rewards[entries]);
        } else {
            for (end, &reward) in ends.zip(&self.rewards[rows]) {
                columns.rewards.resize(end, reward);
            }
        }
    }
}

/// The `blocks` have equally many rows. They are read a row of each in turn, so that one block for
/// each action comes in the model's own order.
#[pyfunction]
pub(crate) fn from_sparse(
    py: Python<'_>,
    states: usize,
    actions: usize,
    blocks: Vec<Block<'_>>,
    listener: Py<PyAny>,
) -> PyResult<Model> {
    let count = blocks.first().map_or(0, |block| block.states.as_array().len());
    let blocks = blocks.iter().map(|block| block.rows(count)).collect::<PyResult<Vec<_>>>()?;
    let entries = blocks.iter().map(|block| block.next.len()).sum();
    let read = || -> Read {
        let mut columns = arrays::room_for(count * blocks.len(), entries)?;
        match &blocks[..] {
            [only] if only.offsets.is_sorted_by(|a, b| a < b) => only.copy(0..count, &mut columns),
            _ => {
                for row in 0..count {
                    for block in &blocks {
                        block.copy(row..row + 1, &mut columns);
                        columns.first_outcome.pop();
                        end_choice(
                            &mut columns,
                            if block.pays_by_entry { 0.0 } else { block.rewards[row] },
                        );
                    }
                }
            }
        }
        arrays::read(states, actions, columns)
    };
    Call::new(listener)
        .run_on(py, entries + count * blocks.len(), |observer| named(NAME, read(), observer))
}
