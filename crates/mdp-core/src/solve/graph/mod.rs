//! What the graph of a model decides alone. Nothing here recurses.

mod choices;
mod components;
mod end_components;
mod layers;
mod lists;

pub(super) use choices::{ChoiceGraph, likeliest};
pub(super) use components::components;
pub(super) use end_components::EndComponents;
pub(super) use layers::Layers;
pub(super) use lists::Lists;

/// No state, or no choice. Models keep this number free.
pub(super) const NONE: u32 = u32::MAX;
