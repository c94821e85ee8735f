//! Policies, as a table with the columns `state`, `action` and optionally `probability`.
//!
//! The text follows the rules of a [transition list](crate::transition_list).
//!
//! ```
//! use mdp_core::Policy;
//! use mdp_formats::{policy, transition_list};
//!
//! let list = "state,action,next_state,probability,reward\na,stay,a,1,0\na,go,b,1,1\n";
//! let (model, _notes) = transition_list::read(list.as_bytes())?;
//! let table = "state,action,probability\na,stay,3/4\na,go,1/4\n";
//! let (probabilities, _notes) = policy::read(table.as_bytes(), &model)?;
//! let mdp = model.mdp()?;
//! assert_eq!(Policy::new(&mdp, probabilities)?.by_choice(), [0.75, 0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::Read;

use mdp_core::{ActionId, Choice, StateId};

use crate::assemble::{is_near_one, tidy};
use crate::error::Quoted;
use crate::lines::Lines;
use crate::lookup::Lookup;
use crate::note::listed;
use crate::number::Numbers;
use crate::record::{Record, read_record};
use crate::transition_list::{Column, Header, Kind};
use crate::{Model, Note, ReadError};

/// Reads the probability of each choice of `model`, as [`Policy::new`](mdp_core::Policy::new) takes them.
///
/// A state needs no row if it is terminal, or if all its actions do the same.
///
/// # Errors
/// If the text is no such table, names a state or action that the model lacks, leaves a state out, or
/// gives one probabilities that miss 1 by more than 0.001.
pub fn read(source: impl Read, model: &Model) -> Result<(Vec<f64>, Vec<Note>), ReadError> {
    let mut lines = Lines::new(source)?;
    let header = Header::find(&mut lines, Kind::Policy)?;
    let mut rows = Rows {
        header: &header,
        states: Lookup::of(&model.states),
        actions: Lookup::of(&model.actions),
        numbers: header.numbers(),
        probabilities: Probabilities::new(model, header.has(Column::Probability)),
    };
    let mut record = Record::default();
    while lines.advance()? {
        let line = lines.number();
        read_record(&mut lines, header.separator, &mut record)
            .and_then(|()| rows.add(&record, line))
            .map_err(|error| error.at(line))?;
    }
    Ok((rows.probabilities.finish()?, header.notes().collect()))
}

/// As [`read`], from the `(state, action, probability)` of each row.
///
/// # Errors
/// As [`read`].
pub fn from_entries(
    entries: impl IntoIterator<Item = (StateId, ActionId, f64)>,
    model: &Model,
) -> Result<Vec<f64>, ReadError> {
    let mut probabilities = Probabilities::new(model, true);
    for (state, action, probability) in entries {
        model.table.check_state(state)?;
        let name = || match action.index() {
            known if known < model.actions.len() => model.actions[known].to_owned(),
            unknown => unknown.to_string(),
        };
        let fault = |error: ReadError| error.in_choice(&model.states[state.index()], &name());
        probabilities.add(state, Some(action), probability, 0).map_err(fault)?;
    }
    probabilities.finish()
}

/// Turns rows of text into probabilities.
struct Rows<'a> {
    header: &'a Header,
    states: Lookup<'a>,
    actions: Lookup<'a>,
    numbers: Numbers,
    probabilities: Probabilities<'a>,
}

impl Rows<'_> {
    fn add(&mut self, record: &Record, line: u64) -> Result<(), ReadError> {
        let header = self.header;
        if header.passes_over(record) || header.is_repeated_by(record) {
            return Ok(());
        }
        header.check_width(record)?;
        let [state_name, action_name] =
            [Column::State, Column::Action].map(|it| header.field(record, it));
        let find = |names: &Lookup, name: &str| {
            // With a decimal comma, a spreadsheet writes the number 3 as `3,0`.
            let whole = name.strip_suffix(",0").filter(|_| header.separator != b',');
            names.find(name).or_else(|| names.find(whole?)).map(|place| place as u32)
        };
        let state = find(&self.states, state_name).map(StateId).ok_or_else(|| {
            ReadError::invalid(format!("the model has no state {}", Quoted(state_name)))
        })?;
        if self.probabilities.model.table.is_terminal(state) || action_name.is_empty() {
            return Ok(());
        }
        let in_choice = |error: ReadError| error.in_choice(state_name, action_name);
        let mut probability = 1.0;
        if header.has(Column::Probability) {
            probability = self
                .numbers
                .probability(header.field(record, Column::Probability))
                .map_err(in_choice)?;
        }
        let action = find(&self.actions, action_name).map(ActionId);
        self.probabilities.add(state, action, probability, line).map_err(in_choice)
    }
}

/// The probabilities so far.
struct Probabilities<'a> {
    model: &'a Model,
    /// Whether a state may have several actions.
    may_mix: bool,
    by_choice: Vec<Option<f64>>,
    /// For each state that has a row. It is 0 where rows have no lines.
    first_lines: Vec<Option<u64>>,
}

impl<'a> Probabilities<'a> {
    fn new(model: &'a Model, may_mix: bool) -> Self {
        let by_choice = vec![None; model.table.choice_count()];
        Self { model, may_mix, by_choice, first_lines: vec![None; model.states.len()] }
    }

    /// The `action` is `None` if the model has none of its name.
    fn add(
        &mut self,
        state: StateId,
        action: Option<ActionId>,
        probability: f64,
        line: u64,
    ) -> Result<(), ReadError> {
        let model = self.model;
        if model.table.is_terminal(state) {
            return Ok(());
        }
        if probability < 0.0 || probability.is_nan() {
            return Err(ReadError::invalid(format!(
                "the probability {probability} is negative or no number"
            )));
        }
        let first_line = self.first_lines[state.index()];
        self.first_lines[state.index()] = first_line.or(Some(line));
        let Some(choice) = action.and_then(|action| model.table.find_choice(state, action)) else {
            // A full table gives 0 to the actions that a state lacks.
            if probability == 0.0 {
                return Ok(());
            }
            let offered =
                listed(model.table.actions(state).iter().map(|it| &model.actions[it.index()]));
            return Err(ReadError::invalid(format!(
                "the state offers only {}",
                offered.unwrap_or_default()
            )));
        };
        match (self.by_choice[choice.index].replace(probability), first_line) {
            (Some(earlier), _) if earlier != probability => {
                Err(ReadError::invalid("an earlier row gives another probability; keep one"))
            }
            (None, Some(line)) if !self.may_mix => Err(ReadError::invalid(format!(
                "line {line} gives this state another action; keep one, or add a column probability"
            ))),
            _ => Ok(()),
        }
    }

    fn finish(self) -> Result<Vec<f64>, ReadError> {
        let Self { model, first_lines, .. } = self;
        let mut probabilities =
            Vec::from_iter(self.by_choice.iter().map(|probability| probability.unwrap_or(0.0)));
        let mut missing = Vec::new();
        for state in model.table.states().filter(|&state| !model.table.is_terminal(state)) {
            let (name, line) = (&model.states[state.index()], first_lines[state.index()]);
            let own = &mut probabilities[model.table.choice_range(state)];
            let sum: f64 = own.iter().sum();
            if sum == 0.0 && has_no_real_choice(model, state) {
                own[0] = 1.0;
            } else if line.is_none() {
                missing.push(name);
            } else if is_near_one(sum) {
                own.iter_mut().for_each(|probability| *probability /= sum);
            } else {
                let (name, sum) = (Quoted(name), tidy(sum));
                let message =
                    format!("state {name}: the probabilities of its actions sum to {sum}, not 1");
                return Err(ReadError::invalid(message).at(line.unwrap_or(0)));
            }
        }
        match listed(missing.into_iter()) {
            Some(names) => Err(ReadError::invalid(format!(
                "the policy gives no action for these states: {names}; give each a row"
            ))),
            None => Ok(probabilities),
        }
    }
}

/// Whether all actions of `state` do the same, as in a state that stands for an end.
fn has_no_real_choice(model: &Model, state: StateId) -> bool {
    let effects =
        |choice: Choice<'_>| Vec::from_iter(choice.outcomes().zip(model.done_flags(choice)));
    let mut all = model.table.choices(state).map(effects);
    let first = all.next();
    all.all(|other| Some(&other) == first.as_ref())
}
