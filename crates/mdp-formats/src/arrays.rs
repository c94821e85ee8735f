//! Models that a program holds as arrays, with numbered states and actions.
//!
//! The rules are those of the files: a row of zeros or an infinite reward leaves an action out, and
//! probabilities may miss 1 by 0.001.
//!
//! ```
//! use mdp_core::{ActionId, Columns, StateId};
//!
//! let columns = Columns {
//!     states: vec![StateId(0), StateId(0)],
//!     actions: vec![ActionId(0), ActionId(1)],
//!     first_outcome: vec![0, 2, 3],
//!     next: vec![StateId(0), StateId(1), StateId(0)],
//!     probabilities: vec![0.25, 0.75, 1.0],
//!     rewards: vec![1.0, 1.0, f64::NEG_INFINITY],
//! };
//! let (model, _notes) = mdp_formats::arrays::read(2, 2, columns)?;
//! assert_eq!(model.table().choice_count(), 1);
//! # Ok::<(), mdp_formats::ReadError>(())
//! ```

use mdp_core::{ActionId, Columns, ModelError, StateId};

use crate::assemble::assemble;
use crate::rows::{Row, Rows};
use crate::{Model, Names, Note, ReadError, limits};

/// Empty columns with room for so many `choices` and `transitions`.
///
/// # Errors
/// If either is over the [limit](crate::limits) on transitions.
pub fn room_for(choices: usize, transitions: usize) -> Result<Columns, ReadError> {
    if choices.max(transitions) > limits::TRANSITIONS {
        return Err(ReadError::too_large(limits::TRANSITIONS, "transitions"));
    }
    let mut first_outcome = Vec::with_capacity(choices + 1);
    first_outcome.push(0);
    Ok(Columns {
        states: Vec::with_capacity(choices),
        actions: Vec::with_capacity(choices),
        first_outcome,
        next: Vec::with_capacity(transitions),
        probabilities: Vec::with_capacity(transitions),
        rewards: Vec::with_capacity(transitions),
    })
}

/// The model of so many `states` and `actions`, which are named by their numbers.
///
/// The choices may come in any order, and a state with none is terminal. Ascending states, and
/// actions within each, are the quickest.
///
/// # Errors
/// If the columns are no MDP, hold a NaN, or pass a [limit](crate::limits).
pub fn read(
    states: usize,
    actions: usize,
    columns: Columns,
) -> Result<(Model, Vec<Note>), ReadError> {
    if states.max(actions) > limits::STATES {
        return Err(ReadError::too_large(limits::STATES, "states or actions"));
    }
    if !columns.fit_together() {
        return Err(ModelError::Columns.into());
    }
    check_choices(states, actions, &columns)?;
    let rows = if is_plain(states, &columns) {
        Rows::from_columns(columns)?
    } else {
        cleaned(states, &columns)?
    };
    let numbers = |count: usize| Names::of_numbers(0..count as u32);
    assemble(rows, numbers(states), numbers(actions), |_| None)
}

fn fault((state, action): (&StateId, &ActionId), message: impl std::fmt::Display) -> ReadError {
    ReadError::invalid(format!("state {state}, action {action}: {message}"))
}

/// Refuses a choice that is out of range, or that comes twice.
fn check_choices(states: usize, actions: usize, columns: &Columns) -> Result<(), ReadError> {
    let choices = || columns.states.iter().zip(&columns.actions);
    if let Some(choice) = choices().find(|it| it.0.index() >= states || it.1.index() >= actions) {
        return Err(fault(choice, format_args!("there are {states} states and {actions} actions")));
    }
    if choices().is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    let mut sorted = Vec::from_iter(choices());
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(fault(pair[0], "it has two rows")),
        None => Ok(()),
    }
}

/// Whether [`cleaned`] would change nothing. Without early exits, these loops use vector instructions.
fn is_plain(states: usize, columns: &Columns) -> bool {
    columns.first_outcome.windows(2).fold(true, |all, pair| all & (pair[0] < pair[1]))
        && (columns.next.iter().fold(0, |most, next| next.0.max(most)) as usize) < states
        && columns.probabilities.iter().fold(true, |all, &p| all & (p > 0.0) & (p < 2.0))
        && columns.rewards.iter().fold(true, |all, reward| all & reward.is_finite())
}

/// The rows that a file would have for these `columns`.
fn cleaned(states: usize, columns: &Columns) -> Result<Rows, ReadError> {
    let mut rows = Rows::with_capacity(columns.states.len(), columns.next.len());
    let choices = columns.states.iter().zip(&columns.actions);
    for (choice, span) in choices.zip(columns.first_outcome.windows(2)) {
        let first = Row { state: choice.0.0, action: choice.1.0, next: choice.0.0, ..Row::EMPTY };
        let before = rows.len();
        // A choice whose probabilities are all 0 keeps its reward: a state with only such choices is
        // terminal if their rewards are 0, and refused otherwise.
        let mut unpaid = 0.0;
        for at in span[0] as usize..span[1] as usize {
            let (next, reward) = (columns.next[at], columns.rewards[at]);
            if columns.probabilities[at] == 0.0 {
                unpaid = reward;
                continue;
            }
            if next.index() >= states {
                return Err(fault(choice, format_args!("there is no next state {next}")));
            }
            if reward.is_nan() {
                return Err(fault(choice, "the reward is NaN; forbid an action with -inf"));
            }
            // The row of a forbidden action often holds anything.
            let probability = if reward.is_infinite() { 1.0 } else { columns.probabilities[at] };
            if !probability.is_finite() {
                let message = format!("the probability of state {next} is {probability}");
                return Err(fault(choice, message));
            }
            rows.push(Row { next: next.0, probability, reward, ..first })?;
        }
        if rows.len() == before {
            rows.push(Row { reward: if unpaid.is_nan() { 0.0 } else { unpaid }, ..first })?;
        }
    }
    Ok(rows)
}
