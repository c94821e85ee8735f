//! Among actions that tie, the policy heads for an end, and quickly.
//!
//! Far from a goal, a discount makes walking into a wall as good as walking on. And where only the
//! outcome pays, dawdling costs nothing. Nobody wants either policy.

mod earnings;
mod quickest;

use crate::Solver;
use crate::meter::Meter;
use crate::problem::{Answer, Problem, larger};
use crate::ties::Ties;

/// Improves the policy of `answer`, and widens its errors to cover what the new one may lose.
///
/// False if some states kept their old choice, because the quicker one was not proven to earn the
/// values. Small gaps that each pass for a tie can add up over a long run.
pub(crate) fn head_for_an_end(
    solver: &Solver,
    problem: &Problem,
    ties: &Ties,
    answer: &mut Answer,
    meter: &mut Meter,
) -> bool {
    let has_a_tie = |state: usize| ties.of(state).len() > 1 && answer.values[state].is_finite();
    if pays_by_the_step(problem) || !(0..problem.state_count()).any(has_a_tie) {
        return true;
    }
    meter.aside(|meter| {
        let policy = quickest::policy(problem, ties, answer, solver.tolerance, meter);
        earnings::adopt(solver, problem, policy, answer, meter)
    })
}

/// Whether the values count the steps to an end. An optimal policy is then a quickest one already.
fn pays_by_the_step(problem: &Problem) -> bool {
    /// Costs this close together differ only by the rounding of expected rewards.
    const SAME_COST: f64 = 1.0 + 1e-9;
    let costs = || problem.rewards.iter().map(|reward| -reward);
    let dearest = costs().fold(0.0, larger);
    problem.discount == 1.0 && dearest > 0.0 && costs().all(|cost| cost * SAME_COST >= dearest)
}
