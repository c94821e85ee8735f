//! Features from a user's file.

use std::path::Path;

use mdp_core::observe::Observer;
use mdp_core::{FeatureTable, StateId};
use mdp_experiments::compare::FeatureSet;

use crate::model::note_on;
use crate::{Failure, Loaded};

/// Memberships that were saved with few digits miss a sum of 1 by up to this.
const ROUNDING: f64 = 1e-3;

impl Loaded {
    /// Reads features for [`compare`](crate::compare) from a value table: a state a row, and a feature a
    /// column.
    ///
    /// # Errors
    /// If the file cannot be read, its rows are not the model's states, or a number is infinite.
    pub fn read_features(
        &mut self,
        name: &str,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<FeatureSet, Failure> {
        let values = self.read_values(path, observer)?;
        let mut columns = Vec::from_iter(values.tasks());
        for (feature, column) in (1..).zip(&columns) {
            if let Some(state) = column.iter().position(|value| !value.is_finite()) {
                return Err(Failure::input(format!(
                    "{}: feature {feature} is infinite in state {:?}; give it a finite value",
                    path.display(),
                    &self.model.state_names()[state]
                )));
            }
        }
        if starts_with_labels(&columns) {
            columns.remove(0);
            let text = "the first column of numbers only names the largest of the others, and is passed over";
            note_on(path.display(), text, observer)?;
        }
        Ok(FeatureSet::own(name, FeatureTable::from_columns(&columns).map_err(Failure::input)?))
    }
}

/// Whether the `columns` are those of `memberships.csv`: each state's fragment, and then its shares.
/// As a feature, that number would drown the shares.
fn starts_with_labels(columns: &[&[f64]]) -> bool {
    let [labels, shares @ ..] = columns else { return false };
    labels.iter().enumerate().all(|(state, &label)| {
        let row = shares.iter().map(|column| column[state]);
        let named = shares.get(label as usize).filter(|_| label >= 0.0 && label.fract() == 0.0);
        (row.clone().sum::<f64>() - 1.0).abs() <= ROUNDING
            && named.is_some_and(|column| row.clone().all(|share| share <= column[state]))
    })
}

/// The `features` for a model with this many `states`, of which the user can name only the first `named`.
/// The other is where `done` transitions lead, and is terminal.
pub(super) fn for_all_states(
    features: &FeatureSet,
    named: usize,
    states: usize,
) -> Result<FeatureSet, Failure> {
    match features {
        FeatureSet::Own { name, table } if table.state_count() == named && named < states => {
            let mut entries = vec![0.0; states * table.dimension()];
            for (state, row) in (0..named as u32).zip(entries.chunks_mut(table.dimension().max(1)))
            {
                table.row(StateId(state)).add_to(row, 1.0);
            }
            let table = FeatureTable::dense(table.dimension(), entries).map_err(Failure::input)?;
            Ok(FeatureSet::own(name, table))
        }
        _ => Ok(features.clone()),
    }
}
