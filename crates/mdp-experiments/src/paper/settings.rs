//! A paper's settings, and the files that override them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, TableLike, Value};

/// The largest file of settings, or that a setting names. A paper's are a few thousand bytes.
const MAX_BYTES: u64 = 4 << 20;
/// A setting whose default begins so names a model, and may name a file instead.
const BUILT_IN: &str = "builtin:";

/// Why settings cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SettingsError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Syntax(String),
    #[error("there is no setting {path}; choose from {}", known.join(", "))]
    UnknownSetting { path: String, known: Vec<String> },
    #[error("there is no experiment {name:?}; choose from {}", known.join(", "))]
    UnknownExperiment { name: String, known: Vec<&'static str> },
    #[error("{0}")]
    Invalid(String),
}

/// Refuses the setting at `path` unless its `value` lies in `range`.
///
/// # Errors
/// If it does not.
pub fn check_range<T: PartialOrd + Display>(
    path: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingsError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(SettingsError::Invalid(format!("{path} must be from {least} to {most}, not {value}")))
}

/// Refuses the list at `path` unless it has 1 to 100 `values`, which ascend and lie in `range`.
///
/// # Errors
/// If it does not.
pub fn check_list<T: Copy + PartialOrd + Display>(
    path: &str,
    values: &[T],
    range: RangeInclusive<T>,
) -> Result<(), SettingsError> {
    check_range(&format!("the length of {path}"), values.len(), 1..=100)?;
    for &value in values {
        check_range(&format!("each of {path}"), value, range.clone())?;
    }
    if !values.is_sorted_by(|a, b| a < b) {
        return Err(SettingsError::Invalid(format!("{path} must ascend, with no value twice")));
    }
    Ok(())
}

/// Refuses the two ends of a search's range, at `path`, unless they are in order and lie in `range`.
///
/// # Errors
/// If they do not.
pub fn check_ends(
    path: &str,
    [low, high]: [f64; 2],
    range: RangeInclusive<f64>,
) -> Result<(), SettingsError> {
    let most = *range.end();
    check_range(&format!("the lower end of {path}"), low, range)?;
    check_range(&format!("the upper end of {path}"), high, low..=most)
}

/// Refuses the number of `runs` at `path` unless it is from 2, which an interval needs, to 10,000.
///
/// # Errors
/// If it is not.
pub fn check_runs(path: &str, runs: usize) -> Result<(), SettingsError> {
    check_range(path, runs, 2..=10_000)
}

pub(super) fn parse(text: &str) -> Result<DocumentMut, SettingsError> {
    let syntax = |error: toml_edit::TomlError| error.to_string().trim_end().to_owned();
    text.parse().map_err(|error| SettingsError::Syntax(syntax(error)))
}

pub(super) fn read(path: &Path) -> Result<String, SettingsError> {
    let mut text = String::new();
    let result =
        File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text));
    let cause = match result {
        Ok(bytes) if bytes as u64 <= MAX_BYTES => return Ok(text),
        Ok(_) => io::Error::other(format!("it is larger than {} MB", MAX_BYTES >> 20)),
        Err(cause) => cause,
    };
    Err(SettingsError::Unreadable { path: path.to_owned(), cause })
}

/// Whether two names differ only as people's typing does: in letter case, or in `-` for `_`.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    a.replace('-', "_").eq_ignore_ascii_case(&b.replace('-', "_"))
}

/// Puts each of the `changes` in the place of the setting of that name, whose comments stay.
/// `prefix` is the path of the table, and files are found from `folder`.
pub(super) fn overlay(
    settings: &mut dyn TableLike,
    changes: &dyn TableLike,
    prefix: &str,
    folder: &Path,
) -> Result<(), SettingsError> {
    let known = Vec::from_iter(settings.iter().map(|(key, _)| key.to_owned()));
    for (key, change) in changes.iter() {
        let path = format!("{prefix}{key}");
        if changes.iter().filter(|(other, _)| is_same_name(key, other)).count() > 1 {
            return Err(SettingsError::Invalid(format!("{path} is set twice")));
        }
        let name = known.iter().find(|name| is_same_name(name, key));
        let Some(setting) = name.and_then(|name| settings.get_mut(name)) else {
            return Err(SettingsError::UnknownSetting { path, known });
        };
        match (setting.as_table_like_mut(), change.as_table_like()) {
            (Some(inner), Some(change)) => overlay(inner, change, &format!("{path}."), folder)?,
            (Some(inner), None) => {
                let keys = Vec::from_iter(inner.iter().map(|(key, _)| key)).join(", ");
                return Err(SettingsError::Invalid(format!("{path} is a table, with {keys}")));
            }
            (None, _) => replace(setting, change, &path, folder)?,
        }
    }
    Ok(())
}

fn replace(
    setting: &mut Item,
    change: &Item,
    path: &str,
    folder: &Path,
) -> Result<(), SettingsError> {
    let mut new = change.clone();
    if setting.as_str().is_some_and(|default| default.starts_with(BUILT_IN))
        && let Some(text) = change.as_str()
        && !text.to_lowercase().starts_with(BUILT_IN)
        && !text.contains('\n')
    {
        // The settings hold the text itself, so that a report says all that it was made from.
        let hint = "give builtin:NAME, a file, or a drawing with a line break";
        let named = |error| SettingsError::Invalid(format!("{path}: {error}; {hint}"));
        new = toml_edit::value(read(&folder.join(text)).map_err(named)?);
    }
    new.make_value();
    if let (Some(old), Some(new)) = (setting.as_value(), new.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    *setting = new;
    Ok(())
}

/// The settings as JSON, which a report holds and a paper's own type is decoded from.
pub(super) fn to_json(table: &dyn TableLike, prefix: &str) -> Result<Json, SettingsError> {
    let mut object = serde_json::Map::new();
    for (key, item) in table.iter() {
        if let Ok(value) = item.clone().into_value() {
            object.insert(key.to_owned(), value_to_json(&value, &format!("{prefix}{key}"))?);
        }
    }
    Ok(object.into())
}

fn value_to_json(value: &Value, path: &str) -> Result<Json, SettingsError> {
    Ok(match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) if number.value().is_finite() => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Array(items) => {
            items.iter().map(|item| value_to_json(item, path)).collect::<Result<_, _>>()?
        }
        Value::InlineTable(table) => to_json(table, &format!("{path}."))?,
        Value::Float(_) | Value::Datetime(_) => {
            let value = value.clone().decorated("", "");
            return Err(SettingsError::Invalid(format!("{path} cannot be {value}")));
        }
    })
}

/// The paths at which `settings` differ from the `defaults`.
pub(super) fn differences(settings: &Json, defaults: &Json, path: &str) -> Vec<String> {
    let Json::Object(table) = settings else {
        return if is_same(settings, defaults) { vec![] } else { vec![path.to_owned()] };
    };
    let dot = if path.is_empty() { "" } else { "." };
    let inner = |(key, value): (&String, _)| {
        differences(value, &defaults[key], &format!("{path}{dot}{key}"))
    };
    table.iter().flat_map(inner).collect()
}

/// Equality, where `10` is `10.0`.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(_), Json::Object(_)) => differences(a, b, "").is_empty(),
        _ => a == b,
    }
}
