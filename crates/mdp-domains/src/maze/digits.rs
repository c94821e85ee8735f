//! Grids of digits, bare or as spreadsheets and NumPy write them.

use super::text::{Line, Tile, check_size, drawing_of_tiles};
use super::{Drawing, MazeError};

const EXPECTED: &str = "0 (floor), 1 (wall), 2 (start), 3 (goal) or 4 (pit)";
const SEPARATORS: [char; 7] = [' ', '\t', ',', ';', '[', ']', '"'];

/// Whether digits outnumber the signs of a grid of characters, leaving aside a first line that may
/// be a title or a size.
pub(super) fn fits(lines: &[Line<'_>]) -> bool {
    let drawn = lines.iter().filter(|line| !line.is_blank());
    let first = usize::from(drawn.clone().nth(1).is_some());
    let votes = drawn.skip(first).flat_map(|line| line.text.bytes()).map(|byte| match byte {
        b'0'..=b'9' => 2,
        b'#' | b'.' | b'-' | b'A'..=b'Z' | b'a'..=b'z' => -1,
        _ => 0_i64,
    });
    votes.sum::<i64>() > 0
}

fn tile(number: f64) -> Option<Tile> {
    let tiles = [
        (0.0, Tile::Floor),
        (1.0, Tile::Wall),
        (2.0, Tile::Start),
        (3.0, Tile::Goal),
        (4.0, Tile::Pit),
    ];
    tiles.into_iter().find_map(|(code, tile)| (code == number).then_some(tile))
}

fn push_row(line: &Line<'_>, tiles: &mut Vec<Tile>) -> Result<(), MazeError> {
    let is_separated = line.text.trim_matches(SEPARATORS).contains(SEPARATORS);
    let mut start = 0;
    for word in line.text.split(SEPARATORS) {
        if word.contains('.') || (is_separated && word.len() > 1) {
            // NumPy writes 1 as `1.` or `1.000e+00`.
            let number = word.parse().ok().filter(|_| word.contains('.'));
            tiles.push(number.and_then(tile).ok_or_else(|| line.unexpected(start, EXPECTED))?);
        } else {
            for (at, digit) in word.char_indices() {
                let found = digit.to_digit(10).map(f64::from).and_then(tile);
                tiles.push(found.ok_or_else(|| line.unexpected(start + at, EXPECTED))?);
            }
        }
        start += word.len() + 1;
    }
    Ok(())
}

pub(super) fn parse(lines: &[Line<'_>]) -> Result<Drawing, MazeError> {
    let is_row = |line: &&Line<'_>| !line.text.trim_matches(SEPARATORS).is_empty();
    let mut rows = lines.iter().filter(is_row).peekable();
    // A title has a word in it. One stray letter is a slip of the hand, to be reported.
    let has_word = |text: &str| text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 3);
    while rows.next_if(|line| has_word(line.text)).is_some() {}

    let mut tiles = Vec::new();
    let mut columns = None;
    for line in rows {
        let before = tiles.len();
        push_row(line, &mut tiles)?;
        check_size(tiles.len(), 1)?;
        let found = tiles.len() - before;
        let expected = *columns.get_or_insert(found);
        if found != expected {
            return Err(MazeError::RowLength { line: line.number, expected, found });
        }
    }
    drawing_of_tiles(&tiles, columns.unwrap_or(0))
}
