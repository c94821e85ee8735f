//! A task's policy, found on its quotient and lifted.

use mdp_core::observe::Observer;
use mdp_core::{ActionId, SolveError, Solver, StateId};

use super::node::Node;
use crate::{HomomorphismError, Quotient};

/// Children tie when they differ by about this part of the largest reward.
const TOLERANCE: f64 = 1e-10;
/// Doubles cannot hold a value more finely than about this part of the largest that is possible.
const FINEST: f64 = 1e-14;

/// The position of the child to call in each state of the option MDP.
pub(super) fn choose(
    node: &Node,
    quotient: &Quotient,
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

    let mut solver = Solver::new().discount(discount);
    let rewards = (0..mdp.choice_count()).map(|choice| mdp.choice(choice).rewards[0].abs());
    let tolerance = rewards.fold(0.0, f64::max) * TOLERANCE.max(FINEST / (1.0 - discount));
    if tolerance.is_normal() {
        solver = solver.tolerance(tolerance);
    }
    let solution = solver.observer(observer).solve(mdp).map_err(|mut cause| {
        if let SolveError::Stopped(stopped) = cause {
            return stopped.into();
        }
        if let SolveError::MixedRewards { state, .. } = &mut cause {
            // The quotient's actions are those of each block's first state.
            *state = states().find(|(_, block)| block == state).map_or(*state, |found| found.0);
        }
        HomomorphismError::Task { task: node.name(), cause }
    })?;
    if discount == 1.0 {
        // Here a child that merely ties may idle for ever, and the solver's choice never does.
        return quotient.lift_policy(solution.policy());
    }
    Ok(states().map(|(state, block)| first(state, solution.optimal_actions(block))).collect())
}
