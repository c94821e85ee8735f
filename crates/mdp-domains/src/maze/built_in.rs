//! The mazes that ship with the crate.

use super::Maze;

/// Reconstructions of the mazes in Foster and Dayan (2002), whose Figure 1 was not available.
///
/// They have the paper's numbers of states and rooms, and no start or goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltInMaze {
    /// 8 × 12 cells with one barrier. A guess.
    FosterDayanA,
    /// 7 × 14 cells in two rooms, chosen so that a naive actor takes the paper's 643 ± 8 steps.
    FosterDayanB,
    /// Maze B with every cell doubled both ways: 14 × 28 cells.
    FosterDayanBDoubled,
    /// 16 × 16 cells in four rooms. A guess.
    FosterDayanC,
}

impl BuiltInMaze {
    /// Every built-in maze.
    pub const ALL: [Self; 4] =
        [Self::FosterDayanA, Self::FosterDayanB, Self::FosterDayanBDoubled, Self::FosterDayanC];

    /// The maze itself.
    pub fn maze(self) -> Maze {
        let drawing = match self {
            Self::FosterDayanA => include_str!("../../mazes/foster-dayan-a.txt"),
            Self::FosterDayanB => include_str!("../../mazes/foster-dayan-b.txt"),
            Self::FosterDayanBDoubled => include_str!("../../mazes/foster-dayan-b-doubled.txt"),
            Self::FosterDayanC => include_str!("../../mazes/foster-dayan-c.txt"),
        };
        drawing.parse().expect("a test parses every built-in drawing")
    }
}
