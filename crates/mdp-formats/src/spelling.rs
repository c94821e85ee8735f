//! Numbered states and actions, which a data frame may write as `1` in one column and `1.0` in the next.

use hashbrown::HashMap;

use crate::error::Quoted;
use crate::{Names, ReadError};

/// Doubles hold every whole number below this.
pub(crate) const LARGEST_ID: f64 = (1_u64 << 53) as f64;

/// The number that `name` spells, if a program would print it so. `007`, `+1` and `1e3` are text.
fn printed_number(name: &str) -> Option<f64> {
    let is_printed = match name.strip_prefix('-').unwrap_or(name).as_bytes() {
        [b'0', b'0'..=b'9', ..] => false,
        [b'0'..=b'9', ..] => !name.contains(['e', 'E']) || name[1..].contains(['.', '+', '-']),
        _ => false,
    };
    if is_printed { name.parse().ok() } else { None }
}

fn as_id(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < LARGEST_ID).then_some(number as i64)
}

/// The whole number that `name` spells, as `12`, `12.0` and `1.2e+01` all do.
///
/// It is `None` for text such as `007` or `1e3`, and from 2⁵³ on, where doubles lose digits.
pub fn numeric_id(name: &str) -> Option<i64> {
    as_id(printed_number(name)?)
}

fn is_integer(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// Whether `name` is a whole number that is written as a float, and so may be respelled.
pub(crate) fn is_float_id(name: &str) -> bool {
    !is_integer(name) && printed_number(name).is_some_and(|number| number.fract() == 0.0)
}

/// The `names` with one spelling for each whole number, or `None` if they need no change.
///
/// Beside a name such as `0.5` or `1.10`, a name such as `1.0` may be meant as it stands. It then
/// changes only to join another spelling, and not if both have rows of their own.
///
/// # Errors
/// If a float that has lost digits may stand for one of the integers.
pub(crate) fn respelled(
    names: &Names,
    has_rows: impl FnOnce() -> Vec<bool>,
) -> Result<Option<Names>, ReadError> {
    if !names.iter().any(is_float_id) {
        return Ok(None);
    }
    let numbers = Vec::from_iter(names.iter().map(printed_number));
    check_digits(names, &numbers)?;
    let ids = || numbers.iter().map(|number| number.and_then(as_id)).enumerate();
    if numbers.iter().flatten().all(|number| number.fract() == 0.0) {
        let plain = |(at, id): (usize, Option<i64>)| match id {
            Some(id) => id.to_string(),
            None => names[at].to_owned(),
        };
        return Ok(Some(ids().map(plain).collect()));
    }
    let has_rows = has_rows();
    // For each number, its first spelling that has rows.
    let mut owners = HashMap::new();
    for (at, id) in ids() {
        if let Some(id) = id.filter(|_| has_rows[at]) {
            owners.entry(id).or_insert(at);
        }
    }
    let joined = |(at, id): (usize, Option<i64>)| match id.and_then(|id| owners.get(&id)) {
        Some(&owner) if !has_rows[at] => &names[owner],
        _ => &names[at],
    };
    Ok(Some(ids().map(joined).collect()))
}

fn check_digits(names: &Names, numbers: &[Option<f64>]) -> Result<(), ReadError> {
    let is_huge = |number: &Option<f64>| number.is_some_and(|number| number.abs() >= LARGEST_ID);
    let huge = names.iter().zip(numbers).filter(|(_, number)| is_huge(number));
    let mut huge = huge.map(|(name, _)| name);
    match huge.clone().find(|name| !is_integer(name)) {
        Some(name) if huge.any(is_integer) => Err(ReadError::invalid(format!(
            "the name {} is a float too large to keep every digit, so it cannot be matched with the integers; write all these numbers as integers",
            Quoted(name)
        ))),
        _ => Ok(()),
    }
}

/// The `names` with `1` for `1,0`, if that is how a decimal comma came into them.
///
/// The cells of a maze are named `1,0` too, but never beside plain numbers.
pub(crate) fn without_decimal_commas(names: &Names) -> Option<Names> {
    let stem = |name| str::strip_suffix(name, ",0").filter(|stem| is_integer(stem));
    let is_mixed = names.iter().any(|name| stem(name).is_some()) && names.iter().any(is_integer);
    let stems = || names.iter().map(|name| stem(name).unwrap_or(name));
    (is_mixed && !stems().any(|name| name.contains(','))).then(|| stems().collect())
}
