//! Features that are known at some points, and carried to the states between them.

use super::{CloudError, PointCloud};
use crate::features::{UNCOVERED, is_point};
use crate::table::check_length;
use crate::{FeatureBuffer, FeatureTable, FeatureVector, Features, StateId};

/// A state's features are the mean of those of its nearest points, weighted by inverse distance. At
/// a point itself they are that point's.
///
/// On a line or in a plane, the first use lays a grid over the cloud, which makes a search about three
/// times as fast. At 20 neighbours it takes 1 kB a point, and a cloud that would need much over 64 MB
/// does without. Clones of a cloud share its grid.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct Interpolated(Parts);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Parts {
    cloud: PointCloud,
    table: FeatureTable,
    neighbours: usize,
}

impl Interpolated {
    /// Takes a `table` with a row for each point, and how many `neighbours` a state draws on.
    ///
    /// # Errors
    /// If the rows do not match the points, or there are no neighbours.
    pub fn new(
        cloud: PointCloud,
        table: FeatureTable,
        neighbours: usize,
    ) -> Result<Self, CloudError> {
        Parts { cloud, table, neighbours }.try_into()
    }

    /// Unit features: one for each of the chosen `points`, which is 1 there and 0 at all the others.
    ///
    /// # Errors
    /// If no point or an unknown one is chosen, or there are no neighbours.
    pub fn units(
        cloud: PointCloud,
        points: &[usize],
        neighbours: usize,
    ) -> Result<Self, CloudError> {
        let mut rows = vec![Vec::new(); cloud.point_count()];
        for (feature, &point) in (0..).zip(points) {
            let unknown = CloudError::UnknownPoint { point, points: cloud.point_count() };
            rows.get_mut(point).ok_or(unknown)?.push((feature, 1.0));
        }
        Self::new(cloud, FeatureTable::sparse(points.len(), rows)?, neighbours)
    }

    /// The features at the cloud's points.
    pub fn table(&self) -> &FeatureTable {
        &self.0.table
    }
}

impl TryFrom<Parts> for Interpolated {
    type Error = CloudError;

    fn try_from(parts: Parts) -> Result<Self, CloudError> {
        CloudError::check_some("number of neighbours", parts.neighbours)?;
        check_length(parts.cloud.point_count(), parts.table.state_count())?;
        Ok(Self(parts))
    }
}

impl<S: AsRef<[f64]> + ?Sized> Features<S> for Interpolated {
    fn dimension(&self) -> usize {
        self.0.table.dimension()
    }

    fn covers(&self, state: &S) -> bool {
        is_point(state.as_ref(), self.0.cloud.dimension())
    }

    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        let Parts { cloud, table, neighbours } = &self.0;
        let FeatureBuffer { values, inner, .. } = buffer;
        let nearest =
            cloud.nearest_by_grid(state.as_ref(), *neighbours, inner.get_or_insert_default());
        let Some(&least) = nearest.squared_distances.first() else { return UNCOVERED };
        values.clear();
        values.resize(table.dimension(), 0.0);
        let mut total = 0.0;
        for (&point, &square) in nearest.points.iter().zip(nearest.squared_distances) {
            // Relative to the nearest point's, a weight stays finite at distance 0.
            let weight = if square == least { 1.0 } else { (least / square).sqrt() };
            match table.row(StateId(point)) {
                FeatureVector::Dense(row) => {
                    values.iter_mut().zip(row).for_each(|(value, own)| *value += weight * own);
                }
                sparse => sparse.add_to(values, weight),
            }
            total += weight;
        }
        values.iter_mut().for_each(|value| *value /= total);
        FeatureVector::Dense(values)
    }
}
