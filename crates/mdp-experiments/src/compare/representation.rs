//! The kinds of features.

use std::fmt;

/// What a learner has beside its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Representation {
    /// Nothing.
    Table,
    /// The memberships of fragments, fitted to the steps to goals spread over the model.
    Fragments,
    /// The lowest eigenvectors of the state graph's normalized Laplacian.
    Laplacian,
    /// The low-rank successor representation of the random policy, at discount 0.95.
    Successor,
    /// The blocks of the coarsest homomorphism, with the actions that it matches.
    Quotient,
    /// A constant and uniform noise, drawn anew for each run: a control that knows nothing.
    Random,
}

impl Representation {
    /// Every representation.
    pub const ALL: [Self; 6] = [
        Self::Table,
        Self::Fragments,
        Self::Laplacian,
        Self::Successor,
        Self::Quotient,
        Self::Random,
    ];

    /// One word, as the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Fragments => "fragments",
            Self::Laplacian => "laplacian",
            Self::Successor => "successor",
            Self::Quotient => "quotient",
            Self::Random => "random",
        }
    }

    /// What it was told that the learner has to find out.
    pub(super) fn knowledge(self, is_goal_free: bool) -> &'static str {
        match self {
            Self::Table | Self::Random => "nothing",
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
