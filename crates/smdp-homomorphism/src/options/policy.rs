//! A task's policy, found on its quotient and lifted.

use mdp_core::observe::Observer;
use mdp_core::{
    ActionId, CompressedRows, FiniteMdp, MdpBuilder, Outcome, Solution, SolveError, Solver, StateId,
};

use super::node::Node;
use crate::rounding::Tolerance;
use crate::{HomomorphismError, Quotient};

/// Children tie when they differ by about this part of the largest reward.
const TOLERANCE: f64 = 1e-10;
/// Doubles cannot hold a value more finely than about this part of the largest that is possible.
const FINEST: f64 = 1e-14;
/// One huge penalty must not make all other children tie. Beyond this tolerance, the solver's own
/// applies, which is at the scale of each state.
const COARSEST: f64 = 1e-6;

/// The solver for a task's quotient.
pub(super) fn solver_for(mdp: &FiniteMdp, discount: f64) -> Solver {
    let solver = Solver::new().discount(discount);
    let rewards = (0..mdp.choice_count()).map(|choice| mdp.choice(choice).rewards[0].abs());
    let tolerance = rewards.fold(0.0, f64::max) * TOLERANCE.max(FINEST / (1.0 - discount));
    if tolerance.is_normal() && tolerance <= COARSEST {
        solver.tolerance(tolerance)
    } else {
        solver
    }
}

/// The position of the child to call in each state of the option MDP.
pub(super) fn choose(
    node: &Node,
    quotient: &Quotient,
    prefers_finishing: bool,
    observer: &dyn Observer,
) -> Result<Vec<Option<ActionId>>, HomomorphismError> {
    let mdp = quotient.mdp();
    let discount = node.discount;
    let states =
        || (0..).map(StateId).zip(quotient.partition().blocks().iter().copied().map(StateId));
    let first = |state, allowed: &[ActionId]| {
        let mut images = quotient.mapping().images(state);
        images.find(|(_, image)| allowed.binary_search(image).is_ok()).map(|(child, _)| child)
    };
    if node.definition().is_fixed() {
        return Ok(states().map(|(state, block)| first(state, mdp.actions(block))).collect());
    }

    let solution =
        solver_for(mdp, discount).observer(observer).solve(mdp).map_err(|mut cause| {
            if let SolveError::MixedRewards { state, .. } = &mut cause {
                // The quotient's actions are those of each block's first state.
                *state = states().find(|(_, block)| block == state).map_or(*state, |found| found.0);
            }
            HomomorphismError::in_task(node.name(), cause)
        })?;
    let mut policy = if discount == 1.0 {
        // Here a child that merely ties may idle for ever, and the solver's choice never does.
        quotient.lift_policy(solution.policy())?
    } else {
        states().map(|(state, block)| first(state, solution.optimal_actions(block))).collect()
    };
    if prefers_finishing {
        finish_soonest(node, quotient, &solution, &mut policy, observer)?;
    }
    Ok(policy)
}

/// Among the children that tie in the `solution`, chooses those that are done in the fewest calls.
/// It solves the model of those children alone, in which being done pays 1.
fn finish_soonest(
    node: &Node,
    quotient: &Quotient,
    solution: &Solution,
    policy: &mut [Option<ActionId>],
    observer: &dyn Observer,
) -> Result<(), HomomorphismError> {
    let is_done = Vec::from_iter(node.mdp.states().map(|state| node.definition().is_done(&state)));
    let ties = ties(quotient.mdp(), solution)?;
    let best_children = |state: StateId| {
        let best = ties.row(quotient.partition().block_of(state));
        let images = quotient.mapping().images(state);
        images.filter(|(_, image)| best.binary_search(image).is_ok()).map(|(child, _)| child)
    };
    if !is_done.contains(&true) || node.mdp.states().all(|state| best_children(state).count() <= 1)
    {
        return Ok(());
    }
    let end = StateId(is_done.len() as u32);
    let mut builder = MdpBuilder::new(is_done.len() + 1);
    let mut outcomes = Vec::new();
    for state in node.mdp.states() {
        for child in best_children(state) {
            node.arrivals(state, child.index(), |next, weight| {
                let (next, reward) = if is_done[next.index()] { (end, 1.0) } else { (next, 0.0) };
                outcomes.push(Outcome::new(next, weight.max(0.0), reward));
            });
            // What a call loses to the planner's discount is left out, so that each call costs the same.
            let mass: f64 = outcomes.iter().map(|outcome| outcome.probability).sum();
            if mass > 0.0 {
                outcomes.iter_mut().for_each(|outcome| outcome.probability /= mass);
            } else {
                outcomes.push(Outcome::new(end, 1.0, 0.0));
            }
            builder.action(state, child, outcomes.drain(..))?;
        }
    }
    // This discount leaves a clear value at the start of even the longest path without a loop.
    let live = policy.iter().flatten().count();
    let solver = Solver::new().discount(1.0 - 1.0 / (live + 2) as f64);
    let soonest = solver.observer(observer).solve(&builder.build()?)?;
    for state in node.mdp.states() {
        if soonest.values()[state.index()] > soonest.error_bounds()[state.index()] {
            policy[state.index()] = soonest.action(state);
        }
    }
    Ok(())
}

/// The best actions of each state. The models of two children round differently, so their values
/// can differ by more than the solver's own errors although they are the same.
fn ties(mdp: &FiniteMdp, solution: &Solution) -> Result<CompressedRows<ActionId>, SolveError> {
    let mut ties = CompressedRows::new();
    for state in mdp.states() {
        let value = solution.values()[state.index()];
        let is_best = |&(action, q): &(ActionId, f64)| {
            solution.optimal_actions(state).contains(&action)
                || value.is_finite() && q.is_finite() && Tolerance::ROUNDING.joins(q, value)
        };
        ties.push_row(solution.q_values(mdp, state)?.into_iter().filter(is_best).map(|it| it.0));
    }
    Ok(ties)
}
