//! Named variables that describe a model's states, such as a row, a column and a key.
//!
//! ```
//! use mdp_core::StateId;
//! use mdp_formats::{transition_list, variables};
//!
//! let text = "state,action,next_state,probability,reward\nhall_0,take,hall_1,1,-1\nhall_1,go,out,1,-1";
//! let (model, _) = transition_list::read(text.as_bytes())?;
//! let (variables, _) = variables::from_names(&model, &["place", "key"])?;
//! let key = variables.find("key").expect("it was named");
//! assert_eq!(key.text_of(StateId(1)), Some("1"));
//! assert_eq!(key.text_of(StateId(2)), None); // `out` has no parts
//! # Ok::<(), mdp_formats::ReadError>(())
//! ```

mod names;
mod table;

use mdp_core::{Partition, StateId};
pub use names::from_names;
pub use table::read;

use crate::error::Quoted;
use crate::names::Interner;
use crate::number::finite;
use crate::{Model, Names, ReadError};

/// The code of a state that has no value.
const NONE: u32 = u32::MAX;

/// The variables of one model's states, in order.
///
/// Not every combination of values need be a state, and two states may share all their values.
#[derive(Clone, Debug, PartialEq)]
pub struct Variables(Vec<Variable>);

/// One variable: its values, and which of them each state has. A state such as `end` may have none.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    name: String,
    values: Names,
    /// One for each value, if all are numbers.
    numbers: Option<Vec<f64>>,
    /// For each state, the position of its value.
    codes: Vec<u32>,
}

impl Variables {
    /// Takes variables of the same states.
    ///
    /// # Errors
    /// If there is none, a name is empty or used twice, or their numbers of states differ.
    pub fn new(variables: Vec<Variable>) -> Result<Self, ReadError> {
        let Some(first) = variables.first() else {
            return Err(ReadError::invalid("there is no variable; name at least one"));
        };
        if let Some(name) = Names::from_iter(variables.iter().map(Variable::name)).unusable() {
            let name = Quoted(name);
            return Err(ReadError::invalid(format!(
                "the variable's name {name} is empty or used twice"
            )));
        }
        if variables.iter().any(|variable| variable.codes.len() != first.codes.len()) {
            return Err(ReadError::invalid("each variable must have an entry for each state"));
        }
        Ok(Self(variables))
    }

    /// The number of states that they describe.
    pub fn state_count(&self) -> usize {
        self.0[0].codes.len()
    }

    /// The variables, in order.
    pub fn all(&self) -> &[Variable] {
        &self.0
    }

    /// The variable called `name` or, failing that, the only one so called in another letter case.
    pub fn find(&self, name: &str) -> Option<&Variable> {
        Some(&self.0[position_of(self.0.iter().map(Variable::name), name)?])
    }

    /// Groups the first `state_count` states by their values of the `kept` variables. A state that
    /// lacks one of those is alone in its block.
    pub fn project(kept: &[&Variable], state_count: usize) -> Partition {
        let states = || (0..state_count as u32).map(StateId);
        let mut partition = Partition::from(vec![0; state_count]);
        for variable in kept {
            let label = |state| (partition.block_of(state), variable.of(state).ok_or(state));
            partition = Partition::from_labels(states().map(label));
        }
        partition
    }
}

impl Variable {
    /// Takes the position among `values` of each state's value. One past them stands for none.
    pub fn new(
        name: impl Into<String>,
        values: Names,
        codes: impl IntoIterator<Item = usize>,
    ) -> Self {
        let codes = codes.into_iter().map(|at| if at < values.len() { at as u32 } else { NONE });
        let codes = codes.collect();
        let numbers = values.iter().map(finite).collect();
        Self { name: name.into(), values, numbers, codes }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values. Those that were read are in ascending order if all are numbers, or numbers after
    /// letters as in `s10`, and else in the order of their first states.
    pub fn values(&self) -> &Names {
        &self.values
    }

    /// The [`values`](Self::values) as numbers, if all are.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.numbers.as_deref()
    }

    /// The position of the value of `state`, if it has one.
    #[inline]
    pub fn of(&self, state: StateId) -> Option<usize> {
        self.codes.get(state.index()).filter(|&&code| code != NONE).map(|&code| code as usize)
    }

    /// The value of `state`, if it has one.
    pub fn text_of(&self, state: StateId) -> Option<&str> {
        Some(&self.values[self.of(state)?])
    }

    /// The position of the value that is spelled `text`. Failing that, of the same number, or of the
    /// only value so spelled in another letter case.
    pub fn position(&self, text: &str) -> Option<usize> {
        position_of(self.values.iter(), text).or_else(|| {
            let wanted = finite(text)?;
            self.values.iter().position(|value| finite(value) == Some(wanted))
        })
    }
}

fn position_of<'a>(names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    names.clone().position(|known| known == name).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, known)| known.eq_ignore_ascii_case(name));
        let (first, _) = alike.next()?;
        alike.next().is_none().then_some(first)
    })
}

/// A variable whose values are still being read.
struct Column {
    name: String,
    values: Interner,
    codes: Vec<u32>,
}

impl Column {
    fn new(name: &str, states: usize) -> Self {
        Self { name: name.to_owned(), values: Interner::default(), codes: vec![NONE; states] }
    }

    /// An empty `text` is no value, and a whole number has one spelling.
    fn set(&mut self, state: usize, text: &str) -> Result<(), ReadError> {
        self.codes[state] = if text.is_empty() { NONE } else { self.values.id_respelled(text)? };
        Ok(())
    }

    fn finish(self) -> Variable {
        let texts = &self.values.names;
        let mut is_placed = vec![false; texts.len()];
        let is_first = |&code: &usize| !std::mem::replace(&mut is_placed[code], true);
        let codes = self.codes.iter().filter(|&&code| code != NONE).map(|&code| code as usize);
        let mut order = Vec::from_iter(codes.filter(is_first));
        let after_letters = |text: &str| finite(text.trim_start_matches(char::is_alphabetic));
        if let Some(keys) = texts.iter().map(after_letters).collect::<Option<Vec<f64>>>() {
            order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        }
        let mut places = vec![0; texts.len()];
        order.iter().enumerate().for_each(|(place, &code)| places[code] = place);
        let place = |&code: &u32| places.get(code as usize).copied().unwrap_or(usize::MAX);
        let values = order.iter().map(|&code| &texts[code]).collect();
        Variable::new(self.name, values, self.codes.iter().map(place))
    }
}

/// For each state, whether runs end in it or only stay there. Such a state needs no values.
fn ends(model: &Model) -> Vec<bool> {
    let table = model.table();
    let only_stays = |state| table.choices(state).flat_map(|it| it.next).all(|&next| next == state);
    Vec::from_iter(table.states().map(only_stays))
}
