//! States as vectors, for linear learners: stored tables, and maps of states that are points. See also
//! [`Rbf`](crate::Rbf).
//!
//! A point is anything that lends its coordinates, such as `[f64; 2]`. A map covers the states that
//! have its number of coordinates, all finite. Once its buffer has been used, it allocates nothing.
//!
//! ```
//! use mdp_core::features::{Barycentric, MeshAxis, Rescaled};
//! use mdp_core::{FeatureBuffer, Features};
//!
//! let mesh = Barycentric::new([MeshAxis::bounded(0.0, 2.0, 2)])?;
//! let values_at_the_mesh_points = [0.0, 10.0, 30.0];
//! let mut buffer = FeatureBuffer::default();
//! assert_eq!(mesh.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 20.0);
//!
//! let halved = Rescaled::new(mesh, 0.5)?;
//! assert_eq!(halved.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 10.0);
//! # Ok::<(), mdp_core::features::FeatureError>(())
//! ```

mod barycentric;
mod error;
mod polynomial;
mod rescaled;
mod tiles;

pub use barycentric::{Barycentric, MeshAxis};
pub use error::FeatureError;
pub use mdp_model::{FeatureTable, FeatureVector};
pub use polynomial::Polynomial;
pub use rescaled::Rescaled;
pub use tiles::Tiles;

use crate::StateId;

/// The most features of a mesh, a polynomial or a tile coding.
const MAX_FEATURES: usize = 100_000_000;

/// The features of a state that is not covered, which make any sum NaN.
pub(crate) const UNCOVERED: FeatureVector<'static> =
    FeatureVector::Sparse { indices: &[0], values: &[f64::NAN] };

/// Whether `point` has `dimension` coordinates, all small enough to square.
#[inline]
pub(crate) fn is_point(point: &[f64], dimension: usize) -> bool {
    point.len() == dimension && point.iter().all(|coordinate| coordinate.abs() <= 1e150)
}

/// Whether an axis from `low` to `high` ascends, with a length that is safe to divide by.
fn is_axis(low: f64, high: f64) -> bool {
    (1e-150..=1e150).contains(&(high - low))
}

/// A map from states of type `S` to vectors of one length.
pub trait Features<S: ?Sized> {
    /// The length of every vector.
    fn dimension(&self) -> usize;

    /// Whether [`Self::vector`] may be asked for `state`. By default, it may for every state.
    fn covers(&self, _state: &S) -> bool {
        true
    }

    /// The vector of `state`. A stored table lends its own row; a computed map fills `buffer`, which
    /// the caller reuses so that a learning step allocates nothing.
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a>;
}

/// References and pointers to features are features.
macro_rules! delegate_features {
    ($($pointer:ty),*) => {$(
        impl<S: ?Sized, F: Features<S> + ?Sized> Features<S> for $pointer {
            fn dimension(&self) -> usize {
                (**self).dimension()
            }

            #[inline]
            fn covers(&self, state: &S) -> bool {
                (**self).covers(state)
            }

            #[inline]
            fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
                (**self).vector(state, buffer)
            }
        }
    )*};
}

delegate_features!(&F, Box<F>, std::sync::Arc<F>);

/// Room for one computed feature vector.
#[derive(Clone, Debug, Default)]
pub struct FeatureBuffer {
    /// The positions of a sparse vector's entries.
    pub indices: Vec<u32>,
    /// The entries.
    pub values: Vec<f64>,
    /// Room for the vector that this one is made from, if features wrap others.
    pub inner: Option<Box<FeatureBuffer>>,
}

impl Features<StateId> for FeatureTable {
    fn dimension(&self) -> usize {
        self.dimension()
    }

    #[inline]
    fn covers(&self, state: &StateId) -> bool {
        self.has_row(*state)
    }

    #[inline]
    fn vector<'a>(&'a self, state: &StateId, _: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        self.get(*state).unwrap_or(UNCOVERED)
    }
}
