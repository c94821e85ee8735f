//! Ways in which features tell a learner less than their number suggests.

use mdp_core::{FeatureTable, FiniteMdp};

/// A feature depends on others if they leave less than this share of its sum of squares unexplained.
/// Eigenvectors are rounded to about 2⁻¹², and a file may hold as few digits.
const DEPENDENT: f64 = 1e-6;
/// A feature marks a single state if that holds more than this share of its sum of squares.
const CONCENTRATED: f64 = 0.9;

/// What is wrong with `features` on the states of `mdp` that are not terminal, as the end of a sentence.
pub(super) fn degeneracy(features: &FeatureTable, mdp: &FiniteMdp) -> Option<String> {
    let count = features.dimension();
    let mut gram = vec![vec![0.0; count]; count];
    let mut peaks = vec![0.0_f64; count];
    let live = Vec::from_iter(mdp.states().filter(|&state| !mdp.is_terminal(state)));
    for &state in &live {
        let row = features.row(state);
        row.for_each(|feature, value| {
            row.add_to(&mut gram[feature], value);
            peaks[feature] = peaks[feature].max(value * value);
        });
    }
    let marks_one_state = |&at: &usize| peaks[at] > CONCENTRATED * gram[at][at];
    let concentrated = (0..count).filter(marks_one_state).count();
    let is_constant = live.iter().all(|&state| features.row(state) == features.row(live[0]));
    let rank = rank(gram);
    if rank == 0 {
        Some("they are 0 in every state that a run can reach".to_owned())
    } else if is_constant {
        Some("they are the same in every state that a run can reach".to_owned())
    } else if rank < count {
        Some(format!(
            "only {rank} of the {count} are independent on the states that a run can reach"
        ))
    } else if 2 * concentrated > count {
        Some(format!("{concentrated} of the {count} each mark a single state, as the table does"))
    } else {
        None
    }
}

/// The number of pivots of Cholesky's elimination that are not lost in rounding.
fn rank(mut gram: Vec<Vec<f64>>) -> usize {
    let squares = Vec::from_iter(gram.iter().enumerate().map(|(at, row)| row[at]));
    let mut rank = 0;
    for (at, square) in squares.into_iter().enumerate() {
        let (done, rest) = gram.split_at_mut(at + 1);
        let pivot = &done[at];
        if pivot[at] <= DEPENDENT * square {
            continue;
        }
        rank += 1;
        for row in rest.iter_mut().filter(|row| row[at] != 0.0) {
            let factor = row[at] / pivot[at];
            row[at..].iter_mut().zip(&pivot[at..]).for_each(|(entry, by)| *entry -= factor * by);
        }
    }
    rank
}
