//! A copy of the model laid out for Gauss-Seidel updates, four actions at a time.

use std::array::from_fn;

use mdp_model::simd::portable::f64x4;
use mdp_model::simd::portable::prelude::*;

use crate::fast::Equations;
use crate::graph::NONE;
use crate::numbers::larger;
use crate::rows::{BATCH, RowIndexing as _};

/// The actions in a block. Four doubles fill a 256-bit vector register.
const LANES: usize = 4;
/// The successors in a block. A cell of a grid has four, and so needs one block.
const SUCCESSORS: usize = 4;

/// A number for each of four actions.
type Lanes = [f64; LANES];

/// Four actions' weights on four successors. Its fixed shape leaves an update no loop to run.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Block {
    rewards: Lanes,
    weights: [Lanes; SUCCESSORS],
    rows: [u32; SUCCESSORS],
    /// The state's next block, in `Blocks::further`, or `NONE`.
    next: u32,
    /// Whether this block holds more successors of the same actions as the one before.
    continues: bool,
}

impl Block {
    /// A block that is worth 0.
    fn empty(row: usize) -> Self {
        let (rewards, weights) = ([0.0; LANES], [[0.0; LANES]; SUCCESSORS]);
        Self { rewards, weights, rows: [row as u32; SUCCESSORS], next: NONE, continues: false }
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, values: &[f64]) -> f64x4<S> {
        let term = |slot: usize| {
            f64x4::simd_from(simd, self.weights[slot]) * values[self.rows[slot] as usize]
        };
        (f64x4::simd_from(simd, self.rewards) + term(0) + term(1)) + (term(2) + term(3))
    }

    /// [`Self::sums`] for `N` sets of values, by action and then by set.
    #[inline(always)]
    fn sums_of_each<const N: usize>(&self, values: &[[f64; N]]) -> [[f64; N]; LANES] {
        let [a, b, c, d] = self.rows;
        let [a, b, c, d] =
            [&values[a as usize], &values[b as usize], &values[c as usize], &values[d as usize]];
        let [to_a, to_b, to_c, to_d] = &self.weights;
        let mut sums = [[0.0; N]; LANES];
        for (k, sums) in sums.iter_mut().enumerate() {
            for i in 0..N {
                let first = self.rewards[k] + to_a[k] * a[i] + to_b[k] * b[i];
                sums[i] = first + (to_c[k] * c[i] + to_d[k] * d[i]);
            }
        }
        sums
    }
}

/// Actions of a state mostly share their successors, so each successor is loaded once for four.
///
/// Self-loops are solved in advance: each action stands for itself repeated until the state is left.
pub(crate) struct Blocks {
    /// The first block of each row.
    first: Vec<Block>,
    further: Vec<Block>,
}

impl Blocks {
    /// Row `r` is the state `order[r]`, and `rows` is the inverse of `order`. A state whose value is
    /// `known` keeps it.
    pub(crate) fn new(
        equations: Equations,
        order: &[u32],
        rows: &[u32],
        known: impl Fn(usize) -> Option<f64>,
    ) -> Self {
        let mdp = equations.rows;
        let is_trap = |state: usize| known(state) == Some(f64::NEG_INFINITY);
        let has_traps = (0..rows.len()).any(is_trap);
        let mut blocks = Self { first: Vec::with_capacity(order.len()), further: Vec::new() };
        let mut slots = Slots { rows, of_state: vec![0; rows.len()], states: Vec::new() };
        let (mut outcomes, mut own) = (Vec::new(), Vec::new());
        for batch in order.chunks(BATCH) {
            let states = || batch.iter().map(|&state| state as usize);
            outcomes.clear();
            outcomes.extend(states().map(|state| mdp.outcomes_of_state(state)));
            mdp.prefetch(&outcomes);
            let reward = |state| equations.rewards.get(mdp.choices_of(state).start);
            std::hint::black_box(states().filter_map(reward).sum::<f64>());
            for state in states() {
                own.clear();
                if let Some(value) = known(state) {
                    blocks.first.push(Block { rewards: [value; LANES], ..Block::empty(0) });
                    continue;
                }
                for first_choice in mdp.choices_of(state).step_by(LANES) {
                    let head = own.len();
                    slots.add_actions(equations, state, first_choice, &mut own);
                    let choices = (first_choice..mdp.choices_of(state).end).take(LANES);
                    for (lane, choice) in choices.enumerate().filter(|_| has_traps) {
                        if mdp.steps_of(choice).any(|(next, _)| is_trap(next)) {
                            own[head].rewards[lane] = f64::NEG_INFINITY;
                        }
                    }
                }
                let linked = own.len().saturating_sub(1);
                for (block, next) in own[..linked].iter_mut().zip(blocks.further.len()..) {
                    block.next = next as u32;
                }
                blocks.first.push(*own.first().unwrap_or(&Block::empty(rows[state] as usize)));
                blocks.further.extend(own.iter().skip(1));
            }
        }
        blocks
    }

    /// The best look-ahead of `row`, or 0 if it is terminal.
    #[inline(always)]
    pub(super) fn best<S: Simd>(&self, simd: S, row: usize, values: &[f64]) -> f64 {
        let mut block = &self.first[row];
        let mut sums = block.sums(simd, values);
        if block.next != NONE {
            let mut best = f64x4::splat(simd, f64::NEG_INFINITY);
            while let Some(further) = self.further.get(block.next as usize) {
                block = further;
                let more = block.sums(simd, values);
                if block.continues {
                    sums += more;
                } else {
                    (best, sums) = (best.max(sums), more);
                }
            }
            sums = best.max(sums);
        }
        let (low, high) = sums.split();
        let pair = low.max(high);
        larger(pair[0], pair[1])
    }

    /// [`Self::best`] for `N` sets of values at once, each in a vector lane of its own.
    #[inline(always)]
    pub(super) fn best_of_each<const N: usize>(
        &self,
        simd: impl Simd,
        row: usize,
        values: &[[f64; N]],
    ) -> [f64; N] {
        if N == 1 {
            return [self.best(simd, row, values.as_flattened()); N];
        }
        let mut block = &self.first[row];
        let mut sums = block.sums_of_each(values);
        let mut best = [f64::NEG_INFINITY; N];
        if block.next == NONE {
            return best_lanes(&sums);
        }
        while let Some(further) = self.further.get(block.next as usize) {
            block = further;
            let more = block.sums_of_each(values);
            if block.continues {
                sums = from_fn(|action| from_fn(|i| sums[action][i] + more[action][i]));
            } else {
                (best, sums) = (larger_lanes(&best, &best_lanes(&sums)), more);
            }
        }
        larger_lanes(&best, &best_lanes(&sums))
    }
}

#[inline(always)]
fn larger_lanes<const N: usize>(a: &[f64; N], b: &[f64; N]) -> [f64; N] {
    let mut result = *a;
    for i in 0..N {
        result[i] = larger(a[i], b[i]);
    }
    result
}

#[inline(always)]
fn best_lanes<const N: usize>([a, b, c, d]: &[[f64; N]; LANES]) -> [f64; N] {
    larger_lanes(&larger_lanes(a, c), &larger_lanes(b, d))
}

/// Gives each successor of four actions one slot in their blocks.
struct Slots<'a> {
    rows: &'a [u32],
    /// Valid only where `states` agrees, so it never needs clearing.
    of_state: Vec<u32>,
    states: Vec<usize>,
}

impl Slots<'_> {
    #[inline(always)]
    fn add_actions(
        &mut self,
        equations: Equations,
        state: usize,
        first_choice: usize,
        own: &mut Vec<Block>,
    ) {
        let Equations { rows: mdp, rewards, discount, .. } = equations;
        let head = own.len();
        let empty = Block::empty(self.rows[state] as usize);
        own.push(Block { rewards: [f64::NEG_INFINITY; LANES], ..empty });
        self.states.clear();
        for (lane, choice) in (first_choice..mdp.choices_of(state).end).take(LANES).enumerate() {
            let mut moving = 0.0;
            let mut stays = false;
            for (next, probability) in mdp.steps_of(choice) {
                if next == state {
                    stays = true;
                    continue;
                }
                let mut slot = self.of_state[next] as usize;
                if self.states.get(slot) != Some(&next) {
                    slot = self.states.len();
                    self.of_state[next] = slot as u32;
                    self.states.push(next);
                    if head + slot / SUCCESSORS == own.len() {
                        own.push(Block { continues: true, ..empty });
                    }
                    own[head + slot / SUCCESSORS].rows[slot % SUCCESSORS] = self.rows[next];
                }
                own[head + slot / SUCCESSORS].weights[slot % SUCCESSORS][lane] +=
                    discount * probability;
                moving += probability;
            }
            let leaving = if stays { 1.0 - discount + discount * moving } else { 1.0 };
            if leaving > 0.0 {
                own[head].rewards[lane] = rewards[choice] / leaving;
            }
            if stays && leaving > 0.0 {
                let weights = own[head..].iter_mut().flat_map(|block| &mut block.weights);
                weights.for_each(|weights| weights[lane] /= leaving);
            }
        }
    }
}
