//! The moves on a grid.

use mdp_core::ActionId;

use super::Cell;

/// A move on the grid. North is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the points of the compass")]
pub enum Direction {
    North,
    South,
    East,
    West,
}

impl Direction {
    pub(super) const STRAIGHT: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];

    /// The action that tries this move.
    pub fn action(self) -> ActionId {
        ActionId(self as u32)
    }

    /// The change in (row, column).
    pub fn offset(self) -> (isize, isize) {
        match self {
            Self::North => (-1, 0),
            Self::South => (1, 0),
            Self::East => (0, 1),
            Self::West => (0, -1),
        }
    }

    pub(super) fn from(self, (row, column): Cell) -> Option<Cell> {
        let (down, right) = self.offset();
        row.checked_add_signed(down).zip(column.checked_add_signed(right))
    }

    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}
