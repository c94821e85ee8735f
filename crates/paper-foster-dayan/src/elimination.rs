//! Sparse Gaussian elimination for Markov chains that share one graph, a chain in each lane.
//!
//! It solves (leak + Σⱼ pᵢⱼ) yᵢ − Σⱼ pᵢⱼ yⱼ = bᵢ. As in Grassmann, Taksar and Heyman's method, each pivot
//! is the sum of what leaves a state. Nothing is subtracted, so an `f32` keeps nearly all its digits.

use std::collections::BTreeSet;
use std::ops::Range;

use mdp_core::learn::Real;
use mdp_core::learn::lockstep::{Lanes, PerLane};
use mdp_core::simd::portable::Simd;

/// The order in which states are eliminated, and the edges that this adds.
pub(crate) struct Elimination {
    /// Each state in turn, with its edges to the states that are left by then.
    pivots: Vec<(usize, Range<usize>)>,
    /// For each state, its place in `pivots`.
    turns: Vec<usize>,
    /// The far end of each edge.
    neighbours: Vec<u32>,
    /// For each pivot and each ordered pair of its neighbours, the entry that joins the two.
    updates: Vec<u32>,
}

/// The numbers of one set of chains.
#[derive(Default)]
pub(crate) struct Factors {
    /// The probability along each edge away from its pivot, and then along each towards it.
    pub(crate) entries: Vec<PerLane>,
    inverse_pivots: Vec<PerLane>,
}

impl Elimination {
    /// Plans for a graph with these `edges` between so many `states`. The state with the fewest
    /// neighbours goes first, which adds few edges.
    pub(crate) fn new(states: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut graph = vec![BTreeSet::new(); states];
        for (from, to) in edges.filter(|(from, to)| from != to) {
            graph[from].insert(to);
            graph[to].insert(from);
        }
        let turns = vec![0; states];
        let mut plan = Self { pivots: vec![], turns, neighbours: vec![], updates: vec![] };
        let mut left = BTreeSet::from_iter(0..states);
        while let Some(pivot) = left.iter().copied().min_by_key(|&state| graph[state].len()) {
            left.remove(&pivot);
            let neighbours = std::mem::take(&mut graph[pivot]);
            for &neighbour in &neighbours {
                graph[neighbour].remove(&pivot);
                graph[neighbour].extend(neighbours.iter().filter(|&&other| other != neighbour));
            }
            let first = plan.neighbours.len();
            plan.neighbours.extend(neighbours.into_iter().map(|state| state as u32));
            plan.turns[pivot] = plan.pivots.len();
            plan.pivots.push((pivot, first..plan.neighbours.len()));
        }

        let mut updates = Vec::new();
        for (_, edges) in &plan.pivots {
            let neighbours = &plan.neighbours[edges.clone()];
            for &from in neighbours {
                updates.extend(neighbours.iter().map(|&to| plan.entry(from as usize, to as usize)));
            }
        }
        Self { updates, ..plan }
    }

    /// Where the probability of going `from` a state `to` a neighbour is kept. Staying put changes no
    /// equation, so it goes to a last entry that nothing reads.
    pub(crate) fn entry(&self, from: usize, to: usize) -> u32 {
        let count = self.neighbours.len();
        let (pivot, other, offset) =
            if self.turns[from] < self.turns[to] { (from, to, 0) } else { (to, from, count) };
        let edges = self.pivots[self.turns[pivot]].1.clone();
        let place = self.neighbours[edges.clone()].binary_search(&(other as u32));
        place.map_or(2 * count, |place| offset + edges.start + place) as u32
    }

    /// The length of [`Factors::entries`].
    pub(crate) fn entry_count(&self) -> usize {
        2 * self.neighbours.len() + 1
    }

    /// Eliminates every state, from chains in which each state has the same `leak`.
    #[inline(always)]
    pub(crate) fn factor<S: Simd>(&self, factors: &mut Factors, leak: Lanes<S>) {
        let simd = leak.simd;
        // A state's leak is kept where the inverse of its pivot will be.
        let Factors { entries, inverse_pivots: leaks } = factors;
        leaks.clear();
        leaks.resize(self.pivots.len(), PerLane(*leak));
        let mut updates = self.updates.as_slice();
        for (pivot, edges) in &self.pivots {
            let leak = leaks[*pivot].load(simd);
            let mut leaving = leak;
            for probability in &entries[edges.clone()] {
                leaving += probability.load(simd);
            }
            let inverse = leak.constant(1.0) / leaving;
            leaks[*pivot].store(inverse);
            for probability in &mut entries[edges.clone()] {
                probability.store(probability.load(simd) * inverse);
            }

            // What flowed into the pivot now goes straight to where the pivot led.
            for edge in edges.clone() {
                let inflow = entries[self.neighbours.len() + edge].load(simd);
                leaks[self.neighbours[edge] as usize].add(inflow * (leak * inverse));
                let (targets, later) = updates.split_at(edges.len());
                for (outflow, &target) in edges.clone().zip(targets) {
                    let detour = inflow * entries[outflow].load(simd);
                    entries[target as usize].add(detour);
                }
                updates = later;
            }
        }
    }

    /// Replaces the `values` by the solutions y for the right-hand sides b = `scale` × `values`.
    #[inline(always)]
    pub(crate) fn solve<S: Simd>(
        &self,
        factors: &Factors,
        scale: Lanes<S>,
        values: &mut [PerLane],
    ) {
        let simd = scale.simd;
        let (outflows, inflows) = factors.entries.split_at(self.neighbours.len());
        for (pivot, edges) in &self.pivots {
            let value = values[*pivot].load(simd) * factors.inverse_pivots[*pivot].load(simd);
            values[*pivot].store(scale * value);
            for (&other, inflow) in
                self.neighbours[edges.clone()].iter().zip(&inflows[edges.clone()])
            {
                values[other as usize].add(inflow.load(simd) * value);
            }
        }
        for (pivot, edges) in self.pivots.iter().rev() {
            let mut value = values[*pivot].load(simd);
            for (&other, outflow) in
                self.neighbours[edges.clone()].iter().zip(&outflows[edges.clone()])
            {
                value += outflow.load(simd) * values[other as usize].load(simd);
            }
            values[*pivot].store(value);
        }
    }
}
