//! The policy of tying choices that ends its runs soonest. It is only a proposal.

use mdp_model::observe::Stopped;

use super::steps::{Origin, fewest_steps};
use crate::graph::{ChoiceGraph, NONE};
use crate::meter::Meter;
use crate::problem::{Answer, Problem};
use crate::residual::Horizon;
use crate::rows::RowIndexing as _;
use crate::submodel::Submodel;
use crate::ties::Ties;
use crate::tolerance::Tolerance;

/// A step by a new choice costs this much, against 1 for the old one. A change needs a proof, so it
/// is made only where it saves steps.
const CHANGED_STEP: f64 = 1.01;
/// The cost of a step by a choice whose shortfall only the slowest proof can bound.
const DOUBTFUL_STEP: f64 = 1.1;

/// A choice for each state. Where no tying choice leads to an end, it is that of `answer`.
pub(super) fn policy(
    problem: &Problem,
    ties: &Ties,
    answer: &Answer,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stopped> {
    let mdp = problem.mdp;
    let values = &answer.values;
    let states = 0..problem.state_count();
    let is_terminal: Vec<bool> = states.clone().map(|s| mdp.choices_of(s).is_empty()).collect();
    // Arrays have no terminal states. They write an end as a state that only loops, at no loss.
    let rests = |state: usize| {
        let next = &mdp.sparse_rows().next[mdp.outcomes_of_state(state)];
        next.iter().all(|next| next.index() == state)
            && problem.best_reward(state) >= 0.0
            && values[state].is_finite()
    };
    let is_end: Vec<bool> = states.clone().map(rests).collect();
    if !is_end.contains(&true) {
        return Ok(answer.policy.clone());
    }

    let residual_for = |horizon: Horizon| horizon.residual_for(tolerance, 0.0, answer.size());
    let mut search = Search {
        problem,
        ties,
        answer,
        tolerance,
        provable_shortfall: Horizon::new(problem).map_or(f64::INFINITY, residual_for) / 2.0,
        policy: answer.policy.clone(),
    };
    let mut terminates = is_terminal.clone();
    search.end_surely(&mut terminates, meter)?;
    if is_end != is_terminal {
        let mut ends: Vec<bool> = states.map(|state| terminates[state] || is_end[state]).collect();
        search.end_surely(&mut ends, meter)?;
        search.end_by_luck(ends);
    }
    search.end_by_luck(terminates);
    Ok(search.policy)
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    ties: &'a Ties,
    answer: &'a Answer,
    tolerance: Tolerance,
    provable_shortfall: f64,
    policy: Vec<u32>,
}

impl Search<'_> {
    /// Adds to `ends` the states from which ties surely lead there, and gives them the choices that
    /// take the fewest steps.
    fn end_surely(&mut self, ends: &mut [bool], meter: &mut Meter) -> Result<(), Stopped> {
        if !self.has_work(ends) {
            return Ok(());
        }
        let open = self.open_states(ends);
        let origin = Origin {
            is_discounted: self.problem.discount < 1.0,
            suits_sweeps: !self.answer.is_precise,
        };
        let quickest = fewest_steps(&Problem::new(&open.mdp, 1.0, 1.0), origin, meter)?;
        for (state, choice) in quickest.into_iter().enumerate() {
            if choice != NONE {
                self.policy[state] = open.origins[choice as usize];
                ends[state] = true;
            }
        }
        Ok(())
    }

    /// Where the policy can never lead to `ends` but ties can, takes those.
    fn end_by_luck(&mut self, mut ends: Vec<bool>) {
        if !self.has_work(&ends) {
            return;
        }
        let open = self.open_states(&ends);
        let graph = ChoiceGraph::new(&open.mdp);
        let mut chosen = vec![NONE; ends.len()];
        let is_taken = |choice: usize| open.origins[choice] == self.policy[graph.owner(choice)];
        graph.attract(&mut ends, &mut chosen, is_taken);
        graph.attract(&mut ends, &mut chosen, |_| true);
        for (state, choice) in chosen.into_iter().enumerate() {
            if choice != NONE {
                self.policy[state] = open.origins[choice as usize];
            }
        }
    }

    fn is_open(&self, ends: &[bool], state: usize) -> bool {
        !ends[state] && self.answer.values[state].is_finite()
    }

    fn has_work(&self, ends: &[bool]) -> bool {
        let has_a_tie = |state| self.is_open(ends, state) && self.ties.of(state).len() > 1;
        ends.contains(&true) && (0..ends.len()).any(has_a_tie)
    }

    /// The model of the ties, which pays for each step. The `ends` are terminal in it, and
    /// so are the states of infinite value, to which no tie leads.
    fn open_states(&self, ends: &[bool]) -> Submodel {
        let offered = |state| {
            let is_open = self.is_open(ends, state);
            self.ties.of(state).filter(move |&choice| is_open && self.is_affordable(state, choice))
        };
        Submodel::with_rewards(self.problem.mdp, offered, |state, choice| {
            Some(-self.steps(state, choice))
        })
    }

    /// Whether a run could pay the gap of `choice` in every state. Only precise values show real gaps.
    fn is_affordable(&self, state: usize, choice: usize) -> bool {
        let Self { problem, answer, tolerance, .. } = *self;
        let gap = answer.look_ahead(problem, answer.policy[state] as usize)
            - answer.look_ahead(problem, choice);
        !answer.is_precise
            || gap * problem.state_count() as f64 <= tolerance.allowed(answer.values[state])
    }

    /// How many steps `choice` counts as.
    fn steps(&self, state: usize, choice: usize) -> f64 {
        let shortfall = self.answer.values[state] - self.answer.look_ahead(self.problem, choice);
        if choice == self.policy[state] as usize {
            1.0
        } else if shortfall <= self.provable_shortfall {
            CHANGED_STEP
        } else {
            DOUBTFUL_STEP
        }
    }
}
