//! A sample of states, each linked to those whose values are most like its own.
//!
//! The steps to a goal from two states differ by at most the steps between them, and for some goal
//! by about that much. So the largest differences over the tasks recover the model's own graph, with
//! its walls and doors, from the values alone.

use mdp_core::math::exp;
use mdp_core::{Rng, Seed, parallel};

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
/// A group that is smaller than this takes its bandwidth from the states beyond it, however far they
/// are. It then counts as stray.
const LEAST_GROUP: usize = 3;
/// Among fewer states than this, a pair is a group too.
const FEW_STATES: usize = 12;
/// A point is stray if this much of its weight goes to points that are too far to link back. Outliers
/// and walled-off cells are, and their links would be false doors between the fragments.
const STRAY_SHARE: f64 = 0.25;
/// Strays can hide each other, so they are dropped from the sample up to this many times.
const STRAY_ROUNDS: usize = 4;
/// A link over more bandwidths than this would weigh almost nothing.
const REACH: f32 = 3.0;
/// The least bandwidth, as a share of the range. A smaller gap is no sign of a border.
const LEAST_BANDWIDTH: f32 = 0.02;
/// Chance leaves wider gaps in few dimensions, so the bandwidth is also at least this over √tasks.
const LEAST_BANDWIDTH_OF_ONE_TASK: f32 = 0.1;
/// States within this share of the least bandwidth become one point, so that the links of a point in a
/// crowd still reach across the bandwidth.
const MERGING_RADIUS: f32 = 0.5;
/// For every this many tasks, one of the largest differences is ignored, since it may be an outlier.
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
        let kernel = Kernel::new(embedding.dimension(), size);
        let radius = MERGING_RADIUS * kernel.least_bandwidth;
        let (points, masses) = embedding.points(&sample).thinned(radius);
        let (mut this, mut kept) = Self::linked(points, masses, &kernel, rng);
        for _ in 0..STRAY_ROUNDS {
            if kept.len() == this.points.len() {
                break;
            }
            let masses = kept.iter().map(|&point| this.masses[point]).collect();
            (this, kept) = Self::linked(this.points.select(&kept), masses, &kernel, rng);
        }
        this
    }

    /// Links the `points`, and lists those that are not stray. The one with the least bandwidth never is.
    fn linked(
        points: Points,
        masses: Vec<usize>,
        kernel: &Kernel,
        rng: &mut Rng,
    ) -> (Self, Vec<usize>) {
        let index = Index::new(&points, rng);
        let near = parallel::map(points.iter(), |point| kernel.neighbours(point, &points, &index));
        let others = |from: usize, to: usize| masses[to] - usize::from(to == from);
        let bandwidth = |from: usize| kernel.bandwidth(&near[from], |to| others(from, to));
        let bandwidths = Vec::from_iter((0..points.len()).map(bandwidth));

        let (mut links, mut kept) = (Vec::new(), Vec::new());
        for (from, near) in near.iter().enumerate() {
            let mut own = Vec::new();
            let mut total = 0.0;
            let mut one_way = 0.0;
            for &Neighbour { point, distance } in near {
                if distance >= REACH * bandwidths[from] {
                    break;
                }
                let gap = f64::from(distance / bandwidths[from]);
                let weight = others(from, point) as f64 * exp(-gap * gap);
                total += weight;
                if point != from {
                    own.push((point, weight));
                }
                if distance >= REACH * bandwidths[point] {
                    one_way += weight;
                }
            }
            links.push(own.into_iter().map(|(to, weight)| (to, weight / total)).collect());
            if one_way <= STRAY_SHARE * total {
                kept.push(from);
            }
        }
        (Self { points, masses, links, index }, kept)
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

/// How near two points are.
struct Kernel {
    tasks: usize,
    /// The number of largest differences that do not count.
    ignored: usize,
    least_bandwidth: f32,
    least_group: usize,
}

impl Kernel {
    fn new(tasks: usize, states: usize) -> Self {
        let can_ignore = tasks >= LEAST_TASKS_TO_IGNORE_ONE;
        Self {
            tasks,
            ignored: if can_ignore { tasks.div_ceil(TASKS_FOR_EACH_IGNORED) } else { 0 },
            least_bandwidth: LEAST_BANDWIDTH
                .max(LEAST_BANDWIDTH_OF_ONE_TASK / (tasks as f32).sqrt()),
            least_group: if states < FEW_STATES { 2 } else { LEAST_GROUP },
        }
    }

    /// `point` itself and the `points` that it may link to, in the order of their largest difference.
    fn neighbours(&self, point: &[f32], points: &Points, index: &Index) -> Vec<Neighbour> {
        let mut near = index.nearest(point, CANDIDATES);
        let mut differences = vec![0.0; self.tasks];
        for neighbour in &mut near {
            let other = points.get(neighbour.point);
            for (difference, (a, b)) in differences.iter_mut().zip(point.iter().zip(other)) {
                *difference = (a - b).abs();
            }
            let rank = self.tasks - 1 - self.ignored;
            let largest = *differences.select_nth_unstable_by(rank, f32::total_cmp).1;
            // The mean keeps apart states that differ only in the ignored tasks.
            neighbour.distance = largest.max(neighbour.distance / self.tasks as f32);
        }
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        near.truncate(1 + LINKS);
        near
    }

    /// The bandwidth of a point with these neighbours, where `others` counts the other states at each.
    fn bandwidth(&self, near: &[Neighbour], others: impl Fn(usize) -> usize) -> f32 {
        let mut bandwidth = self.least_bandwidth;
        let mut seen = 0;
        for neighbour in near {
            let is_group = 1 + seen >= self.least_group;
            if seen >= BANDWIDTH_RANK || is_group && neighbour.distance >= REACH * bandwidth {
                break;
            }
            bandwidth = bandwidth.max(neighbour.distance);
            seen += others(neighbour.point);
        }
        bandwidth
    }
}
