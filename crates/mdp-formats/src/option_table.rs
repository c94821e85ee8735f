//! Tables of options: a row for each state in which an option may start, with its action there.
//!
//! The columns are `option`, `state` and `action`, in any order and letter case. An option ends in
//! a state that it does not list, or lists with no action.

use std::io::Read;

use hashbrown::HashMap;
use mdp_core::hierarchy::{OptionPolicy, OptionSet};
use mdp_core::{ActionId, StateId};

use crate::error::Quoted;
use crate::lookup::Lookup;
use crate::names::Interner;
use crate::note::listed;
use crate::record::Record;
use crate::sheet::{MAX_BYTES, Sheet, is_headed};
use crate::{Model, Note, ReadError, read_text};

/// The headings of the columns.
pub const COLUMNS: [&str; 3] = ["option", "state", "action"];

/// Reads options of `model`, in the order of their first rows. They are over the states of
/// [`Model::mdp`]. The notes name what is passed over.
///
/// # Errors
/// If a column is missing or there is no option. If a row names a state or an action that the model
/// lacks, an action that its state does not offer, or a second action for one option and state.
pub fn read(source: impl Read, model: &Model) -> Result<(OptionSet, Vec<Note>), ReadError> {
    let text = read_text(source, MAX_BYTES)?;
    let has = |header: &Record, name| header.fields().any(|heading| is_headed(heading, name));
    let sheet = Sheet::find(&text, |header| COLUMNS.iter().all(|name| has(header, name)))?;
    let mut sheet = sheet.ok_or_else(|| {
        ReadError::malformed(
            "the header must name the columns option, state and action, with commas, tabs or \
             semicolons between them",
        )
    })?;
    let mut columns = [0; 3];
    for (column, name) in columns.iter_mut().zip(COLUMNS) {
        *column = sheet.column(name)?.unwrap_or_default();
    }
    let headings = sheet.header().fields().enumerate();
    let unread = headings.filter(|(at, heading)| !heading.is_empty() && !columns.contains(at));
    let mut notes =
        Vec::from_iter(Note::naming("these columns are passed over", unread.map(|it| it.1)));

    let mut table = Table::new(model);
    while let Some((line, row)) = sheet.next_row()? {
        table.add(columns.map(|at| row.field(at))).map_err(|error| error.at(line))?;
    }
    let named = table.names.names.iter().map(str::to_owned).zip(table.policies);
    let (options, idle): (Vec<_>, Vec<_>) = named.partition(|(_, policy)| !policy.is_empty());
    if options.is_empty() {
        return Err(ReadError::invalid("there is no option; give each a row with an action"));
    }
    let idle = idle.iter().map(|(name, _)| name.as_str());
    notes.extend(Note::naming("these options can start nowhere, and are passed over", idle));
    let options = OptionSet::new(&*model.mdp()?, options);
    Ok((options.map_err(|error| ReadError::invalid(error.to_string()))?, notes))
}

struct Table<'a> {
    model: &'a Model,
    states: Lookup<'a>,
    actions: Lookup<'a>,
    names: Interner,
    policies: Vec<OptionPolicy>,
    /// What each option was first said to do in a state.
    listed: HashMap<(u32, StateId), Option<ActionId>>,
}

impl<'a> Table<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            states: Lookup::of(model.state_names()),
            actions: Lookup::of(model.action_names()),
            names: Interner::default(),
            policies: Vec::new(),
            listed: HashMap::new(),
        }
    }

    fn add(&mut self, [name, state_name, action_name]: [&str; 3]) -> Result<(), ReadError> {
        if name.is_empty() {
            return Err(ReadError::malformed("the row names no option; name one in every row"));
        }
        let refuse =
            |cause: String| ReadError::invalid(format!("option {}: {cause}", Quoted(name)));
        let state = self.states.find(state_name).map(|at| StateId(at as u32));
        let state = state
            .ok_or_else(|| refuse(format!("the model has no state {}", Quoted(state_name))))?;
        let option = self.names.id_respelled(name)?;
        self.policies.resize(self.names.names.len(), Vec::new());
        let action = self.actions.find(action_name).map(|at| ActionId(at as u32));
        if action.is_none() && !action_name.is_empty() {
            let known = listed(self.model.action_names().iter()).unwrap_or_default();
            let action = Quoted(action_name);
            return Err(refuse(format!("the model has no action {action}; it has {known}")));
        }
        if let Some(earlier) = self.listed.insert((option, state), action) {
            if earlier == action {
                return Ok(());
            }
            return Err(refuse(format!("state {} has a second action", Quoted(state_name))));
        }
        let table = self.model.table();
        let Some(action) = action.filter(|_| !table.is_terminal(state)) else { return Ok(()) };
        if table.find_choice(state, action).is_none() {
            let (state, action) = (Quoted(state_name), Quoted(action_name));
            return Err(refuse(format!("state {state} does not offer the action {action}")));
        }
        self.policies[option as usize].push((state, action));
        Ok(())
    }
}
