//! One correction of the relative values h, by the solver's methods for discounted problems.
//!
//! Let x solve the problem whose rewards are the advantages r + P h − h, at a discount γ near 1. The
//! best advantages under h + x are then (1 − γ) P x, which differ far less from state to state.

use super::search::Search;
use crate::double_double::DoubleDouble;
use crate::fast::{self, Aim, Proposal, Task, Verdict};
use crate::meter::Meter;
use crate::numbers::{larger, largest};
use crate::problem::Problem;
use crate::rows::{RowIndexing as _, Rows};
use crate::submodel::Submodel;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, SolveError, precise};

/// The residual to which a round is solved, as a part of the gap that it is to close.
const RESIDUAL: f64 = 1e-6;

/// The discounted problem. Each component's rewards are moved and scaled so that the best of every
/// state lie in [−1, 1], and one aim suits them all.
pub(super) struct Round<'a> {
    rows: Rows<'a>,
    inside: &'a [bool],
    is_open: Vec<bool>,
    rewards: Vec<f64>,
    leak: f64,
    offers_all: bool,
}

impl<'a> Round<'a> {
    pub(super) fn new(search: &Search<'a>, open: &[usize], leak: f64) -> Self {
        let rows = search.problem.mdp.rows();
        let inside = &search.loops.inside[..];
        let mut is_open = vec![false; rows.state_count()];
        let mut rewards = vec![0.0; rows.choice_count()];
        let mut offers_all = true;
        // No gain in the future could make up for this reward, so a lower one would change nothing.
        let lowest = -4.0 / leak;
        for &state in open {
            is_open[state] = true;
            let bounds = search.bounds_of(state);
            let (gain, error) = (bounds.gain(), bounds.error());
            for choice in rows.choices_of(state) {
                rewards[choice] = larger(lowest, (search.advantages[choice] - gain) / error);
                offers_all &= inside[choice];
            }
        }
        Self { rows, inside, is_open, rewards, leak, offers_all }
    }

    /// Adds its solution to h. If it `is_warm`, it starts from the policy in hand.
    pub(super) fn improve(
        &self,
        search: &mut Search,
        is_warm: bool,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let problem = search.problem;
        let mut proposal = Proposal::cold(vec![0.0; self.is_open.len()]);
        if is_warm {
            proposal.policy = search.policy.clone();
            proposal.is_warm = true;
        }
        // The values reach 1 / leak, and no residual can be smaller than their rounding.
        let residual = RESIDUAL.max(8.0 * f64::EPSILON / self.leak);
        let verdict = fast::solve(problem, self, Aim::at(residual), &mut proposal, meter)?;
        let mut values = proposal.values;
        if verdict != Verdict::Settled {
            let offers = |state| self.offers(state).map(|(choice, reward)| (choice, Some(reward)));
            let copy = Submodel::with_rewards(problem.mdp, offers);
            let copied = Problem::new(&copy.mdp, self.discount(), 1.0, EndlessRuns::TotalReward);
            let guess = largest(&values).is_finite().then_some(values);
            values = precise::solve(&copied, guess, Tolerance::new(residual, 0.0), meter)?.values;
        }
        for state in (0..values.len()).filter(|&state| self.is_open[state]) {
            let leader = search.loops.leader[state] as usize;
            let change = DoubleDouble::sum(values[state], -values[leader]);
            search.relative[state] =
                search.relative[state] + change * search.bounds_of(state).error();
        }
        Ok(())
    }
}

impl Task for Round<'_> {
    fn discount(&self) -> f64 {
        1.0 - self.leak
    }

    #[inline(always)]
    fn offers(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let choices = if self.is_open[state] { self.rows.choices_of(state) } else { 0..0 };
        choices.filter(|&choice| self.inside[choice]).map(|choice| (choice, self.rewards[choice]))
    }

    fn idle_worth(&self, choice: usize) -> f64 {
        self.rewards[choice] / self.leak
    }

    fn all_rewards(&self) -> Option<&[f64]> {
        self.offers_all.then_some(&self.rewards)
    }

    fn counts_steps(&self) -> bool {
        false
    }
}
