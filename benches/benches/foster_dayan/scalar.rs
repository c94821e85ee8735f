//! The baseline for evaluation: one walk at a time, as fast as we could make it.
//!
//! The policy is folded into the model first, so that a step is one draw, one row of integer
//! thresholds and no unpredictable branch. It is specialised to at most four next states.

use mdp_core::{Policy, Seed, StateId};
use rand::{Rng, RngExt, SeedableRng};

use crate::TIME_OUT;

const ENDED: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Row {
    thresholds: [u32; 3],
    next: [u32; 4],
}

/// With the generator that the rest of the workspace uses.
pub(crate) fn with_chacha(policies: &[Policy], seed: Seed) -> u64 {
    total_steps(policies, seed.rng())
}

/// With the generator of the vectorised walks.
pub(crate) fn with_xoshiro(policies: &[Policy], seed: Seed) -> u64 {
    total_steps(policies, rand::rngs::Xoshiro128PlusPlus::from_seed(seed.rng().random()))
}

fn total_steps(policies: &[Policy], mut rng: impl Rng) -> u64 {
    let mut total = 0;
    for policy in policies {
        let mdp = policy.mdp();
        let rows: Vec<Row> = mdp.states().map(|state| row(policy, state)).collect();
        for start in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
            let (mut state, mut steps) = (start.0, 0);
            while state != ENDED && steps < TIME_OUT {
                let (Row { thresholds: [a, b, c], next }, draw) =
                    (&rows[state as usize], rng.next_u32());
                state =
                    next[usize::from(draw > *a) + usize::from(draw > *b) + usize::from(draw > *c)];
                steps += 1;
            }
            total += u64::from(steps);
        }
    }
    total
}

/// In these mazes, every action of a state lists the same next states in the same order.
fn row(policy: &Policy, state: StateId) -> Row {
    let (mdp, mut row, mut shares) = (policy.mdp(), Row::default(), [0.0; 4]);
    let Some(first) = mdp.choices(state).next() else { return row };
    for (choice, chance) in mdp.choices(state).zip(policy.probabilities(state)) {
        shares.iter_mut().zip(choice.probabilities).for_each(|(share, p)| *share += chance * p);
    }
    let mut sum = 0.0;
    for (threshold, share) in row.thresholds.iter_mut().zip(shares) {
        sum += share;
        *threshold = (sum * 4_294_967_296.0) as u32;
    }
    for (slot, &next) in row.next.iter_mut().zip(first.next.iter().cycle()) {
        *slot = if mdp.is_terminal(next) { ENDED } else { next.0 };
    }
    row
}
