//! Graph reduction: Figure 4 of Osentoski and Mahadevan (2009).

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::StateSpace;

use crate::StateGraph;

impl StateGraph {
    /// For each vertex and each variable of `space`, the value that all the vertex's states share,
    /// if they do. A vertex with a state outside the space has no such value.
    pub fn shared_values(&self, space: &StateSpace) -> Vec<Vec<Option<usize>>> {
        let mut shared: Vec<Vec<Option<usize>>> = Vec::with_capacity(self.vertex_count());
        for (state, vertex) in self.states() {
            let is_inside = state.index() < space.state_count();
            let values =
                space.variables().map(|(_, variable)| is_inside.then(|| variable.of(state)));
            match shared.get_mut(vertex) {
                Some(known) => known.iter_mut().zip(values).for_each(|(known, value)| {
                    *known = known.filter(|_| *known == value);
                }),
                None => shared.push(values.collect()),
            }
        }
        shared
    }

    /// The reduced graph. It merges vertices whose edges have the same targets and labels, provided
    /// that they agree on a variable of `space`, which then describes the merged vertex.
    ///
    /// Where such vertices agree on no variable, they are grouped by the one that leaves the fewest
    /// groups. Vertices without edges are never merged, since nothing is known about them. It takes
    /// time E log V.
    #[must_use]
    pub fn reduced(&self, space: &StateSpace) -> Self {
        let shared = self.shared_values(space);
        let mut alike = BTreeMap::<Vec<(u32, u32)>, Vec<u32>>::new();
        for edges in self.edges().chunk_by(|a, b| a.from == b.from) {
            let signature = edges.iter().map(|edge| (edge.to, edge.label)).collect();
            alike.entry(signature).or_default().push(edges[0].from);
        }

        let mut class_of: Vec<u32> = (0..self.vertex_count() as u32).collect();
        for vertices in alike.values().filter(|vertices| vertices.len() > 1) {
            // A vertex that has no value for the variable is a group of its own.
            let group =
                |variable: usize, vertex: u32| shared[vertex as usize][variable].ok_or(vertex);
            let groups = |&variable: &usize| {
                BTreeSet::from_iter(vertices.iter().map(|&vertex| group(variable, vertex))).len()
            };
            let Some(variable) = (0..space.variables().len()).min_by_key(groups) else { break };
            let mut firsts = BTreeMap::new();
            for &vertex in vertices {
                class_of[vertex as usize] =
                    *firsts.entry(group(variable, vertex)).or_insert(vertex);
            }
        }
        self.merged(&class_of)
    }
}
