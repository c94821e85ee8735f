//! The gain of a component whose relative values are too large to be found.
//!
//! They grow with the time that the best policy needs to reach its closed class, which is 2⁶⁰ steps
//! for a lock of 60 tumblers. Neither bound needs them. Any closed class gives a lower bound, since
//! every state of a component can reach it surely. And an option to idle for that lower bound changes
//! no gain, while it spares the states far from the class their journey.

use super::search::{Bounds, Search};
use crate::SolveError;
use crate::graph::{AdjacencyList, ChoiceGraph, EndComponents, NONE};
use crate::linear::{Matrix, System, is_far_from_underflow};
use crate::meter::Meter;
use crate::numbers::{larger, smaller};
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::submodel::Submodel;

/// Each attempt must find a better closed class than the last. The first is nearly always the best.
const ATTEMPTS: usize = 8;

/// Narrows the bounds of the components of the `stalled` states, and gives them a policy that earns
/// the lower one.
pub(super) fn narrow(
    search: &mut Search,
    stalled: &[usize],
    meter: &mut Meter,
) -> Result<(), SolveError> {
    let mut proposal = vec![NONE; search.policy.len()];
    stalled.iter().for_each(|&state| proposal[state] = search.policy[state]);
    for attempt in 0..ATTEMPTS {
        let has_risen = raise_by_classes(search, &proposal, meter)?;
        let open = Vec::from_iter(stalled.iter().copied().filter(|&it| search.is_stalled(it)));
        if open.is_empty() || attempt > 0 && !has_risen {
            break;
        }
        proposal = lower_by_idling(search, &open, meter)?;
    }
    Ok(())
}

/// Adopts each closed class of the `proposal` that earns more than its component's lower bound.
/// Returns whether there was one.
fn raise_by_classes(
    search: &mut Search,
    proposal: &[u32],
    meter: &mut Meter,
) -> Result<bool, SolveError> {
    let Search { problem, loops, .. } = *search;
    let count = problem.state_count();
    let proposed = |state: usize| (proposal[state] != NONE).then_some(proposal[state] as usize);
    let chain = Submodel::restriction(problem.mdp, proposed);
    let on_chain = problem.on(&chain.mdp);
    let classes = EndComponents::of_model(chain.mdp.rows());
    let found = Search::run(&on_chain, &classes, search.tolerance, meter)?;
    let pairs = found.members.iter().map(|&state| (classes.leader[state], state as u32));
    let members = AdjacencyList::from_pairs(count, pairs);

    // A component without a choice is one class, so that class gives its upper bound too.
    let mut has_a_choice = vec![false; count];
    for &state in &search.members {
        let inside = problem.mdp.choices_of(state).filter(|&choice| loops.inside[choice]);
        has_a_choice[loops.leader[state] as usize] |= inside.count() > 1;
    }
    let mut best_class = vec![NONE; count];
    for (class, states) in members.iter().enumerate().filter(|it| !it.1.is_empty()) {
        let mut own = found.bounds_of(class);
        if found.is_stalled(class) {
            own = by_cycles(&found, states, meter)?.unwrap_or(own);
        }
        let leader = loops.leader[class] as usize;
        let mut bounds = search.bounds_of(class);
        if !has_a_choice[leader] {
            bounds.high = smaller(bounds.high, own.high);
        }
        if own.low > bounds.low {
            bounds = Bounds { high: bounds.high, ..own };
            best_class[leader] = class as u32;
        }
        search.bounds[leader] = Some(bounds);
    }

    let mut reached = vec![false; count];
    for &class in best_class.iter().filter(|&&class| class != NONE) {
        for &state in members.row(class as usize) {
            reached[state as usize] = true;
            search.policy[state as usize] = proposal[state as usize];
        }
    }
    let graph = ChoiceGraph::new(problem.mdp.rows());
    graph.attract(&mut reached, &mut search.policy, |choice| loops.inside[choice]);
    Ok(reached.contains(&true))
}

/// Lowers the upper bounds of the components of the `open` states, by a search in which they may idle
/// for their lower bounds. Returns its policy, with `NONE` for idling.
fn lower_by_idling(
    search: &mut Search,
    open: &[usize],
    meter: &mut Meter,
) -> Result<Vec<u32>, SolveError> {
    let Search { problem, loops, .. } = *search;
    let mut wages = vec![None; problem.state_count()];
    open.iter().for_each(|&state| wages[state] = Some(problem.sign * search.bounds_of(state).low));
    let offered = |state: usize| {
        let choices = if wages[state].is_some() { problem.mdp.choices_of(state) } else { 0..0 };
        choices.filter(|&choice| loops.inside[choice])
    };
    let copy = Submodel::with_idling(problem.mdp, offered, |state| wages[state]);
    let inside = vec![true; copy.origins.len()];
    let on_copy = problem.on(&copy.mdp);
    let copied = EndComponents { leader: loops.leader.clone(), inside };
    let found = Search::run(&on_copy, &copied, search.tolerance, meter)?;

    let mut proposal = vec![NONE; problem.state_count()];
    for &state in open {
        proposal[state] = copy.origins[found.policy[state] as usize];
        if let Some(bounds) = &mut search.bounds[state] {
            bounds.high = smaller(bounds.high, found.bounds_of(state).high);
        }
    }
    Ok(proposal)
}

/// The gain of a closed class of a chain: the reward from one visit of its first state to the next,
/// over the steps that this takes. Elimination finds both to full precision, however long that is.
/// The `states` are in ascending order.
fn by_cycles(
    chain: &Search,
    states: &[u32],
    meter: &mut Meter,
) -> Result<Option<Bounds>, SolveError> {
    let problem = chain.problem;
    let choices = Vec::from_iter(states.iter().map(|&state| chain.policy[state as usize] as usize));
    let mut matrix = Matrix::new(states.len());
    for &choice in &choices {
        let mut returns = 0.0;
        for (next, probability) in problem.mdp.steps_of(choice) {
            match states.partition_point(|&state| (state as usize) < next) {
                0 => returns += probability,
                place => matrix.add(place as u32, probability),
            }
        }
        matrix.end_row(returns);
    }
    let roundings = choices.iter().map(|&choice| problem.mdp.outcomes_of(choice).len() + 2).sum();
    let mut system = System::new(matrix, 0, meter)?;
    // The total over a cycle of `weight`, which is never negative, of each outcome's reward.
    let mut total_of = |weight: &dyn Fn(f64) -> f64| {
        let mean = |&choice: &usize| -> f64 {
            let outcomes = problem.mdp.choice(choice).outcomes();
            outcomes.map(|it| it.probability * weight(problem.sign * it.reward)).sum()
        };
        let means = Vec::from_iter(choices.iter().map(mean));
        let solved = system.solve_with_bound(&means, roundings, meter)?;
        let first = solved.map(|(totals, error)| (totals[0], error));
        Ok::<_, SolveError>(first.filter(|it| it.0.is_finite() && is_far_from_underflow(it.0)))
    };
    let steps = total_of(&|_| 1.0)?;
    let gains = total_of(&|reward| larger(0.0, reward))?;
    let losses = total_of(&|reward| larger(0.0, -reward))?;
    let (Some((steps, part)), Some((gains, _)), Some((losses, _))) = (steps, gains, losses) else {
        return Ok(None);
    };
    // Each total is off by at most `part` of itself, which is under 0.1.
    let error = 3.0 * (part + f64::EPSILON) * (gains + losses) / steps * ROUND_UP;
    let gain = (gains - losses) / steps;
    let known = chain.bounds_of(states[0] as usize);
    let (low, high) = (larger(known.low, gain - error), smaller(known.high, gain + error));
    Ok(Some(Bounds { low, high, ..known }))
}
