//! The choices that cannot be told from the best.

use crate::graph::Lists;
use crate::precise::SMALL;
use crate::problem::{Answer, Problem, larger};
use crate::residual::ROUND_UP;
use crate::rows::Rows as _;
use crate::tolerance::Tolerance;

/// In a model that is not small, gaps below this part of a look-ahead's terms always tie. Every
/// method can resolve that much, so the ties do not depend on which one ran.
const RESOLUTION: f64 = 1e-11;
/// But such a gap is at most this part of the tolerance, since a run may pay it many times.
const PART_OF_TOLERANCE: f64 = 1e-3;

/// For each state, the choices that may be optimal. No optimal choice is missing.
pub(crate) struct Ties {
    lists: Lists,
    /// Whether smaller errors might leave fewer ties.
    pub(crate) rest_on_errors: bool,
}

impl Ties {
    /// Also leaves the look-aheads in `answer`.
    pub(crate) fn new(problem: &Problem, answer: &mut Answer, tolerance: Tolerance) -> Self {
        let (size, bound) = (answer.size(), answer.bound());
        let Answer { values, errors, policy, look_aheads, .. } = answer;
        let look_aheads = look_aheads.get_or_insert_with(|| problem.look_aheads(values));
        let resolution = if values.len() > SMALL { RESOLUTION } else { 0.0 };
        let least_doubt = |terms: f64, value: f64| {
            (resolution * terms).min(PART_OF_TOLERANCE * tolerance.allowed(value)) / 2.0
        };
        // Each look-ahead is within its doubt of the truth. The doubt that holds for the whole
        // model is free, and settles most states. The rest get one at their own scale.
        let common = problem.discount * bound + least_doubt(f64::MAX, size);
        let any_doubt = |choice| common + problem.rounding(choice, size);

        let mut rest_on_errors = false;
        let mut lists = Lists::new();
        let mut rivals = Vec::new();
        for (state, &chosen) in policy.iter().enumerate() {
            rivals.clear();
            rivals.extend(problem.mdp.choices_of(state).map(|choice| (choice, any_doubt(choice))));
            keep_the_best(&mut rivals, look_aheads, chosen);
            if rivals.len() > 1 && values[state].is_finite() {
                rivals.retain(|&(choice, _)| look_aheads[choice].is_finite());
                let mut is_loose = false;
                for (choice, doubt) in &mut rivals {
                    let terms = problem.look_ahead_size(*choice, values);
                    let inherited =
                        problem.discount * problem.mean_size(*choice, errors) * ROUND_UP;
                    let proven = inherited + problem.rounding_of(*choice, terms);
                    *doubt = larger(proven, least_doubt(terms, values[state]));
                    is_loose |= *doubt == proven && inherited > 0.0;
                }
                keep_the_best(&mut rivals, look_aheads, chosen);
                rest_on_errors |= is_loose && rivals.len() > 1;
            }
            rivals.iter().for_each(|&(choice, _)| lists.push(choice as u32));
            lists.close();
        }
        Self { lists, rest_on_errors }
    }

    /// The choices of `state` that tie, ascending.
    pub(crate) fn of(&self, state: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.lists.of(state).iter().map(|&choice| choice as usize)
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
