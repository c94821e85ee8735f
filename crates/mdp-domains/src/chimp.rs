//! Köhler's chimp, who must stack boxes to reach a banana.
//!
//! The room is 4 × 4. With z the height of the stack underfoot and h that of the stack ahead:
//!
//! | Action | Needs |
//! |---|---|
//! | Turn left or right | Nothing |
//! | Forward | h ≤ z, and the arm down |
//! | Climb, a step up and forward | h = z + 1, and the arm down |
//! | Lift the top box ahead | h = z + 1, empty hands and the arm down |
//! | Place it ahead | h ≤ z + 1, a box in hand and the arm down |
//! | Raise or lower the arm | Empty hands |
//! | Grasp | The arm up, the banana's cell, and z at least the banana's height |
//!
//! ```
//! use mdp_domains::chimp::{ChimpAction::*, Room};
//!
//! let plan = [Forward, TurnRight, Forward, ToggleArm, Grasp];
//! let end = plan.into_iter().try_fold(Room::classic(0), |room, action| room.after(action));
//! assert!(end.is_some_and(|room| room.has_banana));
//! ```

use mdp_core::Rng;
use rand::RngExt;

use crate::maze::Cell;

/// The number of cells along a wall.
pub const SIDE: usize = 4;
/// The number of boxes in a room.
pub const BOXES: u8 = 3;

/// What the chimp can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the module's table explains them")]
pub enum ChimpAction {
    TurnLeft,
    TurnRight,
    Forward,
    Climb,
    Lift,
    Place,
    ToggleArm,
    Grasp,
}

impl ChimpAction {
    /// Every action.
    pub const ALL: [Self; 8] = [
        Self::TurnLeft,
        Self::TurnRight,
        Self::Forward,
        Self::Climb,
        Self::Lift,
        Self::Place,
        Self::ToggleArm,
        Self::Grasp,
    ];
}

/// Where everything is. Boxes are all alike, so only the heights of the stacks count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Room {
    /// The boxes on each cell, by row and column.
    pub stacks: [[u8; SIDE]; SIDE],
    /// The chimp's cell.
    pub chimp: Cell,
    /// The change of row and column that a step forward makes.
    pub heading: (isize, isize),
    /// Whether the chimp holds a box.
    pub carries: bool,
    /// Whether its arm is raised.
    pub arm_is_up: bool,
    /// The cell under the banana.
    pub banana: Cell,
    /// The boxes on which the chimp must stand to reach it.
    pub height: u8,
    /// Whether the chimp has it.
    pub has_banana: bool,
}

impl Room {
    /// The chimp in one corner facing east, a box in each other corner, and the banana above (1, 1).
    pub fn classic(height: u8) -> Self {
        Self::new([(0, 0), (1, 1), (0, 3), (3, 0), (3, 3)], (0, 1), height)
    }

    /// The chimp, the banana and the boxes on five different random cells.
    pub fn random(height: u8, rng: &mut Rng) -> Self {
        let mut free: Vec<Cell> = Self::cells().collect();
        let cells = std::array::from_fn(|_| {
            free.swap_remove(rng.random_range(0..free.len() as u32) as usize)
        });
        let heading = [(0, 1), (1, 0), (0, -1), (-1, 0)][rng.random_range(0..4u32) as usize];
        Self::new(cells, heading, height)
    }

    fn new([chimp, banana, boxes @ ..]: [Cell; 5], heading: (isize, isize), height: u8) -> Self {
        let mut stacks = [[0; SIDE]; SIDE];
        boxes.into_iter().for_each(|(row, column)| stacks[row][column] = 1);
        Self {
            stacks,
            chimp,
            heading,
            carries: false,
            arm_is_up: false,
            banana,
            height,
            has_banana: false,
        }
    }

    /// Every cell, row after row.
    #[inline]
    pub fn cells() -> impl Iterator<Item = Cell> + Clone {
        (0..SIDE * SIDE).map(|at| (at / SIDE, at % SIDE))
    }

    /// The boxes on `cell`, which are none outside the room.
    #[inline]
    pub fn stack(&self, (row, column): Cell) -> u8 {
        self.stacks.get(row).and_then(|stacks| stacks.get(column)).copied().unwrap_or(0)
    }

    /// The cell next to the chimp in a direction such as its heading, unless a wall is there.
    #[inline]
    pub fn beside(&self, (down, right): (isize, isize)) -> Option<Cell> {
        let cell =
            (self.chimp.0.checked_add_signed(down)?, self.chimp.1.checked_add_signed(right)?);
        (cell.0 < SIDE && cell.1 < SIDE).then_some(cell)
    }

    /// The room after `action`, or `None` if the chimp cannot do that.
    #[inline]
    pub fn after(&self, action: ChimpAction) -> Option<Self> {
        let mut next = *self;
        let (down, right) = self.heading;
        let underfoot = self.stack(self.chimp);
        let ahead = self.beside(self.heading).filter(|_| !self.arm_is_up);
        let rise = |cell| i16::from(self.stack(cell)) - i16::from(underfoot);
        match action {
            ChimpAction::TurnLeft => next.heading = (right.saturating_neg(), down),
            ChimpAction::TurnRight => next.heading = (right, down.saturating_neg()),
            ChimpAction::Forward => next.chimp = ahead.filter(|&cell| rise(cell) <= 0)?,
            ChimpAction::Climb => next.chimp = ahead.filter(|&cell| rise(cell) == 1)?,
            ChimpAction::Lift => {
                let (row, column) = ahead.filter(|&cell| rise(cell) == 1 && !self.carries)?;
                next.stacks[row][column] -= 1;
                next.carries = true;
            }
            ChimpAction::Place => {
                let (row, column) = ahead.filter(|&cell| rise(cell) <= 1 && self.carries)?;
                next.stacks[row][column] = self.stacks[row][column].checked_add(1)?;
                next.carries = false;
            }
            ChimpAction::ToggleArm if !self.carries => next.arm_is_up = !self.arm_is_up,
            ChimpAction::Grasp
                if self.arm_is_up && self.chimp == self.banana && underfoot >= self.height =>
            {
                next.has_banana = true;
            }
            ChimpAction::ToggleArm | ChimpAction::Grasp => return None,
        }
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_classic_rooms_take_5_10_and_25_steps() {
        let shortest = |height| {
            let mut layer = vec![Room::classic(height)];
            let mut seen = HashSet::new();
            let mut steps = 0;
            while !layer.iter().any(|room| room.has_banana) {
                let next =
                    layer.iter().flat_map(|room| ChimpAction::ALL.map(|action| room.after(action)));
                (layer, steps) =
                    (next.flatten().filter(|room| seen.insert(*room)).collect(), steps + 1);
                assert!(!layer.is_empty());
            }
            steps
        };
        assert_eq!([0, 1, 2].map(shortest), [5, 10, 25]);
    }
}
