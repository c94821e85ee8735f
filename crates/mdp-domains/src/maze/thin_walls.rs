//! Drawings whose walls lie between the cells.
//!
//! Lines of walls alternate with lines of cells, and the `+` signs of the top wall mark the columns.

use super::{Cell, Direction, Maze, MazeError};

struct Line {
    number: usize,
    characters: Vec<char>,
}

impl Line {
    /// The character at `at`, if it is one of those `allowed`.
    fn one_of(&self, at: usize, allowed: &str, expected: &'static str) -> Result<char, MazeError> {
        let found = self.characters[at];
        let error = MazeError::Character { line: self.number, column: at + 1, found, expected };
        allowed.contains(found).then_some(found).ok_or(error)
    }

    /// Whether the stretch between two corners is a wall. It must be all wall or all gap.
    fn has_wall(&self, left: usize, right: usize) -> Result<bool, MazeError> {
        self.one_of(left, "+", "a corner '+'")?;
        self.one_of(right, "+", "a corner '+'")?;
        let wall = self.one_of(left + 1, "- ", "a wall '-' or a space")? == '-';
        let (rest, expected) =
            if wall { ("-", "the rest of a wall '-'") } else { (" ", "the rest of a gap") };
        (left + 2..right).try_for_each(|at| self.one_of(at, rest, expected).map(drop))?;
        Ok(wall)
    }
}

pub(super) fn parse(text: &str) -> Result<Maze, MazeError> {
    let lines: Vec<Line> = (1..)
        .zip(text.lines())
        .map(|(number, line)| Line { number, characters: line.trim_end().chars().collect() })
        .filter(|line| !line.characters.is_empty())
        .collect();
    let (Some(top), Some(bottom)) = (lines.first(), lines.last()) else {
        return Err(MazeError::Empty);
    };
    let width = top.characters.len();
    top.one_of(0, "+", "a corner '+'")?;
    top.one_of(width - 1, "+", "a corner '+'")?;
    if let Some(line) = lines.iter().find(|line| line.characters.len() != width) {
        let found = line.characters.len();
        return Err(MazeError::LineLength { line: line.number, expected: width, found });
    }
    if lines.len().is_multiple_of(2) {
        return Err(MazeError::NoBottomWall { line: bottom.number });
    }
    let corners: Vec<usize> = (0..width).filter(|&at| top.characters[at] == '+').collect();
    let (rows, columns) = (lines.len() / 2, corners.len() - 1);
    if rows == 0 || columns == 0 {
        return Err(MazeError::Empty);
    }

    let (mut wall_above, mut wall_left) = (Vec::new(), Vec::new());
    let (mut starts, mut goals) = (Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        for (column, (&left, &right)) in corners.iter().zip(&corners[1..]).enumerate() {
            if index % 2 == 0 {
                wall_above.push(line.has_wall(left, right)?);
                continue;
            }
            wall_left.push(line.one_of(left, "| ", "a wall '|' or a space")? == '|');
            line.one_of(right, "| ", "a wall '|' or a space")?;
            for at in left + 1..right {
                match line.one_of(at, " SsGg", "a space, a start 'S' or a goal 'G'")? {
                    'S' | 's' => starts.push((index / 2, column)),
                    'G' | 'g' => goals.push((index / 2, column)),
                    _ => {}
                }
            }
        }
    }

    let passable = |(row, column): Cell, direction| {
        let at = row * columns + column;
        !match direction {
            Direction::North => wall_above[at],
            Direction::South => wall_above[at + columns],
            Direction::West => wall_left[at],
            Direction::East => wall_left[at + 1],
        }
    };
    Maze::from_layout((rows, columns), |_| true, passable).with_starts(starts)?.with_goals(goals)
}
