//! The transitions of a model, by the state that they lead to.

use mdp_core::{CompressedRows, FiniteMdp};

/// Packed into 12 bytes, since there is one for each transition of the model.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Edge {
    pub(super) choice: u32,
    pub(super) probability: f64,
}

/// For each state, the transitions that lead to it.
pub(super) fn incoming_edges(mdp: &FiniteMdp) -> CompressedRows<Edge> {
    let edges = |index: usize| {
        let choice = mdp.choice(index);
        let outcomes = choice.next.iter().zip(choice.probabilities);
        outcomes
            .map(move |(next, &probability)| (next.0, Edge { choice: index as u32, probability }))
    };
    CompressedRows::from_pairs(mdp.state_count(), (0..mdp.choice_count()).flat_map(edges))
}
