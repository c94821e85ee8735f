//! The distribution μ of imagined features.

use mdp_core::learn::LearnError;
use mdp_core::{FeatureTable, FeatureVector, Rng, StateId};
use rand::RngExt;

use crate::DynaError;

/// Where a planning step starts. For any other distribution, draw vectors yourself and call
/// [`DynaLearner::plan_from`](crate::DynaLearner::plan_from).
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PlanningDistribution(Option<Rows>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
struct Rows {
    features: FeatureTable,
    cumulative_weights: Vec<f64>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Rows { features: FeatureTable, cumulative_weights: Vec<f64> });

impl Rows {
    /// Whether each row has a weight, none is negative and one is positive.
    fn is_sound(&self) -> bool {
        let sums = &self.cumulative_weights;
        sums.len() == self.features.state_count()
            && sums.is_sorted()
            && sums.first().is_some_and(|&first| first >= 0.0)
            && sums.last().is_some_and(|&total| total > 0.0 && total.is_finite())
    }
}

impl PlanningDistribution {
    /// A unit vector at a uniformly random place, as in the paper. This is the default.
    pub fn unit_vectors() -> Self {
        Self(None)
    }

    /// A row of `features`, with a chance in proportion to its weight.
    ///
    /// # Errors
    /// Unless each row has a weight, none is negative and one is positive.
    pub fn rows(features: FeatureTable, weights: &[f64]) -> Result<Self, DynaError> {
        let sums = weights.iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let rows = Rows { features, cumulative_weights: sums.collect() };
        if !rows.is_sound() {
            return Err(DynaError::PlanningWeights);
        }
        Ok(Self(Some(rows)))
    }

    pub(crate) fn check(&self, dimension: usize) -> Result<(), DynaError> {
        if let Some(rows) = &self.0
            && rows.features.dimension() != dimension
        {
            return Err(LearnError::VectorSize { dimension }.into());
        }
        Ok(())
    }

    /// `place` is room for the index of a unit vector.
    #[inline]
    pub(crate) fn draw<'a>(
        &'a self,
        dimension: usize,
        place: &'a mut [u32; 1],
        rng: &mut Rng,
    ) -> FeatureVector<'a> {
        let Some(Rows { features, cumulative_weights: sums }) = &self.0 else {
            *place = [rng.random_range(0..dimension as u32)];
            return FeatureVector::Sparse { indices: place, values: &[1.0] };
        };
        let last = sums.len() - 1;
        let draw = rng.random::<f64>() * sums[last];
        features.row(StateId(sums[..last].partition_point(|&sum| sum <= draw) as u32))
    }
}
