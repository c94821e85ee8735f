//! Points, and the search for those nearest to another.

use super::kd_tree::{KdTree, Search};
use super::{CloudError, MAX_POINTS, is_point};
use crate::FeatureBuffer;

/// Points numbered from 0, indexed for searches by Euclidean distance.
///
/// In a few dimensions a search takes time log n, or log² n in a cloud that has grown by
/// [`Self::push`], in whatever order the points came.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")
)]
pub struct PointCloud {
    dimension: usize,
    coordinates: Vec<f64>,
    /// Over successive runs of points, each at least twice as long as the next (Bentley and Saxe).
    trees: Vec<KdTree>,
}

/// The result of [`PointCloud::nearest`], nearest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest<'a> {
    /// The numbers of the points.
    pub points: &'a [u32],
    /// The squares of their distances.
    pub squared_distances: &'a [f64],
}

impl PointCloud {
    /// A cloud of these `points`.
    ///
    /// # Errors
    /// If there is no point or no coordinate, the points differ in length, or one is not finite.
    pub fn new(points: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self, CloudError> {
        let mut points = points.into_iter().peekable();
        let dimension = points.peek().ok_or(crate::ShapeError::Empty)?.as_ref().len();
        CloudError::check_some("number of coordinates", dimension)?;
        let mut cloud = Self { dimension, coordinates: Vec::new(), trees: Vec::new() };
        points.try_for_each(|point| cloud.append(point.as_ref()))?;
        cloud.trees.push(KdTree::new(dimension, &cloud.coordinates, 0..cloud.point_count()));
        Ok(cloud)
    }

    /// Adds a point, in time log² n on average.
    ///
    /// # Errors
    /// If it has another length than the others, or is not finite.
    pub fn push(&mut self, point: &[f64]) -> Result<(), CloudError> {
        self.append(point)?;
        let mut length = 1;
        while let Some(tree) = self.trees.pop_if(|tree| tree.len() < 2 * length) {
            length += tree.len();
        }
        let end = self.point_count();
        self.trees.push(KdTree::new(self.dimension, &self.coordinates, end - length..end));
        Ok(())
    }

    /// The number of coordinates of each point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of points, which is at least 1.
    pub fn point_count(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    /// The points, in order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.coordinates.chunks_exact(self.dimension)
    }

    /// The `count` points nearest to `point`, or all if there are fewer. Ties are broken alike on
    /// every platform. A point of another length, or one that is not finite, has no neighbours.
    pub fn nearest<'a>(
        &self,
        point: &[f64],
        count: usize,
        buffer: &'a mut FeatureBuffer,
    ) -> Nearest<'a> {
        self.search(point, count, buffer);
        Nearest { points: &buffer.indices, squared_distances: &buffer.values }
    }

    /// Returns how many points it measured.
    fn search(&self, point: &[f64], count: usize, buffer: &mut FeatureBuffer) -> usize {
        let FeatureBuffer { indices: numbers, values: squares, .. } = buffer;
        numbers.clear();
        squares.clear();
        let mut search = Search { point, count, numbers, squares, measured: 0 };
        if count > 0 && is_point(point, self.dimension) {
            self.trees.iter().for_each(|tree| tree.search(&mut search));
        }
        search.measured
    }

    fn append(&mut self, point: &[f64]) -> Result<(), CloudError> {
        if !is_point(point, self.dimension) {
            return Err(CloudError::Point(self.dimension));
        }
        if self.point_count() == MAX_POINTS {
            return Err(CloudError::TooMany);
        }
        self.coordinates.extend_from_slice(point);
        Ok(())
    }
}

/// Clouds are equal if their points are, however they were built.
impl PartialEq for PointCloud {
    fn eq(&self, other: &Self) -> bool {
        self.points().eq(other.points())
    }
}

impl TryFrom<Vec<Vec<f64>>> for PointCloud {
    type Error = CloudError;

    fn try_from(points: Vec<Vec<f64>>) -> Result<Self, CloudError> {
        Self::new(points)
    }
}

impl From<PointCloud> for Vec<Vec<f64>> {
    fn from(cloud: PointCloud) -> Self {
        cloud.points().map(<[f64]>::to_vec).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    /// The mean number of points that a search measures, from inside and from outside the unit square.
    fn work(cloud: &PointCloud) -> usize {
        let mut rng = Seed::new(1).rng();
        let mut buffer = FeatureBuffer::default();
        let mut search =
            |_| cloud.search(&[(); 2].map(|()| rng.random_range(-1.0..2.0)), 10, &mut buffer);
        (0..200).map(&mut search).sum::<usize>() / 200
    }

    #[test]
    fn a_hundred_times_the_points_cost_a_few_times_the_work() {
        let mut rng = Seed::new(0).rng();
        let scattered: Vec<[f64; 2]> = (0..100_000).map(|_| [rng.random(), rng.random()]).collect();
        let mut sorted = scattered.clone();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
        for points in [scattered, sorted, vec![[0.5; 2]; 100_000]] {
            let small = work(&PointCloud::new(points.iter().step_by(100)).unwrap());
            let mut grown = PointCloud::new(&points[..1]).unwrap();
            points[1..].iter().for_each(|point| grown.push(point).unwrap());
            let whole = work(&PointCloud::new(&points).unwrap());
            let grown = work(&grown);
            assert!(whole < 4 * small && grown < 10 * small, "{small}, {whole}, {grown}");
        }
    }
}
