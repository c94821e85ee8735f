//! Choices that have the same outcomes, and differ only in their rewards.
//!
//! In models of stock, savings or staff, chance acts on what a choice leaves behind: its afterstate.
//! Many choices share one, so a sweep needs to find its mean value only once.

use super::{Best, Update};
use crate::fast::Equations;
use crate::graph::{NONE, sample};
use crate::rows::{RowIndexing as _, Rows};

/// The choices of a sample that is this large show whether many are alike.
const SAMPLES: usize = 1024;
/// It pays if the afterstates are at most one for this many choices.
const SHARED_BY: usize = 4;

/// The slots that a fingerprint tries before it takes one that is in use.
const PROBES: usize = 4;

pub(crate) struct Afterstates {
    /// The afterstate of each choice.
    of_choice: Vec<u32>,
    /// One choice for each afterstate.
    choices: Vec<u32>,
    /// γ Σ p V for each afterstate.
    means: Vec<f64>,
}

impl Afterstates {
    /// `None` if few of the equations' `choice_count` choices are alike.
    pub(crate) fn new(equations: Equations, choice_count: usize) -> Option<Self> {
        let Equations { rows, states, .. } = equations;
        // Of n choices drawn from k afterstates, about n² / 2k pairs share one.
        let draws = SAMPLES.min(choice_count / SHARED_BY);
        let draw = |place: usize| {
            let choices = rows.choices_of(states[place % states.len()] as usize);
            choices.start + place / states.len() % choices.len().max(1)
        };
        let mut drawn: Vec<usize> = sample(choice_count, draws).map(draw).collect();
        drawn.sort_unstable();
        drawn.dedup();
        drawn.retain(|&choice| choice < rows.choice_count());
        let mut prints: Vec<u64> = drawn.iter().map(|&choice| fingerprint(rows, choice)).collect();
        prints.sort_unstable();
        prints.dedup();
        let repeats = drawn.len() - prints.len();
        if repeats < 2 || drawn.len().pow(2) * SHARED_BY > 2 * repeats * choice_count {
            return None;
        }

        // The table has a fixed size. A fingerprint that is pushed out of it only costs time.
        let mut slots = vec![(0, NONE); (8 * states.len()).next_power_of_two()];
        let mask = slots.len() - 1;
        let mut of_choice = vec![0; rows.choice_count()];
        let mut choices = Vec::new();
        for choice in equations.members().flat_map(|state| rows.choices_of(state)) {
            let print = fingerprint(rows, choice);
            let mut place = (print >> 32) as usize & mask;
            for _ in 0..PROBES {
                if slots[place].0 == print || slots[place].1 == NONE {
                    break;
                }
                place = (place + 1) & mask;
            }
            let slot = &mut slots[place];
            if slot.0 != print || slot.1 == NONE {
                *slot = (print, choices.len() as u32);
                choices.push(choice as u32);
            }
            of_choice[choice] = slot.1;
        }
        let means = vec![0.0; choices.len()];
        (choices.len() * SHARED_BY <= choice_count).then_some(Self { of_choice, choices, means })
    }

    pub(super) fn len(&self) -> usize {
        self.choices.len()
    }

    /// Whether each choice of the model has the very outcomes of its afterstate, in the same order.
    pub(crate) fn are_exact(&self, rows: Rows) -> bool {
        self.of_choice.iter().enumerate().all(|(choice, &afterstate)| {
            let own = rows.outcomes_of(choice);
            let shared = rows.outcomes_of(self.choices[afterstate as usize] as usize);
            let chances =
                rows.probabilities[own.clone()].iter().zip(&rows.probabilities[shared.clone()]);
            let next = rows.next[own.clone()].iter().zip(&rows.next[shared.clone()]);
            // Without early exits, these loops use vector instructions.
            own.len() == shared.len()
                && chances.fold(true, |all, (a, b)| all & (a == b))
                && next.fold(true, |all, (a, b)| all & (a == b))
        })
    }

    pub(crate) fn find_means(&mut self, rows: Rows, discount: f64, values: &[f64]) {
        for (mean, &choice) in self.means.iter_mut().zip(&self.choices) {
            *mean = discount * rows.mean(choice as usize, values);
        }
    }

    /// γ Σ p V for `choice`, as it was last found.
    #[inline(always)]
    pub(crate) fn mean(&self, choice: usize) -> f64 {
        self.means[self.of_choice[choice] as usize]
    }

    /// Updates all states from the values that they had before.
    pub(super) fn sweep(
        &mut self,
        equations: Equations,
        order: &[u32],
        update: &mut Update,
        values: &mut [f64],
        policy: &mut [u32],
    ) {
        self.find_means(equations.rows, equations.discount, values);
        for state in order.iter().map(|&state| state as usize) {
            let worth = |choice: usize| equations.rewards[choice] + self.mean(choice);
            let best = Best::among(equations.rows.choices_of(state), policy[state], worth);
            update.apply(best, &mut values[state], &mut policy[state]);
        }
    }
}

/// A hash of the outcomes of `choice`. A collision could only mislead the method, and not the proof.
#[inline(always)]
fn fingerprint(rows: Rows, choice: usize) -> u64 {
    let mut sum = 0u64;
    for (next, probability) in rows.steps_of(choice) {
        let mixed = (next as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ probability.to_bits();
        sum = sum.wrapping_add((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9));
    }
    sum
}
