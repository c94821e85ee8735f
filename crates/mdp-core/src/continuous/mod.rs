//! Clouds of points in any dimension, and features interpolated over them. See also [`Rbf`](crate::Rbf).
//!
//! A state is anything that lends its coordinates, such as `[f64; 2]`. A map covers the states that
//! have its number of coordinates, all finite. Once its buffer has been used, it allocates nothing.

mod cloud;
mod grid;
mod interpolated;
mod kd_tree;
mod shortlist;

pub use cloud::{Nearest, PointCloud};
pub use interpolated::Interpolated;

use crate::ShapeError;

/// The most points of a cloud.
const MAX_POINTS: usize = 100_000_000;

/// Why points do not make a cloud, or features over one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum CloudError {
    #[error("the {name} must be {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("there would be over {MAX_POINTS} points")]
    TooMany,
    #[error("a point needs {0} coordinates, each finite and within ±1e150")]
    Point(usize),
    #[error("there is no point {point}: the cloud has {points}, numbered from 0")]
    UnknownPoint { point: usize, points: usize },
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

impl CloudError {
    fn check_some(name: &'static str, count: usize) -> Result<(), Self> {
        if count == 0 {
            return Err(Self::Setting { name, allowed: "at least 1", value: 0.0 });
        }
        Ok(())
    }
}

/// Whether `point` has so many coordinates, all small enough to square.
#[inline]
pub fn is_point(point: &[f64], dimension: usize) -> bool {
    point.len() == dimension && point.iter().all(|coordinate| coordinate.abs() <= 1e150)
}

/// The features of a state that is not covered, which make any sum NaN.
pub const UNCOVERED: crate::FeatureVector =
    crate::FeatureVector::Sparse { indices: &[0], values: &[f64::NAN] };
