//! The order in which the states of a model are solved.
//!
//! Any order will do in which each group of states comes after all that it leads to. On a large model
//! the cost of a pass is mostly the wait for memory, so the order stays near the model's own if it can.

use super::mixing::mixes_at_once;
use super::{Components, NONE};
use crate::rows::{RowIndexing as _, Rows};

/// A sample of this many states shows which way the transitions point.
const SAMPLES: usize = 128;
/// With more transitions a state than this, the order of the states hardly matters to the cache.
const DENSE: usize = 32;
/// A model of fewer states fits in the cache in any order.
const FEW_STATES: usize = 10_000;
/// With more states than this, the search of a dense model waits for memory as long as several sweeps take.
const MANY_STATES: usize = 50_000;
/// Under a discount, the model's own order will do if at most so many transitions in ten point against it.
const MOSTLY_FRESH: usize = 3;
/// It will also do if the sampled transitions against it lead to at most this many states, such as a start.
const FEW_TARGETS: usize = 3;
/// A component of this many states is sorted by level inside.
const LARGE: usize = 256;
/// States whose numbers differ by less than this lie near each other in memory.
const NEAR: u32 = 16;
/// An order is scattered if more than one state in this many lies far from the one before it.
const SCATTERED: usize = 8;

impl Components {
    /// The strongly connected components of a model's states, or unions of them where the model's own
    /// order is good enough to spare the search.
    pub(crate) fn of_model(rows: Rows, is_discounted: bool) -> Self {
        let count = rows.state_count();
        let sample = sample(count, SAMPLES);
        let mut forward = 0;
        for state in sample.clone() {
            let next = rows.next_of_state(state).iter();
            forward += next.map(|next| next.index().cmp(&state) as isize).sum::<isize>();
        }
        // The place of a state, and the state at a place, if the model is read against its transitions.
        let turn = move |number: u32| if forward > 0 { count as u32 - 1 - number } else { number };
        let roots = (0..count as u32).map(turn);
        let successors = |state| rows.next_of_state(state);
        let is_dense = rows.next.len() > DENSE * count;
        if is_dense && is_discounted && count > MANY_STATES {
            return Self::intervals(rows, turn);
        }
        if count < FEW_STATES || is_dense {
            return Self::among(count, roots, successors);
        }

        let mut stale = Vec::new();
        for state in sample.clone() {
            let is_later =
                |next: &u32| turn(*next) > turn(state as u32) && !rows.is_sink(*next as usize);
            stale.extend(successors(state).iter().map(|next| next.0).filter(is_later));
        }
        let sampled: usize = sample.clone().map(|state| successors(state).len()).sum();
        let is_mostly_fresh = is_discounted && 10 * stale.len() <= MOSTLY_FRESH * sampled;
        stale.sort_unstable();
        stale.dedup();
        if is_mostly_fresh
            || stale.len() <= FEW_TARGETS
            || is_discounted && mixes_at_once(rows)
            || is_reversible(rows, sample, |next| rows.is_sink(next))
        {
            return Self::intervals(rows, turn);
        }
        Self::by_level(rows, roots)
    }

    /// The shortest runs of states, in the order given by `turn`, that no transition leaves for a later
    /// one. States that lead nowhere else come first.
    fn intervals(rows: Rows, turn: impl Fn(u32) -> u32) -> Self {
        let count = rows.state_count() as u32;
        let mut order = Vec::with_capacity(count as usize);
        order.extend((0..count).filter(|&state| rows.is_sink(state as usize)));
        let mut cyclic = Vec::new();
        let mut start = order.len() as u32;
        let mut furthest = 0;
        for place in 0..count {
            let state = turn(place);
            if rows.is_sink(state as usize) {
                continue;
            }
            let all_remain = furthest + 1 == count;
            for next in if all_remain { &[] } else { rows.next_of_state(state as usize) } {
                if turn(next.0) > furthest.max(place) && !rows.is_sink(next.index()) {
                    furthest = turn(next.0);
                }
            }
            order.push(state);
            if furthest <= place {
                let end = order.len() as u32;
                if end - start > 1 {
                    cyclic.push(start..end);
                }
                start = end;
            }
        }
        Self { order, cyclic }
    }

    /// The components in the order of the search, or by level if that jumps about less. A state's
    /// level is one more than that of any successor that the search finished before it.
    fn by_level(rows: Rows, roots: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let mut levels = vec![0u32; rows.state_count()];
        let successors = |state| rows.next_of_state(state);
        let found = Self::search(levels.len(), roots, successors, |state, others| {
            let below = successors(state).iter().map(|next| levels[next.index()]).fold(0, u32::max);
            levels[state] = below + 1;
            if others.len() >= LARGE {
                // In one level no state waits for another's value, which lets their updates overlap.
                let key = |&state: &u32| u64::from(levels[state as usize]) << 32 | u64::from(state);
                let mut keys: Vec<u64> = others.iter().map(key).collect();
                keys.sort_unstable();
                others.iter_mut().zip(keys).for_each(|(state, key)| *state = key as u32);
            }
            others.iter().for_each(|&other| levels[other as usize] = below + 1);
        });
        if !found.is_scattered() {
            return found;
        }
        let sorted = found.sorted_by(levels);
        if sorted.jumps() < found.jumps() { sorted } else { found }
    }

    /// The components by the `levels` of their states. Single states of one level are ascending.
    fn sorted_by(&self, mut levels: Vec<u32>) -> Self {
        let mut starts = vec![0u32; levels.iter().copied().fold(0, u32::max) as usize + 2];
        levels.iter().for_each(|&level| starts[level as usize + 1] += 1);
        for level in 1..starts.len() {
            starts[level] += starts[level - 1];
        }
        let mut order = vec![0; levels.len()];
        let mut cyclic = Vec::with_capacity(self.cyclic.len());
        for places in &self.cyclic {
            let members = &self.order[places.start as usize..places.end as usize];
            let start = &mut starts[levels[members[0] as usize] as usize];
            order[*start as usize..][..members.len()].copy_from_slice(members);
            cyclic.push(*start..*start + members.len() as u32);
            *start += members.len() as u32;
            members.iter().for_each(|&member| levels[member as usize] = NONE);
        }
        cyclic.sort_unstable_by_key(|places| places.start);
        for (state, &level) in (0..).zip(&levels).filter(|pair| *pair.1 != NONE) {
            order[starts[level as usize] as usize] = state;
            starts[level as usize] += 1;
        }
        Self { order, cyclic }
    }

    /// How many states lie far in memory from the one before them.
    fn jumps(&self) -> usize {
        std::iter::zip(&self.order, &self.order[1..])
            .filter(|(a, b)| a.abs_diff(**b) > NEAR)
            .count()
    }

    fn is_scattered(&self) -> bool {
        self.jumps() * SCATTERED > self.order.len()
    }

    /// Whether a copy of the model in this order would pay for itself. Only states on cycles are read
    /// often enough for that.
    pub(crate) fn deserves_a_copy(&self, rows: Rows) -> bool {
        let count = self.order.len();
        let on_cycles: usize = self.cyclic.iter().map(|places| places.len()).sum();
        count >= FEW_STATES
            && rows.next.len() <= DENSE * count
            && 4 * on_cycles >= count
            && self.is_scattered()
    }

    /// The same components, after each state has been named by its place.
    pub(crate) fn renumbered(&self) -> Self {
        Self { order: (0..self.order.len() as u32).collect(), cyclic: self.cyclic.clone() }
    }
}

/// A sample of `draws` places below `count`. They are spread by the golden ratio, so that they do not
/// fall in step with any period of a model.
pub(crate) fn sample(count: usize, draws: usize) -> impl Iterator<Item = usize> + Clone {
    let fraction = |number: u32| u64::from(number.wrapping_mul(0x9E37_79B9));
    (1..=draws as u32).map(move |number| ((fraction(number) * count as u64) >> 32) as usize)
}

/// Whether most steps from a `sample` of states can be taken back, as on a grid. Steps to a state that
/// `is_outside` do not count.
pub(crate) fn is_reversible(
    rows: Rows,
    sample: impl Iterator<Item = usize>,
    is_outside: impl Fn(usize) -> bool,
) -> bool {
    let mut balance = 0;
    for (number, state) in sample.enumerate() {
        let steps = rows.next_of_state(state);
        if let Some(next) = steps.get(number % steps.len().max(1)).map(|next| next.index())
            && next != state
            && !is_outside(next)
        {
            let returns = rows.next_of_state(next).iter().any(|back| back.index() == state);
            // Two steps in three must be reversible.
            balance += if returns { 1 } else { -2 };
        }
    }
    balance > 0
}
