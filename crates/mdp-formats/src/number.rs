//! Numbers as people and spreadsheets write them.

use crate::ReadError;
use crate::error::Quoted;

/// Adds `number` to `text` in the shortest form that reads back to the same bits, several times faster
/// than a formatter would.
pub(crate) fn push_float(text: &mut Vec<u8>, number: f64) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    if number.abs() >= 1e16 {
        text.extend(digits.bytes().filter(|&byte| byte != b'+'));
    } else {
        text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    }
}

/// Adds a whole `number` to `text`.
pub(crate) fn push_integer(text: &mut Vec<u8>, number: impl itoa::Integer) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// A finite number as `str::parse` reads it.
pub(crate) fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A finite decimal number with a point, or a fraction of two.
pub(crate) fn plain(text: &str) -> Option<f64> {
    finite(text.trim()).or_else(|| {
        let (above, below) = text.split_once('/')?;
        Some(finite(above.trim())? / finite(below.trim())?).filter(|quotient| quotient.is_finite())
    })
}

/// An infinity that is spelled out, as `-inf` is. A number that overflows, such as `1e999`, is not one.
pub(crate) fn infinity(text: &str) -> Option<f64> {
    let text = text.trim();
    let (sign, word) = match text.strip_prefix(['-', '\u{2212}', '\u{2013}']) {
        Some(word) => (-1.0, word),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let is_infinite = ["inf", "infinity", "∞"].iter().any(|it| it.eq_ignore_ascii_case(word));
    is_infinite.then_some(sign * f64::INFINITY)
}

/// Whether `text` is a pair of bounds such as `[0.4,0.6]`, or the first word of one.
pub(crate) fn is_interval(text: &str) -> bool {
    text.starts_with('[') && (text.contains([',', ';']) || !text.ends_with(']'))
}

pub(crate) const NO_INTERVALS: &str =
    "interval models cannot be read; choose one number in each interval";

pub(crate) fn not_a_number(what: &str, text: &str) -> ReadError {
    ReadError::malformed(if text.is_empty() {
        format!("the {what} is missing; write a number, 0 if need be")
    } else if is_interval(text) {
        format!("the {what} {} is an interval, and {NO_INTERVALS}", Quoted(text))
    } else {
        format!(
            "the {what} {} is not a finite number; write one such as 2, 0.25 or 1/3",
            Quoted(text)
        )
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Point,
    Comma,
}

/// Reads the numbers of one table, whose decimal mark may be a point or a comma.
///
/// In `1.234` and `1,234` the mark may instead separate thousands. Such a number is read as a
/// decimal, and [`Self::finish`] refuses it unless the separator or the other numbers bear that out.
#[derive(Clone)]
pub(crate) struct Numbers {
    /// What messages call an amount.
    noun: &'static str,
    /// The mark that goes with the table's separator.
    usual: Mark,
    /// For each mark, whether some number can only have it as its decimal mark.
    is_proven: [bool; 2],
    /// For each mark, the first number in which it could be either, and its line.
    doubtful: [Option<(String, u64)>; 2],
}

/// Whether `text` could be the digits before a first thousands separator.
fn is_first_group(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+']);
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && is_digits(digits)
}

fn is_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Numbers {
    /// Messages call an amount by this `noun`. Tables with semicolons usually have decimal commas.
    pub(crate) fn new(noun: &'static str, separator: u8) -> Self {
        let usual = if separator == b';' { Mark::Comma } else { Mark::Point };
        Self { noun, usual, is_proven: [false; 2], doubtful: [None, None] }
    }

    /// A probability has no thousands, so it is never in doubt.
    pub(crate) fn probability(&mut self, text: &str) -> Result<f64, ReadError> {
        self.parse(text, None).ok_or_else(|| not_a_number("probability", text))
    }

    /// An amount may be infinite.
    pub(crate) fn amount(&mut self, text: &str, line: u64) -> Result<f64, ReadError> {
        self.parse(text, Some(line))
            .or_else(|| infinity(text))
            .ok_or_else(|| not_a_number(self.noun, text))
    }

    fn parse(&mut self, text: &str, line: Option<u64>) -> Option<f64> {
        if let Ok(number) = text.parse::<f64>() {
            self.observe(text, Mark::Point, line);
            return number.is_finite().then_some(number);
        }
        let text = text.trim().replace(['\u{2212}', '\u{2013}'], "-");
        let number = if let Some(hundredths) = text.strip_suffix('%') {
            self.decimal(hundredths.trim(), line)? / 100.0
        } else if let Some((above, below)) = text.split_once('/') {
            self.decimal(above.trim(), line)? / self.decimal(below.trim(), line)?
        } else {
            self.decimal(&text, line)?
        };
        number.is_finite().then_some(number)
    }

    /// A number with either mark, whose thousands may be separated.
    fn decimal(&mut self, text: &str, line: Option<u64>) -> Option<f64> {
        let last = text.rfind(['.', ',']);
        // A mark that comes twice separates thousands.
        let mark_at = last.filter(|&at| !text[..at].contains(&text[at..=at]));
        let (whole, fraction) = text.split_at(mark_at.unwrap_or(text.len()));
        let groups: Vec<&str> =
            whole.split(['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
        if groups.len() > 1
            && !(is_first_group(groups[0]) && groups[1..].iter().all(|group| is_group(group)))
        {
            return None;
        }
        self.observe(
            text,
            if fraction.starts_with(',') { Mark::Comma } else { Mark::Point },
            line.filter(|_| groups.len() == 1),
        );
        finite(&(groups.concat() + &fraction.replace(',', ".")))
    }

    /// Takes note of a number that was read elsewhere, as `str::parse` reads it. Only one with a
    /// `line` can be in doubt.
    #[inline(always)]
    pub(crate) fn observe_point(&mut self, text: &[u8], line: Option<u64>) {
        // Once the usual mark is proven, no number with that mark is in doubt.
        let is_settled = self.is_proven[Mark::Point as usize] && self.usual == Mark::Point;
        if !is_settled && text.len() > 1 && text.contains(&b'.') {
            self.observe(&String::from_utf8_lossy(text), Mark::Point, line);
        }
    }

    /// Takes in what a `later` part of the table has shown.
    pub(crate) fn absorb(&mut self, later: Self) {
        for (mark, doubtful) in later.doubtful.into_iter().enumerate() {
            self.is_proven[mark] |= later.is_proven[mark];
            self.doubtful[mark] = self.doubtful[mark].take().or(doubtful);
        }
    }

    fn observe(&mut self, text: &str, mark: Mark, line: Option<u64>) {
        let sign = if mark == Mark::Point { b'.' } else { b',' };
        let Some(at) = text.bytes().position(|byte| byte == sign) else { return };
        let before = &text[..at];
        let after = &text[at + 1..];
        match line {
            Some(line) if is_group(after) && is_first_group(before) => {
                self.doubtful[mark as usize].get_or_insert_with(|| (text.to_owned(), line));
            }
            _ => self.is_proven[mark as usize] |= !after.as_bytes().contains(&sign),
        }
    }

    pub(crate) fn finish(self) -> Result<(), ReadError> {
        for (mark, other) in [(Mark::Point, Mark::Comma), (Mark::Comma, Mark::Point)] {
            let backed = self.is_proven[mark as usize];
            let opposed = self.is_proven[other as usize];
            let is_decimal =
                if mark == self.usual { backed || !opposed } else { backed && !opposed };
            if let Some((text, line)) =
                self.doubtful[mark as usize].as_ref().filter(|_| !is_decimal)
            {
                let message = format!(
                    "the {} {text} is ambiguous, since its mark may separate thousands; write {} or {text}0",
                    self.noun,
                    text.replace(['.', ','], "")
                );
                return Err(ReadError::malformed(message).at(*line));
            }
        }
        Ok(())
    }
}
