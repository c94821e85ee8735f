//! Upper bounds where values are level.
//!
//! On a plateau every action ties, and a policy can wander there for 10¹⁰⁰ steps without being in a
//! free loop. A margin on each step would add up to a useless bound. So each plateau becomes one
//! state: its members then get exactly equal values, and a step between them needs no margin.

use std::cmp::Ordering::Equal;

use mdp_model::observe::Stopped;

use super::margins::Bias;
use super::{Estimate, first_policy};
use crate::double_double::DoubleDouble;
use crate::graph::{AdjacencyList, ChoiceGraph, Components, EndComponents};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::submodel::Submodel;

/// Values count as level if they differ by less than this many margins.
const LEVEL: f64 = (1 << 24) as f64;

/// A candidate for an upper bound, or `None` if the `lower` bound shows no plateau.
pub(super) fn upper_bound(
    problem: &Problem,
    lower: &Estimate,
    bias: Bias,
    meter: &mut Meter,
) -> Result<Option<Vec<DoubleDouble>>, Stopped> {
    if problem.discount < 1.0 {
        return Ok(None);
    }
    let mut guess = lower.doubles();
    let Some(mut leader) = plateaus(problem, lower, bias) else { return Ok(None) };
    let merged = |leader: &[u32]| Submodel::quotient(problem.mdp, leader, |_| true, |_| false).mdp;

    // Merging can close new free loops.
    let mut mdp = merged(&leader);
    let first = problem.on(&mdp);
    let is_free = (0..mdp.choice_count()).map(|choice| first.reward_sign(choice) == Equal);
    let free_loops = EndComponents::new(&ChoiceGraph::new(mdp.rows()), is_free.collect());
    if free_loops.inside.contains(&true) {
        leader.iter_mut().for_each(|leader| *leader = free_loops.leader[*leader as usize]);
        mdp = merged(&leader);
    }

    let coarse = problem.on(&mdp);
    guess.push(0.0);
    coarse.terminals().for_each(|state| guess[state as usize] = 0.0);
    let policy = first_policy(&coarse, Some(&guess));
    let mut upper = Estimate::new(&guess, policy);
    upper.optimize(&coarse, bias, meter)?;
    Ok(Some(leader.iter().map(|&leader| upper.values[leader as usize]).collect()))
}

/// For each state, one fixed member of the set to which steps that are level and free join it.
fn plateaus(problem: &Problem, lower: &Estimate, bias: Bias) -> Option<Vec<u32>> {
    let mdp = problem.mdp;
    let values = &lower.values;
    let mut steps = Vec::new();
    for state in 0..values.len() {
        let level = LEVEL * lower.scales[state].margin(bias);
        let is_free = |&choice: &usize| (-level..=0.0).contains(&problem.rewards[choice]);
        for (next, _) in mdp.choices_of(state).filter(is_free).flat_map(|c| mdp.steps_of(c)) {
            let is_level = (values[next] - values[state]).high.abs() <= level;
            if is_level && next != state && !mdp.choices_of(next).is_empty() {
                steps.push((state as u32, next as u32));
            }
        }
    }
    let mut leader = vec![0; values.len()];
    let sets = Components::new(&AdjacencyList::from_pairs(values.len(), steps.iter().copied()));
    for set in sets.iter() {
        set.iter().for_each(|&state| leader[state as usize] = set[0]);
    }
    (!sets.is_acyclic()).then_some(leader)
}
