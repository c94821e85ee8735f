//! A copy of the model laid out for Gauss-Seidel updates, four actions at a time.

use std::array::from_fn;

use super::{BATCH, prefetch};
use crate::graph::NONE;
use crate::problem::{Problem, larger};
use crate::rows::RowIndexing as _;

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
    fn sums(&self, values: &[f64]) -> Lanes {
        let [a, b, c, d] = self.rows;
        let [a, b, c, d] =
            [values[a as usize], values[b as usize], values[c as usize], values[d as usize]];
        let [to_a, to_b, to_c, to_d] = &self.weights;
        from_fn(|i| (self.rewards[i] + to_a[i] * a + to_b[i] * b) + (to_c[i] * c + to_d[i] * d))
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
    /// Row `r` is the state `order[r]`, and `rows` is the inverse of `order`.
    pub(crate) fn new(problem: &Problem, order: &[u32], rows: &[u32]) -> Self {
        let mdp = problem.mdp;
        let mut blocks = Self { first: Vec::with_capacity(order.len()), further: Vec::new() };
        let mut slots = Slots { rows, of_state: vec![0; order.len()], states: Vec::new() };
        let (mut outcomes, mut own) = (Vec::new(), Vec::new());
        for batch in order.chunks(BATCH) {
            let states = || batch.iter().map(|&state| state as usize);
            outcomes.clear();
            outcomes.extend(states().map(|state| mdp.outcomes_of_state(state)));
            prefetch(mdp, &outcomes);
            let reward = |state| problem.rewards.get(mdp.choices_of(state).start);
            std::hint::black_box(states().filter_map(reward).sum::<f64>());
            for state in states() {
                own.clear();
                for first_choice in mdp.choices_of(state).step_by(LANES) {
                    slots.add_actions(problem, state, first_choice, &mut own);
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
    pub(super) fn best(&self, row: usize, values: &[f64]) -> f64 {
        let mut block = &self.first[row];
        let mut sums = block.sums(values);
        if block.next != NONE {
            let mut best = [f64::NEG_INFINITY; LANES];
            while let Some(further) = self.further.get(block.next as usize) {
                block = further;
                let more = block.sums(values);
                if block.continues {
                    sums = from_fn(|lane| sums[lane] + more[lane]);
                } else {
                    (best, sums) = (from_fn(|lane| larger(best[lane], sums[lane])), more);
                }
            }
            sums = from_fn(|lane| larger(best[lane], sums[lane]));
        }
        larger(larger(sums[0], sums[2]), larger(sums[1], sums[3]))
    }

    /// [`Self::best`] for `N` sets of values at once, each in a vector lane of its own.
    #[inline(always)]
    pub(super) fn best_of_each<const N: usize>(&self, row: usize, values: &[[f64; N]]) -> [f64; N] {
        if N == 1 {
            return [self.best(row, values.as_flattened()); N];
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
        problem: &Problem,
        state: usize,
        first_choice: usize,
        own: &mut Vec<Block>,
    ) {
        let Problem { mdp, discount, .. } = *problem;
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
                own[head].rewards[lane] = problem.rewards[choice] / leaving;
            }
            if stays && leaving > 0.0 {
                let weights = own[head..].iter_mut().flat_map(|block| &mut block.weights);
                weights.for_each(|weights| weights[lane] /= leaving);
            }
        }
    }
}
