//! The maps of the MovingAI path-finding benchmarks.

use super::drawing::Passages;
use super::text::{Line, check_size};
use super::{Cell, Direction, Drawing, MazeError};

/// A move stays on one kind of terrain: water can be crossed, but not entered from land.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Terrain {
    Land,
    Water,
    Solid,
}

/// What follows `key` on a line of the header.
fn setting<'a>(line: &Line<'a>, key: &str) -> Option<&'a str> {
    let (word, value) = line.text.trim().split_once([' ', '\t'])?;
    word.eq_ignore_ascii_case(key).then_some(value.trim())
}

/// Where the header starts, if there is one.
pub(super) fn find(lines: &[Line<'_>]) -> Option<usize> {
    let is_octile = |kind: &str| kind.eq_ignore_ascii_case("octile");
    lines.iter().position(|line| setting(line, "type").is_some_and(is_octile))
}

pub(super) fn parse(lines: &[Line<'_>]) -> Result<Drawing, MazeError> {
    let lines: Vec<&Line<'_>> = lines.iter().filter(|line| !line.is_blank()).collect();
    let fault = |at: usize| MazeError::MapHeader { line: lines[at.min(lines.len() - 1)].number };
    let size = |key| {
        let mut sizes = lines.iter().skip(1).take(2);
        sizes.find_map(|line| Some((setting(line, key)?.parse::<usize>().ok()?, line.number)))
    };
    let (rows, height_line) = size("height").ok_or_else(|| fault(1))?;
    let (columns, _) = size("width").ok_or_else(|| fault(2))?;
    if !lines.get(3).is_some_and(|line| line.text.trim().eq_ignore_ascii_case("map")) {
        return Err(fault(3));
    }
    check_size(rows, columns)?;
    let body = &lines[4..];
    if body.len() != rows {
        return Err(MazeError::RowCount { line: height_line, expected: rows, found: body.len() });
    }

    let mut terrain = Vec::new();
    for line in body {
        let row = line.text.trim_end().char_indices().skip(line.indent());
        let before = terrain.len();
        for (at, letter) in row {
            terrain.push(match letter.to_ascii_uppercase() {
                '.' | 'G' | 'S' => Terrain::Land,
                'W' => Terrain::Water,
                '@' | 'O' | 'T' => Terrain::Solid,
                _ => return Err(line.unexpected(at, "a terrain letter (one of . G S W @ O T)")),
            });
        }
        let found = terrain.len() - before;
        if found != columns {
            return Err(MazeError::RowLength { line: line.number, expected: columns, found });
        }
    }
    if terrain.iter().all(|&kind| kind == Terrain::Solid) {
        return Err(MazeError::Empty);
    }

    let is_floor = terrain.iter().map(|&kind| kind != Terrain::Solid).collect();
    let passable = move |from: Cell, direction: Direction| {
        let at = |(row, column): Cell| terrain[row * columns + column];
        // The two corners of a straight move are its own ends.
        let swept = |to: Cell| [to, (from.0, to.1), (to.0, from.1)];
        direction
            .step_from(from)
            .is_some_and(|to| swept(to).iter().all(|&cell| at(cell) == at(from)))
    };
    Ok(Drawing {
        columns,
        directions: &Direction::ALL,
        is_floor,
        passages: Passages::Where(Box::new(passable)),
        starts: Vec::new(),
        goals: Vec::new(),
        pits: Vec::new(),
    })
}
