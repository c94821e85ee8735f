//! Piecewise linear interpolation on a mesh (Munos and Moore, 1998).

use super::{FeatureError, MAX_FEATURES, UNCOVERED, is_axis, is_point};
use crate::{FeatureBuffer, FeatureVector, Features};

/// Even cells along one coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MeshAxis {
    low: f64,
    high: f64,
    cells: usize,
    is_periodic: bool,
}

impl MeshAxis {
    /// An axis from `low` to `high` with `cells` + 1 points. A state outside counts as at the end.
    pub fn bounded(low: f64, high: f64, cells: usize) -> Self {
        Self { low, high, cells, is_periodic: false }
    }

    /// A circle of `cells` cells and as many points, on which `high` is `low` again.
    pub fn periodic(low: f64, high: f64, cells: usize) -> Self {
        Self { low, high, cells, is_periodic: true }
    }

    fn points(self) -> usize {
        self.cells.saturating_add(usize::from(!self.is_periodic))
    }

    /// The cell that holds `coordinate`, and how far through it that lies.
    #[inline]
    fn locate(self, coordinate: f64) -> (usize, f64) {
        let share = (coordinate - self.low) / (self.high - self.low);
        let share = if self.is_periodic { share - share.floor() } else { share.clamp(0.0, 1.0) };
        let place = share * self.cells as f64;
        let cell = (place as usize).min(self.cells - 1);
        (cell, place - cell as f64)
    }
}

/// One feature for each point of a regular mesh: a state's barycentric coordinates in its simplex.
///
/// Each cell is cut into simplices by Kuhn's triangulation, so a state in d dimensions has d + 1
/// entries rather than 2ᵈ. They are not negative, and sum to 1. The last axis changes fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Barycentric {
    /// Each with the distance between the numbers of neighbouring points.
    axes: Vec<(MeshAxis, usize)>,
    points: usize,
}

impl Barycentric {
    /// The mesh over these `axes`.
    ///
    /// # Errors
    /// If there is no axis, one is empty or not finite, or the mesh is huge.
    pub fn new(axes: impl IntoIterator<Item = MeshAxis>) -> Result<Self, FeatureError> {
        let mut axes: Vec<_> = axes.into_iter().map(|axis| (axis, 0)).collect();
        if axes.is_empty() {
            return Err(FeatureError::NoCoordinates);
        }
        let mut points: usize = 1;
        for (index, (axis, stride)) in axes.iter_mut().enumerate().rev() {
            if !is_axis(axis.low, axis.high) || axis.points() < 2 {
                return Err(FeatureError::Axis(index));
            }
            *stride = points;
            points = points.saturating_mul(axis.points());
        }
        if points > MAX_FEATURES { Err(FeatureError::TooMany) } else { Ok(Self { axes, points }) }
    }

    /// The mesh point of each feature, in order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec<f64>> {
        (0..self.points).map(|point| {
            let coordinate = |&(axis, stride): &(MeshAxis, usize)| {
                let share = (point / stride % axis.points()) as f64 / axis.cells as f64;
                axis.low + share * (axis.high - axis.low)
            };
            self.axes.iter().map(coordinate).collect()
        })
    }
}

impl<S: AsRef<[f64]> + ?Sized> Features<S> for Barycentric {
    fn dimension(&self) -> usize {
        self.points
    }

    #[inline]
    fn covers(&self, state: &S) -> bool {
        is_point(state.as_ref(), self.axes.len())
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        if !self.covers(state) {
            return UNCOVERED;
        }
        // The simplex runs from the cell's first corner along each axis in turn, the furthest through
        // its cell first. The lists start as that corner and those moves, with their shares.
        let FeatureBuffer { indices, values, .. } = buffer;
        indices.clear();
        values.clear();
        indices.push(0);
        values.push(1.0);
        for (&(axis, stride), &coordinate) in self.axes.iter().zip(state.as_ref()) {
            let (cell, share) = axis.locate(coordinate);
            let next = if cell + 1 == axis.points() { 0 } else { cell + 1 };
            indices[0] += (cell * stride) as u32;
            indices.push(((next * stride) as u32).wrapping_sub((cell * stride) as u32));
            values.push(share);
            let mut at = values.len() - 1;
            while at > 1 && values[at - 1] < share {
                values.swap(at - 1, at);
                indices.swap(at - 1, at);
                at -= 1;
            }
        }
        for at in 1..values.len() {
            indices[at] = indices[at].wrapping_add(indices[at - 1]);
            values[at - 1] -= values[at];
        }
        FeatureVector::Sparse { indices, values }
    }
}

/// It is stored as its axes.
#[cfg(feature = "serde")]
impl serde::Serialize for Barycentric {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.axes.iter().map(|&(axis, _)| axis)).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Barycentric {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::<MeshAxis>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
