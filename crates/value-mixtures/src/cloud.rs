//! States as points whose coordinates are their values, and the search for a point's neighbours.

use mdp_core::simd::vectorized;
use mdp_core::{Rng, ValueSet};

use crate::FitError;
use crate::scale::Scales;

/// The most tasks that become coordinates, which bounds the time of a search.
const MOST_COORDINATES: usize = 512;
/// Coordinates come in blocks of this many, padded with zeros, so that distances vectorise.
const LANES: usize = 8;
/// The points that share a pivot, on average.
const CELL: usize = 64;
/// A search looks at the cells of at most this many pivots. That is all that can matter where the
/// points lie on a surface, and it bounds the time where they do not.
const MOST_CELLS_SEARCHED: usize = 12;

/// Gives each state a point, from its standardised values.
#[derive(Debug)]
pub(crate) struct Embedding<'a> {
    pub(crate) values: &'a ValueSet,
    pub(crate) scales: Scales,
    /// The tasks that are not constant, or an even selection of them.
    tasks: Vec<usize>,
}

impl<'a> Embedding<'a> {
    pub(crate) fn new(values: &'a ValueSet) -> Result<Self, FitError> {
        let scales = Scales::new(values)?;
        let varies = |&task: &usize| {
            let scale = scales.tasks[task];
            let values = values.task(task);
            values.iter().any(|&value| scale.standardise(value) != scale.standardise(values[0]))
        };
        let varying = Vec::from_iter((0..values.task_count()).filter(varies));
        let count = varying.len().min(MOST_COORDINATES);
        let tasks = (0..count).map(|at| varying[at * varying.len() / count]).collect();
        Ok(Self { values, scales, tasks })
    }

    /// The number of coordinates, without the padding.
    pub(crate) fn dimension(&self) -> usize {
        self.tasks.len().max(1)
    }

    pub(crate) fn points(&self, states: &[usize]) -> Points {
        let width = self.dimension().next_multiple_of(LANES);
        let mut coordinates = vec![0.0; states.len() * width];
        for (at, &task) in self.tasks.iter().enumerate() {
            let scale = self.scales.tasks[task];
            let values = self.values.task(task);
            for (point, &state) in coordinates.chunks_exact_mut(width).zip(states) {
                point[at] = scale.standardise(values[state]) as f32;
            }
        }
        Points { width, coordinates }
    }
}

/// Points of one dimension. Single precision is ample to tell near from far, and twice as fast.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    pub(crate) width: usize,
    pub(crate) coordinates: Vec<f32>,
}

impl Points {
    pub(crate) fn len(&self) -> usize {
        self.coordinates.len() / self.width
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &[f32] {
        &self.coordinates[index * self.width..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[f32]> {
        self.coordinates.chunks_exact(self.width)
    }

    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        let coordinates = indices.iter().flat_map(|&index| self.get(index)).copied().collect();
        Self { width: self.width, coordinates }
    }

    /// Merges each point into the first earlier one that is within `radius` in every coordinate
    /// (Hartigan's leader algorithm). Returns the points that are left, and how many each stands for.
    pub(crate) fn thinned(&self, radius: f32) -> (Self, Vec<usize>) {
        let mut leaders = Self { width: self.width, coordinates: Vec::new() };
        let mut counts = Vec::new();
        for point in self.iter() {
            // Whole blocks are compared without a branch, which vectorises.
            let is_near = |leader: &[f32]| {
                let mut blocks =
                    point.as_chunks::<LANES>().0.iter().zip(leader.as_chunks::<LANES>().0);
                blocks.all(|(a, b)| {
                    (0..LANES).fold(true, |near, at| near & ((a[at] - b[at]).abs() <= radius))
                })
            };
            let leader = leaders.iter().position(is_near);
            if let Some(leader) = leader {
                counts[leader] += 1;
            } else {
                leaders.coordinates.extend_from_slice(point);
                counts.push(1);
            }
        }
        (leaders, counts)
    }

    /// Replaces `distances` by the Manhattan distance from `point` to each of these points. One wild
    /// coordinate sways it less than it would the Euclidean distance.
    fn distances(&self, point: &[f32], distances: &mut Vec<f32>) {
        self.sum_differences(point, distances, f32::abs);
    }

    /// Replaces `distances` by the squared Euclidean distance from `point` to each of these points.
    pub(crate) fn squared_distances(&self, point: &[f32], distances: &mut Vec<f32>) {
        self.sum_differences(point, distances, |difference| difference * difference);
    }

    /// Keeps eight running sums on any processor, so that the bits are the same.
    fn sum_differences(&self, point: &[f32], totals: &mut Vec<f32>, term: impl Fn(f32) -> f32) {
        totals.resize(self.len(), 0.0);
        let blocks = point.as_chunks::<LANES>().0;
        vectorized(
            #[inline(always)]
            || {
                for (total, other) in totals.iter_mut().zip(self.iter()) {
                    let mut sums = [0.0; LANES];
                    for (a, b) in blocks.iter().zip(other.as_chunks::<LANES>().0) {
                        for lane in 0..LANES {
                            sums[lane] += term(a[lane] - b[lane]);
                        }
                    }
                    *total = sums.into_iter().sum();
                }
            },
        );
    }
}

/// The position of the least distance; the first, if several tie.
pub(crate) fn least(distances: &[f32]) -> usize {
    (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
}

/// A point that a search found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub(crate) point: usize,
    pub(crate) distance: f32,
}

/// An inverted-file index: each point is filed under the nearest of some random pivots. A k-d tree
/// would prune almost nothing in this many dimensions.
#[derive(Debug)]
pub(crate) struct Index {
    pivots: Points,
    /// For each pivot, the numbers of its points.
    members: Vec<Vec<usize>>,
    /// For each pivot, a copy of its points, so that a search reads them in order.
    cells: Vec<Points>,
}

impl Index {
    pub(crate) fn new(points: &Points, rng: &mut Rng) -> Self {
        let drawn = rand::seq::index::sample(rng, points.len(), points.len().div_ceil(CELL));
        let pivots = points.select(&drawn.into_vec());
        let mut members: Vec<Vec<usize>> = vec![Vec::new(); pivots.len()];
        let mut distances = Vec::new();
        for (index, point) in points.iter().enumerate() {
            pivots.distances(point, &mut distances);
            members[least(&distances)].push(index);
        }
        let cells = members.iter().map(|cell| points.select(cell)).collect();
        Self { pivots, members, cells }
    }

    /// Up to `count` points near `point`, by Manhattan distance, the nearest first.
    pub(crate) fn nearest(&self, point: &[f32], count: usize) -> Vec<Neighbour> {
        let (mut to_pivots, mut distances) = (Vec::new(), Vec::new());
        self.pivots.distances(point, &mut to_pivots);
        let to_first = to_pivots[least(&to_pivots)];
        let mut found: Vec<Neighbour> = Vec::with_capacity(count + 1);
        let mut bound = f32::INFINITY;
        for _ in 0..MOST_CELLS_SEARCHED.min(self.cells.len()) {
            let cell = least(&to_pivots);
            // By the triangle inequality, no point of this cell or a later one is nearer than this.
            if (to_pivots[cell] - to_first) / 2.0 > bound {
                break;
            }
            to_pivots[cell] = f32::INFINITY;
            self.cells[cell].distances(point, &mut distances);
            for (&point, &distance) in self.members[cell].iter().zip(&distances) {
                if distance < bound {
                    let at = found.partition_point(|near| near.distance <= distance);
                    found.insert(at, Neighbour { point, distance });
                    found.truncate(count);
                    if found.len() == count {
                        bound = found[count - 1].distance;
                    }
                }
            }
        }
        found
    }
}
