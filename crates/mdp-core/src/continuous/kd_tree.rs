//! A balanced k-d tree over some of a cloud's points.

use std::ops::Range;

const LEAF: usize = 16;

/// Node i has the children 2i + 1 and 2i + 2, which halve its range of points.
#[derive(Clone, Debug)]
pub(super) struct KdTree {
    dimension: usize,
    numbers: Vec<u32>,
    /// In the order of `numbers`.
    coordinates: Vec<f64>,
    /// For each node and axis, the least and the greatest coordinate. Boxes, unlike splitting planes,
    /// also prune well for a point far outside the cloud.
    boxes: Vec<[f64; 2]>,
}

/// A search in progress, with the nearest points so far in ascending order.
pub(super) struct Search<'a> {
    pub(super) point: &'a [f64],
    pub(super) count: usize,
    pub(super) numbers: &'a mut Vec<u32>,
    pub(super) squares: &'a mut Vec<f64>,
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
        let point = |&number: &u32| &coordinates[number as usize * dimension..][..dimension];
        Self { coordinates: numbers.iter().flat_map(point).copied().collect(), numbers, ..tree }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(super) fn search(&self, search: &mut Search) {
        if self.gap(0, search.point) < search.reach() {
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
        let gaps = ends.zip(point).map(|(&[low, high], &x)| (low - x).max(x - high).max(0.0));
        gaps.fold(0.0, |sum, gap| sum + gap * gap)
    }

    fn descend(&self, node: usize, points: Range<usize>, search: &mut Search) {
        if points.len() <= LEAF {
            let others =
                self.coordinates[points.start * self.dimension..].chunks_exact(self.dimension);
            search.measured += points.len();
            for (&number, other) in self.numbers[points].iter().zip(others) {
                let gaps = other.iter().zip(search.point).map(|(a, b)| a - b);
                search.offer(number, gaps.fold(0.0, |sum, gap| sum + gap * gap));
            }
            return;
        }
        let middle = points.start + points.len() / 2;
        let half = |child, points| (self.gap(child, search.point), child, points);
        let left = half(2 * node + 1, points.start..middle);
        let right = half(2 * node + 2, middle..points.end);
        for (gap, child, points) in if right.0 < left.0 { [right, left] } else { [left, right] } {
            if gap < search.reach() {
                self.descend(child, points, search);
            }
        }
    }
}

impl Search<'_> {
    /// The squared distance that a point must beat.
    #[inline]
    fn reach(&self) -> f64 {
        self.squares.get(self.count - 1).copied().unwrap_or(f64::INFINITY)
    }

    #[inline]
    fn offer(&mut self, number: u32, square: f64) {
        if square >= self.reach() {
            return;
        }
        if self.squares.len() < self.count {
            self.squares.push(square);
            self.numbers.push(number);
        }
        let mut at = self.squares.len() - 1;
        while at > 0 && self.squares[at - 1] > square {
            (self.squares[at], self.numbers[at]) = (self.squares[at - 1], self.numbers[at - 1]);
            at -= 1;
        }
        (self.squares[at], self.numbers[at]) = (square, number);
    }
}
