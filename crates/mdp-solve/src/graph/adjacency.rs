//! Directed graphs as adjacency lists.

use mdp_model::{CompressedRows, FiniteMdp};

use super::NONE;
use crate::rows::{RowIndexing as _, Rows};

/// For each node of a graph, the nodes that it has an edge to.
pub(crate) type AdjacencyList = CompressedRows<u32>;

/// For each state, the other states that its actions can lead to, once each.
pub(crate) fn state_graph(mdp: &FiniteMdp) -> AdjacencyList {
    state_graph_of(mdp.rows(), |_| true)
}

/// The same, with only the edges from the states that are `wanted`.
pub(crate) fn state_graph_of(rows: Rows, wanted: impl Fn(usize) -> bool) -> AdjacencyList {
    let mut graph = AdjacencyList::with_capacity(rows.state_count(), 0);
    let mut listed_for = vec![NONE; rows.state_count()];
    for state in 0..rows.state_count() {
        listed_for[state] = state as u32;
        for next in if wanted(state) { rows.next_of_state(state) } else { &[] } {
            if std::mem::replace(&mut listed_for[next.index()], state as u32) != state as u32 {
                graph.push(next.0);
            }
        }
        graph.end_row();
    }
    graph
}

/// The `graph` with every edge turned round.
pub(crate) fn reversed(graph: &AdjacencyList) -> AdjacencyList {
    let edges = |from| graph.row(from).iter().map(move |&to| (to, from as u32));
    AdjacencyList::from_pairs(graph.len(), (0..graph.len()).flat_map(edges))
}
