//! The choice between the dialects.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::text::{Line, check_size};
use super::{Drawing, Maze, MazeError, characters, digits, moving_ai, thin_walls};

/// Every character that has a meaning in some grid, in upper case.
const SIGNS: &str = "#XW.-SAGFH+|01234 \t,;[]\"";
/// A maze in another alphabet has a sign each for wall, floor, start, goal and perhaps a pit.
const MOST_FOREIGN_SIGNS: usize = 5;

/// Whether most `lines` hold words or fractions, so that no one cell is to blame for a failure.
fn is_other_text(lines: &[Line<'_>]) -> bool {
    let mut foreign = BTreeSet::new();
    let mut has_fractions = false;
    let (mut drawn, mut strange) = (0, 0);
    for line in lines.iter().filter(|line| !line.is_blank()) {
        let signs = line.text.chars().map(|sign| sign.to_ascii_uppercase());
        let mut signs = signs.filter(|&sign| !SIGNS.contains(sign)).peekable();
        let mut numbers = line.text.split([' ', '\t', ',', ';']).flat_map(str::parse::<f64>);
        let has_fraction = numbers.any(|number| number.fract() != 0.0);
        drawn += 1;
        strange += usize::from(has_fraction || signs.peek().is_some());
        has_fractions |= has_fraction;
        foreign.extend(signs);
    }
    2 * strange > drawn && (has_fractions || foreign.len() > MOST_FOREIGN_SIGNS)
}

/// The line at which a second maze starts, if empty lines part whole mazes, each with its own start
/// and goal. One maze may have empty lines in it, so they would otherwise be joined.
fn second_maze(lines: &[Line<'_>]) -> Option<usize> {
    let mut blocks = lines.split(|line| line.text.is_empty()).filter(|block| block.len() > 1);
    let second = blocks.clone().nth(1)?;
    let is_whole =
        |block| parse_grid(block).is_ok_and(|it| !(it.starts.is_empty() || it.goals.is_empty()));
    blocks.all(is_whole).then_some(second[0].number)
}

fn parse_grid(lines: &[Line<'_>]) -> Result<Drawing, MazeError> {
    if let Some(top) = thin_walls::find(lines) {
        thin_walls::parse(&lines[top..])
    } else if digits::fits(lines) {
        digits::parse(lines)
    } else {
        characters::parse(lines)
    }
}

impl FromStr for Maze {
    type Err = MazeError;

    fn from_str(text: &str) -> Result<Self, MazeError> {
        text.parse::<Drawing>()?.into_maze()
    }
}

impl FromStr for Drawing {
    type Err = MazeError;

    fn from_str(text: &str) -> Result<Self, MazeError> {
        let text = text.trim_start_matches('\u{feff}');
        let texts = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        check_size(texts.clone().count(), 1)?;
        let lines: Vec<Line<'_>> =
            (1..).zip(texts).map(|(number, text)| Line { number, text }).collect();
        if let Some(header) = moving_ai::find(&lines) {
            return moving_ai::parse(&lines[header..]);
        }
        if let Some(line) = second_maze(&lines) {
            return Err(MazeError::SecondMaze { line });
        }
        parse_grid(&lines)
            .map_err(|error| if is_other_text(&lines) { MazeError::OtherText } else { error })
    }
}
