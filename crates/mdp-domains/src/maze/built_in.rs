//! The mazes that ship with the crate.

use super::Maze;

/// The mazes that need no file.
///
/// Those of Foster and Dayan (2002) are reconstructions, since the paper's Figure 1 was not
/// available. They have its numbers of states and rooms, and no start or goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuiltInMaze {
    /// 8 × 12 cells with one barrier. A guess.
    FosterDayanA,
    /// 7 × 14 cells in two rooms, chosen so that a naive actor takes the paper's 643 ± 8 steps.
    FosterDayanB,
    /// Maze B with every cell doubled both ways: 14 × 28 cells.
    FosterDayanBDoubled,
    /// 16 × 16 cells in four rooms. A guess.
    FosterDayanC,
    /// The usual four rooms of 104 cells, with a start and a goal in opposite corners.
    FourRooms,
}

impl BuiltInMaze {
    /// Every built-in maze.
    pub const ALL: [Self; 5] = [
        Self::FosterDayanA,
        Self::FosterDayanB,
        Self::FosterDayanBDoubled,
        Self::FosterDayanC,
        Self::FourRooms,
    ];

    /// What follows `builtin:` where a command or a setting names it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::FosterDayanA => "foster-dayan-a",
            Self::FosterDayanB => "foster-dayan-b",
            Self::FosterDayanBDoubled => "foster-dayan-b-doubled",
            Self::FosterDayanC => "foster-dayan-c",
            Self::FourRooms => "four-rooms",
        }
    }

    /// The maze itself.
    pub fn maze(self) -> Maze {
        let drawing = match self {
            Self::FosterDayanA => include_str!("../../mazes/foster-dayan-a.txt"),
            Self::FosterDayanB => include_str!("../../mazes/foster-dayan-b.txt"),
            Self::FosterDayanBDoubled => include_str!("../../mazes/foster-dayan-b-doubled.txt"),
            Self::FosterDayanC => include_str!("../../mazes/foster-dayan-c.txt"),
            Self::FourRooms => include_str!("../../mazes/four-rooms.txt"),
        };
        drawing.parse().expect("a test parses every built-in drawing")
    }
}
