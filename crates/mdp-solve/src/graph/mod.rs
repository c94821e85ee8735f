//! What the graph of a model decides alone. Nothing here recurses.

mod adjacency;
mod choices;
mod components;
mod end_components;
mod layers;

pub(crate) use adjacency::{AdjacencyList, reversed, state_graph};
pub(crate) use choices::{ChoiceGraph, likeliest};
pub(crate) use components::components;
pub(crate) use end_components::EndComponents;
pub(crate) use layers::Layers;

/// No state, or no choice. Models keep this number free.
pub(crate) const NONE: u32 = u32::MAX;
