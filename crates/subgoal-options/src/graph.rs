//! The graph of a model's moves.

use mdp_core::{CompressedRows, FiniteMdp};

/// For each state, the other states that some action can lead to, ascending.
pub(crate) fn successors(mdp: &FiniteMdp) -> CompressedRows<u32> {
    let mut graph = CompressedRows::new();
    let mut row = Vec::new();
    for state in mdp.states() {
        row.extend(mdp.choices(state).flat_map(|choice| choice.next).map(|next| next.0));
        row.sort_unstable();
        row.dedup();
        graph.push_row(row.drain(..).filter(|&next| next != state.0));
    }
    graph
}

/// The same edges, each turned round.
pub(crate) fn reversed(graph: &CompressedRows<u32>) -> CompressedRows<u32> {
    let turned =
        graph.iter().zip(0..).flat_map(|(row, from)| row.iter().map(move |&to| (to, from)));
    CompressedRows::from_pairs(graph.len(), turned)
}
