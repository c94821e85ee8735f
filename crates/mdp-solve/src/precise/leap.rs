//! A shortcut for policy iteration where each round changes only a few states.
//!
//! On a long chain, each round of policy iteration can move the border between two actions by only a
//! few states, which takes quadratic time. A leap tries moving it much further. Each state keeps the
//! better of the two results, so a wrong guess costs one evaluation and nothing else.

use mdp_model::observe::Stopped;

use super::estimate::{Accuracy, Estimate};
use super::margins::Bias;
use super::policy::Subset;
use crate::graph::{AdjacencyList, NONE, likeliest};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Most components are solved in fewer rounds than this, and never leap.
const FIRST_ROUND: usize = 4;
/// The least length of a leap, in steps. Ordinary rounds cover a shorter distance as cheaply.
const SHORTEST: u32 = 32;
/// A leap that works is followed by one this many times as long, so a few cross any chain.
const GROWTH: u32 = 4;
/// One that fails is followed by one this many times shorter, which undoes more than one success.
const SHRINKAGE: u32 = 8;
/// Each failed leap adds a round to the wait before the next, up to this many.
const LONGEST_PAUSE: usize = 8;

/// One round of policy iteration on one component.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) subset: Subset<'a>,
    pub(super) bias: Bias,
    pub(super) number: usize,
    /// How often the linear solver had to double its work in this round.
    pub(super) doublings: u32,
}

pub(super) struct Leaps {
    /// By place, made when first needed.
    predecessors: Option<AdjacencyList>,
    /// The places whose choice changed in the last round. The border has come from there.
    behind: Vec<u32>,
    length: u32,
    next_round: usize,
    pause: usize,
}

impl Leaps {
    pub(super) fn new() -> Self {
        let next_round = FIRST_ROUND;
        let length = SHORTEST;
        Self { predecessors: None, behind: Vec::new(), length, next_round, pause: 0 }
    }

    /// Ends a `round` in which the choices at the places `changed` were improved.
    pub(super) fn follow(
        &mut self,
        estimate: &mut Estimate,
        round: Round,
        mut changed: Vec<u32>,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        if round.number >= self.next_round {
            let guesses = self.guesses(round.problem, round.subset, &changed, &estimate.policy);
            let kept = estimate.try_choices(round, &guesses, meter)?;
            if 2 * kept.len() > guesses.len() {
                self.length = self.length.saturating_mul(GROWTH);
                self.pause = 0;
            } else {
                self.length = SHORTEST.max(self.length / SHRINKAGE);
                self.pause = LONGEST_PAUSE.min(self.pause + 1);
            }
            self.next_round = round.number + self.pause;
            changed.extend(kept);
        }
        self.behind = changed;
        Ok(())
    }

    /// For the places ahead of the `border`, the choices that lead to it.
    fn guesses(
        &mut self,
        problem: &Problem,
        subset: Subset,
        border: &[u32],
        policy: &[u32],
    ) -> Vec<(u32, u32)> {
        let mdp = problem.mdp;
        let predecessors = self.predecessors.get_or_insert_with(|| {
            let edges = subset.members().zip(0..).flat_map(|(state, place)| {
                let next = mdp.next_of_state(state).iter();
                next.map(move |next| (subset.places[next.index()], place))
            });
            AdjacencyList::from_pairs(subset.states.len(), edges.filter(|&(next, _)| next != NONE))
        });
        let mut depth = vec![NONE; subset.states.len()];
        self.behind.iter().chain(border).for_each(|&place| depth[place as usize] = 0);
        let mut queue = border.to_vec();
        let mut done = 0;
        let mut guesses = Vec::new();
        while let Some(&target) = queue.get(done).filter(|&&at| depth[at as usize] < self.length) {
            done += 1;
            let near = depth[target as usize];
            for &place in predecessors.row(target as usize) {
                if depth[place as usize] != NONE {
                    continue;
                }
                let state = subset.states[place as usize] as usize;
                let is_nearer = |next: usize| {
                    depth.get(subset.places[next] as usize).is_some_and(|&d| d <= near)
                };
                let choice = likeliest(mdp.rows(), state, mdp.choices_of(state), is_nearer);
                if choice != policy[state] {
                    guesses.push((place, choice));
                }
                depth[place as usize] = near + 1;
                queue.push(place);
            }
        }
        guesses
    }
}

impl Estimate {
    /// Evaluates the policy with the `(place, choice)` `guesses`, and keeps the result in the states
    /// that gain by it. Returns the places whose guess was kept.
    fn try_choices(
        &mut self,
        round: Round,
        guesses: &[(u32, u32)],
        meter: &mut Meter,
    ) -> Result<Vec<u32>, Stopped> {
        if guesses.is_empty() {
            return Ok(Vec::new());
        }
        let Round { problem, subset, bias, mut doublings, .. } = round;
        let before = self.save(subset);
        for &(place, choice) in guesses {
            self.policy[subset.states[place as usize] as usize] = choice;
        }
        self.undo_stuck(problem, subset, &before);
        let accuracy = self.evaluate(problem, subset, bias, &mut doublings, meter)?;
        for (state, &(choice, value)) in subset.members().zip(&before) {
            let gains = (self.values[state] - value).high > self.scales[state].margin(bias);
            if !(gains && accuracy == Some(Accuracy::Fine)) {
                (self.policy[state], self.values[state]) = (choice, value);
            }
        }
        self.undo_stuck(problem, subset, &before);
        Ok(self.changed_since(subset, &before))
    }
}
