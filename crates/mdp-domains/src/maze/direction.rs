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
    Northeast,
    Northwest,
    Southeast,
    Southwest,
}

impl Direction {
    pub(super) const STRAIGHT: [Self; 4] = [Self::North, Self::South, Self::East, Self::West];
    pub(super) const ALL: [Self; 8] = [
        Self::North,
        Self::South,
        Self::East,
        Self::West,
        Self::Northeast,
        Self::Northwest,
        Self::Southeast,
        Self::Southwest,
    ];

    /// The name in lower case, such as `northeast`.
    pub fn name(self) -> &'static str {
        ["north", "south", "east", "west", "northeast", "northwest", "southeast", "southwest"]
            [self as usize]
    }

    /// The distance covered: 1, or √2 on a diagonal.
    pub fn length(self) -> f64 {
        if Self::STRAIGHT.contains(&self) { 1.0 } else { std::f64::consts::SQRT_2 }
    }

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
            Self::Northeast => (-1, 1),
            Self::Northwest => (-1, -1),
            Self::Southeast => (1, 1),
            Self::Southwest => (1, -1),
        }
    }

    /// The cell one move away, unless it would lie above or left of the grid.
    pub(super) fn step_from(self, (row, column): Cell) -> Option<Cell> {
        let (down, right) = self.offset();
        row.checked_add_signed(down).zip(column.checked_add_signed(right))
    }

    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}
