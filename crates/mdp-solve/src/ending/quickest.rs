//! The policy of tying choices that ends its runs soonest. It is only a proposal.

use crate::graph::{ChoiceGraph, Layers, NONE};
use crate::meter::Meter;
use crate::problem::{Answer, Problem};
use crate::reduction::Reduction;
use crate::residual::Horizon;
use crate::rows::Rows as _;
use crate::submodel::Submodel;
use crate::sweeps::{FEW_LAYERS, Window};
use crate::ties::Ties;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, precise};

/// The expected steps are needed to three digits.
const STEPS: Tolerance = Tolerance::new(1e-3, 1e-3);

/// A close tie falls short by at most this part of the best look-ahead's terms. Far from a
/// discounted prize, every action is within the tolerance. Only those that seek it tie closely.
const CLOSE: f64 = 1e-6;

/// A change of choice counts as this many steps. It must be proven, so it should save some time.
const CHANGED_STEP: f64 = 1.01;
/// The same for a choice that falls short by so much that it would need the slowest proof.
const DOUBTFUL_STEP: f64 = 1.1;

/// A choice for each state. Where no tying choice leads to an end, it is that of `answer`.
pub(super) fn policy(
    problem: &Problem,
    ties: &Ties,
    answer: &Answer,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Vec<u32> {
    let (mdp, values) = (problem.mdp, &answer.values);
    let states = 0..problem.state_count();
    let is_terminal: Vec<bool> = states.clone().map(|s| mdp.choices_of(s).is_empty()).collect();
    // Arrays have no terminal states. They write an end as a state that only loops, at no loss.
    let rests = |state: usize| {
        let next = &mdp.sparse_rows().next[mdp.outcomes_of_state(state)];
        (0.0..f64::INFINITY).contains(&values[state]) && next.iter().all(|n| n.index() == state)
    };
    let is_end: Vec<bool> = states.clone().map(rests).collect();
    if !is_end.contains(&true) {
        return answer.policy.clone();
    }

    let residual_for = |horizon: Horizon| horizon.residual_for(tolerance, 0.0, answer.size());
    let mut search = Search {
        problem,
        ties,
        answer,
        provable_shortfall: Horizon::new(problem).map_or(f64::INFINITY, residual_for) / 2.0,
        policy: answer.policy.clone(),
    };
    let seeking = search.seek_faint_prizes();
    let is_close = |state: usize, choice: usize| {
        if seeking[state] != NONE {
            return choice == seeking[state] as usize;
        }
        let best = answer.policy[state] as usize;
        let gap = answer.look_ahead(problem, best) - answer.look_ahead(problem, choice);
        // Precise values show real gaps, and a run may pay one in every state.
        if answer.is_precise && gap * values.len() as f64 > tolerance.allowed(values[state]) {
            return false;
        }
        gap <= 0.0 || gap <= CLOSE * problem.look_ahead_size(best, values)
    };
    let mut terminates = is_terminal.clone();
    search.end_surely(&mut terminates, is_close, meter);
    search.end_surely(&mut terminates, |_, _| true, meter);
    let mut ends: Vec<bool> = states.map(|state| terminates[state] || is_end[state]).collect();
    if ends != terminates {
        search.end_surely(&mut ends, is_close, meter);
        search.end_surely(&mut ends, |_, _| true, meter);
        search.end_by_luck(ends);
    }
    search.end_by_luck(terminates);
    search.policy
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    ties: &'a Ties,
    answer: &'a Answer,
    provable_shortfall: f64,
    policy: Vec<u32>,
}

impl Search<'_> {
    /// Far from a discounted prize, a value is too small to tell from 0, and a pit would be the
    /// quickest end. Gives such states the free tie that leads towards the prize, and others `NONE`.
    fn seek_faint_prizes(&mut self) -> Vec<u32> {
        let Answer { values, errors, .. } = self.answer;
        let mut seeking = vec![NONE; values.len()];
        let mut is_worth_more: Vec<bool> =
            std::iter::zip(values, errors).map(|(v, e)| v > e).collect();
        if self.problem.discount == 1.0
            || self.problem.discount == 0.0
            || !self.has_work(&is_worth_more)
        {
            return seeking;
        }
        let is_harmless = |_, choice: usize| {
            let loses = |(next, _): (usize, f64)| values[next] < -errors[next];
            self.problem.rewards[choice] >= 0.0 && !self.problem.mdp.steps_of(choice).any(loses)
        };
        let open = self.open_states(&is_worth_more, is_harmless);
        ChoiceGraph::new(&open.mdp).attract(&mut is_worth_more, &mut seeking, |_| true);
        for (state, choice) in seeking.iter_mut().enumerate().filter(|(_, choice)| **choice != NONE)
        {
            *choice = open.origins[*choice as usize];
            self.policy[state] = *choice;
        }
        seeking
    }

    /// Adds to `ends` the states from which `allowed` ties surely lead there, and gives them the
    /// choices that take the fewest steps.
    fn end_surely(
        &mut self,
        ends: &mut [bool],
        allowed: impl Fn(usize, usize) -> bool,
        meter: &mut Meter,
    ) {
        if !self.has_work(ends) {
            return;
        }
        let open = self.open_states(ends, allowed);
        let quickest = fewest_steps(&Problem::new(&open.mdp, 1.0, 1.0), meter);
        for (state, choice) in quickest.into_iter().enumerate() {
            if choice != NONE {
                self.policy[state] = open.origins[choice as usize];
                ends[state] = true;
            }
        }
    }

    /// Where the policy can never lead to `ends` but ties can, takes those.
    fn end_by_luck(&mut self, mut ends: Vec<bool>) {
        if !self.has_work(&ends) {
            return;
        }
        let open = self.open_states(&ends, |_, _| true);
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

    /// The model of the `allowed` ties, which pays for each step. The `ends` are terminal in it, and
    /// so are the states of infinite value, to which no tie leads.
    fn open_states(&self, ends: &[bool], allowed: impl Fn(usize, usize) -> bool) -> Submodel {
        let allowed = &allowed;
        let offered = |state| {
            let is_open = self.is_open(ends, state);
            self.ties.of(state).filter(move |&choice| is_open && allowed(state, choice))
        };
        Submodel::repaid(self.problem.mdp, offered, |state, choice| {
            Some(-self.steps(state, choice))
        })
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

/// A nearly optimal policy for a problem in which every step costs. It has `NONE` in the states
/// that cannot be sure to end their run.
fn fewest_steps(problem: &Problem, meter: &mut Meter) -> Vec<u32> {
    let layers = problem.layers();
    if layers.hold_every_state() {
        return fewest_steps_to_a_sure_end(problem, layers, meter);
    }
    match Reduction::new(problem, EndlessRuns::TotalReward) {
        Ok(Some(reduction)) => {
            let reduced = problem.on(reduction.mdp());
            let policy = fewest_steps_to_a_sure_end(&reduced, reduced.layers(), meter);
            reduction.original_choices(&policy)
        }
        // Some state is trapped and nothing gains, so there is always a reduction.
        _ => vec![NONE; problem.state_count()],
    }
}

fn fewest_steps_to_a_sure_end(problem: &Problem, layers: Layers, meter: &mut Meter) -> Vec<u32> {
    let mut guess = None;
    if let Some(horizon) = Horizon::new(problem)
        && problem.state_count() > precise::SMALL
        && layers.len() >= FEW_LAYERS
    {
        let answer = Window::solve(problem, layers, horizon, STEPS, meter);
        if STEPS.is_met_by(problem, &answer) {
            return answer.policy;
        }
        guess = Some(answer.values);
    }
    precise::good_policy(problem, guess, meter)
}
