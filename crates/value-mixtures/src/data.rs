//! What the paper's gradient ascent fits one level to.

use std::borrow::Cow;

use mdp_core::{Rng, ShapeError, ValueSet};

/// The default deviation is the values' mean range over this. On mazes of rooms, 4 and 10 both find
/// the rooms less often.
pub(crate) const RANGE_IN_DEVIATIONS: f64 = 7.0;

/// Finite values, and what else is known of each state.
pub(crate) struct Data<'a> {
    pub(crate) values: Cow<'a, ValueSet>,
    /// The memberships of each frozen parent.
    pub(crate) parents: Vec<Vec<f64>>,
    /// Each coordinate of every state. Constant fragments have none.
    pub(crate) coordinates: Vec<Vec<f64>>,
    /// The mean range of the value functions, without their infinities.
    pub(crate) range: f64,
}

impl<'a> Data<'a> {
    /// Puts all states under one parent. An infinite value becomes one that lies a third of the mean
    /// range beyond the task's others, or beyond where they would end if they had that range.
    pub(crate) fn new(values: &'a ValueSet) -> Result<Self, ShapeError> {
        let ends: Vec<_> = values.tasks().map(finite_ends).collect();
        let ranges = ends.iter().map(|[low, high]| high - low).filter(|&range| range > 0.0);
        // Constant values have no scale, and any variance fits them alike.
        let range = match ranges.clone().count() {
            0 => RANGE_IN_DEVIATIONS,
            count => ranges.sum::<f64>() / count as f64,
        };
        let mut finite = Cow::Borrowed(values);
        if values.tasks().flatten().any(|value| value.is_infinite()) {
            let clamped = values.tasks().zip(ends).flat_map(|(task, [low, high])| {
                let reach = (high - low).max(range) + range / 3.0;
                task.iter().map(move |value| value.max(high - reach).min(low + reach))
            });
            finite = Cow::Owned(ValueSet::new(values.state_count(), clamped.collect())?);
        }
        let parents = vec![vec![1.0; values.state_count()]];
        Ok(Self { values: finite, parents, coordinates: Vec::new(), range })
    }

    pub(crate) fn default_variance(&self) -> f64 {
        (self.range / RANGE_IN_DEVIATIONS) * (self.range / RANGE_IN_DEVIATIONS)
    }

    /// The same data on only these `states`.
    pub(crate) fn select(&self, states: &[usize]) -> Result<Data<'static>, ShapeError> {
        let pick = |all: &[f64]| Vec::from_iter(states.iter().map(|&state| all[state]));
        let each = |tables: &[Vec<f64>]| tables.iter().map(|table| pick(table)).collect();
        Ok(Data {
            values: Cow::Owned(ValueSet::from_tasks(self.values.tasks().map(pick))?),
            parents: each(&self.parents),
            coordinates: each(&self.coordinates),
            range: self.range,
        })
    }

    /// The same data on `count` states drawn at random, or on all if there are no more.
    pub(crate) fn sample(&self, count: usize, rng: &mut Rng) -> Result<Data<'static>, ShapeError> {
        let all = self.values.state_count();
        let mut states = rand::seq::index::sample(rng, all, count.min(all)).into_vec();
        states.sort_unstable();
        self.select(&states)
    }
}

/// The least and the greatest finite value, or zeros if there is none.
fn finite_ends(task: &[f64]) -> [f64; 2] {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for &value in task.iter().filter(|value| value.is_finite()) {
        low = if value < low { value } else { low };
        high = if value > high { value } else { high };
    }
    if low <= high { [low, high] } else { [0.0; 2] }
}
