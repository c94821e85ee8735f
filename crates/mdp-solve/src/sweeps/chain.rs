//! The transitions of one policy, laid out so that several states are updated together.

use mdp_model::CompressedRows;

use super::{BATCH, prefetch};
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// The states that are updated together. Four doubles fill a 256-bit vector register.
const LANES: usize = 4;

/// One outcome of each of several states. A state with fewer outcomes has probability 0 here.
#[derive(Clone, Copy, Default)]
struct Column {
    next: [u32; LANES],
    probabilities: [f64; LANES],
}

/// Each state has room for its longest choice, so that a change of policy copies only what changed.
pub(super) struct Chain {
    policy: Vec<usize>,
    rewards: Vec<[f64; LANES]>,
    /// A row for each group of `LANES` states.
    columns: CompressedRows<Column>,
}

impl Chain {
    pub(super) fn new(problem: &Problem) -> Self {
        let mdp = problem.mdp;
        let count = problem.state_count();
        let longest_choice = |first: usize| {
            let last = count.min(first + LANES) - 1;
            let choices = mdp.choices_of(first).start..=mdp.choices_of(last).end;
            let ends = &mdp.sparse_rows().first_outcome[choices];
            ends.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0) as usize
        };
        let lengths = Vec::from_iter((0..count).step_by(LANES).map(longest_choice));
        let mut columns = CompressedRows::with_capacity(lengths.len(), lengths.iter().sum());
        for &length in &lengths {
            columns.push_row(std::iter::repeat_n(Column::default(), length));
        }
        Self {
            policy: vec![usize::MAX; count],
            rewards: vec![[0.0; LANES]; lengths.len()],
            columns,
        }
    }

    pub(super) fn follow(&mut self, problem: &Problem, policy: &[usize]) {
        let mdp = problem.mdp;
        let changed: Vec<usize> =
            (0..policy.len()).filter(|&s| policy[s] != self.policy[s]).collect();
        self.policy.copy_from_slice(policy);
        let mut outcomes = Vec::with_capacity(BATCH);
        for states in changed.chunks(BATCH) {
            outcomes.clear();
            outcomes.extend(states.iter().map(|&state| mdp.outcomes_of(policy[state])));
            prefetch(mdp, &outcomes);
            for &state in states {
                let group = state / LANES;
                let lane = state % LANES;
                self.rewards[group][lane] = problem.rewards[policy[state]];
                let mut steps = mdp.steps_of(policy[state]);
                for column in self.columns.row_mut(group) {
                    let (next, probability) = steps.next().unwrap_or((state, 0.0));
                    (column.next[lane], column.probabilities[lane]) = (next as u32, probability);
                }
            }
        }
    }

    /// `result` becomes r + γ P `values`.
    pub(super) fn step(&self, discount: f64, values: &[f64], result: &mut [f64]) {
        let look_aheads = |group: usize| -> [f64; LANES] {
            let mut sums = [0.0; LANES];
            for column in self.columns.row(group) {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    *sum += column.probabilities[lane] * values[column.next[lane] as usize];
                }
            }
            std::array::from_fn(|lane| self.rewards[group][lane] + discount * sums[lane])
        };
        let (groups, rest) = result.as_chunks_mut();
        groups.iter_mut().enumerate().for_each(|(group, result)| *result = look_aheads(group));
        if !rest.is_empty() {
            rest.copy_from_slice(&look_aheads(groups.len())[..rest.len()]);
        }
    }
}
