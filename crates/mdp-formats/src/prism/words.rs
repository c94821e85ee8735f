//! Lines of words, as all the explicit files have them.

use crate::error::Quoted;
use crate::lines::Lines;
use crate::{ReadError, limits, number, numeric_id};

/// More words than any row of numbers has.
const MOST_WORDS: usize = 6;

/// The first words of a line.
pub(super) struct Words<'a>([&'a str; MOST_WORDS], usize);

impl<'a> Words<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        let mut words = [""; MOST_WORDS];
        let count = words
            .iter_mut()
            .zip(line.split_ascii_whitespace())
            .map(|(slot, word)| *slot = word)
            .count();
        Self(words, count)
    }

    pub(super) fn all(&self) -> &[&'a str] {
        &self.0[..self.1]
    }

    /// The words as the counts of a header.
    pub(super) fn counts(&self) -> Option<Vec<u64>> {
        self.all().iter().map(|word| word.parse().ok()).collect()
    }
}

/// Whether `line` is blank or a comment.
pub(super) fn is_blank_or_comment(line: &str) -> bool {
    let text = line.trim_start();
    text.is_empty() || text.starts_with('#') || text.starts_with("//")
}

/// Moves to the next line that is neither blank nor a comment, and tells whether there is one.
pub(super) fn advance(lines: &mut Lines<'_>) -> Result<bool, ReadError> {
    while lines.advance()? {
        if !is_blank_or_comment(lines.text()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The number of a state or choice, of which there are `count`.
pub(crate) fn index(word: &str, what: &str, count: usize) -> Result<u32, ReadError> {
    match word.parse::<u64>().ok().or_else(|| numeric_id(word)?.try_into().ok()) {
        Some(index) if index < count as u64 => Ok(index as u32),
        Some(_) if count == limits::STATES => {
            Err(ReadError::too_large(limits::STATES, &format!("{what}s")))
        }
        Some(index) => Err(ReadError::invalid(format!(
            "there is no {what} {index}: the model has {count}, numbered from 0"
        ))),
        None => Err(ReadError::malformed(format!(
            "the {what} {} is not a whole number from 0",
            Quoted(word)
        ))),
    }
}

pub(crate) fn value(word: &str, what: &str) -> Result<f64, ReadError> {
    number::plain(word).ok_or_else(|| number::not_a_number(what, word))
}

/// Unlike a probability, a reward may be infinite.
pub(crate) fn reward(word: &str) -> Result<f64, ReadError> {
    number::infinity(word).map_or_else(|| value(word, "reward"), Ok)
}

/// The sum of two rewards, unless it is NaN or has overflowed.
#[inline]
pub(crate) fn add_rewards(first: f64, second: f64) -> Option<f64> {
    let sum = first + second;
    let has_overflowed = sum.is_infinite() && first.is_finite() && second.is_finite();
    if sum.is_nan() || has_overflowed { None } else { Some(sum) }
}

/// Checks a count that the header in `line` announced.
pub(crate) fn check_count(
    announced: u64,
    found: usize,
    what: &str,
    line: u64,
) -> Result<(), ReadError> {
    if announced == found as u64 {
        return Ok(());
    }
    let message = format!(
        "the header announces {announced} {what}, but there are {found}; the file is cut short or the header is wrong"
    );
    Err(ReadError::malformed(message).at(line))
}
