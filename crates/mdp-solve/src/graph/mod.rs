//! What the graph of a model decides alone. Nothing here recurses.

mod choices;
mod components;
mod end_components;
mod layers;
mod lists;

pub(crate) use choices::{ChoiceGraph, likeliest};
pub(crate) use components::components;
pub(crate) use end_components::EndComponents;
pub(crate) use layers::Layers;
pub(crate) use lists::Lists;

/// No state, or no choice. Models keep this number free.
pub(crate) const NONE: u32 = u32::MAX;
