//! The choices that cannot be told from the best.

use crate::graph::Lists;
use crate::problem::{Answer, Problem, larger};
use crate::residual::ROUND_UP;
use crate::rows::Rows as _;

/// For each state, the choices that may be optimal. No optimal choice is missing.
pub(crate) struct Ties(Lists);

impl Ties {
    /// Also leaves the look-aheads in `answer`.
    pub(crate) fn new(problem: &Problem, answer: &mut Answer) -> Self {
        let (size, bound) = (answer.size(), answer.bound());
        let Answer { values, errors, policy, look_aheads, .. } = answer;
        let look_aheads = look_aheads.get_or_insert_with(|| problem.look_aheads(values));
        // Each look-ahead is within its doubt of the truth. The doubt that holds for the whole
        // model is free, and settles most states. The rest get one at their own scale.
        let any_doubt = |choice| problem.discount * bound + problem.rounding(choice, size);
        let own_doubt = |choice| {
            problem.discount * problem.mean_size(choice, errors) * ROUND_UP
                + problem.own_rounding(choice, values, 0.0)
        };

        let mut lists = Lists::new();
        let mut rivals = Vec::new();
        for (state, &chosen) in policy.iter().enumerate() {
            rivals.clear();
            rivals.extend(problem.mdp.choices_of(state).map(|choice| (choice, any_doubt(choice))));
            keep_the_best(&mut rivals, look_aheads, chosen);
            if rivals.len() > 1 && values[state].is_finite() {
                rivals.retain(|&(choice, _)| look_aheads[choice].is_finite());
                rivals.iter_mut().for_each(|(choice, doubt)| *doubt = own_doubt(*choice));
                keep_the_best(&mut rivals, look_aheads, chosen);
            }
            rivals.iter().for_each(|&(choice, _)| lists.push(choice as u32));
            lists.close();
        }
        Self(lists)
    }

    /// The choices of `state` that tie, ascending.
    pub(crate) fn of(&self, state: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.0.of(state).iter().map(|&choice| choice as usize)
    }
}

/// Drops each `(choice, doubt)` that is surely worse than another, unless it is the `chosen` one.
#[inline]
fn keep_the_best(rivals: &mut Vec<(usize, f64)>, look_aheads: &[f64], chosen: u32) {
    let at_least = rivals.iter().map(|&(choice, doubt)| look_aheads[choice] - doubt);
    let best = at_least.fold(f64::NEG_INFINITY, larger);
    rivals.retain(|&(choice, doubt)| {
        look_aheads[choice] + doubt >= best || choice == chosen as usize
    });
}
