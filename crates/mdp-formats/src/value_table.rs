//! Tables of value functions: a state a row, and a task a column.

use std::io::Read;
use std::ops::Range;

use mdp_core::ValueSet;

use crate::error::Quoted;
use crate::lines::Lines;
use crate::lookup::Lookup;
use crate::number::{Numbers, infinity};
use crate::record::{Record, read_record};
use crate::sheet::MAX_BYTES;
use crate::{Names, Note, ReadError, read_text};

/// Headings under which a first column of floats such as `2.0` numbers the states.
const ID_HEADINGS: [&str; 8] = ["", "s", "id", "index", "idstate", "state_id", "stateid", "states"];

struct Row {
    line: u64,
    fields: Record,
}

/// Reads value functions over the `states`, which may be infinite.
///
/// A header is optional. States are named in a column headed `state`, in the first column, or in
/// the first two for names such as `3,4`. Without names, the rows are in the order of `states`.
///
/// The notes name any column that is passed over or in doubt.
///
/// # Errors
/// Unless each state has one row, with a number for each task.
pub fn read(source: impl Read, states: &Names) -> Result<(ValueSet, Vec<Note>), ReadError> {
    let text = read_text(source, MAX_BYTES)?;
    // NumPy writes its header as a comment.
    let is_header = |rest: &&str| rest.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("state"));
    let text = text.strip_prefix("# ").filter(is_header).unwrap_or(&text);
    let separator = separator(text);
    let mut numbers = Numbers::new("value", separator);
    let rows = rows(text, separator)?;
    let (header, body) = split(&rows, states.len())?;

    let places = Lookup::of(states);
    let (named, doubt) = name_columns(header, body, &places);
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
    let has_number = |at: &usize| {
        let mut fields = body.iter().map(|row| row.fields.field(*at));
        fields.any(|field| is_number(field) || is_decorated_number(field))
    };
    let width = body.iter().map(Row::width).max().unwrap_or(0);
    let (tasks, unread): (Vec<_>, Vec<_>) = (0..width).filter(is_task).partition(has_number);
    let heading = |at: usize| header.map_or("", |row| row.fields.field(at));
    let title = |at: usize| match heading(at) {
        "" => (at + 1).to_string(),
        heading => heading.to_owned(),
    };
    let mut by_state = vec![None; states.len()];
    for (position, row) in body.iter().enumerate() {
        let refuse = |message: String| ReadError::invalid(message).at(row.line);
        let state = named.as_ref().map_or(Ok(position), |columns| {
            let unknown =
                || refuse(format!("the model has no state {}", Quoted(&row.name(columns))));
            places.find(&row.name(columns)).ok_or_else(unknown)
        })?;
        let value = |&at: &usize| {
            let value = numbers.amount(row.fields.field(at), row.line);
            value.map_err(|error| {
                error.suspecting(format_args!("It is in column {}", Quoted(&title(at))))
            })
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
    let values = ValueSet::new(states.len(), (0..tasks.len()).flat_map(column).collect())
        .map_err(|_| ReadError::invalid("there is no column of values; give each task one"))?;
    // Where spaces part the fields, a heading may not stand above its column.
    let headed_only = width..header.filter(|_| separator != b' ').map_or(0, Row::width);
    let unread = Vec::from_iter(unread.into_iter().chain(headed_only).map(title));
    let unread = unread.iter().map(String::as_str);
    let note = Note::naming("these columns hold no number, and are passed over", unread);
    Ok((values, doubt.into_iter().chain(note).collect()))
}

/// The columns that name the states, if any do, and a note if that is in doubt.
fn name_columns(
    header: Option<&Row>,
    body: &[Row],
    places: &Lookup<'_>,
) -> (Option<Range<usize>>, Option<Note>) {
    let names_all = |columns: &Range<usize>| {
        let mut found = Vec::from_iter(body.iter().map(|row| places.find(&row.name(columns))));
        found.sort_unstable();
        columns.end < body[0].width() && found[0].is_some() && found.is_sorted_by(|a, b| a < b)
    };
    let headed = header.and_then(Row::state_column).map(|at| at..at + 1);
    let mut named = None;
    if headed.as_ref().is_none_or(|at| at.start == 0) {
        named = [0..2, 0..1].into_iter().find(names_all);
    }

    // A first column of 0.0, 1.0, 2.0 may number the states, but may also be values, as in a corridor.
    let is_id = |heading: &str| ID_HEADINGS.iter().any(|it| it.eq_ignore_ascii_case(heading));
    let is_in_doubt = named == Some(0..1)
        && headed.is_none()
        && !header.is_some_and(|row| is_id(row.fields.field(0).trim_start_matches(['#', ' '])))
        && body.iter().any(|row| places.find_as_written(row.fields.field(0)).is_none());
    if is_in_doubt {
        let message = "the first column is read as values, and the rows in the model's order; if it numbers the states, head it \"state\"";
        return (None, Some(Note::new(message)));
    }
    let columns = named.or(headed);
    if columns.is_none() && !is_number(body[0].fields.field(0)) {
        return (Some(0..1), None);
    }
    (columns, None)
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
    let mut lines = Lines::new(text.as_bytes())?;
    let mut rows = Vec::new();
    while lines.advance()? {
        let mut row = Row { line: lines.number(), fields: Record::default() };
        read_record(&mut lines, separator, &mut row.fields).map_err(|error| error.at(row.line))?;
        if row.width() > 0 {
            rows.push(row);
        }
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
    if rows.len() - first == states + 1 && is_header(&rows[first]) {
        first += 1;
    }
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

    fn name(&self, columns: &Range<usize>) -> String {
        Vec::from_iter(columns.clone().map(|at| self.fields.field(at))).join(",")
    }

    fn state_column(&self) -> Option<usize> {
        self.fields.fields().position(|field| field.eq_ignore_ascii_case("state"))
    }
}

/// Whether `text` is a number with something round it, such as `(3)`, `$3`, `3 km` or `tensor(3.)`.
/// A column of those is meant as values, so it must not be passed over as text.
fn is_decorated_number(text: &str) -> bool {
    let inside = text.rsplit_once('(').filter(|(name, _)| !name.contains(' '));
    let bare = inside
        .map_or(text, |(_, inside)| inside)
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .trim_end_matches(|c: char| !c.is_ascii_digit());
    is_number(bare)
}

fn is_number(text: &str) -> bool {
    infinity(text).is_some() || Numbers::new("value", b',').probability(text).is_ok()
}
