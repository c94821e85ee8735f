//! Weighted graphs.

use std::borrow::Cow;

use mdp_core::{CompressedRows, FiniteMdp, StateId, parallel};

use crate::{Laplacian, SpectralError};

/// The most vertices or edges of a graph. Its symmetric form still has 32-bit indices.
const MAX_SIZE: usize = 500_000_000;
/// Products of two such weights neither overflow nor vanish.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

/// A directed graph with positive weights, whose vertices are numbered from 0.
///
/// The undirected Laplacians read it as symmetric, with the larger weight of the two directions.
/// A loop adds to its vertex's degree.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    /// The edges from each vertex, in ascending order of target.
    arcs: CompressedRows<OutEdge>,
}

/// What the edges of a model's graph weigh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weights {
    /// 1, however unlikely the move is. Staying put is no edge.
    #[default]
    Unit,
    /// The chance of the move under the uniform policy. Staying put is a loop.
    RandomWalk,
}

/// An edge, as its source sees it. Packing it into 12 bytes saves a quarter of a graph's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed(4))]
struct OutEdge {
    target: u32,
    weight: f64,
}

fn check_model(mdp: &FiniteMdp) -> Result<(), SpectralError> {
    let size = mdp.state_count().max(mdp.transition_count());
    SpectralError::check_size("the list of edges", size, MAX_SIZE)
}

impl Graph {
    /// Takes each edge as (from, to, weight). Repeated edges add up, and weight 0 is no edge.
    ///
    /// # Errors
    /// On an unknown vertex, a weight that is negative or extreme, or a huge graph.
    pub fn new(
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, SpectralError> {
        SpectralError::check_size("the list of vertices", vertices, MAX_SIZE)?;
        let mut list = Vec::new();
        for (from, to, weight) in edges {
            if from.max(to) >= vertices {
                return Err(SpectralError::UnknownVertex { vertex: from.max(to), vertices });
            }
            if WEIGHTS.contains(&weight) {
                list.push((from as u32, to as u32, weight));
            } else if weight != 0.0 {
                return Err(SpectralError::Weight { from, to, weight });
            }
        }
        SpectralError::check_size("the list of edges", list.len(), MAX_SIZE)?;
        list.sort_by_key(|&(from, to, _)| (from, to));
        let mut rows = list.chunk_by(|a, b| a.0 == b.0).peekable();
        let row_of = |vertex, row: &mut Vec<_>| {
            let edges = rows.next_if(|row| row[0].0 as usize == vertex).unwrap_or_default();
            row.extend(edges.iter().map(|&(_, to, weight)| (to, weight)));
        };
        Ok(Self::from_rows(vertices, row_of, |a, b| a + b))
    }

    /// A vertex for each state, and an edge of weight 1 to each other state that some action can
    /// lead to.
    ///
    /// # Errors
    /// If the model is huge.
    pub fn of_model(mdp: &FiniteMdp) -> Result<Self, SpectralError> {
        check_model(mdp)?;
        let row_of = |state: usize, row: &mut Vec<_>| {
            let next = mdp.choices(StateId(state as u32)).flat_map(|choice| choice.next);
            row.extend(next.filter(|next| next.index() != state).map(|next| (next.0, 1.0)));
        };
        Ok(Self::from_rows(mdp.state_count(), row_of, f64::max))
    }

    /// A vertex for each state, and an edge for each move, with these `weights`.
    ///
    /// The undirected Laplacians of a random walk P are those of (P + Pᵀ) / 2. A chance below 10⁻¹⁰⁰
    /// is no edge.
    ///
    /// # Errors
    /// If the model is huge.
    pub fn of_model_for(
        mdp: &FiniteMdp,
        weights: Weights,
        laplacian: Laplacian,
    ) -> Result<Self, SpectralError> {
        if weights == Weights::Unit {
            return Self::of_model(mdp);
        }
        check_model(mdp)?;
        let row_of = |state: usize, row: &mut Vec<_>| {
            let choices = mdp.choices(StateId(state as u32));
            let count = choices.len() as f64;
            let outcomes = choices.flat_map(|choice| choice.outcomes());
            let moves = outcomes.map(|outcome| (outcome.next.0, outcome.probability / count));
            row.extend(moves.filter(|(_, chance)| WEIGHTS.contains(chance)));
        };
        let walk = Self::from_rows(mdp.state_count(), row_of, |a, b| a + b);
        if laplacian == Laplacian::Directed {
            return Ok(walk);
        }
        Ok(walk.reweighted(|_, _, chance| chance / 2.0).symmetric(|a, b| a + b))
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.arcs.len()
    }

    /// The target and weight of each edge from `vertex`, ascending.
    ///
    /// # Panics
    /// If there is no such vertex.
    #[inline]
    pub fn edges(&self, vertex: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        self.arcs.row(vertex).iter().map(|arc| (arc.target as usize, arc.weight))
    }

    /// The number of connected parts, if edges count in both directions.
    pub fn component_count(&self) -> usize {
        self.undirected().components().len()
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.arcs.entries().len()
    }

    /// The sum of the weights of the edges from each vertex.
    pub(crate) fn degrees(&self) -> Vec<f64> {
        let degree = |vertex| self.edges(vertex).fold(0.0, |sum, (_, weight)| sum + weight);
        (0..self.vertex_count()).map(degree).collect()
    }

    /// `row_of` lists a vertex's (target, weight) in any order, and `combine` merges repeats.
    pub(crate) fn from_rows(
        vertices: usize,
        mut row_of: impl FnMut(usize, &mut Vec<(u32, f64)>),
        combine: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let mut arcs = CompressedRows::with_capacity(vertices, 0);
        let mut row = Vec::new();
        for vertex in 0..vertices {
            row.clear();
            row_of(vertex, &mut row);
            row.sort_by_key(|&(target, _)| target);
            for repeats in row.chunk_by(|a, b| a.0 == b.0) {
                let (target, first) = repeats[0];
                let weight =
                    repeats[1..].iter().fold(first, |sum, &(_, weight)| combine(sum, weight));
                arcs.push(OutEdge { target, weight });
            }
            arcs.end_row();
        }
        Self { arcs }
    }

    /// The same edges, with the weight that `weight` gives each (from, to, weight).
    pub(crate) fn reweighted(&self, weight: impl Fn(usize, usize, f64) -> f64) -> Self {
        let mut arcs = self.arcs.clone();
        for from in 0..arcs.len() {
            for arc in arcs.row_mut(from) {
                arc.weight = weight(from, arc.target as usize, arc.weight);
            }
        }
        Self { arcs }
    }

    pub(crate) fn reversed(&self) -> Self {
        let turned = |from: usize| {
            let arcs = self.arcs.row(from).iter();
            arcs.map(move |&arc| (arc.target, OutEdge { target: from as u32, ..arc }))
        };
        let vertices = self.vertex_count();
        Self { arcs: CompressedRows::from_pairs(vertices, (0..vertices).flat_map(turned)) }
    }

    /// Every edge in both directions, with the larger of their weights.
    pub(crate) fn undirected(&self) -> Cow<'_, Self> {
        /// A thread checks this many vertices at a time.
        const PIECE: usize = 1 << 13;
        let is_mirrored = |from: usize| {
            self.arcs.row(from).iter().all(|&arc| {
                let back = self.arcs.row(arc.target as usize);
                let found = back.binary_search_by_key(&(from as u32), |back| back.target);
                found.is_ok_and(|at| back[at] == OutEdge { target: from as u32, ..arc })
            })
        };
        let pieces = parallel::ranges(self.vertex_count(), PIECE);
        if parallel::map(pieces, |mut piece| piece.all(is_mirrored)).contains(&false) {
            Cow::Owned(self.symmetric(f64::max))
        } else {
            Cow::Borrowed(self)
        }
    }

    /// Every edge in both directions, where `combine` merges the weights of opposite edges.
    pub(crate) fn symmetric(&self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let reversed = self.reversed();
        let row_of = |vertex, row: &mut Vec<_>| {
            let both = self.edges(vertex).chain(reversed.edges(vertex));
            row.extend(both.map(|(other, weight)| (other as u32, weight)));
        };
        Self::from_rows(self.vertex_count(), row_of, combine)
    }

    /// The connected parts of a symmetric graph, in the order of their first vertex, each ascending.
    pub(crate) fn components(&self) -> Vec<Vec<u32>> {
        let mut is_seen = vec![false; self.vertex_count()];
        let mut components = Vec::new();
        for first in 0..self.vertex_count() {
            if std::mem::replace(&mut is_seen[first], true) {
                continue;
            }
            let mut members = vec![first as u32];
            let mut explored = 0;
            while let Some(&vertex) = members.get(explored) {
                explored += 1;
                for (other, _) in self.edges(vertex as usize) {
                    if !std::mem::replace(&mut is_seen[other], true) {
                        members.push(other as u32);
                    }
                }
            }
            members.sort_unstable();
            components.push(members);
        }
        components
    }
}
