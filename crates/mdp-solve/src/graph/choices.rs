//! The model as a graph that can be walked backwards, choice by choice.

use super::{AdjacencyList, NONE};
use crate::rows::{RowIndexing as _, Rows};

pub(crate) struct ChoiceGraph<'a> {
    pub(crate) rows: Rows<'a>,
    owners: Vec<u32>,
    incoming: AdjacencyList,
}

impl<'a> ChoiceGraph<'a> {
    pub(crate) fn new(rows: Rows<'a>) -> Self {
        Self::among(rows, 0..rows.choice_count() as u32)
    }

    /// A graph in which only these `choices` lead anywhere.
    pub(crate) fn among(rows: Rows<'a>, choices: impl Iterator<Item = u32> + Clone) -> Self {
        // Each state marks where its choices start, and a running sum spreads the marks.
        let mut owners = vec![0; rows.choice_count() + 1];
        rows.first_choice[1..].iter().for_each(|&first| owners[first as usize] += 1);
        let mut owner = 0;
        for mark in &mut owners {
            owner += *mark;
            *mark = owner;
        }
        let edges = |choice| rows.next_of(choice as usize).iter().map(move |next| (next.0, choice));
        let incoming = AdjacencyList::from_pairs(rows.state_count(), choices.flat_map(edges));
        Self { rows, owners, incoming }
    }

    /// The state that offers `choice`.
    pub(crate) fn owner(&self, choice: usize) -> usize {
        self.owners[choice] as usize
    }

    /// The choices that can lead to `state`, with repeats.
    pub(crate) fn incoming(&self, state: usize) -> impl Iterator<Item = usize> {
        self.incoming.row(state).iter().map(|&choice| choice as usize)
    }

    /// Adds to `reached` every state from which `allowed` choices can lead into it. Returns the fewest
    /// steps in which each can, or `NONE`.
    pub(crate) fn steps_to(
        &self,
        reached: &mut [bool],
        allowed: impl Fn(usize) -> bool,
    ) -> Vec<u32> {
        let mut steps: Vec<u32> = reached.iter().map(|&is| if is { 0 } else { NONE }).collect();
        let mut queue: Vec<u32> = (0..).zip(&*reached).filter(|s| *s.1).map(|s| s.0).collect();
        let mut done = 0;
        while let Some(&target) = queue.get(done) {
            done += 1;
            for choice in self.incoming(target as usize) {
                let state = self.owner(choice);
                if !reached[state] && allowed(choice) {
                    reached[state] = true;
                    steps[state] = steps[target as usize] + 1;
                    queue.push(state as u32);
                }
            }
        }
        steps
    }

    /// Adds to `marked` each state that has choices, once all of them can lead to a marked state.
    /// `left` is the number of choices that each state has in this graph.
    pub(crate) fn mark_forced(&self, marked: &mut [bool], mut left: Vec<u32>) {
        let mut queue: Vec<u32> = (0..).zip(&*marked).filter(|s| *s.1).map(|s| s.0).collect();
        let mut is_counted = vec![false; self.rows.choice_count()];
        let mut done = 0;
        while let Some(&target) = queue.get(done) {
            done += 1;
            for choice in self.incoming(target as usize) {
                if std::mem::replace(&mut is_counted[choice], true) {
                    continue;
                }
                let state = self.owner(choice);
                left[state] -= 1;
                if left[state] == 0 && !std::mem::replace(&mut marked[state], true) {
                    queue.push(state as u32);
                }
            }
        }
    }

    /// Like [`Self::steps_to`]. Each new state gets, in `policy`, the allowed choice that is likeliest
    /// to step nearer.
    pub(crate) fn attract(
        &self,
        reached: &mut [bool],
        policy: &mut [u32],
        allowed: impl Fn(usize) -> bool,
    ) {
        let steps = self.steps_to(reached, &allowed);
        // In the model's own order, its rows are read far faster than in that of the search.
        for (state, &own) in steps.iter().enumerate().filter(|s| ![0, NONE].contains(s.1)) {
            let choices = self.rows.choices_of(state).filter(|&choice| allowed(choice));
            policy[state] = likeliest(self.rows, state, choices, |next| steps[next] < own);
        }
    }
}

/// Of the `choices` of `state`, the first with the best odds of leaving it for a `wanted` state.
/// `NONE` if none can.
pub(crate) fn likeliest(
    rows: Rows,
    state: usize,
    choices: impl Iterator<Item = usize>,
    wanted: impl Fn(usize) -> bool,
) -> u32 {
    let mut best = NONE;
    let mut best_share = 0.0;
    for choice in choices {
        let (mut good, mut all) = (0.0, 0.0);
        for (next, probability) in rows.steps_of(choice).filter(|&(next, _)| next != state) {
            all += probability;
            good += if wanted(next) { probability } else { 0.0 };
        }
        if good > 0.0 && good / all > best_share {
            (best, best_share) = (choice as u32, good / all);
        }
    }
    best
}
