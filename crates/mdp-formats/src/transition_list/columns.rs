//! The columns of each kind of table, and the headings that name them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    State,
    Action,
    NextState,
    Probability,
    Reward,
    Done,
    Escaped,
    Truncated,
}

use Column::{Action, Done, Escaped, NextState, Probability, Reward, State, Truncated};

pub(super) const COLUMNS: [Column; 8] =
    [State, Action, NextState, Probability, Reward, Done, Escaped, Truncated];

/// The names of the columns, in their order. The first five are usual, but a chain needs no action.
pub(super) const NAMES: [&str; COLUMNS.len()] = [
    "state",
    "action",
    "next_state",
    "probability",
    "reward",
    "done",
    "apostrophe_added",
    "truncated",
];
pub(super) const USUAL: usize = 5;

/// A column's name without its case and punctuation.
pub(crate) fn letters(name: &str) -> String {
    let kept = name.chars().filter(|c| !(c.is_whitespace() || "_-.#\"\u{feff}".contains(*c)));
    kept.collect::<String>().to_ascii_lowercase()
}

/// What a table holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    List,
    Log,
    Policy,
}

impl Kind {
    pub(super) fn required(self) -> &'static [Column] {
        match self {
            Self::List => &[State, NextState, Probability, Reward],
            Self::Log => &[State, Reward, NextState],
            Self::Policy => &[State, Action],
        }
    }

    pub(super) fn wanted(self) -> String {
        let columns = match self {
            Self::List => "state, action, next_state, probability and reward",
            Self::Log => "state, action, reward and next_state (or s, a, r and sp)",
            Self::Policy => "state, action and optionally probability",
        };
        format!(
            "the header must name the columns {columns}, with commas, tabs or semicolons between them"
        )
    }

    /// The column that `heading` may name, and its rank. Of several headings, the lowest rank counts.
    pub(super) fn column(self, heading: &str) -> Option<(Column, u8)> {
        use Kind::{List, Log, Policy};
        Some(match (self, letters(heading).as_str()) {
            (_, "state" | "idstatefrom") => (State, 0),
            (_, "action" | "idaction") => (Action, 0),
            (List | Log, "nextstate" | "idstateto") => (NextState, 0),
            (List | Policy, "probability") => (Probability, 0),
            (List | Log, "reward") => (Reward, 0),
            (List | Log, "apostropheadded") => (Escaped, 0),
            // In a log, `done` may include time-outs.
            (Log, "terminated" | "isterminated" | "terminations") => (Done, 0),
            (List | Log, "done") => (Done, 1),
            (List | Log, "terminated" | "terminal" | "terminals" | "isterminated") => (Done, 2),
            (List | Log, "isdone" | "isterminal" | "dones") => (Done, 2),
            (Log, "truncated" | "truncations" | "istruncated") => (Truncated, 0),
            (Log, "timelimittruncated" | "timeout" | "timeouts") => (Truncated, 1),
            (Log | Policy, "s" | "states") => (State, 1),
            (Log | Policy, "obs" | "observation" | "observations") => (State, 2),
            (Log | Policy, "a" | "actions") => (Action, 1),
            (Log, "r" | "rewards") => (Reward, 1),
            (Log, "sp" | "s'" | "nexts" | "snext" | "nextstates") => (NextState, 1),
            (Log, "nextobs" | "nextobservation" | "nextobservations") => (NextState, 2),
            (Policy, "p" | "prob" | "probabilities") => (Probability, 1),
            _ => return None,
        })
    }
}
