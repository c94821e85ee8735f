//! The multi-time model of an option.

use mdp_core::hierarchy::TaskId;
use mdp_core::{CompressedRows, StateId};

/// What a column of a model's rows stands for. Exits come first, one for each state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Columns {
    pub(super) states: u32,
}

impl Columns {
    /// The mass lost to the discount: 1 minus the sum of the exits. It is solved for,
    /// since subtraction would leave only rounding.
    pub(super) fn lost_mass(self) -> u32 {
        self.states
    }

    /// The reward of the task `judge`, or else the model's own.
    pub(super) fn reward(self, judge: Option<TaskId>) -> u32 {
        self.states + 1 + judge.map_or(0, |task| task.index() as u32 + 1)
    }
}

/// For each state, `(column, number)` pairs by ascending column.
pub(super) type Rows = CompressedRows<(u32, f64)>;

/// The number in the row of `state` and this `column`, or 0 if none is stored.
pub(super) fn entry(rows: &Rows, state: StateId, column: u32) -> f64 {
    let row = rows.get(state.index()).unwrap_or_default();
    row.binary_search_by_key(&column, |entry| entry.0).map_or(0.0, |at| row[at].1)
}

/// Where an option ends and what it pays on the way, both discounted (equations 5 and 6).
///
/// β is read after each call, and a call is discounted once, so with m the child's model:
///
/// - M(s, s′) = Σₓ m(s, x) \[β(x) δ(x, s′) + (1 − β(x)) M(x, s′)\]
/// - R(s) = r(s) + Σₓ m(s, x) (1 − β(x)) R(x)
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct OptionModel {
    pub(super) discount: f64,
    pub(super) columns: Columns,
    pub(super) scope: Vec<bool>,
    /// The task and its ancestors, each with the column of its reward.
    pub(super) judges: Vec<(TaskId, u32)>,
    /// Exits are kept as M / γ, which a primitive's probabilities are too.
    pub(super) totals: Rows,
    /// The part of each total that comes from the first call.
    pub(super) first_calls: Rows,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(OptionModel {
    discount: f64,
    columns: Columns,
    scope: Vec<bool>,
    judges: Vec<(TaskId, u32)>,
    totals: Rows,
    first_calls: Rows,
});

#[cfg(feature = "serde")]
impl OptionModel {
    fn is_sound(&self) -> bool {
        let states = self.columns.states as usize;
        let is_table = |rows: &Rows| {
            rows.len() == states
                && rows.iter().all(|row| row.is_sorted_by(|a, b| a.0 < b.0))
                && rows.entries().iter().all(|entry| entry.1.is_finite())
        };
        (0.0..=1.0).contains(&self.discount)
            && self.scope.len() == states
            && is_table(&self.totals)
            && is_table(&self.first_calls)
            && self.judges.iter().all(|&(_, column)| column > self.columns.lost_mass())
    }
}

impl OptionModel {
    /// Whether the option can start in `state`, or come to it by its policy without ending.
    pub fn covers(&self, state: StateId) -> bool {
        self.scope.get(state.index()) == Some(&true)
    }

    /// M(s, ·): each state in which the option can end, ascending, with the sum over durations k of
    /// γᵏ times the chance of ending there after k steps. Empty where it does not cover `state`.
    pub fn exits(&self, state: StateId) -> impl Iterator<Item = (StateId, f64)> {
        self.arrivals(state).map(|(exit, weight)| (exit, self.discount * weight))
    }

    /// The sum of the [`exits`](Self::exits), which is the mean of γ to the power of the duration.
    pub fn mass(&self, state: StateId) -> Option<f64> {
        self.covers(state).then(|| self.exits(state).fold(0.0, |sum, exit| sum + exit.1))
    }

    /// The mean discounted total of the model's rewards, until the option ends.
    pub fn reward(&self, state: StateId) -> Option<f64> {
        self.covers(state).then(|| entry(&self.totals, state, self.columns.reward(None)))
    }

    /// Like [`reward`](Self::reward), with the rewards of `judge`, which is this task or an
    /// ancestor. Pseudo-rewards are not among them.
    pub fn reward_for(&self, judge: TaskId, state: StateId) -> Option<f64> {
        let column = self.column_of(judge).filter(|_| self.covers(state))?;
        Some(entry(&self.totals, state, column))
    }

    pub(super) fn column_of(&self, judge: TaskId) -> Option<u32> {
        self.judges.iter().find(|known| known.0 == judge).map(|known| known.1)
    }

    /// M(s, ·) / γ.
    pub(super) fn arrivals(&self, state: StateId) -> impl Iterator<Item = (StateId, f64)> {
        let row = self.totals.get(state.index()).unwrap_or_default();
        let exits = row.iter().take_while(|entry| entry.0 < self.columns.states);
        exits.map(|&(exit, weight)| (StateId(exit), weight))
    }
}
