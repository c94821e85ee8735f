//! Communities of a weighted graph, by a variant of the Leiden algorithm (Traag, Waltman and van
//! Eck, 2019).
//!
//! The cost of a partition is Σ m ln m + price × cut, where m is a community's mass and the cut is
//! the weight of the links between communities. The first term favours many even communities.

use std::collections::VecDeque;

use mdp_core::Rng;
use rand::seq::SliceRandom;

/// A move must gain this much, so that rounding cannot move a vertex back and forth.
const LEAST_GAIN: f64 = 1e-7;

/// An undirected graph whose vertices have masses.
#[derive(Debug)]
pub(crate) struct Graph {
    pub(crate) masses: Vec<usize>,
    /// An adjacency list, with each link under both its ends.
    pub(crate) links: Vec<Vec<(usize, f64)>>,
}

/// Sums weights by label, and forgets them in time that depends only on the labels seen.
struct Tally {
    sums: Vec<f64>,
    seen: Vec<usize>,
}

impl Tally {
    fn new(labels: usize) -> Self {
        Self { sums: vec![0.0; labels], seen: Vec::new() }
    }

    /// `weight` must be positive.
    fn add(&mut self, label: usize, weight: f64) {
        if self.sums[label] == 0.0 {
            self.seen.push(label);
        }
        self.sums[label] += weight;
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, f64)> {
        self.seen.drain(..).map(|label| (label, std::mem::take(&mut self.sums[label])))
    }
}

impl Graph {
    /// Adds up the positive weights of the `arcs` (from, to, weight) in both directions.
    pub(crate) fn new(masses: Vec<usize>, arcs: &[(usize, usize, f64)]) -> Self {
        let mut links = vec![Vec::new(); masses.len()];
        for &(from, to, weight) in arcs {
            links[from].push((to, weight));
            links[to].push((from, weight));
        }
        let own = Vec::from_iter(0..masses.len());
        Self { masses, links }.contracted(&own, own.len())
    }

    /// The graph with one vertex for each of the `count` labels.
    pub(crate) fn contracted(&self, labels: &[usize], count: usize) -> Self {
        let mut masses = vec![0; count];
        let mut links = Vec::with_capacity(count);
        let mut tally = Tally::new(count);
        for (label, members) in members(labels, count).into_iter().enumerate() {
            for vertex in members {
                masses[label] += self.masses[vertex];
                for &(other, weight) in &self.links[vertex] {
                    if labels[other] != label {
                        tally.add(labels[other], weight);
                    }
                }
            }
            links.push(tally.drain().collect());
        }
        Self { masses, links }
    }
}

/// A partition of a graph, and the two parts of its cost for each unit of mass.
#[derive(Clone, Debug)]
pub(crate) struct Communities {
    pub(crate) labels: Vec<usize>,
    pub(crate) count: usize,
    pub(crate) masses: Vec<usize>,
    /// The mean of ln m: the nats that name a state within its community.
    pub(crate) naming: f64,
    pub(crate) cut: f64,
}

impl Communities {
    pub(crate) fn cost(&self, price: f64) -> f64 {
        self.naming + price * self.cut
    }
}

/// Lowers the cost of partitions of one graph.
pub(crate) struct Optimiser<'a> {
    graph: &'a Graph,
    /// m ln m for each mass up to the whole graph's.
    naming: Vec<f64>,
    rng: Rng,
}

impl<'a> Optimiser<'a> {
    pub(crate) fn new(graph: &'a Graph, rng: Rng) -> Self {
        let total: usize = graph.masses.iter().sum();
        let naming = (0..=total).map(naming_cost).collect();
        Self { graph, naming, rng }
    }

    /// The partition with these `labels`, as it is.
    pub(crate) fn measure(&self, mut labels: Vec<usize>) -> Communities {
        let count = renumber(&mut labels);
        let merged = self.graph.contracted(&labels, count);
        let total = (self.naming.len() - 1) as f64;
        let naming = merged.masses.iter().map(|&mass| self.naming[mass]).sum::<f64>() / total;
        let both_ways: f64 = merged.links.iter().flatten().map(|link| link.1).sum();
        Communities { labels, count, masses: merged.masses, naming, cut: both_ways / 2.0 / total }
    }

    /// A partition that costs no more at this `price` than the one with these `labels`.
    pub(crate) fn improve(&mut self, mut labels: Vec<usize>, price: f64) -> Communities {
        self.move_groups(self.graph, &mut labels, price);
        self.measure(labels)
    }

    /// Moves single vertices, then small groups within a community, then groups of those.
    fn move_groups(&mut self, graph: &Graph, labels: &mut [usize], price: f64) {
        self.move_vertices(graph, labels, price);
        renumber(labels);
        let mut groups = self.groups(graph, labels, price);
        let count = renumber(&mut groups);
        if count == labels.len() {
            return;
        }
        let mut group_labels = vec![0; count];
        for (&group, &label) in groups.iter().zip(&*labels) {
            group_labels[group] = label;
        }
        self.move_groups(&graph.contracted(&groups, count), &mut group_labels, price);
        for (label, &group) in labels.iter_mut().zip(&groups) {
            *label = group_labels[group];
        }
        self.move_vertices(graph, labels, price);
    }

    /// Lets each vertex that is still alone join the best group within its community.
    fn groups(&mut self, graph: &Graph, labels: &[usize], price: f64) -> Vec<usize> {
        let mut groups = Vec::from_iter(0..labels.len());
        let mut masses = graph.masses.clone();
        let mut tally = Tally::new(labels.len());
        for vertex in self.shuffled(labels.len()) {
            let mass = graph.masses[vertex];
            if masses[vertex] != mass {
                continue;
            }
            for &(other, weight) in &graph.links[vertex] {
                if labels[other] == labels[vertex] {
                    tally.add(groups[other], weight);
                }
            }
            // Weight for each nat keeps groups small and even, however high the price is.
            let mut best = (vertex, 1.0 / price);
            for (group, weight) in tally.drain() {
                let closeness = weight / self.joining_cost(mass, masses[group]);
                if closeness > best.1 {
                    best = (group, closeness);
                }
            }
            groups[vertex] = best.0;
            masses[vertex] -= mass;
            masses[best.0] += mass;
        }
        groups
    }

    /// Moves vertices to a neighbour's community, or a new one, until no move gains.
    fn move_vertices(&mut self, graph: &Graph, labels: &mut [usize], price: f64) {
        let size = labels.len();
        let mut masses = vec![0; size];
        for (&label, mass) in labels.iter().zip(&graph.masses) {
            masses[label] += mass;
        }
        let mut unused = Vec::from_iter((0..size).filter(|&label| masses[label] == 0));
        let mut queue = VecDeque::from(self.shuffled(size));
        let mut is_queued = vec![true; size];
        let mut tally = Tally::new(size);
        while let Some(vertex) = queue.pop_front() {
            is_queued[vertex] = false;
            let old = labels[vertex];
            let mass = graph.masses[vertex];
            masses[old] -= mass;
            for &(other, weight) in &graph.links[vertex] {
                tally.add(labels[other], weight);
            }
            let gain =
                |label: usize, weight| price * weight - self.joining_cost(mass, masses[label]);
            let mut best = (old, gain(old, tally.sums[old]) + LEAST_GAIN);
            for (label, weight) in tally.drain().chain(unused.last().map(|&label| (label, 0.0))) {
                if gain(label, weight) > best.1 {
                    best = (label, gain(label, weight));
                }
            }
            let new = best.0;
            labels[vertex] = new;
            masses[new] += mass;
            if new == old {
                continue;
            }
            unused.pop_if(|label| *label == new);
            if masses[old] == 0 {
                unused.push(old);
            }
            for &(other, _) in &graph.links[vertex] {
                if labels[other] != new && !is_queued[other] {
                    is_queued[other] = true;
                    queue.push_back(other);
                }
            }
        }
    }

    fn joining_cost(&self, a: usize, b: usize) -> f64 {
        self.naming[a + b] - self.naming[a] - self.naming[b]
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..count);
        order.shuffle(&mut self.rng);
        order
    }
}

/// m ln m: the nats that name every state within a community of this `mass`.
pub(crate) fn naming_cost(mass: usize) -> f64 {
    mass as f64 * libm::log(mass.max(1) as f64)
}

/// Numbers the labels from 0 in the order in which they first occur, and counts them.
pub(crate) fn renumber(labels: &mut [usize]) -> usize {
    let mut numbers = vec![None; labels.iter().max().map_or(0, |largest| largest + 1)];
    let mut count = 0;
    for label in labels {
        *label = *numbers[*label].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count
}

/// The positions that hold each of the `count` labels.
pub(crate) fn members(labels: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count];
    for (position, &label) in labels.iter().enumerate() {
        members[label].push(position);
    }
    members
}
