//! The policy of tying choices that ends its runs soonest. It is only a proposal.

use mdp_model::observe::Stopped;

use super::stiff;
use crate::answer::Answer;
use crate::fast::{self, Aim, Proposal, Task, Verdict};
use crate::graph::{ChoiceGraph, NONE};
use crate::meter::Meter;
use crate::numbers::largest_finite;
use crate::problem::Problem;
use crate::residual::Horizon;
use crate::rows::RowIndexing as _;
use crate::ties::Ties;
use crate::tolerance::Tolerance;

/// A step by a new choice costs this much, against 1 for the old one. A change needs a proof, so it
/// is made only where it saves steps.
const CHANGED_STEP: f64 = 1.01;
/// The cost of a step by a choice whose shortfall only the slowest proof can bound.
const DOUBTFUL_STEP: f64 = 1.1;

/// The residual to which steps are counted. A policy then takes at most 4% more than it need.
const RESIDUAL: f64 = 0.02;
/// Policy iteration is quick on this many transitions, however long the runs are.
const FEW_TRANSITIONS: usize = 10_000;

/// A search backwards costs about as much as this many passes over the states that remain.
const MAX_PASSES: usize = 32;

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
    // A model given as matrices has no terminal states. Its ends are states that only loop, at no loss.
    let rests = |state: usize| {
        mdp.is_sink(state) && problem.best_reward(state) >= 0.0 && values[state].is_finite()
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
        provable_shortfall: problem.horizon().map_or(f64::INFINITY, residual_for) / 2.0,
        policy: answer.policy.clone(),
    };
    let mut terminates = is_terminal.clone();
    let resting: Vec<bool> = std::iter::zip(&is_end, &is_terminal).map(|(a, b)| a != b).collect();
    search.end_surely(&mut terminates, Some(resting), meter)?;
    if is_end != is_terminal {
        let mut ends: Vec<bool> = states.map(|state| terminates[state] || is_end[state]).collect();
        search.end_surely(&mut ends, None, meter)?;
        search.end_by_luck(ends);
    }
    search.end_by_luck(terminates);
    Ok(search.policy)
}

/// Gives each state that has `free` choices the one that reaches soonest a state that has none. Those
/// keep their choices in `policy`. Wherever there is a way, a search of the graph confirms that it is taken.
pub(crate) fn quickest_among(
    problem: &Problem,
    free: &Ties,
    mut policy: Vec<u32>,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stopped> {
    let (rows, count) = (problem.mdp.rows(), problem.state_count());
    for (state, taken) in policy.iter_mut().enumerate() {
        *taken = free.row(state).first().copied().unwrap_or(*taken);
    }
    if (0..count).all(|state| free.row(state).len() <= 1) {
        return Ok(policy);
    }
    // Counting the steps of an aimless policy would take far longer than this search for a sensible one.
    let ends = Vec::from_iter((0..count).map(|state| free.row(state).is_empty()));
    let mut is_free = vec![false; rows.choice_count()];
    let choices = (0..count).flat_map(|state| free.row(state).iter().copied());
    choices.clone().for_each(|choice| is_free[choice as usize] = true);
    let mut has_a_way = ends.clone();
    ChoiceGraph::among(rows, choices)
        .attract(&mut has_a_way, &mut policy, |choice| is_free[choice]);
    let lost = has_a_way.iter().map(|has| !has).collect();

    let answer = &Answer::new(vec![0.0; count], Vec::new(), policy.clone());
    let mut search = Search {
        problem,
        ties: free,
        answer,
        tolerance: Tolerance::DEFAULT,
        provable_shortfall: f64::INFINITY,
        policy,
    };
    meter.aside(|meter| search.end_surely(&mut ends.clone(), Some(lost), meter))?;
    search.end_by_luck(ends);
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
    fn end_surely(
        &mut self,
        ends: &mut [bool],
        lost: Option<Vec<bool>>,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        if !self.has_work(ends) {
            return Ok(());
        }
        let Self { problem, answer, .. } = *self;
        // Under a discount, the best actions may shun every end, so that even the quickest take 10³⁰
        // steps. Such states get a policy that ends its runs, but need not be the quickest.
        let is_hasty = problem.discount < 1.0 && problem.mdp.transition_count() > FEW_TRANSITIONS;
        let mut steps = Proposal {
            values: vec![0.0; ends.len()],
            policy: answer.policy.clone(),
            is_warm: false,
        };
        if let Some(mut lost) = lost.filter(|lost| lost.contains(&true)) {
            let rows = problem.mdp.rows();
            problem.components().spread(
                &mut lost,
                MAX_PASSES,
                |state| self.is_open(ends, state),
                |state, lost| self.affordable_ties(state).all(|choice| rows.leads_to(choice, lost)),
            );
            for (value, _) in steps.values.iter_mut().zip(lost).filter(|pair| pair.1) {
                *value = f64::NEG_INFINITY;
            }
        }
        let task = Steps { search: self, ends };
        let verdict =
            fast::solve(problem, &task, Aim::at(RESIDUAL).hasty(is_hasty), &mut steps, meter)?;
        let is_sound =
            verdict == Verdict::Settled && largest_finite(&steps.values) <= fast::MOST_STEPS;
        if !(is_sound || is_hasty) {
            steps = Proposal {
                policy: stiff::fewest_steps(problem, &task, meter)?,
                ..Proposal::cold(vec![0.0; ends.len()])
            };
        }
        for (state, &choice) in steps.policy.iter().enumerate() {
            if self.is_open(ends, state) && choice != NONE && steps.values[state].is_finite() {
                self.policy[state] = choice;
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
        let rows = self.problem.mdp.rows();
        let is_finite = |state: usize| self.answer.values[state].is_finite();
        let follows =
            |state: usize, ends: &[bool]| rows.leads_to(self.policy[state] as usize, ends);
        let open = self.problem.components().spread(&mut ends, MAX_PASSES, is_finite, follows).left;
        let offered = open.iter().flat_map(|&state| self.affordable_ties(state as usize));
        if !offered.clone().any(|choice| rows.leads_to(choice, &ends)) {
            return;
        }
        let mut is_offered = vec![false; rows.choice_count()];
        offered.clone().for_each(|choice| is_offered[choice] = true);
        let graph = ChoiceGraph::among(rows, offered.map(|choice| choice as u32));
        let old = self.policy.clone();
        graph.attract(&mut ends, &mut self.policy, |choice| {
            old[graph.owner(choice)] == choice as u32
        });
        graph.attract(&mut ends, &mut self.policy, |choice| is_offered[choice]);
    }

    #[inline(always)]
    fn is_open(&self, ends: &[bool], state: usize) -> bool {
        !ends[state] && self.answer.values[state].is_finite()
    }

    fn has_work(&self, ends: &[bool]) -> bool {
        let has_a_tie = |state| self.is_open(ends, state) && self.ties.of(state).len() > 1;
        ends.contains(&true) && (0..ends.len()).any(has_a_tie)
    }

    #[inline(always)]
    fn affordable_ties(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        self.ties.of(state).filter(move |&choice| self.is_affordable(state, choice))
    }

    /// Whether a run could pay the gap of `choice` in every state. Only precise values show real gaps.
    #[inline(always)]
    fn is_affordable(&self, state: usize, choice: usize) -> bool {
        let Self { problem, answer, tolerance, .. } = *self;
        if !answer.is_precise {
            return true;
        }
        let doubt =
            2.0 * (answer.errors[state] + problem.own_rounding(choice, &answer.values, 0.0));
        let gap = answer.look_ahead(problem, answer.policy[state] as usize)
            - answer.look_ahead(problem, choice)
            - doubt;
        gap * problem.state_count() as f64 <= tolerance.allowed(answer.values[state])
    }

    /// How many steps `choice` counts as.
    #[inline(always)]
    fn steps(&self, state: usize, choice: usize) -> f64 {
        let shortfall = || self.answer.values[state] - self.answer.look_ahead(self.problem, choice);
        if choice == self.policy[state] as usize {
            1.0
        } else if self.provable_shortfall.is_infinite() || shortfall() <= self.provable_shortfall {
            CHANGED_STEP
        } else {
            DOUBTFUL_STEP
        }
    }
}

/// The task of reaching the `ends` in the fewest steps, by ties alone. States of infinite value offer
/// nothing either, and no tie leads to them.
struct Steps<'a> {
    search: &'a Search<'a>,
    ends: &'a [bool],
}

impl Task for Steps<'_> {
    fn discount(&self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn offers(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let search = self.search;
        let ties = if search.is_open(self.ends, state) { search.ties.row(state) } else { &[] };
        ties.iter().filter_map(
            #[inline(always)]
            move |&choice| {
                let choice = choice as usize;
                search.is_affordable(state, choice).then(|| (choice, -search.steps(state, choice)))
            },
        )
    }

    fn idle_worth(&self, _: usize) -> f64 {
        f64::NEG_INFINITY
    }

    fn all_rewards(&self) -> Option<&[f64]> {
        None
    }

    fn counts_steps(&self) -> bool {
        true
    }
}
