//! Tile coding (Sutton and Barto, 2018, section 9.5.4).

use super::{FeatureError, MAX_FEATURES, UNCOVERED, is_axis, is_point};
use crate::learn::LearnError;
use crate::{FeatureBuffer, FeatureVector, Features};

/// Several grids over a box, each shifted by a part of a tile. A state has one tile in each.
///
/// The entries of those tiles are equal, and give the vector length 1, so a step size means the same
/// for any number of tilings. A state outside the box counts as at its edge. Each tiling lies 1, 3, 5, …
/// parts beyond the last along the axes, since equal shifts would generalise along the diagonal alone.
/// A shift that shares a factor with the number of tilings is passed over, as it would repeat a grid.
///
/// ```
/// use mdp_core::features::Tiles;
/// use mdp_core::{FeatureBuffer, Features};
///
/// let tiles = Tiles::new([(0.0, 1.0), (-5.0, 5.0)], 6, 4)?;
/// let ones = [1.0; 6 * 6 * 4];
/// assert_eq!(tiles.vector(&[0.3, 2.0], &mut FeatureBuffer::default()).dot(&ones), 2.0);
/// # Ok::<(), mdp_core::features::FeatureError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tiles {
    ranges: Vec<(f64, f64)>,
    /// For each axis, the parts by which each tiling lies beyond the last.
    shifts: Vec<usize>,
    across: usize,
    tilings: usize,
    dimension: usize,
}

impl Tiles {
    /// Lays `tilings` grids over the box whose (low, high) are the `ranges`, with `across` tiles along
    /// each axis. A tiling overhangs the box by less than a tile, which leaves room for the shifts.
    ///
    /// # Errors
    /// If there is no range, one is empty or not finite, a count is 0, or there would be too many tiles.
    pub fn new(
        ranges: impl IntoIterator<Item = (f64, f64)>,
        across: usize,
        tilings: usize,
    ) -> Result<Self, FeatureError> {
        let ranges = Vec::from_iter(ranges);
        if ranges.is_empty() {
            return Err(FeatureError::NoCoordinates);
        }
        LearnError::check("number of tiles", "at least 1", across as f64, across > 0)?;
        LearnError::check("number of tilings", "at least 1", tilings as f64, tilings > 0)?;
        let mut dimension = tilings;
        for (axis, &(low, high)) in ranges.iter().enumerate() {
            if !is_axis(low, high) {
                return Err(FeatureError::Axis(axis));
            }
            dimension = dimension.saturating_mul(across);
        }
        if dimension > MAX_FEATURES {
            return Err(FeatureError::TooMany);
        }
        let shares_a_factor = |shift: usize| {
            (2..=shift).any(|by| shift.is_multiple_of(by) && tilings.is_multiple_of(by))
        };
        let shifts = (1..).step_by(2).filter(|&shift| !shares_a_factor(shift));
        Ok(Self { shifts: shifts.take(ranges.len()).collect(), ranges, across, tilings, dimension })
    }
}

impl<S: AsRef<[f64]> + ?Sized> Features<S> for Tiles {
    fn dimension(&self) -> usize {
        self.dimension
    }

    #[inline]
    fn covers(&self, state: &S) -> bool {
        is_point(state.as_ref(), self.ranges.len())
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        if !self.covers(state) {
            return UNCOVERED;
        }
        let FeatureBuffer { indices, values, .. } = buffer;
        indices.clear();
        indices.extend(0..self.tilings as u32);
        // A tile has as many parts as there are tilings.
        let parts = (self.across - 1) * self.tilings + 1;
        for (axis, (&(low, high), &coordinate)) in
            self.ranges.iter().zip(state.as_ref()).enumerate()
        {
            let part = (((coordinate - low) / (high - low) * parts as f64) as usize).min(parts - 1);
            for (tiling, index) in indices.iter_mut().enumerate() {
                let shift = tiling * self.shifts[axis] % self.tilings;
                *index = *index * self.across as u32 + ((part + shift) / self.tilings) as u32;
            }
        }
        values.clear();
        values.resize(self.tilings, 1.0 / (self.tilings as f64).sqrt());
        FeatureVector::Sparse { indices, values }
    }
}
