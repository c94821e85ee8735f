//! The methods in plain doubles. They only propose values, and give up where they would be slow.
//!
//! Strongly connected components are solved one at a time, each after all that it leads to.

mod anderson;
mod cyclic;
mod equations;
mod exits;
mod part;
mod policy_iteration;
mod sweep;
mod value_iteration;
pub(crate) mod window;

use cyclic::{Component, Cyclic};
pub(crate) use equations::{Aim, Equations};
use mdp_model::observe::Stopped;
pub(crate) use part::Part;
pub(crate) use policy_iteration::PolicyIteration;
pub(crate) use sweep::Afterstates;

use crate::answer::Answer;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// A component is solved in the model's own arrays if it holds at least one state in this many. Its
/// work space is then of the model's size, which many small components could not afford.
const LARGE_SHARE: usize = 8;

/// Doubles count runs of up to this many steps reliably. In longer ones, rounding can hide a step.
pub(crate) const MOST_STEPS: f64 = 1e11;

/// What is to be maximised over the states and transitions of a problem.
pub(crate) trait Task {
    fn discount(&self) -> f64;

    /// The choices that `state` may take, with their rewards. Without any, it keeps its value.
    fn offers(&self, state: usize) -> impl Iterator<Item = (usize, f64)>;

    /// What it is worth to take `choice` for ever, if it only idles and nothing is discounted.
    fn idle_worth(&self, choice: usize) -> f64;

    /// The rewards of all choices, if they are all offered.
    fn all_rewards(&self) -> Option<&[f64]>;

    /// Whether every step loses, so that a state that cannot surely end its run is simply worth −∞.
    fn counts_steps(&self) -> bool;
}

impl Task for Problem<'_> {
    fn discount(&self) -> f64 {
        self.discount
    }

    #[inline(always)]
    fn offers(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let choices = self.mdp.choices_of(state);
        choices.clone().zip(self.rewards[choices].iter().copied())
    }

    fn idle_worth(&self, choice: usize) -> f64 {
        self.idle_worth(choice)
    }

    fn all_rewards(&self) -> Option<&[f64]> {
        Some(&self.rewards)
    }

    fn counts_steps(&self) -> bool {
        false
    }
}

/// Values, and the choices that seem to earn them.
#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    /// A state whose value is infinite from the start is left alone.
    pub(crate) values: Vec<f64>,
    /// `NONE` where there is no guess. The method may leave it so, unless the task counts steps.
    pub(crate) policy: Vec<u32>,
    /// Whether the values are near enough to start from.
    pub(crate) is_warm: bool,
}

impl Proposal {
    /// A start from `values`, of which only those of states that offer no choice count.
    pub(crate) fn cold(values: Vec<f64>) -> Self {
        Self { policy: vec![NONE; values.len()], values, is_warm: false }
    }
}

impl From<&Answer> for Proposal {
    fn from(answer: &Answer) -> Self {
        Self { values: answer.values.clone(), policy: answer.policy.clone(), is_warm: true }
    }
}

/// How the methods ended, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    /// The residuals seem to be as small as was asked.
    Settled,
    /// They are not, but the values make a fair guess.
    Unsettled,
    /// There are free loops or infinite values, which need graph analysis first.
    Irregular,
}

/// Improves the `proposal` until it solves `task`, on the states and transitions of `problem`.
pub(crate) fn solve(
    problem: &Problem,
    task: &impl Task,
    aim: Aim,
    proposal: &mut Proposal,
    meter: &mut Meter,
) -> Result<Verdict, Stopped> {
    let rows = problem.mdp.rows();
    let discount = task.discount();
    let Proposal { values, policy, is_warm } = proposal;
    let mut cyclic = Cyclic::new(aim, *is_warm, task.counts_steps());
    let mut part = Part::new(rows, discount);
    let mut members = Vec::new();
    let mut verdict = Verdict::Settled;
    for component in problem.components().iter() {
        if let &[state] = component {
            let state = state as usize;
            if values[state].is_finite() {
                back_up(problem, task, state, values, policy);
                if !(values[state].is_finite() || task.counts_steps()) {
                    return Ok(Verdict::Irregular);
                }
            }
            meter.count(1)?;
            continue;
        }
        let is_open = |&state: &u32| {
            values[state as usize].is_finite() && task.offers(state as usize).next().is_some()
        };
        members.clear();
        members.extend(component.iter().copied().filter(is_open));
        let suits_the_model = members.len() * LARGE_SHARE >= rows.state_count();
        let own = match task.all_rewards().filter(|_| suits_the_model) {
            Some(rewards) => {
                let equations = Equations { rows, rewards, discount, states: &members };
                let is_free = |choice| problem.may_be_free(choice);
                cyclic.solve(Component { equations, values, policy }, &is_free, meter)?
            }
            None => {
                copy(task, &members, values, policy, &mut part);
                let (equations, origins, own_values, own_policy) = part.split();
                let is_free = |choice: usize| problem.may_be_free(origins[choice] as usize);
                let component = Component { equations, values: own_values, policy: own_policy };
                let own = cyclic.solve(component, &is_free, meter)?;
                part.write_back(values, policy);
                own
            }
        };
        let is_finite = || members.iter().all(|&state| values[state as usize].is_finite());
        if own == Verdict::Irregular || !(task.counts_steps() || is_finite()) {
            return Ok(Verdict::Irregular);
        }
        verdict = verdict.max(own);
    }
    *is_warm = true;
    Ok(verdict)
}

/// Fills `part` with what the `task` offers to the `members`.
fn copy(task: &impl Task, members: &[u32], values: &[f64], policy: &[u32], part: &mut Part) {
    part.start(members, values);
    for state in members.iter().map(|&state| state as usize) {
        for (choice, reward) in task.offers(state) {
            let is_taken = policy[state] == choice as u32;
            part.offer(choice, reward, || task.idle_worth(choice), is_taken, values);
        }
        part.end_state();
    }
}

/// Solves a state that is a component of its own: V = max (r + γ P V).
#[inline(always)]
fn back_up(
    problem: &Problem,
    task: &impl Task,
    state: usize,
    values: &mut [f64],
    policy: &mut [u32],
) {
    let rows = problem.mdp.rows();
    let mut best = f64::NEG_INFINITY;
    let mut best_choice = NONE;
    let mut has_a_choice = false;
    let old = std::mem::replace(&mut values[state], f64::NAN);
    for (choice, reward) in task.offers(state) {
        let worth = equations::repeated(rows, task.discount(), state, choice, reward, values)
            .unwrap_or_else(|| task.idle_worth(choice));
        best_choice = std::hint::select_unpredictable(worth > best, choice as u32, best_choice);
        best = larger(best, worth);
        has_a_choice = true;
    }
    values[state] = if has_a_choice { best } else { old };
    policy[state] = best_choice;
}
