//! How a task sees a state.

use std::fmt;
use std::sync::Arc;

use mdp_core::hierarchy::Abstraction;
use mdp_core::learn::checked_vector;
use mdp_core::{FeatureBuffer, FeatureVector, Features};

pub(crate) enum Representation<S> {
    Table(Abstraction<S>),
    Linear(Arc<dyn Features<S> + Send + Sync>),
    /// The features' weights come first, and then the table's.
    Augmented(Abstraction<S>, Augmentation<S>),
}

/// Features beside a table.
pub(crate) struct Augmentation<S> {
    pub(crate) features: Arc<dyn Features<S> + Send + Sync>,
    /// Their part of each update. The rest goes to the table.
    pub(crate) share: f64,
}

/// What a task sees of one state.
#[derive(Clone, Copy)]
pub(crate) enum Seen<'a> {
    /// It stands for the indicator of the class.
    Class(usize),
    Vector(FeatureVector<'a>),
    /// The table's weight is at `entry`, and the features take their `share` of an update.
    Both {
        entry: usize,
        vector: FeatureVector<'a>,
        share: f64,
    },
}

impl Seen<'_> {
    #[inline(always)]
    pub(crate) fn dot(self, weights: &[f64]) -> f64 {
        match self {
            Self::Class(class) => weights[class],
            Self::Vector(vector) => dot(vector, weights),
            Self::Both { entry, vector, .. } => weights[entry] + dot(vector, weights),
        }
    }

    #[inline]
    pub(crate) fn add_to(self, weights: &mut [f64], scale: f64) {
        match self {
            Self::Class(class) => weights[class] += scale,
            Self::Vector(vector) => vector.add_to(weights, scale),
            Self::Both { entry, vector, share } => {
                weights[entry] += (1.0 - share) * scale;
                vector.add_to(weights, share * scale);
            }
        }
    }
}

/// As [`FeatureVector::dot`], to the bit, without a bounds check for each entry of a dense vector.
#[inline(always)]
fn dot(vector: FeatureVector<'_>, weights: &[f64]) -> f64 {
    match vector {
        FeatureVector::Dense(values) => {
            values.iter().zip(weights).fold(0.0, |sum, (value, weight)| sum + value * weight)
        }
        sparse => sparse.dot(weights),
    }
}

impl<S> Representation<S> {
    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Table(abstraction) => abstraction.count(),
            Self::Linear(features) => features.dimension(),
            Self::Augmented(table, more) => table.count().saturating_add(more.features.dimension()),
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
            Self::Augmented(table, Augmentation { features, share }) => {
                let width = dimension - table.count();
                let vector = checked_vector(features, width, state, buffer).ok()?;
                Some(Seen::Both { entry: width + table.class(state)?, vector, share: *share })
            }
        }
    }
}

impl<S> Clone for Representation<S> {
    fn clone(&self) -> Self {
        match self {
            Self::Table(abstraction) => Self::Table(abstraction.clone()),
            Self::Linear(features) => Self::Linear(Arc::clone(features)),
            Self::Augmented(table, more) => Self::Augmented(table.clone(), more.clone()),
        }
    }
}

impl<S> fmt::Debug for Representation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::Table(_) => "Table",
            Self::Linear(_) => "Linear",
            Self::Augmented(..) => "Augmented",
        };
        f.debug_tuple(kind).field(&self.dimension()).finish()
    }
}

impl<S> Clone for Augmentation<S> {
    fn clone(&self) -> Self {
        Self { features: Arc::clone(&self.features), share: self.share }
    }
}

impl<S> fmt::Debug for Augmentation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Augmentation").field("share", &self.share).finish_non_exhaustive()
    }
}
