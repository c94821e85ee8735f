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

impl<S> Representation<S> {
    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Table(abstraction) => abstraction.count(),
            Self::Linear(features) => features.dimension(),
        }
    }

    /// The features of `state`, if it is covered and they fit the `dimension`. A table's are
    /// the indicator of its class.
    #[inline]
    pub(crate) fn vector<'a>(
        &'a self,
        dimension: usize,
        state: &S,
        buffer: &'a mut FeatureBuffer,
    ) -> Option<FeatureVector<'a>> {
        match self {
            Self::Table(abstraction) => {
                buffer.indices.clear();
                buffer.indices.push(abstraction.class(state)? as u32);
                Some(FeatureVector::Sparse { indices: &buffer.indices, values: &[1.0] })
            }
            Self::Linear(features) => checked_vector(features, dimension, state, buffer).ok(),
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
