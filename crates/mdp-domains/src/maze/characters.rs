//! Grids with one character for each cell.
//!
//! A space is floor, but it is also what people indent with and what editors strip. So the margins
//! count only in a grid that draws its floor with spaces and has no wall all round it.

use std::ops::Range;

use super::text::{Line, Tile, check_size, drawing_of_tiles};
use super::{Drawing, MazeError, spacing};

const EXPECTED: &str =
    "a wall (# X W), floor (. - F or a space), a start (S A), a goal (G) or a pit (H)";
const EXPECTED_ON_TOP: &str = "a wall (# X W), floor (. - F or a space), a start (S A), a goal (G) or a pit (H), and no title,";

/// The signs of floor that can be seen.
pub(super) const FLOOR: [char; 4] = ['.', '-', 'F', 'f'];

fn tile(byte: u8) -> Option<Tile> {
    match byte.to_ascii_uppercase() {
        b'#' | b'X' | b'W' => Some(Tile::Wall),
        b'.' | b'-' | b'F' | b' ' => Some(Tile::Floor),
        b'S' | b'A' => Some(Tile::Start),
        b'G' => Some(Tile::Goal),
        b'H' => Some(Tile::Pit),
        _ => None,
    }
}

/// Where the grid lies in its lines.
struct Frame {
    columns: Range<usize>,
    /// Whether the margins, blank lines and the missing ends of short rows may be floor.
    is_open: bool,
}

impl Frame {
    fn of(drawn: &[&Line<'_>], size: Option<(usize, usize)>) -> Self {
        let left = drawn.iter().map(|line| line.indent()).min().unwrap_or(0);
        let right = drawn.iter().map(|line| line.text.trim_end().len()).max().unwrap_or(0);
        let ink = || drawn.iter().map(|line| line.text[left..].trim_end());
        let has_space_floor =
            ink().any(|row| row.contains(' ')) || !ink().any(|row| row.contains(FLOOR));
        let is_wall = |byte: u8| tile(byte) == Some(Tile::Wall);
        let is_walled_in =
            ink().take(1).chain(ink().next_back()).all(|row| row.bytes().all(is_wall))
                && ink().all(|row| row.bytes().take(1).chain(row.bytes().next_back()).all(is_wall));
        let is_open = has_space_floor && !is_walled_in;
        let shortest = drawn.iter().map(|line| line.text.len()).min().unwrap_or(0);
        let columns = match size {
            Some((_, columns)) if right > columns => left..left.saturating_add(columns),
            Some((_, columns)) => 0..columns,
            None if is_open => 0..right.max(shortest),
            None => left..right,
        };
        Self { columns, is_open }
    }
}

pub(super) fn parse(lines: &[Line<'_>]) -> Result<Drawing, MazeError> {
    let first = lines.iter().position(|line| !line.is_blank()).ok_or(MazeError::Empty)?;
    let size = lines[first].size();
    let body = if size.is_some() { &lines[first + 1..] } else { lines };
    let drawn: Vec<&Line<'_>> = body.iter().filter(|line| !line.is_blank()).collect();
    let top = drawn.first().ok_or(MazeError::Empty)?;
    let is_spaced = spacing::separates_cells(&drawn, size.map(|(_, columns)| columns));
    let is_known = |byte| tile(byte).is_some() || (byte == b'\t' && is_spaced == Ok(true));
    for line in &drawn {
        let mut bytes = line.text.trim_end().bytes().enumerate().skip(line.indent());
        if let Some((at, _)) = bytes.find(|&(_, byte)| !is_known(byte)) {
            let expected = if line.number == top.number { EXPECTED_ON_TOP } else { EXPECTED };
            return Err(line.unexpected(at, expected));
        }
    }
    if !is_spaced? {
        return parse_rows(body, size, lines[first].number);
    }
    let packed: Vec<String> =
        drawn.iter().map(|line| line.text.split_whitespace().collect()).collect();
    let rows = drawn.iter().zip(&packed).map(|(line, text)| Line { number: line.number, text });
    parse_rows(&Vec::from_iter(rows), size, lines[first].number)
}

/// Reads a `body` in which each character is a cell. Any `size` stood in the line `size_line`.
fn parse_rows(
    body: &[Line<'_>],
    size: Option<(usize, usize)>,
    size_line: usize,
) -> Result<Drawing, MazeError> {
    let drawn: Vec<&Line<'_>> = body.iter().filter(|line| !line.is_blank()).collect();
    let (Some(top), Some(bottom)) = (drawn.first(), drawn.last()) else {
        return Err(MazeError::Empty);
    };
    let frame = Frame::of(&drawn, size);
    let (Range { start: left, end: right }, width) = (frame.columns.clone(), frame.columns.len());
    let mut rows: Vec<&Line<'_>> = Vec::new();
    for line in body {
        let is_inside = (top.number..bottom.number).contains(&line.number);
        let is_row = match size {
            _ if !line.is_blank() => true,
            Some((height, _)) if height == drawn.len() => false,
            _ if line.text.len() == right && (is_inside || frame.is_open) => true,
            Some(_) => is_inside && frame.is_open,
            None if is_inside && frame.is_open => {
                return Err(MazeError::BlankRow { line: line.number });
            }
            None => false,
        };
        if is_row {
            rows.push(line);
        }
    }
    if let Some((expected, _)) = size.filter(|&(height, _)| height != rows.len()) {
        return Err(MazeError::RowCount { line: size_line, expected, found: rows.len() });
    }
    check_size(rows.len(), width)?;
    // Some row must bear out the width, or a size line could claim any.
    let longest = rows.iter().map(|line| line.text.len()).max().unwrap_or(0);
    let may_pad = frame.is_open && longest >= right;

    let mut tiles = Vec::new();
    for line in rows {
        let ink = line.text.trim_end().len();
        if ink > right || (line.text.len() < right && !may_pad) {
            let found = ink.saturating_sub(left);
            return Err(MazeError::RowLength { line: line.number, expected: width, found });
        }
        for at in left..right {
            let byte = line.text.as_bytes().get(at).copied().unwrap_or(b' ');
            tiles.push(tile(byte).ok_or_else(|| line.unexpected(at, EXPECTED))?);
        }
    }
    drawing_of_tiles(&tiles, width)
}
