//! Partition refinement on states and choices together, after Groote, Rivera Verduzco and de Vink
//! (2018).
//!
//! Choices fall into classes by their reward and their mass into each block. States fall into blocks
//! by the set of classes that they offer. Each split of one kind causes splits of the other.

use mdp_core::observe::{Observer, Progress, Stopped};
use mdp_core::{CompressedRows, FiniteMdp, parallel};

use super::blocks::Blocks;
use super::incoming::{Edge, incoming_edges};
use crate::rounding::{CompensatedSum, Tolerance, expected_reward};

const NONE: u32 = u32::MAX;
/// About this many edges share a cache line, so one load fetches them all.
const EDGES_PER_CACHE_LINE: usize = 4;
/// Beyond this many cache lines of a row, the processor prefetches by itself.
const PREFETCHED_LINES: usize = 8;
/// After this many rounds over the implied blocks, ε is halved, which limits their number.
const ROUNDS_FOR_EACH_EPSILON: usize = 16;
/// The observer hears of progress once splitters with this many states in all have been used.
const STATES_FOR_EACH_REPORT: usize = 4096;
/// The data of this many splitters is prefetched together, which still fits in the cache.
const BLOCKS_FOR_EACH_PREFETCH: usize = 32;

/// One choice of the model.
#[derive(Clone, Copy)]
struct ChoiceEntry {
    state: u32,
    class: u32,
    /// The counter of its state's choices in its class, or `NONE` once it is known to be the only one.
    counter: u32,
    /// Its place among the weighed choices, if it is one.
    slot: u32,
}

#[derive(Clone, Copy)]
struct Class {
    size: u32,
    /// How many of its choices have been weighed, and the range of their weights.
    weighed: u32,
    low: f64,
    high: f64,
}

impl Class {
    fn of_size(size: u32) -> Self {
        Self { size, weighed: 0, low: f64::INFINITY, high: f64::NEG_INFINITY }
    }
}

/// Counts the choices that one state has in one class. At 0, the state no longer offers that class.
#[derive(Clone, Copy)]
struct Counter {
    count: u32,
    /// During a split, the counter for the new class to which its choices move.
    successor: u32,
}

/// A choice with the number by which its class is being split: its reward, or its mass into a block.
#[derive(Clone, Copy)]
struct WeightedChoice {
    choice: u32,
    class: u32,
    weight: CompensatedSum,
}

pub(super) struct Refinement {
    pub(super) blocks: Blocks,
    members: Vec<ChoiceEntry>,
    classes: Vec<Class>,
    counters: Vec<Counter>,
    free_counters: Vec<u32>,
    /// The states whose choices are moving, each with its old counter.
    movers: Vec<(u32, u32)>,
    /// The most by which two masses that stayed in one class have differed, as a share of the larger.
    slack: f64,
    /// The work so far, as [`Minimizer::minimize_counting`](super::Minimizer::minimize_counting) counts it.
    pub(super) operations: u64,
}

/// Buffers that every split reuses, so that it allocates nothing.
#[derive(Default)]
struct Scratch {
    weighed: Vec<WeightedChoice>,
    classes: Vec<u32>,
    weights: Vec<f64>,
    sizes: Vec<usize>,
}

/// The progress of a minimisation that has found this many `blocks`.
pub(super) fn progress(blocks: usize) -> Progress<'static> {
    Progress::new("Minimising", blocks as u64, "blocks")
}

/// The comparisons that sorting this many `items` is charged: n ⌈log₂ n⌉.
fn comparisons(items: usize) -> u64 {
    items as u64 * u64::from(items.next_power_of_two().ilog2())
}

/// Whether no implied mass can split a class, if masses in one class have differed by at most `slack`.
///
/// The mass into an implied block is that into one splitter, or into all states, less the masses into
/// some disjoint splitters. Each of those two terms is at most 1, so two choices of one class differ
/// by at most twice the slack, and rounding. A mass that is not 0 is at least the least probability.
fn implied_masses_are_close(mdp: &FiniteMdp, slack: f64) -> bool {
    let rows = mdp.sparse_rows();
    let most_outcomes =
        rows.first_outcome.windows(2).fold(0, |most, ends| most.max(ends[1] - ends[0]));
    // The probabilities of each choice miss 1 by up to two roundings for each outcome.
    let difference = 2.0 * slack + (4.0 * f64::from(most_outcomes) + 8.0) * f64::EPSILON;
    let least = Tolerance::least_that_hides(difference);
    rows.probabilities.iter().fold(true, |all, &probability| all & (probability >= least))
}

impl Refinement {
    /// Refines until the choices of each class are close, and reports the number of blocks.
    pub(super) fn run(
        mdp: &FiniteMdp,
        recoding: bool,
        mut tolerance: Tolerance,
        observer: &dyn Observer,
    ) -> Result<Self, Stopped> {
        let scratch = &mut Scratch::default();
        let (mut this, incoming) = parallel::join(
            || Self::by_rewards(mdp, recoding, tolerance, scratch),
            || incoming_edges(mdp),
        );
        // One pass finds the rewards, and two list the incoming edges.
        this.operations += 3 * mdp.transition_count() as u64;
        progress(this.blocks.count()).report(observer)?;

        let mut used = 0;
        let mut unreported = 0;
        for round in 1.. {
            while let Some(block) = this.blocks.next_waiting() {
                unreported += this.blocks.members(block).len();
                this.weigh(block, &incoming, &mut scratch.weighed);
                this.split_classes(tolerance, scratch);
                used += 1;
                if used % BLOCKS_FOR_EACH_PREFETCH == 0 {
                    this.prefetch(&incoming, &mut scratch.classes);
                }
                if unreported >= STATES_FOR_EACH_REPORT {
                    unreported = 0;
                    progress(this.blocks.count()).report(observer)?;
                }
            }
            // A difference of two close masses need not be close, so implied masses are checked too.
            this.operations += mdp.transition_count() as u64;
            if implied_masses_are_close(mdp, this.slack) || !this.blocks.queue_implied() {
                break;
            }
            if round % ROUNDS_FOR_EACH_EPSILON == 0 {
                tolerance.epsilon /= 2.0;
            }
        }
        progress(this.blocks.count()).report(observer)?;
        Ok(this)
    }

    /// Classes by reward, and without `recoding` by action too.
    fn by_rewards(
        mdp: &FiniteMdp,
        recoding: bool,
        tolerance: Tolerance,
        scratch: &mut Scratch,
    ) -> Self {
        let mut this = Self::new(mdp);
        if !recoding {
            // Ids have at most ten digits, so no two are as close as rounding.
            this.split_all(
                |choice| mdp.choice(choice).action.0.into(),
                Tolerance::ROUNDING,
                scratch,
            );
        }
        this.split_all(|choice| expected_reward(mdp.choice(choice)), tolerance, scratch);
        // The slack is of masses, so differences between rewards and ids do not count.
        Self { slack: 0.0, ..this }
    }

    /// One class, and the terminal states apart from the others.
    fn new(mdp: &FiniteMdp) -> Self {
        let mut blocks = Blocks::new(mdp.state_count());
        let mut members = Vec::with_capacity(mdp.choice_count());
        let mut counters = Vec::with_capacity(mdp.choice_count() + mdp.state_count());
        for state in mdp.states() {
            let count = mdp.actions(state).len();
            let counter = counters.len() as u32;
            if count == 0 {
                blocks.mark(state.0);
                continue;
            }
            let member = ChoiceEntry { state: state.0, class: 0, counter, slot: NONE };
            members.extend(std::iter::repeat_n(member, count));
            counters.push(Counter { count: count as u32, successor: NONE });
        }
        blocks.split();
        let classes = vec![Class::of_size(members.len() as u32)];
        Self {
            blocks,
            members,
            classes,
            counters,
            free_counters: Vec::new(),
            movers: Vec::new(),
            slack: 0.0,
            operations: mdp.choice_count() as u64,
        }
    }

    pub(super) fn class_count(&self) -> usize {
        self.classes.len()
    }

    #[inline]
    pub(super) fn class_of(&self, choice: usize) -> usize {
        self.members[choice].class as usize
    }

    fn split_all(
        &mut self,
        weight: impl Fn(usize) -> f64,
        tolerance: Tolerance,
        scratch: &mut Scratch,
    ) {
        if (0..self.members.len()).map(&weight).is_sorted_by(|a, b| a == b) {
            return;
        }
        scratch.weighed.extend(self.members.iter().enumerate().map(|(choice, member)| {
            WeightedChoice {
                choice: choice as u32,
                class: member.class,
                weight: CompensatedSum::of(weight(choice)),
            }
        }));
        self.split_classes(tolerance, scratch);
    }

    /// Loads what the next splitters need into the cache. These loads are independent, so their cache
    /// misses overlap. In the real work, which branches on each, they would not.
    fn prefetch(&self, incoming: &CompressedRows<Edge>, choices: &mut Vec<u32>) {
        for state in self.blocks.upcoming(BLOCKS_FOR_EACH_PREFETCH) {
            choices.extend(
                incoming
                    .row(state as usize)
                    .chunks(EDGES_PER_CACHE_LINE)
                    .take(PREFETCHED_LINES)
                    .map(|edges| edges[0].choice),
            );
        }
        let touch = |bits, choice: u32| {
            let member = self.members[choice as usize];
            bits ^ self.classes[member.class as usize].size
                ^ self.counters.get(member.counter as usize).map_or(0, |counter| counter.count)
                ^ u32::from(self.blocks.is_alone(member.state))
        };
        std::hint::black_box(choices.drain(..).fold(0, touch));
    }

    /// Finds the mass into `block` of each choice that has any.
    fn weigh(
        &mut self,
        block: u32,
        incoming: &CompressedRows<Edge>,
        weighed: &mut Vec<WeightedChoice>,
    ) {
        for &state in self.blocks.members(block) {
            let edges = incoming.row(state as usize);
            self.operations += edges.len() as u64;
            for edge in edges {
                let ChoiceEntry { class, slot, .. } = &mut self.members[edge.choice as usize];
                if let Some(known) = weighed.get_mut(*slot as usize) {
                    known.weight.add(edge.probability);
                } else {
                    *slot = weighed.len() as u32;
                    let weight = CompensatedSum::of(edge.probability);
                    weighed.push(WeightedChoice { choice: edge.choice, class: *class, weight });
                }
            }
        }
    }

    /// Splits each class by the weights of its choices. Those that were not weighed have weight 0.
    fn split_classes(&mut self, tolerance: Tolerance, scratch: &mut Scratch) {
        self.operations += scratch.weighed.len() as u64;
        self.keep_uneven(tolerance, scratch);
        let Scratch { weighed, weights, sizes, .. } = scratch;
        self.operations += comparisons(weighed.len());
        weighed.sort_unstable_by_key(|choice| choice.class);
        for run in weighed.chunk_by_mut(|a, b| a.class == b.class) {
            run.sort_unstable_by(|a, b| a.weight.total().total_cmp(&b.weight.total()));
            self.operations += comparisons(run.len()) + run.len() as u64;
            let has_rest = run.len() < self.classes[run[0].class as usize].size as usize;
            weights.clear();
            if has_rest {
                weights.push(0.0);
            }
            weights.extend(run.iter().map(|choice| choice.weight.total()));
            sizes.clear();
            tolerance.group(weights, sizes);
            let mut start = 0;
            for &size in sizes.iter() {
                self.note_slack(weights[start], weights[start + size - 1]);
                start += size;
            }
            sizes[0] -= usize::from(has_rest);
            let largest = || (0..sizes.len()).max_by_key(|&group| sizes[group]);
            let stays = if has_rest { Some(0) } else { largest() };
            let mut start = 0;
            for (group, &size) in sizes.iter().enumerate() {
                if Some(group) != stays {
                    self.move_to_new_class(&run[start..start + size]);
                }
                start += size;
            }
        }
        weighed.clear();
    }

    #[inline]
    fn note_slack(&mut self, low: f64, high: f64) {
        if high - low > self.slack * high {
            self.slack = (high - low) / high;
        }
    }

    /// Drops the weighed choices of classes that plainly stay whole, which spares most sorting.
    fn keep_uneven(&mut self, tolerance: Tolerance, scratch: &mut Scratch) {
        let Scratch { weighed, classes, .. } = scratch;
        classes.resize(weighed.len(), 0);
        let mut count = 0;
        for choice in weighed.iter() {
            self.members[choice.choice as usize].slot = NONE;
            let class = &mut self.classes[choice.class as usize];
            let weight = choice.weight.total();
            // Writing always, and advancing only for a new class, avoids a mispredicted branch.
            classes[count] = choice.class;
            count += usize::from(class.weighed == 0);
            class.weighed += 1;
            class.low = if weight < class.low { weight } else { class.low };
            class.high = if weight > class.high { weight } else { class.high };
        }
        let mut uneven = 0;
        for at in 0..count {
            let id = classes[at];
            let class = &mut self.classes[id as usize];
            let low = if class.weighed < class.size { 0.0 } else { class.low };
            let high = class.high;
            let is_uneven = !tolerance.joins(low, high);
            *class = Class { weighed: is_uneven.into(), ..Class::of_size(class.size) };
            self.note_slack(if is_uneven { high } else { low }, high);
            classes[uneven] = id;
            uneven += usize::from(is_uneven);
        }
        classes.truncate(uneven);
        weighed.retain(|choice| uneven > 0 && self.classes[choice.class as usize].weighed > 0);
        classes.drain(..).for_each(|class| self.classes[class as usize].weighed = 0);
    }

    /// Moves some choices of one class, and splits blocks by which states offer the new class, and
    /// then by which still offer the old one.
    fn move_to_new_class(&mut self, choices: &[WeightedChoice]) {
        self.operations += choices.len() as u64;
        let new_class = self.classes.len() as u32;
        self.classes[choices[0].class as usize].size -= choices.len() as u32;
        self.classes.push(Class::of_size(choices.len() as u32));
        for choice in choices {
            let member = &mut self.members[choice.choice as usize];
            member.class = new_class;
            if self.blocks.is_alone(member.state) {
                continue;
            }
            let old = member.counter as usize;
            if self
                .counters
                .get(old)
                .is_none_or(|counter| (counter.count, counter.successor) == (1, NONE))
            {
                member.counter = NONE;
                self.blocks.mark(member.state);
                continue;
            }
            if self.counters[old].successor == NONE {
                self.counters[old].successor = self.free_counters.pop().unwrap_or_else(|| {
                    self.counters.push(Counter { count: 0, successor: NONE });
                    self.counters.len() as u32 - 1
                });
                self.movers.push((member.state, member.counter));
                self.blocks.mark(member.state);
            }
            member.counter = self.counters[old].successor;
            self.counters[old].count -= 1;
            self.counters[member.counter as usize].count += 1;
        }
        self.blocks.split();
        for (state, old) in self.movers.drain(..) {
            let counter = &mut self.counters[old as usize];
            counter.successor = NONE;
            if counter.count == 0 { self.free_counters.push(old) } else { self.blocks.mark(state) }
        }
        self.blocks.split();
    }
}
