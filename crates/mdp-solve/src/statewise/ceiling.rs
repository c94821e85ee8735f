//! States whose value is as high as any can be.
//!
//! Where only the outcome pays, a whole region can be sure of the best one. Every action ties there,
//! and some dawdle for 10¹⁰⁰ steps, over which no error could be added up. But the best outcome is
//! itself an upper bound, so such a state needs only one quick choice to earn its value.

use crate::fast::Equations;
use crate::graph::ChoiceGraph;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// A value is at the ceiling if it falls short by no more than this part of it.
const NEAR: f64 = 1e-11;

/// A total that no run exceeds, if choices gain only by their chance of ending the run.
pub(super) fn ceiling(problem: &Problem) -> Option<f64> {
    let mdp = problem.mdp;
    if problem.discount < 1.0 || !problem.may_rest() && problem.sign > 0.0 {
        return None;
    }
    let is_an_end = |state: usize| {
        mdp.is_sink(state) && mdp.choices_of(state).all(|choice| problem.never_pays(choice))
    };
    let mut ceiling = 0.0;
    for choice in (0..mdp.choice_count()).filter(|&choice| !problem.never_pays(choice)) {
        let most =
            problem.rewards[choice] + problem.rounding_of(choice, problem.reward_size(choice));
        if most > 0.0 {
            let ends = mdp.steps_of(choice).filter(|&(next, _)| is_an_end(next));
            let ending = ends.fold(0.0, |sum, (_, probability)| sum + probability);
            ceiling = larger(ceiling, most / ending * (1.0 + problem.relative_rounding(choice)));
        }
    }
    ceiling.is_finite().then_some(ceiling)
}

/// The inequalities that remain beside a ceiling.
pub(super) struct Capped {
    /// The residual of each choice, or −∞ if it needs no inequality.
    pub(super) residuals: Vec<f64>,
    /// No error may be smaller than this, which reaches from each such value to the ceiling.
    pub(super) least_error: f64,
}

/// Gives the states at the `ceiling` a quick `policy`, and drops their other inequalities. `None` if
/// no state is there.
pub(super) fn cap(
    inequalities: Equations,
    values: &[f64],
    ceiling: f64,
    policy: &mut [u32],
) -> Option<Capped> {
    let rows = inequalities.rows;
    let at_ceiling: Vec<usize> =
        inequalities.members().filter(|&state| ceiling - values[state] <= NEAR * ceiling).collect();
    if at_ceiling.is_empty() {
        return None;
    }
    let mut reached = vec![true; rows.state_count()];
    at_ceiling.iter().for_each(|&state| reached[state] = false);
    // Only the residuals of ties are not negative, and those cover their shortfalls too.
    ChoiceGraph::new(rows)
        .attract(&mut reached, policy, |choice| inequalities.rewards[choice] >= 0.0);
    let mut residuals = inequalities.rewards.to_vec();
    let mut least_error = 0.0;
    for state in at_ceiling {
        least_error = larger(least_error, (ceiling - values[state]) * (1.0 + f64::EPSILON));
        for choice in rows.choices_of(state).filter(|&choice| choice != policy[state] as usize) {
            residuals[choice] = f64::NEG_INFINITY;
        }
    }
    Some(Capped { residuals, least_error })
}
