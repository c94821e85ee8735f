//! A model laid out so that neighbouring states take their step together, on vector instructions.
//!
//! This is the sliced ELLPACK format of sparse matrices. Next states are stored as distances, so a
//! group that moves like the one before it, as most do in a grid or a queue, shares its columns.

use std::array::from_fn;
use std::ops::Range;

use mdp_model::simd::vectorized;

use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// The states in a group. Eight doubles fill two 256-bit registers, whose sums do not wait for each other.
pub(crate) const LANES: usize = 8;
/// Where neighbours differ so much that the padding would take this many times the room, rows are quicker.
const MOST_PADDING: usize = 3;

/// One outcome of one choice of each state of a group. A state that lacks it has probability 0.
#[derive(Clone, Copy, PartialEq)]
struct Column {
    probabilities: [f64; LANES],
    /// From the first state of the group to each next state, with wrapping.
    distances: [u32; LANES],
    /// Whether the next states are neighbours in order, so that one load fetches their values.
    is_contiguous: bool,
    ends_a_choice: bool,
}

#[derive(Clone, Default)]
struct Group {
    columns: Range<usize>,
    rewards: Range<usize>,
}

pub(super) struct Packed {
    groups: Vec<Group>,
    columns: Vec<Column>,
    /// For each choice of a group. A state that lacks it has −∞.
    rewards: Vec<[f64; LANES]>,
    /// The terminal states, and the places past the last state, ascending.
    fixed: Vec<usize>,
}

impl Packed {
    /// `None` if neighbouring states differ too much in their numbers of choices and outcomes.
    pub(super) fn new(problem: &Problem) -> Option<Self> {
        let mdp = problem.mdp;
        let padding = mdp.state_count()..mdp.state_count().next_multiple_of(LANES);
        let fixed = problem.terminals().map(|state| state as usize).chain(padding).collect();
        let mut packed =
            Self { groups: Vec::new(), columns: Vec::new(), rewards: Vec::new(), fixed };
        let mut room = MOST_PADDING * (mdp.transition_count() + mdp.state_count()) / LANES + LANES;
        let mut last = Group::default();
        for first in (0..mdp.state_count()).step_by(LANES) {
            let (columns, rewards) = (packed.columns.len(), packed.rewards.len());
            packed.push_group(problem, first);
            room = room.checked_sub(packed.columns.len() - columns)?;
            last.columns = unless_repeated(&mut packed.columns, columns, last.columns);
            last.rewards = unless_repeated(&mut packed.rewards, rewards, last.rewards);
            packed.groups.push(last.clone());
        }
        Some(packed)
    }

    fn push_group(&mut self, problem: &Problem, first: usize) {
        let (rows, count) = (problem.mdp.rows(), problem.state_count());
        let acts =
            |&lane: &usize| first + lane < count && !rows.choices_of(first + lane).is_empty();
        let Some(live) = (0..LANES).find(acts) else { return };
        // A lane with no choices mimics a neighbour, which keeps the group regular. Its result is dropped.
        let sources: [usize; LANES] = from_fn(|lane| if acts(&lane) { lane } else { live });
        let choices = sources.map(|lane| rows.choices_of(first + lane));
        let unused = Column {
            probabilities: [0.0; LANES],
            distances: from_fn(|lane| lane as u32),
            is_contiguous: false,
            ends_a_choice: false,
        };
        for place in 0..choices.iter().map(Range::len).fold(0, usize::max) {
            let start = self.columns.len();
            let mut rewards = [f64::NEG_INFINITY; LANES];
            for (lane, own) in choices.iter().enumerate() {
                let Some(choice) = own.clone().nth(place) else { continue };
                rewards[lane] = problem.rewards[choice];
                let end = start + rows.outcomes_of(choice).len();
                self.columns.resize(self.columns.len().max(end), unused);
                for (column, step) in self.columns[start..].iter_mut().zip(rows.steps_of(choice)) {
                    let next = (step.0 + lane).saturating_sub(sources[lane]).min(count - 1);
                    column.distances[lane] = next.wrapping_sub(first) as u32;
                    column.probabilities[lane] = step.1;
                }
            }
            self.rewards.push(rewards);
            let last = self.columns.len() - 1;
            self.columns[last].ends_a_choice = true;
            for column in &mut self.columns[start..] {
                let in_order = from_fn(|lane| column.distances[0].wrapping_add(lane as u32));
                column.is_contiguous = column.distances == in_order;
            }
        }
    }

    /// Fills `new` with max (r + γ P `old`), for whole groups from the state `first` on.
    pub(super) fn apply(&self, discount: f64, first: usize, old: &[f64], new: &mut [f64]) {
        let groups = self.groups[first / LANES..].iter().zip(new.as_chunks_mut::<LANES>().0);
        vectorized(
            #[inline(always)]
            || {
                for ((group, new), first) in groups.zip((first as u32..).step_by(LANES)) {
                    *new = self.best(group, first, discount, old);
                }
            },
        );
        let place = |state: usize| self.fixed.partition_point(|&fixed| fixed < state);
        for &state in &self.fixed[place(first)..place(first + new.len())] {
            new[state - first] = old[state];
        }
    }

    #[inline(always)]
    fn best(&self, group: &Group, first: u32, discount: f64, old: &[f64]) -> [f64; LANES] {
        let mut best = [f64::NEG_INFINITY; LANES];
        let mut sums = [0.0; LANES];
        let mut choice = group.rewards.start;
        for column in &self.columns[group.columns.clone()] {
            let next = |lane: usize| first.wrapping_add(column.distances[lane]) as usize;
            let mut values = [0.0; LANES];
            if column.is_contiguous {
                values.copy_from_slice(&old[next(0)..][..LANES]);
            } else {
                for (lane, value) in values.iter_mut().enumerate() {
                    *value = old[next(lane)];
                }
            }
            for lane in 0..LANES {
                sums[lane] += column.probabilities[lane] * values[lane];
            }
            if column.ends_a_choice {
                let rewards = &self.rewards[choice];
                for lane in 0..LANES {
                    best[lane] = larger(best[lane], rewards[lane] + discount * sums[lane]);
                }
                sums = [0.0; LANES];
                choice += 1;
            }
        }
        best
    }

    /// The look-ahead of one `choice`, summed in the same order.
    pub(super) fn look_ahead(problem: &Problem, choice: usize, values: &[f64]) -> f64 {
        let steps = problem.mdp.steps_of(choice);
        let mean = steps.fold(0.0, |sum, (next, probability)| sum + probability * values[next]);
        problem.rewards[choice] + problem.discount * mean
    }
}

/// The place of the entries from `start` on. If they repeat those at `earlier`, they are dropped for them.
fn unless_repeated<T: PartialEq>(
    entries: &mut Vec<T>,
    start: usize,
    earlier: Range<usize>,
) -> Range<usize> {
    if entries[start..] != entries[earlier.clone()] {
        return start..entries.len();
    }
    entries.truncate(start);
    earlier
}
