//! Checks shared by the types that hold a table of numbers.

/// Why some numbers do not form the table that was asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum ShapeError {
    #[error("the table is empty; it needs at least one row and one column")]
    Empty,
    #[error("expected {expected} entries, found {found}")]
    Length { expected: usize, found: usize },
    #[error("{found} entries do not fill rows of {width}")]
    Ragged { width: usize, found: usize },
    #[error("row {row}, column {column} holds {value}, which is not allowed here")]
    Entry { row: usize, column: usize, value: f64 },
    #[error("row {row} names column {column}: columns must ascend and stay below {width}")]
    Column { row: usize, column: usize, width: usize },
}

/// Checks that `entries` fill whole rows of `width`, and that each is `allowed`.
///
/// # Errors
/// If there is no entry, the last row is short, or an entry is not allowed.
pub fn check_rows(
    entries: &[f64],
    width: usize,
    allowed: impl Fn(f64) -> bool,
) -> Result<(), ShapeError> {
    if width == 0 || entries.is_empty() {
        return Err(ShapeError::Empty);
    }
    if !entries.len().is_multiple_of(width) {
        return Err(ShapeError::Ragged { width, found: entries.len() });
    }
    match entries.iter().position(|&value| !allowed(value)) {
        Some(at) => {
            Err(ShapeError::Entry { row: at / width, column: at % width, value: entries[at] })
        }
        None => Ok(()),
    }
}

/// Checks that a list has the `expected` length.
///
/// # Errors
/// If it has another.
pub fn check_length(expected: usize, found: usize) -> Result<(), ShapeError> {
    if expected == found { Ok(()) } else { Err(ShapeError::Length { expected, found }) }
}
