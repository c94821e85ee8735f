//! Features of states that are points, in any number of dimensions. See also [`mdp_core::Rbf`].
//!
//! A state is anything that lends its coordinates, such as `[f64; 2]`. A map covers the states that
//! have its number of coordinates, all finite. Once its buffer has been used, it allocates nothing.
//!
//! ```
//! use actor_critic::features::{Barycentric, MeshAxis, Rescaled};
//! use mdp_core::{FeatureBuffer, Features};
//!
//! let mesh = Barycentric::new([MeshAxis::bounded(0.0, 2.0, 2)])?;
//! let values_at_the_mesh_points = [0.0, 10.0, 30.0];
//! let mut buffer = FeatureBuffer::default();
//! assert_eq!(mesh.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 20.0);
//!
//! let halved = Rescaled::new(mesh, 0.5)?;
//! assert_eq!(halved.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 10.0);
//! # Ok::<(), actor_critic::features::FeatureError>(())
//! ```

mod barycentric;
mod perturbed;
mod polynomial;
mod rescaled;

use mdp_core::learn::LearnError;

pub use barycentric::{Barycentric, MeshAxis};
pub use perturbed::Perturbed;
pub use polynomial::Polynomial;
pub use rescaled::Rescaled;

/// The most features of a mesh or a polynomial.
const MAX_FEATURES: usize = 100_000_000;

/// Why settings do not make features.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum FeatureError {
    #[error("a state must have at least one coordinate")]
    NoCoordinates,
    #[error("axis {0} needs finite, ascending ends and a cell; a periodic axis needs two cells")]
    Axis(usize),
    #[error("there would be over {MAX_FEATURES} features")]
    TooMany,
    #[error("the features do not cover state {0} of the sample")]
    Uncovered(usize),
    #[error("the features are 0 or not finite over the sample, so no factor gives them that scale")]
    NoScale,
    #[error(transparent)]
    Setting(#[from] LearnError),
}
