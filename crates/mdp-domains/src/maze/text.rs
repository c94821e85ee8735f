//! What the dialects share: lines, tiles, and the choice between them.

use std::str::FromStr;

use super::{Cell, Direction, MAX_CELLS, Maze, MazeError};
use super::{characters, digits, moving_ai, thin_walls};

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
}

/// The maze of `tiles`, which are given row by row.
pub(super) fn maze_of_tiles(tiles: &[Tile], columns: usize) -> Result<Maze, MazeError> {
    if tiles.iter().all(|&tile| tile == Tile::Wall) {
        return Err(MazeError::Empty);
    }
    let floor = |(row, column): Cell| tiles[row * columns + column] != Tile::Wall;
    let all = |wanted| {
        (0..tiles.len())
            .filter(move |&at| tiles[at] == wanted)
            .map(|at| (at / columns, at % columns))
    };
    Maze::from_layout((tiles.len() / columns, columns), &Direction::STRAIGHT, floor, |_, _| true)
        .with_starts(all(Tile::Start))?
        .with_goals(all(Tile::Goal))
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), MazeError> {
    if rows.saturating_mul(columns) > MAX_CELLS { Err(MazeError::TooLarge) } else { Ok(()) }
}

impl FromStr for Maze {
    type Err = MazeError;

    fn from_str(text: &str) -> Result<Self, MazeError> {
        let text = text.trim_start_matches('\u{feff}');
        let texts = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        check_size(texts.clone().count(), 1)?;
        let lines: Vec<Line<'_>> =
            (1..).zip(texts).map(|(number, text)| Line { number, text }).collect();
        if let Some(header) = moving_ai::find(&lines) {
            moving_ai::parse(&lines[header..])
        } else if let Some(top) = thin_walls::find(&lines) {
            thin_walls::parse(&lines[top..])
        } else if digits::fits(&lines) {
            digits::parse(&lines)
        } else {
            characters::parse(&lines)
        }
    }
}
