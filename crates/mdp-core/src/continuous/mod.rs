//! Features of states that are points, in any number of dimensions. See also [`Rbf`](crate::Rbf).
//!
//! A state is anything that lends its coordinates, such as `[f64; 2]`. A map covers the states that
//! have its number of coordinates, all finite. Once its buffer has been used, it allocates nothing.
//!
//! ```
//! use mdp_core::continuous::{Barycentric, MeshAxis, Rescaled};
//! use mdp_core::{FeatureBuffer, Features};
//!
//! let mesh = Barycentric::new([MeshAxis::bounded(0.0, 2.0, 2)])?;
//! let values_at_the_mesh_points = [0.0, 10.0, 30.0];
//! let mut buffer = FeatureBuffer::default();
//! assert_eq!(mesh.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 20.0);
//!
//! let halved = Rescaled::new(mesh, 0.5)?;
//! assert_eq!(halved.vector(&[1.5], &mut buffer).dot(&values_at_the_mesh_points), 10.0);
//! # Ok::<(), mdp_core::continuous::FeatureError>(())
//! ```

mod barycentric;
mod cloud;
mod interpolated;
mod kd_tree;
mod perturbed;
mod polynomial;
mod rescaled;

pub use barycentric::{Barycentric, MeshAxis};
pub use cloud::{Nearest, PointCloud};
pub use interpolated::Interpolated;
pub use perturbed::Perturbed;
pub use polynomial::Polynomial;
pub use rescaled::Rescaled;

use crate::ShapeError;

/// The most features of a mesh or a polynomial.
const MAX_FEATURES: usize = 100_000_000;

/// Why settings do not make features.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum FeatureError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("axis {0} needs finite, ascending ends and a cell; a periodic axis needs two cells")]
    Axis(usize),
    #[error("there would be over {MAX_FEATURES} features or points")]
    TooMany,
    #[error("a point needs {0} coordinates, each finite and within ±1e150")]
    Point(usize),
    #[error("there is no point {point}: the cloud has {points}, numbered from 0")]
    UnknownPoint { point: usize, points: usize },
    #[error("the features do not cover state {0} of the sample")]
    Uncovered(usize),
    #[error("the features are 0 or not finite over the sample, so no factor gives them that scale")]
    NoScale,
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

impl FeatureError {
    fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        let error = Self::Setting { name, allowed: "finite and not negative", value };
        (value >= 0.0 && value.is_finite()).then_some(()).ok_or(error)
    }

    fn check_some(name: &'static str, count: usize) -> Result<(), Self> {
        (count > 0).then_some(()).ok_or(Self::Setting { name, allowed: "at least 1", value: 0.0 })
    }
}

/// Whether `point` has so many coordinates, all small enough to square.
#[inline]
fn is_point(point: &[f64], dimension: usize) -> bool {
    point.len() == dimension && point.iter().all(|coordinate| coordinate.abs() <= 1e150)
}

/// The features of a state that is not covered, which make any sum NaN.
const UNCOVERED: crate::FeatureVector =
    crate::FeatureVector::Sparse { indices: &[0], values: &[f64::NAN] };
