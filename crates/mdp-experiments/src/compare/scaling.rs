//! One size for all features, so that a step size means the same for each.

use mdp_core::{FeatureTable, FiniteMdp, ShapeError, StateId};

/// This many tenths of the rows are at most 1 long. The longest row would let one state set the scale.
const TENTHS: usize = 9;
/// Longer rows are shortened to this. A step there would overshoot, and force small steps everywhere.
const LONGEST_ROW: f64 = 2.0;

/// Features at their common size.
pub(super) struct Scaled {
    pub(super) table: FeatureTable,
    /// The number of rows that were shortened.
    pub(super) shortened: usize,
}

/// Scales the rows that `row_of` picks from `features` for the states of `mdp`. No learner reads the
/// row of a terminal state, so that is emptied.
pub(super) fn scaled(
    features: &FeatureTable,
    mdp: &FiniteMdp,
    row_of: impl Fn(StateId) -> StateId,
) -> Result<Scaled, ShapeError> {
    let entries = |state| {
        let mut row = Vec::new();
        features.row(row_of(state)).for_each(|feature, value| {
            if value != 0.0 && !mdp.is_terminal(state) {
                row.push((feature as u32, value));
            }
        });
        row
    };
    let rows = Vec::from_iter(mdp.states().map(entries));
    let lengths = Vec::from_iter(rows.iter().map(|row| length(row)));
    let mut sorted = Vec::from_iter(lengths.iter().copied().filter(|&length| length > 0.0));
    sorted.sort_by(f64::total_cmp);
    let unit = sorted.get(sorted.len().saturating_sub(1) * TENTHS / 10).copied().unwrap_or(1.0);
    let rows = rows.iter().zip(&lengths).map(|(row, length)| {
        let divisor = unit.max(length / LONGEST_ROW);
        row.iter().map(move |&(feature, value)| (feature, value / divisor))
    });
    Ok(Scaled {
        table: FeatureTable::sparse(features.dimension(), rows)?,
        shortened: lengths.iter().filter(|&&length| length / LONGEST_ROW > unit).count(),
    })
}

/// The Euclidean length, whose squares neither overflow nor vanish.
fn length(row: &[(u32, f64)]) -> f64 {
    let largest = row.iter().fold(0.0, |largest, entry| entry.1.abs().max(largest));
    largest * row.iter().map(|entry| (entry.1 / largest) * (entry.1 / largest)).sum::<f64>().sqrt()
}
