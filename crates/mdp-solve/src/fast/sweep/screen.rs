//! Sweeps that skip the choices which cannot have caught up with the best.

use super::{Best, Update};
use crate::fast::Equations;
use crate::numbers::{highest, larger};
use crate::rows::RowIndexing as _;

/// About this many choices are picked out at a time, and their outcomes fetched from memory together.
const GROUP: usize = 256;
/// The ceilings of this many choices are ruled out together, by vector instructions.
const BLOCK: usize = 16;

pub(super) struct Screen {
    /// A choice's look-ahead is at most its ceiling plus `rise`.
    ceilings: Vec<f64>,
    rise: f64,
    /// The values when the last sweep began.
    last_values: Vec<f64>,
    /// The choices that it tried.
    pub(super) tried: usize,
}

impl Screen {
    pub(super) fn new(equations: Equations) -> Self {
        // These ceilings hold where all values are 0.
        let ceilings = equations.rewards.to_vec();
        Self { ceilings, rise: 0.0, last_values: vec![0.0; equations.rows.state_count()], tried: 0 }
    }

    /// With `taken_worths`, all states are updated from the values that they had before.
    pub(super) fn sweep(
        &mut self,
        equations: Equations,
        order: &[u32],
        taken_worths: Option<&[f64]>,
        update: &mut Update,
        values: &mut [f64],
        policy: &mut [u32],
    ) {
        let Equations { rows, rewards, discount, .. } = equations;
        let mut rise = -f64::MAX;
        for (last, &value) in self.last_values.iter_mut().zip(&*values) {
            rise = larger(rise, value - std::mem::replace(last, value));
        }
        self.rise += discount * rise;
        // Rises add up over the sweeps, so the highest value often gives the lower ceiling.
        let most = discount * highest(values);
        self.tried = 0;
        let (mut rivals, mut ends, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        let mut done = 0;
        while done < order.len() {
            let rest = &order[done..];
            let mut count = 0;
            let mut choice_count = 0;
            ends.clear();
            for state in rest.iter().map(|&state| state as usize) {
                let choices = rows.choices_of(state);
                choice_count += choices.len();
                rivals.resize(rivals.len().max(count + choices.len() + 1), 0);
                let taken = policy[state];
                let worth = taken_worths.map_or(values[state], |worths| worths[done + ends.len()]);
                let to_beat = worth - self.rise;
                let least_reward = worth - most;
                // The choice that is taken must be tried, unless its look-ahead is known.
                self.ceilings[taken as usize] = f64::NEG_INFINITY;
                rivals[count] = taken;
                count += usize::from(taken_worths.is_none());
                for first in choices.clone().step_by(BLOCK) {
                    let block = first..choices.end.min(first + BLOCK);
                    let ceilings = &self.ceilings[block.clone()];
                    if let Some(ceilings) = ceilings.as_array::<BLOCK>()
                        && !ceilings.iter().fold(false, |any, &ceiling| any | (ceiling >= to_beat))
                    {
                        continue;
                    }
                    for ((choice, &ceiling), &reward) in
                        (first as u32..).zip(ceilings).zip(&rewards[block])
                    {
                        // Always writing, and only sometimes counting, leaves no branch to guess.
                        rivals[count] = choice;
                        let is_rival = (ceiling >= to_beat) & (reward >= least_reward);
                        count += usize::from(is_rival);
                    }
                }
                ends.push(count);
                if count >= GROUP {
                    break;
                }
            }
            if 2 * count < choice_count {
                outcomes.clear();
                outcomes
                    .extend(rivals[..count].iter().map(|&rival| rows.outcomes_of(rival as usize)));
                rows.prefetch(&outcomes);
            }
            let mut start = 0;
            for ((place, &state), &end) in (done..).zip(rest).zip(&ends) {
                let state = state as usize;
                let mut best = Best::new(policy[state]);
                let mut read = &*values;
                if let Some(worths) = taken_worths {
                    self.ceilings[policy[state] as usize] = worths[place] - self.rise;
                    best.compare(policy[state], worths[place]);
                    read = &self.last_values;
                }
                for &choice in &rivals[std::mem::replace(&mut start, end)..end] {
                    let worth = equations.look_ahead(choice as usize, read);
                    self.ceilings[choice as usize] = worth - self.rise;
                    best.compare(choice, worth);
                }
                update.apply(best, &mut values[state], &mut policy[state]);
            }
            self.tried += count;
            done += ends.len();
        }
        if taken_worths.is_some() {
            return;
        }
        // A look-ahead on values that had just fallen is lower than it would have been before.
        let falls = std::iter::zip(&self.last_values, &*values).map(|(last, value)| last - value);
        self.rise += discount * falls.fold(0.0, larger);
    }
}
