//! Drawings whose walls lie between the cells.
//!
//! Lines of walls alternate with lines of cells, and the `+` signs of the top wall mark the columns.

use super::drawing::Passages;
use super::{Cell, Direction, Drawing, MazeError, text};

struct Line {
    number: usize,
    indent: usize,
    characters: Vec<char>,
}

impl Line {
    /// The character at `at`, if it is one of those `allowed`.
    fn one_of(&self, at: usize, allowed: &str, expected: &'static str) -> Result<char, MazeError> {
        let found = self.characters[at];
        let error = MazeError::Character {
            line: self.number,
            column: self.indent + at + 1,
            found,
            expected,
        };
        if allowed.contains(found) { Ok(found) } else { Err(error) }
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

/// Where the drawing starts, if there is one. Only a title may stand above it.
pub(super) fn find(lines: &[text::Line<'_>]) -> Option<usize> {
    let is_title = |text: &str| !text.starts_with(['+', '|']);
    let top = lines.iter().position(|line| !is_title(line.text.trim()))?;
    let text = lines[top].text.trim();
    let is_wall = text.len() > 2 && text.chars().all(|c| "+- ".contains(c)) && text.ends_with('+');
    let comes_first = lines[..top].iter().all(text::Line::is_blank);
    (is_wall || comes_first).then_some(top)
}

pub(super) fn parse(lines: &[text::Line<'_>]) -> Result<Drawing, MazeError> {
    let drawn = || lines.iter().filter(|line| !line.is_blank());
    let indent = drawn().map(text::Line::indent).min().unwrap_or(0);
    let width = drawn().next().map_or(0, |top| top.text[indent..].trim_end().chars().count());
    // A cell is at least two characters wide and two high.
    text::check_size(drawn().count().div_ceil(2), width.div_ceil(2))?;
    let lines = drawn().enumerate().map(|(index, line)| {
        let mut characters: Vec<char> = line.text[indent..].trim_end().chars().collect();
        if characters.len() > width || (index % 2 == 0 && characters.len() < width) {
            let found = characters.len();
            return Err(MazeError::LineLength { line: line.number, expected: width, found });
        }
        // A gap in the right wall leaves spaces that editors strip.
        characters.resize(width, ' ');
        Ok(Line { number: line.number, indent, characters })
    });
    let lines: Vec<Line> = lines.collect::<Result<_, _>>()?;
    let (Some(top), Some(bottom)) = (lines.first(), lines.last()) else {
        return Err(MazeError::Empty);
    };
    top.one_of(0, "+", "a corner '+'")?;
    top.one_of(width - 1, "+", "a corner '+'")?;
    if lines.len().is_multiple_of(2) {
        return Err(MazeError::NoBottomWall { line: bottom.number });
    }
    let corners: Vec<usize> = (0..width).filter(|&at| top.characters[at] == '+').collect();
    let rows = lines.len() / 2;
    let columns = corners.len() - 1;
    if rows == 0 || columns == 0 {
        return Err(MazeError::Empty);
    }

    let (mut wall_above, mut wall_left) = (Vec::new(), Vec::new());
    let [mut starts, mut goals, mut pits] = [const { Vec::new() }; 3];
    for (index, line) in lines.iter().enumerate() {
        for (column, (&left, &right)) in corners.iter().zip(&corners[1..]).enumerate() {
            if index % 2 == 0 {
                wall_above.push(line.has_wall(left, right)?);
                continue;
            }
            wall_left.push(line.one_of(left, "| ", "a wall '|' or a space")? == '|');
            line.one_of(right, "| ", "a wall '|' or a space")?;
            for at in left + 1..right {
                match line.one_of(
                    at,
                    " .FfSsGgHh",
                    "a space, a start 'S', a goal 'G' or a pit 'H'",
                )? {
                    'S' | 's' => starts.push((index / 2, column)),
                    'G' | 'g' => goals.push((index / 2, column)),
                    'H' | 'h' => pits.push((index / 2, column)),
                    _ => {}
                }
            }
        }
    }

    let passable = move |(row, column): Cell, direction| {
        let at = row * columns + column;
        !match direction {
            Direction::North => wall_above[at],
            Direction::South => wall_above[at + columns],
            Direction::West => wall_left[at],
            Direction::East => wall_left[at + 1],
            _ => true,
        }
    };
    Ok(Drawing {
        columns,
        directions: &Direction::STRAIGHT,
        is_floor: vec![true; rows * columns],
        passages: Passages::Where(Box::new(passable)),
        starts,
        goals,
        pits,
    })
}
