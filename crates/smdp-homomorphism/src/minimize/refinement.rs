//! Partition refinement on states and choices together, after Groote, Rivera Verduzco and de Vink
//! (2018).
//!
//! Choices fall into classes by their reward and their mass into each block. States fall into blocks
//! by the set of classes that they offer. Each split of one kind causes splits of the other.

use mdp_core::observe::{Observer, Progress, Stopped};
use mdp_core::{CompressedRows, FiniteMdp};

use super::blocks::Blocks;
use super::incoming::{Edge, incoming_edges};
use crate::rounding::{Closeness, Sum, expected_reward};

const NONE: u32 = u32::MAX;
/// After so many rounds over the implied blocks, ε is halved, which limits their number.
const ROUNDS_FOR_EACH_EPSILON: usize = 16;
/// The observer hears of progress once splitters with this many states in all have been used.
const STATES_FOR_EACH_REPORT: usize = 4096;
/// The data of this many splitters is prefetched together, which still fits in the cache.
const BLOCKS_FOR_EACH_FETCH: usize = 32;

#[derive(Clone, Copy)]
struct Member {
    state: u32,
    class: u32,
    /// Shared by the choices of one state in one class, or `NONE` once it is known to be the only one.
    tally: u32,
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

#[derive(Clone, Copy)]
struct Tally {
    count: u32,
    /// The tally to which its choices are moving.
    heir: u32,
}

#[derive(Clone, Copy)]
struct Weighed {
    choice: u32,
    class: u32,
    weight: Sum,
}

pub(super) struct Refinement {
    pub(super) blocks: Blocks,
    members: Vec<Member>,
    classes: Vec<Class>,
    tallies: Vec<Tally>,
    free_tallies: Vec<u32>,
    /// The states whose choices are moving, each with its old tally.
    movers: Vec<(u32, u32)>,
}

/// Room that every split uses again.
#[derive(Default)]
struct Scratch {
    weighed: Vec<Weighed>,
    classes: Vec<u32>,
    weights: Vec<f64>,
    sizes: Vec<usize>,
}

/// The progress of a minimisation that has found this many `blocks`.
pub(super) fn progress(blocks: usize) -> Progress<'static> {
    Progress::new("Minimising", blocks as u64, "blocks")
}

impl Refinement {
    /// Refines until the choices of each class are close, and reports the number of blocks.
    pub(super) fn run(
        mdp: &FiniteMdp,
        recoding: bool,
        mut closeness: Closeness,
        observer: &dyn Observer,
    ) -> Result<Self, Stopped> {
        let mut this = Self::new(mdp);
        let scratch = &mut Scratch::default();
        if !recoding {
            // Ids have at most ten digits, so no two are as close as rounding.
            this.split_all(
                |choice| mdp.choice(choice).action.0.into(),
                Closeness::ROUNDING,
                scratch,
            );
        }
        this.split_all(|choice| expected_reward(mdp.choice(choice)), closeness, scratch);

        progress(this.blocks.count()).report(observer)?;

        let incoming = incoming_edges(mdp);
        let mut used = 0;
        let mut unreported = 0;
        for round in 1.. {
            while let Some(block) = this.blocks.next_waiting() {
                unreported += this.blocks.members(block).len();
                this.weigh(block, &incoming, &mut scratch.weighed);
                this.split_classes(closeness, scratch);
                used += 1;
                if used % BLOCKS_FOR_EACH_FETCH == 0 {
                    this.fetch(&incoming, &mut scratch.classes);
                }
                if unreported >= STATES_FOR_EACH_REPORT {
                    unreported = 0;
                    progress(this.blocks.count()).report(observer)?;
                }
            }
            // A difference of two close masses need not be close, so implied masses are checked too.
            if !this.blocks.recall_implied() {
                break;
            }
            if round % ROUNDS_FOR_EACH_EPSILON == 0 {
                closeness.epsilon /= 2.0;
            }
        }
        progress(this.blocks.count()).report(observer)?;
        Ok(this)
    }

    /// One class, and the terminal states apart from the others.
    fn new(mdp: &FiniteMdp) -> Self {
        let mut blocks = Blocks::new(mdp.state_count());
        let mut members = Vec::with_capacity(mdp.choice_count());
        let mut tallies = Vec::with_capacity(mdp.choice_count() + mdp.state_count());
        for state in mdp.states() {
            let (count, tally) = (mdp.actions(state).len(), tallies.len() as u32);
            if count == 0 {
                blocks.mark(state.0);
                continue;
            }
            let member = Member { state: state.0, class: 0, tally, slot: NONE };
            members.extend(std::iter::repeat_n(member, count));
            tallies.push(Tally { count: count as u32, heir: NONE });
        }
        blocks.split();
        let classes = vec![Class::of_size(members.len() as u32)];
        Self { blocks, members, classes, tallies, free_tallies: Vec::new(), movers: Vec::new() }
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
        closeness: Closeness,
        scratch: &mut Scratch,
    ) {
        if (0..self.members.len()).map(&weight).is_sorted_by(|a, b| a == b) {
            return;
        }
        scratch.weighed.extend(self.members.iter().enumerate().map(|(choice, member)| Weighed {
            choice: choice as u32,
            class: member.class,
            weight: Sum::of(weight(choice)),
        }));
        self.split_classes(closeness, scratch);
    }

    /// Brings what the next blocks need into the cache. These loads wait for memory side by side,
    /// where those of the real work, which branches on them, would wait one after another.
    fn fetch(&self, incoming: &CompressedRows<Edge>, choices: &mut Vec<u32>) {
        for state in self.blocks.upcoming(BLOCKS_FOR_EACH_FETCH) {
            choices.extend(
                incoming.row(state as usize).chunks(4).take(8).map(|edges| edges[0].choice),
            );
        }
        let touch = |bits, choice: u32| {
            let member = self.members[choice as usize];
            bits ^ self.classes[member.class as usize].size
                ^ self.tallies.get(member.tally as usize).map_or(0, |tally| tally.count)
                ^ u32::from(self.blocks.is_alone(member.state))
        };
        std::hint::black_box(choices.drain(..).fold(0, touch));
    }

    /// Finds the mass into `block` of each choice that has any.
    fn weigh(&mut self, block: u32, incoming: &CompressedRows<Edge>, weighed: &mut Vec<Weighed>) {
        for &state in self.blocks.members(block) {
            for edge in incoming.row(state as usize) {
                let Member { class, slot, .. } = &mut self.members[edge.choice as usize];
                if let Some(known) = weighed.get_mut(*slot as usize) {
                    known.weight.add(edge.probability);
                } else {
                    *slot = weighed.len() as u32;
                    let weight = Sum::of(edge.probability);
                    weighed.push(Weighed { choice: edge.choice, class: *class, weight });
                }
            }
        }
    }

    /// Splits each class by the weights of its choices. Those that were not weighed have weight 0.
    fn split_classes(&mut self, closeness: Closeness, scratch: &mut Scratch) {
        self.keep_uneven(closeness, scratch);
        let Scratch { weighed, weights, sizes, .. } = scratch;
        weighed.sort_unstable_by_key(|choice| choice.class);
        for run in weighed.chunk_by_mut(|a, b| a.class == b.class) {
            run.sort_unstable_by(|a, b| a.weight.total().total_cmp(&b.weight.total()));
            let has_rest = run.len() < self.classes[run[0].class as usize].size as usize;
            weights.clear();
            weights.extend(has_rest.then_some(0.0));
            weights.extend(run.iter().map(|choice| choice.weight.total()));
            sizes.clear();
            closeness.group(weights, sizes);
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

    /// Drops the weighed choices of classes that plainly stay whole, which spares most sorting.
    fn keep_uneven(&mut self, closeness: Closeness, scratch: &mut Scratch) {
        let Scratch { weighed, classes, .. } = scratch;
        classes.resize(weighed.len(), 0);
        let mut count = 0;
        for choice in weighed.iter() {
            self.members[choice.choice as usize].slot = NONE;
            let (class, weight) = (&mut self.classes[choice.class as usize], choice.weight.total());
            // Always writing, and only sometimes counting, leaves no branch to guess.
            classes[count] = choice.class;
            count += usize::from(class.weighed == 0);
            class.weighed += 1;
            class.low = if weight < class.low { weight } else { class.low };
            class.high = if weight > class.high { weight } else { class.high };
        }
        let mut uneven = 0;
        for at in 0..count {
            let (id, class) = (classes[at], &mut self.classes[classes[at] as usize]);
            let low = if class.weighed < class.size { 0.0 } else { class.low };
            let is_uneven = !closeness.joins(low, class.high);
            *class = Class { weighed: is_uneven.into(), ..Class::of_size(class.size) };
            classes[uneven] = id;
            uneven += usize::from(is_uneven);
        }
        classes.truncate(uneven);
        weighed.retain(|choice| uneven > 0 && self.classes[choice.class as usize].weighed > 0);
        classes.drain(..).for_each(|class| self.classes[class as usize].weighed = 0);
    }

    /// Moves some choices of one class, and splits blocks by who offers the new class and the old.
    fn move_to_new_class(&mut self, choices: &[Weighed]) {
        let new_class = self.classes.len() as u32;
        self.classes[choices[0].class as usize].size -= choices.len() as u32;
        self.classes.push(Class::of_size(choices.len() as u32));
        for choice in choices {
            let member = &mut self.members[choice.choice as usize];
            member.class = new_class;
            if self.blocks.is_alone(member.state) {
                continue;
            }
            let old = member.tally as usize;
            if self.tallies.get(old).is_none_or(|tally| (tally.count, tally.heir) == (1, NONE)) {
                member.tally = NONE;
                self.blocks.mark(member.state);
                continue;
            }
            if self.tallies[old].heir == NONE {
                self.tallies[old].heir = self.free_tallies.pop().unwrap_or_else(|| {
                    self.tallies.push(Tally { count: 0, heir: NONE });
                    self.tallies.len() as u32 - 1
                });
                self.movers.push((member.state, member.tally));
                self.blocks.mark(member.state);
            }
            member.tally = self.tallies[old].heir;
            self.tallies[old].count -= 1;
            self.tallies[member.tally as usize].count += 1;
        }
        self.blocks.split();
        for (state, old) in self.movers.drain(..) {
            let tally = &mut self.tallies[old as usize];
            tally.heir = NONE;
            if tally.count == 0 { self.free_tallies.push(old) } else { self.blocks.mark(state) }
        }
        self.blocks.split();
    }
}
