//! A grid over a cloud, whose cells remember the points round them.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::shortlist::GROUP;

/// With more coordinates, most of a cell is too far from its centre for that to help.
const MAX_DIMENSION: usize = 2;
/// A cell this small has about the same neighbours all over, so 19 searches in 20 need no tree.
const CELLS_PER_POINT: usize = 8;
/// The most points in the lists of all cells, which then take 64 MB.
const MAX_LISTED: usize = 1 << 24;
/// A factor that covers the rounding in a sum of distances, many times over.
const ROUNDING: f64 = 1.0 + 1e-9;

/// Square cells over a box. A place outside it belongs to the nearest cell.
///
/// A cell is filled when it is first needed, by any thread and without allocating.
pub(super) struct Grid {
    /// The number of neighbours that the cells are filled for.
    pub(super) count: usize,
    /// How many points each cell lists: those nearest to its centre.
    pub(super) listed: usize,
    side: f64,
    /// For each axis, where its cells begin and how many there are.
    axes: Vec<(f64, usize)>,
    /// For each cell, how far from its centre the last point of its list is.
    radii: Vec<OnceLock<f64>>,
    /// The lists, end to end. Each is written before its radius, and read after it.
    lists: Vec<AtomicU32>,
}

impl Grid {
    /// A grid over the points with these `coordinates`, unless one would not pay.
    pub(super) fn new(dimension: usize, coordinates: &[f64], count: usize) -> Option<Self> {
        let points = coordinates.len() / dimension;
        // A list of 1.5 times `count` holds the neighbours of most places in the cell.
        let listed = (count.min(points) * 3 / 2).next_multiple_of(GROUP);
        let wanted = CELLS_PER_POINT * points;
        if dimension > MAX_DIMENSION
            || listed >= points
            || wanted.saturating_mul(listed) > MAX_LISTED
        {
            return None;
        }
        let along = |axis| coordinates[axis..].iter().step_by(dimension).copied();
        let ends =
            |axis| (along(axis).fold(f64::MAX, f64::min), along(axis).fold(f64::MIN, f64::max));
        let ends = Vec::from_iter((0..dimension).map(ends));
        let mut side = ends.iter().map(|(low, high)| high - low).fold(0.0, f64::max);
        while side.is_normal() {
            let axis = |&(low, high): &(f64, f64)| (low, ((high - low) / side) as usize + 1);
            let axes = Vec::from_iter(ends.iter().map(axis));
            let cells = axes.iter().map(|axis| axis.1).product();
            if cells >= wanted {
                let radii = (0..cells).map(|_| OnceLock::new()).collect();
                let lists = (0..cells * listed).map(|_| AtomicU32::new(0)).collect();
                return Some(Self { count, listed, side, axes, radii, lists });
            }
            side *= 0.9;
        }
        None
    }

    /// The list of the cell of `place`, and a distance from `place` within which it misses no point.
    /// `survey` finds the [`Self::listed`] points nearest to a centre, and their squared distances.
    #[inline]
    pub(super) fn candidates<'a>(
        &self,
        place: &[f64],
        survey: impl FnOnce(&[f64]) -> (&'a [u32], &'a [f64]),
    ) -> (&[AtomicU32], f64) {
        let (mut cell, mut centre, mut square) = (0, [0.0; MAX_DIMENSION], 0.0);
        for ((&(low, cells), x), centre) in self.axes.iter().zip(place).zip(&mut centre) {
            let at = (((x - low) / self.side) as u32).min(cells as u32 - 1);
            cell = cell * cells + at as usize;
            *centre = low + (f64::from(at) + 0.5) * self.side;
            square += (x - *centre) * (x - *centre);
        }
        let list = &self.lists[cell * self.listed..][..self.listed];
        let radius = self.radii[cell].get_or_init(|| {
            let (points, squares) = survey(&centre[..place.len()]);
            list.iter().zip(points).for_each(|(entry, &point)| entry.store(point, Relaxed));
            squares.last().map_or(0.0, |square| square.sqrt())
        });
        // The triangle inequality.
        (list, radius / ROUNDING - square.sqrt())
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("count", &self.count).finish_non_exhaustive()
    }
}
