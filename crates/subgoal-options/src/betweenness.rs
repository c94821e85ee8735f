//! Betweenness centrality, by Brandes' algorithm (2001).

use mdp_core::observe::{Observer, Progress, Stopped};
use mdp_core::rand::seq::SliceRandom;
use mdp_core::{CompressedRows, FiniteMdp, Seed, parallel};

use crate::graph::successors;

/// Searches from all states may cover this many edges, which takes about half a second.
const EDGE_BUDGET: usize = 50_000_000;
/// Beyond the budget, a sample of at least this many sources stands for all (Brandes and Pich, 2007).
const LEAST_SOURCES: usize = 256;
/// The sources that one thread searches from in turn. It is fixed, so that no sum depends on the
/// number of threads.
const SOURCES_IN_A_PIECE: usize = 8;
/// The pieces that run between reports to the observer.
const PIECES_AT_ONCE: usize = 4;
/// Counts of paths grow exponentially with distance. Each is kept as a double times a power of this.
const HUGE: f64 = 1e150;

/// For each state, the share of the shortest paths between other states that cross it, as a mean
/// over all ordered pairs. A step is any move that some action can make.
///
/// It is exact while states times edges is at most 5·10⁷. A larger model is searched from a sample
/// of at least 256 states, drawn with `seed`, so the time grows linearly.
///
/// # Errors
/// If `observer` stops the work.
pub fn betweenness(
    mdp: &FiniteMdp,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Stopped> {
    let graph = successors(mdp);
    let count = graph.len();
    let mut sources = Vec::from_iter(0..count as u32);
    let affordable = LEAST_SOURCES.max(EDGE_BUDGET / graph.entries().len().max(1));
    if affordable < count {
        sources.shuffle(&mut seed.rng());
        sources.truncate(affordable);
    }
    let mut totals = vec![0.0; count];
    let mut done = 0;
    for batch in sources.chunks(SOURCES_IN_A_PIECE * PIECES_AT_ONCE) {
        Progress::new("Finding bottlenecks", done, "sources")
            .of(sources.len() as u64)
            .report(observer)?;
        done += batch.len() as u64;
        for part in
            parallel::map(batch.chunks(SOURCES_IN_A_PIECE), |piece| crossings(&graph, piece))
        {
            totals.iter_mut().zip(part).for_each(|(total, part)| *total += part);
        }
    }
    let pairs = sources.len() as f64 * (count - 1).max(1) as f64;
    Ok(totals.into_iter().map(|total| total / pairs).collect())
}

/// What a search from one source knows of a state.
#[derive(Clone, Copy)]
struct Visit {
    distance: u32,
    /// There are `paths` × [`HUGE`] to the power of `scale` shortest paths to it.
    scale: i32,
    paths: f64,
    /// The sum over targets of the share of their shortest paths that cross it.
    dependency: f64,
}

impl Visit {
    const UNSEEN: Self = Self { distance: u32::MAX, scale: 0, paths: 0.0, dependency: 0.0 };

    /// Its paths in the units of a `scale` that is no lower than its own.
    fn paths_at(self, scale: i32) -> f64 {
        match scale - self.scale {
            0 => self.paths,
            1 => self.paths / HUGE,
            _ => 0.0,
        }
    }

    fn add_paths_of(&mut self, before: Self) {
        let scale = self.scale.max(before.scale);
        self.paths = self.paths_at(scale) + before.paths_at(scale);
        self.scale = scale;
        if self.paths > HUGE {
            self.paths /= HUGE;
            self.scale += 1;
        }
    }
}

/// The dependencies of each state, summed over the `sources`.
fn crossings(graph: &CompressedRows<u32>, sources: &[u32]) -> Vec<f64> {
    let mut totals = vec![0.0; graph.len()];
    let mut visits = vec![Visit::UNSEEN; graph.len()];
    let mut order = Vec::new();
    for &source in sources {
        visits[source as usize] = Visit { distance: 0, paths: 1.0, ..Visit::UNSEEN };
        order.push(source as usize);
        let mut expanded = 0;
        while let Some(&state) = order.get(expanded) {
            expanded += 1;
            let here = visits[state];
            for &next in graph.row(state) {
                let there = &mut visits[next as usize];
                if there.distance == Visit::UNSEEN.distance {
                    there.distance = here.distance + 1;
                    order.push(next as usize);
                }
                if there.distance == here.distance + 1 {
                    there.add_paths_of(here);
                }
            }
        }
        for &state in order[1..].iter().rev() {
            let here = visits[state];
            let mut dependency = 0.0;
            for there in graph.row(state).iter().map(|&next| visits[next as usize]) {
                if there.distance == here.distance + 1 {
                    dependency +=
                        here.paths_at(there.scale) / there.paths * (1.0 + there.dependency);
                }
            }
            visits[state].dependency = dependency;
            totals[state] += dependency;
        }
        order.drain(..).for_each(|state| visits[state] = Visit::UNSEEN);
    }
    totals
}
