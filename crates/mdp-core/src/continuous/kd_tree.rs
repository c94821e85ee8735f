//! A balanced k-d tree over some of a cloud's points.

use std::ops::Range;

use super::shortlist::{GROUP as LEAF, Shortlist};

/// Node i has the children 2i + 1 and 2i + 2, which halve its range of points.
#[derive(Clone, Debug)]
pub(super) struct KdTree {
    dimension: usize,
    numbers: Vec<u32>,
    /// Axis after axis, each in the order of `numbers`. Zeros follow, so that any leaf can be read
    /// as a full one.
    coordinates: Vec<f64>,
    /// For each node and axis, the least and the greatest coordinate. Boxes, unlike splitting planes,
    /// also prune well for a point far outside the cloud.
    boxes: Vec<[f64; 2]>,
}

/// A search in progress.
pub(super) struct Search<'a> {
    pub(super) point: &'a [f64],
    pub(super) shortlist: Shortlist<'a>,
    /// How many points have been measured.
    pub(super) measured: usize,
}

impl KdTree {
    /// A tree of the `points` of a cloud that has all these `coordinates`.
    pub(super) fn new(dimension: usize, coordinates: &[f64], points: Range<usize>) -> Self {
        let nodes = 2 * points.len().div_ceil(LEAF).next_power_of_two();
        let mut numbers: Vec<u32> = points.map(|number| number as u32).collect();
        let boxes = vec![[0.0; 2]; nodes * dimension];
        let mut tree = Self { dimension, numbers: Vec::new(), coordinates: Vec::new(), boxes };
        tree.split(0, &mut numbers, coordinates);
        for axis in 0..dimension {
            let along = |&number: &u32| coordinates[number as usize * dimension + axis];
            tree.coordinates.extend(numbers.iter().map(along));
        }
        tree.coordinates.extend([0.0; LEAF]);
        Self { numbers, ..tree }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(super) fn search(&self, search: &mut Search) {
        if self.gap(0, search.point) < search.shortlist.reach() {
            self.descend(0, 0..self.len(), search);
        }
    }

    fn split(&mut self, node: usize, numbers: &mut [u32], coordinates: &[f64]) {
        let dimension = self.dimension;
        let at = |number: u32, axis: usize| coordinates[number as usize * dimension + axis];
        let ends = &mut self.boxes[node * dimension..][..dimension];
        for (axis, ends) in ends.iter_mut().enumerate() {
            let widen = |[low, high]: [f64; 2], x: f64| [low.min(x), high.max(x)];
            *ends =
                numbers.iter().map(|&number| at(number, axis)).fold([f64::MAX, f64::MIN], widen);
        }
        if numbers.len() > LEAF {
            let width = |axis: usize| ends[axis][1] - ends[axis][0];
            let axis = (0..dimension).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
            // A total order makes the halves independent of how the library selects.
            let middle = numbers.len() / 2;
            numbers.select_nth_unstable_by(middle, |&a, &b| {
                at(a, axis).total_cmp(&at(b, axis)).then(a.cmp(&b))
            });
            let (left, right) = numbers.split_at_mut(middle);
            self.split(2 * node + 1, left, coordinates);
            self.split(2 * node + 2, right, coordinates);
        } else {
            numbers.sort_unstable();
        }
    }

    /// The squared distance from `point` to the node's box.
    #[inline]
    fn gap(&self, node: usize, point: &[f64]) -> f64 {
        let ends = self.boxes[node * self.dimension..].iter();
        // There is no NaN, which `f64::max` spends time on.
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let gaps =
            ends.zip(point).map(|(&[low, high], &x)| greater(greater(low - x, x - high), 0.0));
        gaps.fold(0.0, |sum, gap| sum + gap * gap)
    }

    fn descend(&self, node: usize, points: Range<usize>, search: &mut Search) {
        if points.len() <= LEAF {
            let mut squares = [0.0; LEAF];
            for (axis, x) in search.point.iter().enumerate() {
                let others = &self.coordinates[axis * self.len() + points.start..][..LEAF];
                for (square, other) in squares.iter_mut().zip(others) {
                    *square += (other - x) * (other - x);
                }
            }
            search.measured += points.len();
            search.shortlist.offer(&self.numbers[points], &squares);
            return;
        }
        let middle = points.start + points.len() / 2;
        let half = |child, points| (self.gap(child, search.point), child, points);
        let left = half(2 * node + 1, points.start..middle);
        let right = half(2 * node + 2, middle..points.end);
        for (gap, child, points) in if right.0 < left.0 { [right, left] } else { [left, right] } {
            if gap < search.shortlist.reach() {
                self.descend(child, points, search);
            }
        }
    }
}
