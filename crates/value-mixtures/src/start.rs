//! Where a default fit starts: a partition that follows the bottlenecks between the states.

use mdp_core::Seed;

use crate::clarity;
use crate::cloud::Embedding;
use crate::communities::Optimiser;
use crate::kmeans;
use crate::neighbourhood::Neighbourhood;
use crate::plateaus::{Plateau, plateaus};

/// A clarity within this factor of 1 could have gone either way.
const NEAR_TIE: f64 = 1.2;
/// A plateau that is narrower than this is a passing stage, and not worth the time to judge.
const LEAST_WIDTH: f64 = 1.05;
/// Communities with fewer states than this, on average, arise by chance.
const LEAST_MEAN_SIZE: usize = 2;
/// A point's own label has this share of its prior, and its neighbours' labels have the rest.
const OWN_SHARE: f64 = 0.5;
/// A neighbouring fragment with less than this share of the links is left out, which saves time.
const LEAST_SHARE: f64 = 0.02;

/// A partition, and how clearly it refines the finest clear partition that is coarser.
#[derive(Debug)]
pub(crate) struct Candidate {
    pub(crate) plateau: Plateau,
    clarity: f64,
}

impl Candidate {
    pub(crate) fn count(&self) -> usize {
        self.plateau.communities.count
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.clarity >= 1.0
    }

    pub(crate) fn is_borderline(&self) -> bool {
        (1.0 / NEAR_TIE..NEAR_TIE).contains(&self.clarity)
    }
}

/// The partitions that some states' values suggest.
#[derive(Debug)]
pub(crate) struct Start {
    neighbourhood: Neighbourhood,
    /// Ascending in number. The first has one fragment, and is clear.
    pub(crate) candidates: Vec<Candidate>,
    seed: Seed,
}

/// A partition with soft borders.
pub(crate) struct Borders<'a> {
    neighbourhood: &'a Neighbourhood,
    pub(crate) count: usize,
    /// For each sampled point, the fragments at or beside it and their shares, which sum to 1.
    shares: Vec<Vec<(usize, f64)>>,
}

impl Borders<'_> {
    /// The fragments that a state at `point` may belong to, and their shares.
    pub(crate) fn shares(&self, point: &[f32]) -> &[(usize, f64)] {
        &self.shares[self.neighbourhood.nearest(point)]
    }
}

impl Start {
    /// Samples enough of `states`, which must not be empty, to find this many `fragments`.
    pub(crate) fn new(
        embedding: &Embedding,
        states: &[usize],
        fragments: usize,
        seed: Seed,
    ) -> Self {
        let neighbourhood = Neighbourhood::new(embedding, states, fragments, seed);
        let graph = neighbourhood.graph();
        let most = graph.masses.iter().sum::<usize>() / LEAST_MEAN_SIZE;
        let mut finer = plateaus(&graph, seed);
        let mut candidates: Vec<Candidate> = Vec::new();
        while let Some(plateau) = finer.pop() {
            let partition = &plateau.communities;
            let mut clarity = f64::INFINITY;
            if let Some(coarser) = candidates.iter().rfind(|candidate| candidate.is_clear()) {
                let is_new = candidates.iter().all(|earlier| earlier.count() < partition.count);
                if !is_new || partition.count > most || plateau.width() < LEAST_WIDTH {
                    continue;
                }
                let splits = finer.iter().map(|plateau| &plateau.communities);
                clarity = clarity::clarity(&graph, partition, &coarser.plateau.communities, splits);
            }
            candidates.push(Candidate { plateau, clarity });
        }
        Self { neighbourhood, candidates, seed }
    }

    /// The finest clear partition with at most this many fragments.
    pub(crate) fn finest_clear(&self, most: usize) -> &Candidate {
        let is_wanted = |candidate: &&Candidate| candidate.is_clear() && candidate.count() <= most;
        self.candidates.iter().rfind(is_wanted).unwrap_or(&self.candidates[0])
    }

    /// A label for each sampled point. There are fewer than `count` only if the points are fewer.
    fn labels(&self, count: usize) -> Vec<usize> {
        let Neighbourhood { points, masses, .. } = &self.neighbourhood;
        let is_certain = |candidate: &&Candidate| candidate.clarity >= NEAR_TIE;
        let finest = self.candidates.iter().rfind(is_certain).unwrap_or(&self.candidates[0]);
        if let Some(exact) = self.candidates.iter().find(|candidate| candidate.count() == count) {
            let communities = &exact.plateau.communities;
            let is_chosen = count == self.finest_clear(usize::MAX).count();
            // A pocket must not keep a fragment while larger regions share one.
            let small = kmeans::SMALL_GROUP * masses.iter().sum::<usize>() as f64 / count as f64;
            let has_pocket = communities.masses.iter().any(|&mass| (mass as f64) < small);
            if is_chosen || (exact.is_clear() || exact.is_borderline()) && !has_pocket {
                return communities.labels.clone();
            }
        }
        // Any other number comes from the finest partition that is beyond doubt, whose walls it keeps.
        let mut labels = finest.plateau.communities.labels.clone();
        if count < finest.count() {
            kmeans::join(points, masses, &mut labels, count);
        } else {
            let rng = &mut self.seed.child("k-means", 0).rng();
            kmeans::divide(points, masses, &mut labels, count, rng);
        }
        labels
    }

    /// The cost of the partition into `count` fragments at this `price`, in nats a state.
    pub(crate) fn description_length(&self, count: usize, price: f64) -> f64 {
        let graph = self.neighbourhood.graph();
        Optimiser::new(&graph, self.seed.rng()).measure(self.labels(count)).cost(price)
    }

    /// The partition into `count` fragments, in which each point also takes after its neighbours.
    pub(crate) fn borders(&self, count: usize) -> Borders<'_> {
        let labels = self.labels(count);
        let shares = |(links, &own): (&Vec<(usize, f64)>, &usize)| {
            let mut votes = Vec::from_iter(links.iter().map(|&(to, chance)| (labels[to], chance)));
            votes.sort_by_key(|vote| vote.0);
            let mut shares = vec![(own, 1.0)];
            for votes in votes.chunk_by(|a, b| a.0 == b.0) {
                let chance: f64 = votes.iter().map(|vote| vote.1).sum();
                if votes[0].0 != own && chance >= LEAST_SHARE {
                    shares.push((votes[0].0, (1.0 - OWN_SHARE) * chance));
                    shares[0].1 -= (1.0 - OWN_SHARE) * chance;
                }
            }
            shares
        };
        let shares = self.neighbourhood.links.iter().zip(&labels).map(shares).collect();
        Borders { neighbourhood: &self.neighbourhood, count, shares }
    }
}
