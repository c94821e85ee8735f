//! What the graph of a model decides alone. Nothing here recurses.

mod adjacency;
mod choices;
mod components;
mod end_components;
mod layers;
mod mixing;
mod order;
mod spread;
mod traps;

pub(crate) use adjacency::{AdjacencyList, reversed, state_graph, state_graph_of};
pub(crate) use choices::{ChoiceGraph, likeliest};
pub(crate) use components::Components;
pub(crate) use end_components::{EndComponents, has_an_end_component};
pub(crate) use layers::Layers;
pub(crate) use order::{is_reversible, sample};
pub(crate) use traps::traps;

/// No state, or no choice. Models keep this number free.
pub(crate) const NONE: u32 = u32::MAX;
