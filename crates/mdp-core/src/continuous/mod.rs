//! Clouds of points in any dimension, and features interpolated over them. See also [`Rbf`](crate::Rbf).
//!
//! States are points, as [`features`](crate::features) describes.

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
