//! Evaluation of a policy that mixes quickly, in a discounted component that is never left.
//!
//! There the error soon becomes the same in every state. The span of the residuals shows when, and
//! one shift then removes it, however near 1 the discount is (MacQueen, 1966).

use mdp_model::CompressedRows;
use mdp_model::observe::Stopped;

use crate::fast::Equations;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::rows::{BATCH, RowIndexing as _};

/// The states that are updated together. Four doubles fill a 256-bit vector register.
const LANES: usize = 4;
/// With fewer outcomes a choice, a policy seldom mixes quickly, and other evaluations are cheap.
const LEAST_OUTCOMES: f64 = 2.5;
/// If so many sweeps do not halve the span, an evaluation in the policy's order is quicker.
const SWEEPS_TO_HALVE: usize = 3;

/// One outcome of each of several states. A state with fewer outcomes has probability 0 here.
#[derive(Clone, Copy, Default)]
struct Column {
    next: [u32; LANES],
    probabilities: [f64; LANES],
}

/// A copy of the policy's transitions. Each state has room for its longest choice, so that a change
/// of policy copies only what changed.
pub(super) struct Jacobi<'a> {
    equations: Equations<'a>,
    /// Ascending. The other fields follow this order.
    states: Vec<u32>,
    policy: Vec<u32>,
    rewards: Vec<[f64; LANES]>,
    /// A row for each group of `LANES` states.
    columns: CompressedRows<Column>,
    look_aheads: Vec<[f64; LANES]>,
}

impl<'a> Jacobi<'a> {
    /// `None` if the method does not suit the `equations`.
    pub(super) fn new(equations: Equations<'a>, is_known: &[bool], outcomes: f64) -> Option<Self> {
        let rows = equations.rows;
        if equations.discount == 1.0 || outcomes < LEAST_OUTCOMES {
            return None;
        }
        let leaves = |state| rows.next_of_state(state).iter().any(|next| is_known[next.index()]);
        if equations.states.len() < is_known.len() && equations.members().any(leaves) {
            return None;
        }
        let states: Vec<u32> =
            (0..).zip(is_known).filter(|s| !s.1).map(|(state, _)| state).collect();
        let longest_choice = |&state: &u32| {
            let choices = rows.choices_of(state as usize);
            let ends = &rows.first_outcome[choices.start..=choices.end];
            ends.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0) as usize
        };
        let longest = |group: &[u32]| group.iter().map(longest_choice).max().unwrap_or(0);
        let lengths: Vec<usize> = states.chunks(LANES).map(longest).collect();
        let mut columns = CompressedRows::with_capacity(lengths.len(), lengths.iter().sum());
        // Lanes past the last state must read a finite value too.
        let unused = Column { next: [states[0]; LANES], ..Column::default() };
        for &length in &lengths {
            columns.push_row(std::iter::repeat_n(unused, length));
        }
        let rewards = vec![[0.0; LANES]; lengths.len()];
        let policy = vec![NONE; states.len()];
        Some(Self { equations, states, policy, look_aheads: rewards.clone(), rewards, columns })
    }

    /// The states in the order of the model, which is the quickest to read.
    pub(super) fn states(&self) -> &[u32] {
        &self.states
    }

    /// The look-ahead of each of those states' choices, after an evaluation.
    pub(super) fn look_aheads(&self) -> &[f64] {
        self.look_aheads.as_flattened()
    }

    /// Brings the residuals of `policy` down to `accuracy`. False if that would take long.
    pub(super) fn evaluate(
        &mut self,
        policy: &[u32],
        accuracy: f64,
        values: &mut [f64],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        self.follow(policy);
        let discount = self.equations.discount;
        let mut earlier = f64::INFINITY;
        // Among many states a few are always slow to start, so the first stall is let pass.
        let mut may_stall = true;
        for sweep in 0.. {
            let (low, high) = self.step(values);
            meter.count(self.states.len())?;
            let middle = low / 2.0 + high / 2.0;
            let shift = middle / (1.0 - discount);
            let residual = high - middle;
            let rounding = 4.0 * f64::EPSILON * (values[self.states[0] as usize] + shift).abs();
            let look_aheads = self.look_aheads.as_flattened_mut();
            if residual <= larger(accuracy, rounding) {
                self.states.iter().for_each(|&state| values[state as usize] += shift);
                look_aheads.iter_mut().for_each(|look_ahead| *look_ahead += discount * shift);
                return Ok(shift.is_finite());
            }
            self.states
                .iter()
                .zip(look_aheads)
                .for_each(|(&state, new)| values[state as usize] = *new);
            if sweep % SWEEPS_TO_HALVE == 0 {
                let has_stalled = residual > earlier / 2.0;
                if !residual.is_finite() || has_stalled && !may_stall {
                    break;
                }
                may_stall &= !has_stalled;
                earlier = residual;
            }
        }
        Ok(false)
    }

    fn follow(&mut self, policy: &[u32]) {
        let Equations { rows, rewards, .. } = self.equations;
        let choice_at = |place: usize| policy[self.states[place] as usize];
        let changed: Vec<usize> = (0..self.states.len())
            .filter(|&place| choice_at(place) != self.policy[place])
            .collect();
        let mut outcomes = Vec::with_capacity(BATCH);
        for places in changed.chunks(BATCH) {
            outcomes.clear();
            outcomes.extend(places.iter().map(|&at| rows.outcomes_of(choice_at(at) as usize)));
            rows.prefetch(&outcomes);
            for &place in places {
                let group = place / LANES;
                let lane = place % LANES;
                self.policy[place] = choice_at(place);
                self.rewards[group][lane] = rewards[choice_at(place) as usize];
                let mut steps = rows.steps_of(choice_at(place) as usize);
                for column in self.columns.row_mut(group) {
                    let (next, probability) =
                        steps.next().unwrap_or((self.states[0] as usize, 0.0));
                    (column.next[lane], column.probabilities[lane]) = (next as u32, probability);
                }
            }
        }
    }

    /// Finds r + γ P V for all states. Returns the least and the most by which that exceeds V.
    fn step(&mut self, values: &[f64]) -> (f64, f64) {
        let discount = self.equations.discount;
        let groups = self.columns.iter().zip(&self.rewards);
        for ((columns, rewards), look_aheads) in groups.zip(&mut self.look_aheads) {
            let mut sums = [0.0; LANES];
            for column in columns {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    *sum += column.probabilities[lane] * values[column.next[lane] as usize];
                }
            }
            *look_aheads = std::array::from_fn(|lane| rewards[lane] + discount * sums[lane]);
        }
        let mut fall = -f64::MAX;
        let mut rise = -f64::MAX;
        for (&state, &new) in self.states.iter().zip(self.look_aheads.as_flattened()) {
            let old = values[state as usize];
            fall = larger(fall, old - new);
            rise = larger(rise, new - old);
        }
        (-fall, rise)
    }
}
