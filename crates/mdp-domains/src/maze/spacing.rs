//! Whether the spaces in a grid of characters are floor, or only stand between its cells.

use super::MazeError;
use super::characters::FLOOR;
use super::text::Line;

/// Whether the `rows` have blanks between their cells. `columns` is from the size line, if there is one.
pub(super) fn separates_cells(
    rows: &[&Line<'_>],
    columns: Option<usize>,
) -> Result<bool, MazeError> {
    let longest = rows.iter().map(|row| row.text.trim().len()).max().unwrap_or(0);
    if longest < 2 || columns.is_some_and(|columns| longest <= columns) {
        return Ok(false);
    }
    let is_apart =
        |row: &Line<'_>| row.text.split_whitespace().all(|word| word.chars().count() == 1);
    let are_apart = rows.iter().all(|row| is_apart(row));
    let doubtful = if !rows.iter().any(|row| row.text.contains(FLOOR)) {
        // Spaces are the only floor, but a dotted wall suggests that half of them are not.
        let dotted = |row: &&&Line<'_>| {
            ["# # #", "X X X", "W W W"]
                .iter()
                .any(|wall| row.text.to_ascii_uppercase().contains(wall))
        };
        rows.iter().find(dotted).filter(|_| are_apart)
    } else if are_apart {
        return Ok(true);
    } else {
        let is_spaced = |row: &&&Line<'_>| {
            let cells = row.text.split_whitespace().count();
            is_apart(row) && cells > 2 && row.text.trim().len() == 2 * cells - 1
        };
        let is_packed = |row: &&&Line<'_>| !is_apart(row) && row.text.contains(FLOOR);
        let is_mostly_spaced =
            rows.iter().filter(is_spaced).count() > rows.iter().filter(is_packed).count();
        rows.iter().find(is_spaced).filter(|_| is_mostly_spaced)
    };
    doubtful.map_or(Ok(false), |row| Err(MazeError::Spacing { line: row.number }))
}
