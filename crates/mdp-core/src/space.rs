//! States made of named variables.

use crate::{Partition, StateId};

/// Why variables do not form a state space, or are not of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SpaceError {
    #[error("the variable {0:?} needs at least one value")]
    NoValues(String),
    #[error("two variables are called {0:?}")]
    Repeated(String),
    #[error("a state space holds fewer than 2³² states")]
    TooLarge,
    #[error("there is no variable {name:?}; choose from {known}")]
    Unknown { name: String, known: String },
}

/// A factored state space: every combination of the values of some named variables.
///
/// States are numbered like digits, so the last variable changes fastest. A model may have further
/// states after these, such as a terminal one.
///
/// ```
/// use mdp_core::{StateId, StateSpace};
///
/// let space = StateSpace::new([("row", 3), ("column", 4)])?;
/// assert_eq!(space.state(&[2, 1]), Some(StateId(9)));
/// assert_eq!(space.variable("row")?.of(StateId(9)), 2);
/// assert_eq!(space.project(["column"])?.block_count(), 4);
/// # Ok::<(), mdp_core::SpaceError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateSpace {
    variables: Vec<(String, Variable)>,
    state_count: u32,
}

/// Reads one variable of a [`StateSpace`] from a state's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    size: u32,
    stride: u32,
}

impl Variable {
    /// The number of values.
    pub fn size(self) -> usize {
        self.size as usize
    }

    /// The value in `state`. It means nothing for a state past the end of the space.
    #[inline]
    pub fn of(self, state: StateId) -> usize {
        (state.0 / self.stride % self.size) as usize
    }
}

impl StateSpace {
    /// Takes each variable's name and number of values.
    ///
    /// # Errors
    /// On a variable without values, a repeated name, or too many states.
    pub fn new(
        variables: impl IntoIterator<Item = (impl Into<String>, usize)>,
    ) -> Result<Self, SpaceError> {
        let mut space = Self { variables: Vec::new(), state_count: 1 };
        for (name, size) in variables {
            let name = name.into();
            if size == 0 {
                return Err(SpaceError::NoValues(name));
            }
            if space.variable(&name).is_ok() {
                return Err(SpaceError::Repeated(name));
            }
            let size = u32::try_from(size).map_err(|_| SpaceError::TooLarge)?;
            space.state_count = space.state_count.checked_mul(size).ok_or(SpaceError::TooLarge)?;
            space.variables.iter_mut().for_each(|(_, earlier)| earlier.stride *= size);
            space.variables.push((name, Variable { size, stride: 1 }));
        }
        Ok(space)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.state_count as usize
    }

    /// The variables with their names, in order.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = (&str, Variable)> + Clone {
        self.variables.iter().map(|(name, variable)| (name.as_str(), *variable))
    }

    /// The variable called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn variable(&self, name: &str) -> Result<Variable, SpaceError> {
        let found = self.variables().find(|&(known, _)| known == name);
        found.map(|(_, variable)| variable).ok_or_else(|| SpaceError::Unknown {
            name: name.to_owned(),
            known: self.variables().map(|(known, _)| known).collect::<Vec<_>>().join(", "),
        })
    }

    /// The state with these `values`, if there is one in range for each variable.
    pub fn state(&self, values: &[usize]) -> Option<StateId> {
        let digits = self.variables().zip(values).map(|((_, variable), &value)| {
            (value < variable.size()).then(|| value as u32 * variable.stride)
        });
        digits.sum::<Option<u32>>().filter(|_| values.len() == self.variables.len()).map(StateId)
    }

    /// The value of each variable in `state`, if it is of this space.
    pub fn values(&self, state: StateId) -> Option<Vec<usize>> {
        let values = self.variables().map(|(_, variable)| variable.of(state));
        (state.0 < self.state_count).then(|| values.collect())
    }

    /// Groups the states that agree on the named variables. Blocks are numbered like the states of
    /// a space with those variables alone, in this space's order.
    ///
    /// # Errors
    /// On an unknown name.
    pub fn project(
        &self,
        names: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Partition, SpaceError> {
        let kept = names.into_iter().map(|name| self.variable(name.as_ref()));
        let mut kept = kept.collect::<Result<Vec<_>, _>>()?;
        // A variable that counted twice would give states that differ the same label.
        kept.sort_unstable_by_key(|variable| (variable.stride, variable.size));
        kept.dedup();
        let label = |state| {
            let digits = kept.iter().map(|kept| kept.of(StateId(state)) * kept.stride as usize);
            digits.sum::<usize>()
        };
        Ok(Partition::from_labels((0..self.state_count).map(label)))
    }
}
