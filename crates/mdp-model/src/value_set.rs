//! Several value functions over the same states.

use crate::ShapeError;
use crate::table::{check_length, check_rows};

/// One value function for each of several tasks, over the same states.
///
/// It holds at least one task and one state. Values may be infinite, but never NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueSet {
    state_count: usize,
    values: Vec<f64>,
}

impl ValueSet {
    /// Takes the tasks' value functions laid end to end.
    ///
    /// # Errors
    /// If the values are missing, hold a NaN or do not fill a whole number of tasks.
    pub fn new(state_count: usize, values: Vec<f64>) -> Result<Self, ShapeError> {
        check_rows(&values, state_count, |value| !value.is_nan())?;
        Ok(Self { state_count, values })
    }

    /// Takes one slice of values for each task.
    ///
    /// # Errors
    /// If there is none, their lengths differ or one holds a NaN.
    pub fn from_tasks(tasks: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self, ShapeError> {
        let mut state_count = None;
        let mut values = Vec::new();
        for task in tasks {
            let task = task.as_ref();
            check_length(*state_count.get_or_insert(task.len()), task.len())?;
            values.extend_from_slice(task);
        }
        Self::new(state_count.unwrap_or(0), values)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.state_count
    }

    /// The number of value functions.
    pub fn task_count(&self) -> usize {
        self.values.len() / self.state_count
    }

    /// The value function at `index`.
    ///
    /// # Panics
    /// If there is no such task. `tasks().nth(index)` does not.
    pub fn task(&self, index: usize) -> &[f64] {
        &self.values[index * self.state_count..][..self.state_count]
    }

    /// The value functions, in order.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.state_count)
    }

    /// Applies `change` to every value.
    ///
    /// # Errors
    /// If it returns NaN.
    pub fn map(mut self, change: impl Fn(f64) -> f64) -> Result<Self, ShapeError> {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        Self::new(self.state_count, self.values)
    }
}
