//! How a task sees a state.

use std::fmt;
use std::sync::Arc;

use mdp_core::hierarchy::Abstraction;
use mdp_core::learn::checked_vector;
use mdp_core::{FeatureBuffer, FeatureVector, Features};

pub(crate) enum Representation<S> {
    Table(Abstraction<S>),
    Linear(Arc<dyn Features<S> + Send + Sync>),
}

/// What a task sees of one state.
#[derive(Clone, Copy)]
pub(crate) enum Seen<'a> {
    /// It stands for the indicator of the class.
    Class(usize),
    Vector(FeatureVector<'a>),
}

impl Seen<'_> {
    #[inline(always)]
    pub(crate) fn dot(self, weights: &[f64]) -> f64 {
        match self {
            Self::Class(class) => weights[class],
            Self::Vector(FeatureVector::Dense(values)) => {
                values.iter().zip(weights).fold(0.0, |sum, (value, weight)| sum + value * weight)
            }
            Self::Vector(sparse) => sparse.dot(weights),
        }
    }

    #[inline]
    pub(crate) fn add_to(self, weights: &mut [f64], scale: f64) {
        match self {
            Self::Class(class) => weights[class] += scale,
            Self::Vector(vector) => vector.add_to(weights, scale),
        }
    }
}

impl<S> Representation<S> {
    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Table(abstraction) => abstraction.count(),
            Self::Linear(features) => features.dimension(),
        }
    }

    /// The features of `state`, if it is covered and they fit the `dimension`.
    #[inline(always)]
    pub(crate) fn vector<'a>(
        &'a self,
        dimension: usize,
        state: &S,
        buffer: &'a mut FeatureBuffer,
    ) -> Option<Seen<'a>> {
        match self {
            Self::Table(abstraction) => abstraction.class(state).map(Seen::Class),
            Self::Linear(features) => {
                checked_vector(features, dimension, state, buffer).ok().map(Seen::Vector)
            }
        }
    }
}

impl<S> Clone for Representation<S> {
    fn clone(&self) -> Self {
        match self {
            Self::Table(abstraction) => Self::Table(abstraction.clone()),
            Self::Linear(features) => Self::Linear(Arc::clone(features)),
        }
    }
}

impl<S> fmt::Debug for Representation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self, Self::Table(_)) { "Table" } else { "Linear" };
        f.debug_tuple(kind).field(&self.dimension()).finish()
    }
}
