//! A sample of states, each linked to those whose values are most like its own.
//!
//! The steps to a goal from two states differ by at most the steps between them, and for some goal
//! by about that much. So the largest differences over the tasks recover the model's own graph, with
//! its walls and doors, from the values alone.

use mdp_core::Seed;
use mdp_core::math::exp;

use crate::cloud::{Embedding, Index, Neighbour, Points};
use crate::communities::Graph;

/// The most states that are linked, or this many for each fragment if that is more.
const SAMPLE: usize = 4096;
const SAMPLE_FOR_EACH_FRAGMENT: usize = 32;
/// A point has at most this many links: on a grid, to the cells within two steps.
const LINKS: usize = 12;
/// They are chosen from this many points, the nearest by Manhattan distance.
const CANDIDATES: usize = 3 * LINKS;
/// Weights fall off over the distance to this many other states (Zelnik-Manor and Perona's local
/// scaling): on a grid, one step.
const BANDWIDTH_RANK: usize = 4;
/// A group of up to this many states takes its bandwidth from the states beyond it, however far they
/// are, and so is joined to them. Outliers and walled-off cells then get no fragment of their own.
const MOST_STRAYS: usize = 2;
/// Among fewer states than this, a pair is no stray.
const FEW_STATES: usize = 12;
/// A link over more bandwidths than this would weigh almost nothing.
const REACH: f32 = 3.0;
/// The least bandwidth, as a share of the range. A smaller gap is no sign of a border.
const LEAST_BANDWIDTH: f32 = 0.02;
/// Chance leaves wider gaps in few dimensions, so the bandwidth is also at least this over √tasks.
const LEAST_BANDWIDTH_OF_ONE_TASK: f32 = 0.1;
/// States within this share of the least bandwidth become one point, so that the links of a point in a
/// crowd still reach across the bandwidth.
const MERGING_RADIUS: f32 = 0.5;
/// Of this many tasks, the one that differs most is ignored, since it may be an outlier or noise.
const TASKS_FOR_EACH_IGNORED: usize = 64;
/// With fewer tasks than this, none can be spared.
const LEAST_TASKS_TO_IGNORE_ONE: usize = 6;

/// The points of a sample of states, and their links.
#[derive(Debug)]
pub(crate) struct Neighbourhood {
    pub(crate) points: Points,
    /// How many sampled states each point stands for.
    pub(crate) masses: Vec<usize>,
    /// For each point, the chance that one step of a random walk leads to each linked point. The
    /// rest of the chance goes to the other states at the same point.
    pub(crate) links: Vec<Vec<(usize, f64)>>,
    index: Index,
}

impl Neighbourhood {
    /// Samples enough of `states`, which must not be empty, to find this many `fragments`.
    pub(crate) fn new(
        embedding: &Embedding,
        states: &[usize],
        fragments: usize,
        seed: Seed,
    ) -> Self {
        let rng = &mut seed.child("sample", 0).rng();
        let size = SAMPLE.max(SAMPLE_FOR_EACH_FRAGMENT * fragments).min(states.len());
        let drawn = rand::seq::index::sample(rng, states.len(), size);
        let mut sample = Vec::from_iter(drawn.into_iter().map(|at| states[at]));
        sample.sort_unstable();
        let dimension = embedding.dimension();
        let least_bandwidth =
            LEAST_BANDWIDTH.max(LEAST_BANDWIDTH_OF_ONE_TASK / (dimension as f32).sqrt());
        let (points, masses) = embedding.points(&sample).thinned(MERGING_RADIUS * least_bandwidth);
        let mut this = Self { index: Index::new(&points, rng), points, masses, links: Vec::new() };
        let strays = if size < FEW_STATES { 1 } else { MOST_STRAYS };
        let links = |point| {
            this.links_from(point, this.neighbours(point, dimension), least_bandwidth, strays)
        };
        this.links = (0..this.points.len()).map(links).collect();
        this
    }

    /// The point itself and those that it may link to, the nearest first.
    fn neighbours(&self, from: usize, dimension: usize) -> Vec<Neighbour> {
        let point = self.points.get(from);
        let mut near = self.index.nearest(point, CANDIDATES);
        let mut differences = vec![0.0; dimension];
        for neighbour in &mut near {
            let other = self.points.get(neighbour.point);
            for (difference, (a, b)) in differences.iter_mut().zip(point.iter().zip(other)) {
                *difference = (a - b).abs();
            }
            // The mean keeps apart states that differ only in the ignored tasks.
            let mean = neighbour.distance / dimension as f32;
            neighbour.distance = trimmed_maximum(&mut differences).max(mean);
        }
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        near.truncate(1 + LINKS);
        near
    }

    fn links_from(
        &self,
        from: usize,
        mut near: Vec<Neighbour>,
        least_bandwidth: f32,
        strays: usize,
    ) -> Vec<(usize, f64)> {
        let others_at = |point: usize| self.masses[point] - usize::from(point == from);
        let (mut bandwidth, mut seen) = (least_bandwidth, 0);
        for neighbour in &near {
            let is_across_gap = seen >= strays && neighbour.distance >= REACH * bandwidth;
            if seen >= BANDWIDTH_RANK || is_across_gap {
                break;
            }
            bandwidth = bandwidth.max(neighbour.distance);
            seen += others_at(neighbour.point);
        }
        near.retain(|neighbour| neighbour.distance < REACH * bandwidth);
        let weight = |neighbour: &Neighbour| {
            let gap = f64::from(neighbour.distance / bandwidth);
            others_at(neighbour.point) as f64 * exp(-gap * gap)
        };
        let total: f64 = near.iter().map(weight).sum();
        let others = near.iter().filter(|neighbour| neighbour.point != from);
        others.map(|neighbour| (neighbour.point, weight(neighbour) / total)).collect()
    }

    /// The graph in which each state sends out a weight of 1.
    pub(crate) fn graph(&self) -> Graph {
        let mut arcs = Vec::new();
        for (from, links) in self.links.iter().enumerate() {
            let mass = self.masses[from] as f64;
            arcs.extend(links.iter().map(|&(to, chance)| (from, to, mass * chance)));
        }
        Graph::new(self.masses.clone(), &arcs)
    }

    /// The sampled point that stands for `point`.
    pub(crate) fn nearest(&self, point: &[f32]) -> usize {
        self.index.nearest(point, 1)[0].point
    }
}

/// The largest of the `differences` that are not ignored.
fn trimmed_maximum(differences: &mut [f32]) -> f32 {
    let tasks = differences.len();
    let ignored =
        if tasks < LEAST_TASKS_TO_IGNORE_ONE { 0 } else { tasks.div_ceil(TASKS_FOR_EACH_IGNORED) };
    *differences.select_nth_unstable_by(tasks - 1 - ignored, f32::total_cmp).1
}
