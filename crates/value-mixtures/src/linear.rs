//! The linear fragments of section 6.

use mdp_core::observe::{Observer, Silent};
use mdp_core::table::check_length;
use mdp_core::{FeatureTable, Partition, Seed, StateId, ValueSet};

use crate::data::Data;
use crate::{FitError, FlatMixture, Fragments};

/// A coordinate whose spread is under this share of its mean varies only by rounding.
const ROUNDING: f64 = 1e-12;

/// A flat mixture in which each fragment's value is a plane eᵢᵍ + dᵢᵍ · x over the states' coordinates.
///
/// ```
/// use mdp_core::{FeatureTable, Seed, ValueSet};
/// use value_mixtures::{FlatMixture, LinearMixture};
///
/// let places = FeatureTable::dense(1, vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0])?;
/// let values = ValueSet::from_tasks([[0.0, 1.0, 2.0, 50.0, 48.0, 46.0]])?;
/// let mixture = LinearMixture::new(FlatMixture::new(2).variance(4.0));
/// let fit = mixture.fit(&values, &places, Seed::new(0))?;
/// assert_eq!(fit.partition().sizes(), [3, 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearMixture<O = Silent> {
    flat: FlatMixture,
    observer: O,
}

/// Fitted linear fragments.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct LinearFragments {
    /// For each task and fragment, its levels hold e and then d, over the standardised coordinates.
    fit: Fragments,
    coordinates: Vec<Vec<f64>>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(LinearFragments {
    fit: Fragments,
    coordinates: Vec<Vec<f64>>,
});

#[cfg(feature = "serde")]
impl LinearFragments {
    fn is_sound(&self) -> bool {
        let states = self.memberships().state_count();
        let is_coordinate =
            |values: &Vec<f64>| values.len() == states && values.iter().all(|x| x.is_finite());
        let numbers_per_task = (1 + self.coordinates.len()) * self.fit.count();
        !self.coordinates.is_empty()
            && self.coordinates.iter().all(is_coordinate)
            && self.fit.levels.len().is_multiple_of(numbers_per_task)
    }
}

impl LinearMixture {
    /// Takes the number of fragments and all other settings from `flat`. Planes are always fitted by
    /// the paper's gradient ascent.
    pub fn new(flat: FlatMixture) -> Self {
        Self { flat, observer: Silent }
    }
}

impl<O: Observer> LinearMixture<O> {
    /// Reports to `observer` after every iteration.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> LinearMixture<&dyn Observer> {
        let Self { flat, .. } = self;
        LinearMixture { flat, observer }
    }

    /// Fits the mixture to `values`. `coordinates` has a row for each state; its units do not matter.
    ///
    /// # Errors
    /// As [`FlatMixture::fit`], or if the numbers of states differ.
    pub fn fit(
        &self,
        values: &ValueSet,
        coordinates: &FeatureTable,
        seed: Seed,
    ) -> Result<LinearFragments, FitError> {
        let states = values.state_count();
        check_length(states, coordinates.state_count())?;
        self.flat.check(1, states)?;
        let column = |at| standardised(&coordinates.column(at), &vec![1.0; states]);
        let coordinates = (0..coordinates.dimension()).map(column).collect();
        let data = Data { coordinates, ..Data::new(values)? };
        let ascent = self.flat.by_ascent();
        let fit = ascent.fit_to(&data, seed, &mut |step| step.report(&self.observer))?;
        Ok(LinearFragments { fit, coordinates: data.coordinates })
    }
}

/// `coordinate` with mean 0 and variance 1 under these `weights`, or all 0 if it is constant there.
fn standardised(coordinate: &[f64], weights: &[f64]) -> Vec<f64> {
    let mean = |term: &dyn Fn(f64) -> f64| {
        let sum: f64 = coordinate.iter().zip(weights).map(|(&x, weight)| weight * term(x)).sum();
        sum / weights.iter().sum::<f64>()
    };
    let centre = mean(&|x| x);
    let spread = mean(&|x| (x - centre) * (x - centre)).sqrt();
    let varies = spread > ROUNDING * centre.abs();
    coordinate.iter().map(|x| if varies { (x - centre) / spread } else { 0.0 }).collect()
}

impl LinearFragments {
    /// The memberships πᵢ(x): a row for each state, which sums to 1.
    pub fn memberships(&self) -> &FeatureTable {
        self.fit.features()
    }

    /// The states, grouped by their most probable fragment.
    pub fn partition(&self) -> Partition {
        self.fit.partition()
    }

    /// The mean over training tasks and states of ln P\[V(x)\].
    pub fn log_likelihood(&self) -> f64 {
        self.fit.log_likelihood()
    }

    /// Features with which a linear learner can give each fragment a plane: for each, πᵢ(x) and then
    /// πᵢ(x) times each coordinate, standardised within the fragment.
    ///
    /// # Errors
    /// If a number overflows.
    pub fn features(&self) -> Result<FeatureTable, FitError> {
        let mut columns = Vec::new();
        for shares in (0..self.fit.count()).map(|fragment| self.fit.membership(fragment)) {
            columns.push(shares.clone());
            for coordinate in &self.coordinates {
                let local = standardised(coordinate, &shares);
                columns.push(local.iter().zip(&shares).map(|(x, share)| x * share).collect());
            }
        }
        Ok(FeatureTable::from_columns(&columns)?)
    }

    /// The model's mean of every training task's values, Σᵢ πᵢ(x) (eᵢᵍ + dᵢᵍ · x).
    ///
    /// # Errors
    /// If a number overflows.
    pub fn mean_values(&self) -> Result<ValueSet, FitError> {
        let states = self.memberships().state_count();
        let width = 1 + self.coordinates.len();
        let mut means = Vec::new();
        for planes in self.fit.levels.chunks_exact(width * self.fit.count()) {
            means.extend((0..states).map(|state| {
                let place = self.coordinates.iter().map(|x| x[state]);
                let height = |plane: &[f64]| {
                    place.clone().zip(&plane[1..]).fold(plane[0], |e, (x, d)| e + d * x)
                };
                let heights: Vec<f64> = planes.chunks_exact(width).map(height).collect();
                self.memberships().row(StateId(state as u32)).dot(&heights)
            }));
        }
        Ok(ValueSet::new(states, means)?)
    }
}
