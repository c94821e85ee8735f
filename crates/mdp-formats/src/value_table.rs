//! Tables of value functions: a state a row, and a task a column.

use std::collections::BTreeMap;
use std::io::Read;

use mdp_core::ValueSet;

use crate::error::Quoted;
use crate::lines::Lines;
use crate::number::{Mark, Numbers};
use crate::transition_list::{Record, read_record};
use crate::{Names, ReadError, read_text};

const MAX_BYTES: usize = 1 << 30;

struct Row {
    line: u64,
    fields: Record,
}

/// Reads value functions over the `states`, which may be infinite.
///
/// A header is optional. States are named in a column headed `state`, in the first column, or in
/// the first two for names such as `3,4`. Without names, the rows are in the order of `states`.
///
/// # Errors
/// Unless each state has one row, with a number for each task.
pub fn read(source: impl Read, states: &Names) -> Result<ValueSet, ReadError> {
    let text = read_text(source, MAX_BYTES)?;
    let separator = separator(&text);
    let mut numbers =
        Numbers::of("value", if separator == b';' { Mark::Comma } else { Mark::Point });
    let rows = rows(&text, separator)?;
    let (header, body) = split(&rows, states.len())?;

    let places: BTreeMap<&str, usize> = states.iter().zip(0..).collect();
    // A spreadsheet shows `'=a` as the text `=a`.
    let find =
        |name: &str| places.get(name).or_else(|| places.get(name.strip_prefix('\'')?)).copied();
    let name = |row: &Row, columns: &std::ops::Range<usize>| {
        Vec::from_iter(columns.clone().map(|at| row.fields.field(at))).join(",")
    };
    let names_all = |columns: &std::ops::Range<usize>| {
        let mut found = Vec::from_iter(body.iter().map(|row| find(&name(row, columns))));
        found.sort_unstable();
        columns.end < body[0].width() && found[0].is_some() && found.is_sorted_by(|a, b| a < b)
    };
    let headed = header.and_then(Row::state_column).map(|at| at..at + 1);
    let named = [0..2, 0..1].into_iter().filter(|_| headed.as_ref().is_none_or(|at| at.start == 0));
    let is_text = !is_number(body[0].fields.field(0));
    let named = named.into_iter().find(names_all).or(headed).or(is_text.then_some(0..1));
    if named.is_none() && body.len() != states.len() {
        return Err(ReadError::invalid(format!(
            "there are {} rows of values, but the model has {} states; give each state one row",
            body.len(),
            states.len()
        )));
    }

    // A column with no heading before the names is a data frame's index.
    let is_index = |at: usize| at == 0 && header.is_some_and(|row| row.fields.field(0).is_empty());
    let is_task = |at: &usize| !(is_index(*at) || named.as_ref().is_some_and(|it| it.contains(at)));
    let has_number = |at: &usize| body.iter().any(|row| is_number(row.fields.field(*at)));
    let width = body.iter().map(Row::width).max().unwrap_or(0);
    let tasks: Vec<usize> = (0..width).filter(is_task).filter(has_number).collect();
    let mut by_state = vec![None; states.len()];
    for (position, row) in body.iter().enumerate() {
        let refuse = |message: String| ReadError::invalid(message).at(row.line);
        let state = named.as_ref().map_or(Ok(position), |columns| {
            let name = name(row, columns);
            find(&name).ok_or_else(|| refuse(format!("the model has no state {}", Quoted(&name))))
        })?;
        let value = |&at: &usize| {
            let text = row.fields.field(at);
            infinity(text).map_or_else(|| numbers.amount(text, row.line), Ok)
        };
        let values = tasks.iter().map(value).collect::<Result<Vec<_>, _>>();
        if by_state[state].replace(values.map_err(|error| error.at(row.line))?).is_some() {
            return Err(refuse(format!("state {} has a second row", Quoted(&states[state]))));
        }
    }
    numbers.finish()?;
    if let Some(state) = by_state.iter().position(Option::is_none) {
        let message = format!("state {} has no row; give each state one", Quoted(&states[state]));
        return Err(ReadError::invalid(message));
    }
    let column = |task: usize| by_state.iter().flatten().map(move |row: &Vec<f64>| row[task]);
    ValueSet::new(states.len(), (0..tasks.len()).flat_map(column).collect())
        .map_err(|_| ReadError::invalid("there is no column of values; give each task one"))
}

/// The first separator that splits the last row.
fn separator(text: &str) -> u8 {
    let last = text.rsplit(['\n', '\r']).find(|line| !is_blank(line)).unwrap_or("");
    let splits = |&separator: &u8| {
        let mut record = Record::default();
        record.extend(last.trim(), separator).is_ok() && record.fields().count() > 1
    };
    b"\t;, ".iter().copied().find(splits).unwrap_or(b',')
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))
}

fn rows(text: &str, separator: u8) -> Result<Vec<Row>, ReadError> {
    let (mut lines, mut rows) = (Lines::new(text.as_bytes())?, Vec::new());
    while lines.advance()? {
        let mut row = Row { line: lines.number(), fields: Record::default() };
        read_record(&mut lines, separator, &mut row.fields).map_err(|error| error.at(row.line))?;
        rows.extend((row.width() > 0).then_some(row));
    }
    Ok(rows)
}

/// The header, if there is one below any title, and the rows of values.
fn split(rows: &[Row], states: usize) -> Result<(Option<&Row>, &[Row]), ReadError> {
    let has_value = |row: &Row| row.fields.fields().any(is_number);
    let mut first = rows.iter().position(has_value).unwrap_or(rows.len());
    // Tasks may be headed by their numbers.
    let counts_tasks = |row: &Row| {
        let numbers = row.fields.fields().filter(|field| is_number(field));
        let numbers: Option<Vec<u32>> = numbers.map(|field| field.parse().ok()).collect();
        numbers
            .is_some_and(|all| all[0] <= 1 && all.is_sorted_by(|a, b| a.checked_add(1) == Some(*b)))
    };
    let is_header = |row: &Row| counts_tasks(row) || row.state_column().is_some();
    first += usize::from(rows.len() - first == states + 1 && is_header(&rows[first]));
    if first == rows.len() {
        return Err(ReadError::malformed("there are no values; give each state a row of numbers"));
    }
    Ok((first.checked_sub(1).map(|above| &rows[above]), &rows[first..]))
}

impl Row {
    /// Without empty fields at the end.
    fn width(&self) -> usize {
        let filled = self.fields.fields().enumerate().filter(|(_, field)| !field.is_empty());
        filled.last().map_or(0, |(at, _)| at + 1)
    }

    fn state_column(&self) -> Option<usize> {
        self.fields.fields().position(|field| field.eq_ignore_ascii_case("state"))
    }
}

fn infinity(text: &str) -> Option<f64> {
    let is_word = text.ends_with(['f', 'F', 'y', 'Y']);
    text.parse().ok().filter(|_| is_word)
}

fn is_number(text: &str) -> bool {
    infinity(text).is_some() || Numbers::new(Mark::Point).probability(text).is_ok()
}
