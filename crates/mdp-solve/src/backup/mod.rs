//! One step for all states in plain doubles, from the layout that is quickest to read.

mod packed;

use mdp_model::parallel;
pub(crate) use packed::LANES;
use packed::Packed;

use crate::fast::{Afterstates, Equations};
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Another layout costs several steps to set up, so a shorter horizon does without.
const STEPS_THAT_REPAY: u32 = 12;
/// With fewer outcomes a choice, finding its afterstate costs as much as its mean.
const LONG: usize = 3;
/// From this many outcomes a choice, the model's own rows are as quick to read as packed ones.
const VERY_LONG: usize = 24;
/// A thread takes about so many transitions at a time, which is worth handing over.
const TRANSITIONS_IN_A_PIECE: usize = 1 << 18;

pub(crate) struct Backup<'a> {
    problem: &'a Problem<'a>,
    layout: Layout,
}

enum Layout {
    Rows,
    Afterstates(Afterstates),
    Packed(Packed),
}

impl<'a> Backup<'a> {
    /// A backup for about so many `steps`.
    pub(crate) fn new(problem: &'a Problem<'a>, steps: u32) -> Self {
        let layout = if steps < STEPS_THAT_REPAY { None } else { quicker_layout(problem) };
        Self { problem, layout: layout.unwrap_or(Layout::Rows) }
    }

    /// The length of the vectors of values. Places past the last state hold 0.
    pub(crate) fn padded_length(&self) -> usize {
        self.problem.state_count().next_multiple_of(LANES)
    }

    /// The look-ahead of `choice`, to the bit as [`Self::apply`] finds it.
    pub(crate) fn look_ahead(&self, choice: usize, values: &[f64]) -> f64 {
        match self.layout {
            Layout::Packed(_) => Packed::look_ahead(self.problem, choice, values),
            Layout::Rows | Layout::Afterstates(_) => self.problem.look_ahead(choice, values),
        }
    }

    /// Sets `new` to max (r + γ P `old`).
    pub(crate) fn apply(&mut self, old: &[f64], new: &mut [f64]) {
        let problem = self.problem;
        if let Layout::Afterstates(afterstates) = &mut self.layout {
            afterstates.find_means(problem.mdp.rows(), problem.discount, old);
        }
        let fill = |first: usize, new: &mut [f64]| match &self.layout {
            Layout::Packed(packed) => packed.apply(problem.discount, first, old, new),
            Layout::Rows => best_of_each(problem, first, old, new, |c| problem.look_ahead(c, old)),
            Layout::Afterstates(afterstates) => {
                best_of_each(problem, first, old, new, |c| {
                    problem.rewards[c] + afterstates.mean(c)
                });
            }
        };
        let pieces = problem.mdp.transition_count() / TRANSITIONS_IN_A_PIECE;
        if pieces < 2 || parallel::threads() == 1 {
            return fill(0, new);
        }
        let length = new.len().div_ceil(pieces).next_multiple_of(LANES);
        let pieces = new.chunks_mut(length).enumerate();
        parallel::for_each(pieces, |(number, piece)| fill(number * length, piece));
    }
}

fn quicker_layout(problem: &Problem) -> Option<Layout> {
    let (mdp, rows) = (problem.mdp, problem.mdp.rows());
    if mdp.transition_count() >= LONG * mdp.choice_count().max(1) {
        let states = &Vec::from_iter(0..mdp.state_count() as u32);
        let equations =
            Equations { rows, rewards: &problem.rewards, discount: problem.discount, states };
        let afterstates = Afterstates::new(equations, mdp.choice_count());
        if let Some(afterstates) = afterstates.filter(|found| found.are_exact(rows)) {
            return Some(Layout::Afterstates(afterstates));
        }
    }
    if mdp.transition_count() >= VERY_LONG * mdp.choice_count() {
        return None;
    }
    Packed::new(problem).map(Layout::Packed)
}

/// Gives the states from `first` on their best `look_ahead`. Terminal ones keep their `old` values.
#[inline(always)]
fn best_of_each(
    problem: &Problem,
    first: usize,
    old: &[f64],
    new: &mut [f64],
    look_ahead: impl Fn(usize) -> f64,
) {
    for (state, value) in (first..problem.state_count()).zip(new) {
        let choices = problem.mdp.choices_of(state);
        *value = if choices.is_empty() { old[state] } else { f64::NEG_INFINITY };
        for choice in choices {
            *value = larger(*value, look_ahead(choice));
        }
    }
}
