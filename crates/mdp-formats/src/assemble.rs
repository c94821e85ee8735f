//! From the transitions of a text file, in any order, to a checked model.

use std::ops::Range;

use mdp_core::{MdpBuilder, parallel};

use crate::error::Quoted;
use crate::names::Interner;
use crate::rows::Rows;
use crate::{Model, Names, Note, ReadError, unavailable};

/// Probabilities that miss 1 by no more are rescaled. The excess covers the rounding of the sum.
const LARGEST_MISS: f64 = 0.001 + 1e-12;
/// A smaller miss is rounding, and not worth a note.
const NOTEWORTHY_MISS: f64 = 1e-12;
/// A thread surveys so many choices at a time, which takes a fraction of a millisecond.
const CHOICES_IN_A_PIECE: usize = 1 << 13;

pub(crate) fn is_near_one(sum: f64) -> bool {
    (sum - 1.0).abs() <= LARGEST_MISS
}

/// A sum as its author would write it, without the last bits of rounding.
pub(crate) fn tidy(sum: f64) -> f64 {
    format!("{sum:.13e}").parse().unwrap_or(sum)
}

/// Puts the names of the states in their final order, and renumbers the rows to match.
pub(crate) fn order_states(rows: &mut Rows, states: Interner) -> Names {
    let (names, places) = states.sorted(rows.states.iter().map(|state| state.0));
    rows.map_states(|id| places[id as usize]);
    names
}

/// As [`order_states`], for the actions.
pub(crate) fn order_actions(rows: &mut Rows, actions: Interner) -> Names {
    let (names, places) = actions.sorted(std::iter::empty());
    rows.map_actions(|id| places[id as usize]);
    names
}

/// Whether every probability of each choice is positive, every reward finite, and no sum needs
/// rescaling. One pass shows that for most files, and large models make each pass costly.
fn is_plain(rows: &Rows) -> bool {
    let is_plain = |choices: Range<usize>| {
        let all = rows.start_of(choices.start)..rows.start_of(choices.end);
        let is_one = |choice| {
            (rows.probabilities[rows.span(choice)].iter().sum::<f64>() - 1.0).abs()
                <= NOTEWORTHY_MISS
        };
        // Without early exits, these loops use vector instructions.
        rows.probabilities[all.clone()]
            .iter()
            .fold(true, |all, &probability| all & (probability > 0.0))
            && rows.rewards[all].iter().fold(true, |all, reward| all & reward.is_finite())
            && choices.into_iter().all(is_one)
    };
    !parallel::map(parallel::ranges(rows.run_count(), CHOICES_IN_A_PIECE), is_plain)
        .contains(&false)
}

/// The model of `rows`, whose ids are places among the names.
///
/// For probabilities whose sum is not 1, `suspect` may give a cause that only the format knows.
pub(crate) fn assemble(
    mut rows: Rows,
    states: Names,
    actions: Names,
    suspect: impl Fn(f64) -> Option<String>,
) -> Result<(Model, Vec<Note>), ReadError> {
    rows.sort();
    let mut removed = unavailable::Removed::default();
    let mut note = None;
    if !is_plain(&rows) {
        if rows.probabilities.iter().any(|&probability| probability <= 0.0)
            || rows.rewards.iter().any(|reward| reward.is_infinite())
        {
            if let Some(row) = rows.iter().find(|row| row.probability < 0.0) {
                let message = format!("the probability {} is negative", row.probability);
                return Err(row.fault(message, &states, &actions));
            }
            removed = unavailable::remove(&mut rows, &states, &actions)?;
        }
        note = rescale(&mut rows, &states, &actions, suspect)?;
    }
    let (columns, done) = rows.into_columns();
    let table = MdpBuilder::from_columns(states.len(), columns)?.build()?;
    let mut model = Model::named(table, states, actions).with_done_flags(done);
    model.implied_objective = removed.objective;
    Ok((model, note.into_iter().chain(removed.notes).collect()))
}

/// Makes the probabilities of each choice sum to 1, and says so if any did not.
fn rescale(
    rows: &mut Rows,
    states: &Names,
    actions: &Names,
    suspect: impl Fn(f64) -> Option<String>,
) -> Result<Option<Note>, ReadError> {
    let mut rescaled = 0_usize;
    let mut first_rescaled = None;
    for choice in 0..rows.run_count() {
        let span = rows.span(choice);
        let sum: f64 = rows.probabilities[span.clone()].iter().sum();
        if !is_near_one(sum) {
            let advice = if sum < 1.0 { "a missing row" } else { "a repeated row" };
            let message = format!(
                "the probabilities sum to {}, not 1; look for {advice} or a wrong number",
                tidy(sum)
            );
            let error = rows.row(choice, span.start).fault(message, states, actions);
            return Err(match suspect(sum) {
                Some(cause) => error.suspecting(cause),
                None => error,
            });
        }
        // Smaller misses are left to `MdpBuilder`, which rescales them without a note.
        if (sum - 1.0).abs() > NOTEWORTHY_MISS {
            rescaled += 1;
            first_rescaled.get_or_insert_with(|| (rows.row(choice, span.start), sum));
            rows.probabilities[span].iter_mut().for_each(|probability| *probability /= sum);
        }
    }
    Ok(first_rescaled.map(|(row, sum)| {
        let (state, action) = row.names(states, actions);
        let others = if rescaled > 1 {
            format!(", as were those of {} more actions", rescaled - 1)
        } else {
            String::new()
        };
        Note::new(format!(
            "state {}, action {}: the probabilities sum to {} and were rescaled to 1{others}",
            Quoted(state),
            Quoted(action),
            tidy(sum)
        ))
    }))
}
