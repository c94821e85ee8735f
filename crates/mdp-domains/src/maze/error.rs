//! What can be wrong with a maze.

use mdp_core::ModelError;

use super::{MAX_CELLS, MAX_TRANSITIONS};

/// Why a maze cannot be read or used. Lines and columns of text count from 1, cells from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum MazeError {
    #[error("the maze has no cells")]
    Empty,
    #[error("this text is not a maze: most of its lines hold words or numbers, not cells")]
    OtherText,
    #[error(
        "line {line}: a second maze starts here; give each its own file, or remove the empty line above if they are one"
    )]
    SecondMaze { line: usize },
    #[error("line {line}, column {column}: found {found:?} where {expected} belongs")]
    Character { line: usize, column: usize, found: char, expected: &'static str },
    #[error("line {line} has {found} characters, but the top wall has {expected}; make them match")]
    LineLength { line: usize, expected: usize, found: usize },
    #[error("line {line}: the maze ends without its bottom wall")]
    NoBottomWall { line: usize },
    #[error(
        "line {line} has {found} cells where {expected} belong; give every row the same length"
    )]
    RowLength { line: usize, expected: usize, found: usize },
    #[error("line {line} announces {expected} rows, but {found} follow; make them match")]
    RowCount { line: usize, expected: usize, found: usize },
    #[error(
        "line {line} is blank, which may be a row of floor or nothing; fill it with '.' or remove it"
    )]
    BlankRow { line: usize },
    #[error(
        "line {line}: its spaces may be floor or may only part the cells; draw the floor with '.' and space every row alike, or start with a line 'rows,columns'"
    )]
    Spacing { line: usize },
    #[error(
        "line {line}: a MovingAI map starts with the lines 'type octile', 'height N', 'width N' and 'map'"
    )]
    MapHeader { line: usize },
    #[error("a maze holds at most {MAX_CELLS} cells and {MAX_TRANSITIONS} transitions")]
    TooLarge,
    #[error("cell {row},{column} is outside the maze of {rows} rows and {columns} columns")]
    Outside { row: usize, column: usize, rows: usize, columns: usize },
    #[error("cell {row},{column} is a wall")]
    Solid { row: usize, column: usize },
    #[error("the slip {0} is outside [0, 1]")]
    Slip(f64),
    #[error("the reward {0} of a pit is not finite")]
    PitReward(f64),
    #[error(transparent)]
    Model(#[from] ModelError),
}
