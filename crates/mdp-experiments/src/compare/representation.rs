//! The kinds of features.

use std::fmt;

use mdp_core::FeatureTable;
use mdp_report::is_terminal_command;

use super::CompareError;

/// The most features of one's own. Finding their rank takes the cube of their number.
const MAX_OWN_FEATURES: usize = 1024;
/// The most characters of a name, which must fit a legend.
const LONGEST_NAME: usize = 40;

/// What a learner has beside its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Representation {
    /// Nothing.
    Table,
    /// The memberships of fragments, fitted to the steps to goals spread over the model.
    Fragments,
    /// The lowest eigenvectors of the normalized Laplacian of the random walk.
    Laplacian,
    /// The low-rank successor representation of the random policy, at discount 0.95.
    Successor,
    /// The blocks of the coarsest homomorphism, with the actions that it matches.
    Quotient,
    /// A constant and uniform noise, drawn anew for each run: a control that knows nothing.
    Random,
    /// A single feature that is 1 everywhere: a control that knows nothing.
    Constant,
}

impl Representation {
    /// Every representation.
    pub const ALL: [Self; 7] = [
        Self::Table,
        Self::Fragments,
        Self::Laplacian,
        Self::Successor,
        Self::Quotient,
        Self::Constant,
        Self::Random,
    ];

    /// Those that know nothing, and that every comparison runs.
    pub(crate) const CONTROLS: [Self; 2] = [Self::Constant, Self::Random];

    /// One word, as the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Fragments => "fragments",
            Self::Laplacian => "laplacian",
            Self::Successor => "successor",
            Self::Quotient => "quotient",
            Self::Random => "random",
            Self::Constant => "constant",
        }
    }

    /// What it was told that the learner has to find out.
    pub(super) fn knowledge(self, is_goal_free: bool) -> &'static str {
        match self {
            Self::Table | Self::Constant | Self::Random => "nothing",
            Self::Quotient => "transitions, rewards and the goal",
            _ if is_goal_free => "transitions, but not the goal",
            _ => "transitions and where episodes end",
        }
    }
}

impl fmt::Display for Representation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Features to put through a comparison.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FeatureSet {
    /// The comparison builds them from the model.
    Built(Representation),
    /// The caller's.
    Own {
        /// What the results call them.
        name: String,
        /// A row for each state of the model. Their common scale does not matter.
        table: FeatureTable,
    },
}

impl FeatureSet {
    /// Up to 1,024 features of your own, with a row of `table` for each state.
    pub fn own(name: impl Into<String>, table: FeatureTable) -> Self {
        Self::Own { name: name.into(), table }
    }

    /// What the results call them.
    pub fn name(&self) -> &str {
        match self {
            Self::Built(kind) => kind.name(),
            Self::Own { name, .. } => name,
        }
    }

    /// Checks them for a model of so many `states`, where they come after the `earlier` ones.
    pub(super) fn check(&self, states: usize, earlier: &[Self]) -> Result<(), CompareError> {
        let Self::Own { name, table } = self else { return Ok(()) };
        let refuse = |cause| Err(CompareError::Name { name: name.clone(), cause });
        if let Some(cause) = fault_of_name(name) {
            return refuse(cause);
        }
        let is_built_in = Representation::ALL.iter().any(|it| it.name().eq_ignore_ascii_case(name));
        if is_built_in || earlier.iter().any(|other| other.name() == name) {
            return refuse("other features have that name");
        }
        CompareError::check_count("rows of features", table.state_count(), [states, states])?;
        CompareError::check_count("features of your own", table.dimension(), [1, MAX_OWN_FEATURES])
    }
}

/// Why `name` cannot head a row, if it cannot.
pub(super) fn fault_of_name(name: &str) -> Option<&'static str> {
    if name.trim().is_empty() || name.chars().count() > LONGEST_NAME {
        Some("a name has 1 to 40 characters")
    } else if name.contains(is_terminal_command) {
        Some("it holds a control character")
    } else {
        None
    }
}

impl From<Representation> for FeatureSet {
    fn from(kind: Representation) -> Self {
        Self::Built(kind)
    }
}
