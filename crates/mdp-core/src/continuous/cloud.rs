//! Points, and the search for those nearest to another.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::grid::Grid;
use super::kd_tree::{KdTree, Search};
use super::shortlist::{GROUP, Shortlist};
use super::{CloudError, MAX_POINTS};
use crate::FeatureBuffer;
use crate::features::is_point;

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
    /// Made when it is first needed, and shared by clones.
    grid: Arc<OnceLock<Option<Grid>>>,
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
        let mut cloud =
            Self { dimension, coordinates: Vec::new(), trees: Vec::new(), grid: Arc::default() };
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
        self.grid = Arc::default();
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

    /// As [`Self::nearest`], to the bit, for a caller that asks for one `count` again and again.
    pub(super) fn nearest_by_grid<'a>(
        &self,
        point: &[f64],
        count: usize,
        buffer: &'a mut FeatureBuffer,
    ) -> Nearest<'a> {
        let grid = self.grid.get_or_init(|| Grid::new(self.dimension, &self.coordinates, count));
        if let Some(grid) = grid
            && grid.count == count
            && is_point(point, self.dimension)
            && self.search_cell(grid, point, buffer)
        {
            let (points, squares) = (&buffer.indices[..count], &buffer.values[..count]);
            return Nearest { points, squared_distances: squares };
        }
        self.nearest(point, count, buffer)
    }

    /// Searches only the list of the cell of `point`, and returns whether the result is sure to be exact.
    fn search_cell(&self, grid: &Grid, point: &[f64], buffer: &mut FeatureBuffer) -> bool {
        // Room for the largest search now, so that no later one allocates.
        Shortlist::make_room(grid.listed, buffer);
        let (list, covered) = grid.candidates(point, |centre| {
            let nearest = self.nearest(centre, grid.listed, buffer);
            (nearest.points, nearest.squared_distances)
        });
        // One more shows whether the last is tied.
        let mut shortlist = Shortlist::new(grid.count + 1, buffer);
        for group in list.as_chunks::<GROUP>().0 {
            let numbers = group.each_ref().map(|number| number.load(Relaxed));
            let mut squares = [0.0; GROUP];
            for (axis, x) in point.iter().enumerate() {
                for (square, &number) in squares.iter_mut().zip(&numbers) {
                    let gap = self.coordinates[number as usize * self.dimension + axis] - x;
                    *square += gap * gap;
                }
            }
            shortlist.offer(&numbers, &squares);
        }
        shortlist.finish();
        // Ties are left to the trees, so that they are always broken alike.
        buffer.values[grid.count - 1].sqrt() < covered && buffer.values.is_sorted_by(|a, b| a < b)
    }

    /// Returns how many points it measured.
    fn search(&self, point: &[f64], count: usize, buffer: &mut FeatureBuffer) -> usize {
        if count == 0 || !is_point(point, self.dimension) {
            buffer.indices.clear();
            buffer.values.clear();
            return 0;
        }
        let shortlist = Shortlist::new(count.min(self.point_count()), buffer);
        let mut search = Search { point, shortlist, measured: 0 };
        self.trees.iter().for_each(|tree| tree.search(&mut search));
        search.shortlist.finish();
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
    fn the_grid_gives_just_what_the_trees_do_and_mostly_without_them() {
        let mut rng = Seed::new(2).rng();
        let scattered: Vec<[f64; 2]> = (0..2000).map(|_| rng.random()).collect();
        let shaped =
            |shape: fn([f64; 2]) -> [f64; 2]| Vec::from_iter(scattered.iter().copied().map(shape));
        let clouds = [
            scattered.clone(),
            shaped(|point| point.map(|x| (8.0 * x).floor() / 8.0)),
            shaped(|point| point.map(|x| x * x * x * x)),
            shaped(|[x, _]| [x, 0.5]),
            shaped(|_| [0.5; 2]),
            scattered[..7].to_vec(),
        ];
        let [mut ours, mut theirs] = [(); 2].map(|()| FeatureBuffer::default());
        for (points, count) in clouds.iter().flat_map(|it| [1, 6, 20, 100].map(|count| (it, count)))
        {
            let mut cloud = PointCloud::new(points).unwrap();
            for query in 0..300 {
                let place = [(); 2].map(|()| rng.random_range(-0.2..1.2));
                if query == 150 {
                    cloud.push(&place).unwrap();
                }
                let expected = cloud.nearest(&place, count, &mut theirs);
                assert_eq!(cloud.nearest_by_grid(&place, count, &mut ours), expected);
            }
        }
        let cloud = PointCloud::new(&scattered).unwrap();
        let grid = Grid::new(2, &cloud.coordinates, 20).unwrap();
        let is_settled = |_: &u32| cloud.search_cell(&grid, &rng.random::<[f64; 2]>(), &mut ours);
        assert!((0..1000).filter(is_settled).count() > 900);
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
