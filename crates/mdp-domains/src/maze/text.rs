//! What the dialects share: lines and tiles.

use super::drawing::Passages;
use super::{Direction, Drawing, MAX_CELLS, MazeError};

/// A line of text without its end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
}

impl Line<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The number of spaces and tabs at the start.
    pub(super) fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '\t']).len()
    }

    /// The error for the character at byte `at`.
    pub(super) fn unexpected(&self, at: usize, expected: &'static str) -> MazeError {
        let at = self.text.floor_char_boundary(at);
        let found = self.text[at..].chars().next().unwrap_or(' ');
        let column = self.text[..at].chars().count() + 1;
        MazeError::Character { line: self.number, column, found, expected }
    }

    /// The two numbers of a line `rows,columns`.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        let (rows, columns) = self.text.trim().split_once([',', ';', ' ', '\t'])?;
        rows.parse().ok().zip(columns.trim_start_matches([',', ' ']).parse().ok())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tile {
    Floor,
    Wall,
    Start,
    Goal,
    Pit,
}

/// The maze of `tiles`, which are given row by row.
pub(super) fn drawing_of_tiles(tiles: &[Tile], columns: usize) -> Result<Drawing, MazeError> {
    if tiles.iter().all(|&tile| tile == Tile::Wall) {
        return Err(MazeError::Empty);
    }
    let all = |wanted| {
        (0..tiles.len())
            .filter(move |&at| tiles[at] == wanted)
            .map(|at| (at / columns, at % columns))
    };
    Ok(Drawing {
        columns,
        directions: &Direction::STRAIGHT,
        is_floor: tiles.iter().map(|&tile| tile != Tile::Wall).collect(),
        passages: Passages::Open,
        starts: all(Tile::Start).collect(),
        goals: all(Tile::Goal).collect(),
        pits: all(Tile::Pit).collect(),
    })
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), MazeError> {
    if rows.saturating_mul(columns) > MAX_CELLS { Err(MazeError::TooLarge) } else { Ok(()) }
}
