//! The states in which a condition such as `{ row = 0, key = [1, 2] }` holds.

use std::sync::Arc;

use mdp_core::StateId;
use mdp_formats::variables::Variable;
use toml_edit::{InlineTable, Item, TableLike, Value};

use crate::Loaded;
use crate::model::only_idles;
use crate::text::some;

const SHAPE: &str = "write a condition as { VARIABLE = VALUE }, or a list of those";

/// A set of states, which is cheap to clone.
#[derive(Clone)]
pub(super) struct States(Arc<[bool]>);

impl States {
    #[inline]
    pub(super) fn contains(&self, state: StateId) -> bool {
        self.0.get(state.index()) == Some(&true)
    }

    pub(super) fn or(self, other: &Self) -> Self {
        Self(self.0.iter().zip(other.0.iter()).map(|(a, b)| a | b).collect())
    }
}

/// The states in which all keys of a table hold, or of any table in a list. Each table must hold somewhere.
pub(super) fn states_where(item: &Item, loaded: &Loaded) -> Result<States, String> {
    let tables: Vec<&dyn TableLike> = match item {
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table as _).collect(),
        Item::Table(table) => vec![table],
        Item::Value(value) => {
            let tables = list(value).map(|entry| entry.as_inline_table().map(|table| table as _));
            tables.collect::<Option<_>>().ok_or(SHAPE)?
        }
        Item::None => Vec::new(),
    };
    if tables.is_empty() || tables.iter().any(|table| table.is_empty()) {
        return Err(format!("it is empty; {SHAPE}"));
    }
    let mut in_any = vec![false; loaded.model.state_names().len()];
    for table in tables {
        let mut states = Vec::from_iter(loaded.model.table().states());
        for (key, item) in table.iter() {
            let wanted = item.clone().into_value().map_err(|_| SHAPE)?;
            keep_where(&mut states, key, &wanted, loaded)?;
        }
        if states.is_empty() {
            let terms =
                table.iter().map(|(key, item)| format!("{key} = {}", item.to_string().trim()));
            return Err(format!("no state has {}", Vec::from_iter(terms).join(", ")));
        }
        for state in states {
            in_any[state.index()] = true;
        }
    }
    // The nameless end of `Model::mdp` replaces the targets of `done` transitions that could go on.
    // It meets the condition if they all do.
    let mut merged = loaded.model.end_states();
    merged.retain(|&state| !only_idles(loaded.model.table(), state));
    in_any.push(!merged.is_empty() && merged.iter().all(|state| in_any[state.index()]));
    Ok(States(in_any.into()))
}

/// Keeps the `states` in which the variable called `key` has one of the `wanted` values. The key
/// `state` takes names of states, unless a variable is called so.
fn keep_where(
    states: &mut Vec<StateId>,
    key: &str,
    wanted: &Value,
    loaded: &Loaded,
) -> Result<(), String> {
    let text = |value| {
        text_of(value).ok_or_else(|| {
            format!("{key} must be a value, a list of values or {{ min = A, max = B }}")
        })
    };
    if key == "state" && loaded.variables().is_none_or(|variables| variables.find(key).is_none()) {
        let mut is_named = vec![false; loaded.model.state_names().len()];
        for value in list(wanted) {
            let name = text(value)?;
            let state = loaded.model.state(&name).ok_or_else(|| {
                format!(
                    "there is no state {name:?}; choose from {}",
                    some(loaded.model.state_names().iter())
                )
            })?;
            is_named[state.index()] = true;
        }
        states.retain(|state| is_named[state.index()]);
        return Ok(());
    }
    let variable = variable(key, loaded)?;
    let mut is_allowed = vec![false; variable.values().len()];
    for value in list(wanted) {
        if let Some(range) = value.as_inline_table() {
            allow_range(&mut is_allowed, variable, range)?;
            continue;
        }
        let text = text(value)?;
        // A flag may be written as `true` where the model has 1.
        let as_digit = || variable.position(if value.as_bool()? { "1" } else { "0" });
        let position = variable.position(&text).or_else(as_digit).ok_or_else(|| {
            format!("{key} has no value {text:?}; choose from {}", some(variable.values().iter()))
        })?;
        is_allowed[position] = true;
    }
    states.retain(|&state| variable.of(state).is_some_and(|at| is_allowed[at]));
    Ok(())
}

fn allow_range(
    is_allowed: &mut [bool],
    variable: &Variable,
    range: &InlineTable,
) -> Result<(), String> {
    let name = variable.name();
    let numbers = variable
        .numbers()
        .ok_or_else(|| format!("{name} has no range, since not all its values are numbers"))?;
    let mut min = f64::NEG_INFINITY;
    let mut max = f64::INFINITY;
    for (key, value) in range {
        match (key, number_of(value)) {
            ("min", Some(number)) => min = number,
            ("max", Some(number)) => max = number,
            _ => {
                return Err(format!(
                    "write a range as {name} = {{ min = A, max = B }}, with either number or both"
                ));
            }
        }
    }
    for (is_allowed, number) in is_allowed.iter_mut().zip(numbers) {
        *is_allowed |= (min..=max).contains(number);
    }
    Ok(())
}

pub(super) fn variable<'a>(name: &str, loaded: &'a Loaded) -> Result<&'a Variable, String> {
    let Some(variables) = loaded.variables() else {
        return Err(format!(
            "there is no variable {name:?}, since the model has none; name them with --variables"
        ));
    };
    variables.find(name).ok_or_else(|| {
        format!(
            "there is no variable {name:?}; choose from {}",
            some(variables.all().iter().map(Variable::name))
        )
    })
}

/// The entries of a list, or a lone value.
pub(super) fn list(value: &Value) -> Box<dyn Iterator<Item = &Value> + '_> {
    match value {
        Value::Array(entries) => entries.iter(),
        _ => Box::new([value].into_iter()),
    }
}

pub(super) fn number_of(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// A name, which may be written as a number or a boolean.
pub(super) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Integer(number) => Some(number.value().to_string()),
        Value::Float(number) => Some(number.value().to_string()),
        Value::Boolean(truth) => Some(truth.value().to_string()),
        _ => None,
    }
}
