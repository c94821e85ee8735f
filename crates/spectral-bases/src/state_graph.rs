//! Graphs of states or abstract states, with labelled edges.

use mdp_core::table::check_length;
use mdp_core::{FeatureTable, FiniteMdp, Partition, ShapeError, StateId};

use crate::{Graph, SpectralError, Spectrum};

/// A labelled edge between two vertices of a [`StateGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// The vertex that it leaves.
    pub from: u32,
    /// The vertex that it enters.
    pub to: u32,
    /// What caused it: an action, or in a task's graph the position of a child.
    pub label: u32,
}

/// The edge-labelled graph of Osentoski and Mahadevan (2009), whose vertices stand for sets of
/// states. Vertices are numbered in the order of their first state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateGraph {
    vertex_of: Vec<Option<u32>>,
    vertex_count: usize,
    /// Ascending and distinct.
    edges: Vec<Edge>,
}

impl StateGraph {
    /// A vertex for each state of `mdp`, and an edge for each outcome of each action.
    pub fn of_model(mdp: &FiniteMdp) -> Self {
        let edges = mdp.states().flat_map(|from| {
            mdp.choices(from).flat_map(move |choice| {
                choice.next.iter().map(move |to| Edge {
                    from: from.0,
                    to: to.0,
                    label: choice.action.0,
                })
            })
        });
        Self::of_classes(mdp.states().map(|state| Some(state.0)), edges)
    }

    /// A vertex for each of `state_count` states that occurs in the sampled (state, label, next
    /// state), and an edge for each distinct sample.
    ///
    /// # Errors
    /// On a state out of range.
    pub fn of_samples(
        state_count: usize,
        samples: impl IntoIterator<Item = (StateId, u32, StateId)>,
    ) -> Result<Self, SpectralError> {
        let mut classes = vec![None; state_count];
        let mut edges = Vec::new();
        for (from, label, to) in samples {
            for state in [from, to] {
                let class = classes.get_mut(state.index());
                *class.ok_or(SpectralError::UnknownState(state))? = Some(state.0);
            }
            edges.push(Edge { from: from.0, to: to.0, label });
        }
        Ok(Self::of_classes(classes, edges))
    }

    /// The state-abstracted graph, with one vertex for each block of `abstraction` that holds a state
    /// of this graph. All states of the block belong to it, sampled or not. States past the end of
    /// the abstraction, such as a terminal one, stay apart.
    ///
    /// # Errors
    /// If the abstraction has more states than the graph, or parts two states of one vertex.
    pub fn abstracted(&self, abstraction: &Partition) -> Result<Self, SpectralError> {
        let (expected, found) = (self.vertex_of.len(), abstraction.state_count());
        if found > expected {
            return Err(ShapeError::Length { expected, found }.into());
        }
        let blocks = || abstraction.blocks().iter().copied().chain(found as u32..expected as u32);
        let mut block_of = vec![None; self.vertex_count];
        let mut is_used = vec![false; expected];
        for ((state, vertex), block) in (0..).map(StateId).zip(&self.vertex_of).zip(blocks()) {
            if let Some(vertex) = vertex {
                is_used[block as usize] = true;
                if *block_of[*vertex as usize].get_or_insert(block) != block {
                    return Err(SpectralError::FinerAbstraction(state));
                }
            }
        }
        let classes = blocks().map(|block| is_used[block as usize].then_some(block));
        let block_of: Vec<u32> = block_of.into_iter().flatten().collect();
        Ok(Self::of_classes(classes, self.edges_between(&block_of)))
    }

    /// The same graph without the loops whose label `is_dropped`.
    #[must_use]
    pub fn without_loops(mut self, is_dropped: impl Fn(u32) -> bool) -> Self {
        self.edges.retain(|edge| edge.from != edge.to || !is_dropped(edge.label));
        self
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The vertex that stands for `state`, if there is one.
    pub fn vertex_of(&self, state: StateId) -> Option<usize> {
        Some((*self.vertex_of.get(state.index())?)? as usize)
    }

    /// Every state that has a vertex, with that vertex.
    pub fn states(&self) -> impl Iterator<Item = (StateId, usize)> {
        let states = (0..self.vertex_of.len() as u32).map(StateId);
        states.filter_map(|state| Some((state, self.vertex_of(state)?)))
    }

    /// The edges, ascending.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The graph for a Laplacian: weight 1 from one vertex to another whatever the labels, and a loop
    /// of weight 1 for each label that stays put.
    ///
    /// # Errors
    /// If it is huge.
    pub fn weighted(&self) -> Result<Graph, SpectralError> {
        let parallels = self.edges.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to));
        let edges = parallels.map(|labels| {
            let Edge { from, to, .. } = labels[0];
            (from as usize, to as usize, if from == to { labels.len() as f64 } else { 1.0 })
        });
        Graph::new(self.vertex_count, edges)
    }

    /// For each state, the [`Spectrum::features`] of its vertex, or zeros if it has none.
    ///
    /// # Errors
    /// If the spectrum is of a graph with another number of vertices.
    pub fn features(&self, spectrum: &Spectrum) -> Result<FeatureTable, ShapeError> {
        let by_vertex = spectrum.features()?;
        check_length(self.vertex_count, by_vertex.state_count())?;
        let width = by_vertex.dimension();
        let mut rows = vec![0.0; self.vertex_of.len() * width];
        for (state, vertex) in self.states() {
            by_vertex.row(StateId(vertex as u32)).add_to(&mut rows[state.index() * width..], 1.0);
        }
        FeatureTable::dense(width, rows)
    }

    /// Takes each state's class, if it has one, and edges between classes that some state has.
    pub(crate) fn of_classes(
        classes: impl IntoIterator<Item = Option<u32>>,
        edges: impl IntoIterator<Item = Edge>,
    ) -> Self {
        let mut vertex_of_class = Vec::new();
        let mut vertex_count = 0;
        let mut number = |class: u32| {
            let class = class as usize;
            vertex_of_class.resize(vertex_of_class.len().max(class + 1), u32::MAX);
            if vertex_of_class[class] == u32::MAX {
                vertex_of_class[class] = vertex_count as u32;
                vertex_count += 1;
            }
            vertex_of_class[class]
        };
        let vertex_of = classes.into_iter().map(|class| class.map(&mut number)).collect();
        let mut edges: Vec<Edge> = edges.into_iter().map(|e| e.between(&vertex_of_class)).collect();
        edges.sort_unstable();
        edges.dedup();
        Self { vertex_of, vertex_count, edges }
    }

    /// Joins the vertices that have the same class.
    pub(crate) fn merged(&self, class_of: &[u32]) -> Self {
        let classes = self.vertex_of.iter().map(|vertex| Some(class_of[(*vertex)? as usize]));
        Self::of_classes(classes, self.edges_between(class_of))
    }

    fn edges_between(&self, class_of: &[u32]) -> impl Iterator<Item = Edge> {
        self.edges.iter().map(move |edge| edge.between(class_of))
    }
}

impl Edge {
    pub(crate) fn between(self, class_of: &[u32]) -> Self {
        Self { from: class_of[self.from as usize], to: class_of[self.to as usize], ..self }
    }
}
