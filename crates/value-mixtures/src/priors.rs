//! The fragments that each state may belong to, and how far it is expected to.

use mdp_core::{Seed, parallel};

use crate::Fragments;
use crate::cloud::Embedding;
use crate::communities::members;
use crate::start::{Borders, Start};

/// This many states become points together, which keeps them in the cache.
const CHUNK: usize = 256;
/// A state with less of a parent than this has none of its children.
const LEAST_PARENT: f64 = 1e-12;

/// A fragment that one state may belong to.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) state: usize,
    pub(crate) fragment: usize,
    /// πᵢ(x) of the frozen parent, which is 1 in a flat mixture.
    pub(crate) parent: f64,
    /// The expected πᵢ(x) πⱼ|ᵢ(x).
    pub(crate) prior: f64,
}

/// A sparse table of memberships. Away from the borders, a state has one entry.
pub(crate) struct Priors {
    /// State by state, and within a state parent by parent.
    pub(crate) entries: Vec<Entry>,
    pub(crate) fragments: usize,
    /// The fragments of each parent.
    pub(crate) children: usize,
}

impl Priors {
    pub(crate) fn flat(embedding: &Embedding, borders: &Borders) -> Self {
        let mut priors = Self { entries: Vec::new(), fragments: 0, children: borders.count };
        priors.add_family(embedding, &vec![1.0; embedding.values.state_count()], borders);
        priors
    }

    /// Partitions the states of each fragment of `top` among its `children`.
    pub(crate) fn under(
        top: &Fragments,
        embedding: &Embedding,
        children: usize,
        seed: Seed,
    ) -> Self {
        let mut priors = Self { entries: Vec::new(), fragments: 0, children };
        for (parent, mut states) in members(&top.labels(), top.count()).into_iter().enumerate() {
            if states.is_empty() {
                // No state prefers this parent, so its first child takes all of it.
                states.push(0);
            }
            let start = Start::new(embedding, &states, children, seed.child("parent", parent));
            priors.add_family(embedding, &top.membership(parent), &start.borders(children));
        }
        priors.entries.sort_by_key(|entry| entry.state);
        priors
    }

    /// Adds the children of a parent that has this share of each state.
    fn add_family(&mut self, embedding: &Embedding, parent: &[f64], borders: &Borders) {
        let states =
            Vec::from_iter((0..parent.len()).filter(|&state| parent[state] > LEAST_PARENT));
        let pieces = parallel::map(states.chunks(CHUNK), |states| {
            let mut entries = Vec::with_capacity(states.len());
            for (&state, point) in states.iter().zip(embedding.points(states).iter()) {
                for &(child, share) in borders.shares(point) {
                    let fragment = self.fragments + child;
                    let parent = parent[state];
                    entries.push(Entry { state, fragment, parent, prior: parent * share });
                }
            }
            entries
        });
        self.entries.reserve(pieces.iter().map(Vec::len).sum());
        pieces.into_iter().for_each(|entries| self.entries.extend(entries));
        self.fragments += self.children;
    }
}
