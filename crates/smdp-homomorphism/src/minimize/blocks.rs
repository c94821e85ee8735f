//! A partition of the states that splits in time proportional to the part split off.

use std::collections::VecDeque;

#[derive(Clone, Copy)]
struct Place {
    block: u32,
    position: u32,
}

/// Whether a block has served as a splitter: whether choices have been split by their mass into it.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Waiting,
    Used,
    /// It has lost states since it was used, or was never queued. The mass into it follows from the
    /// masses into the other blocks.
    Implied,
}

#[derive(Clone, Copy)]
struct Block {
    start: u32,
    /// The number of marked states, which come first.
    marked: u32,
    size: u32,
    status: Status,
}

/// A refinable partition, with the queue of blocks that wait to serve as splitters. Neither the
/// numbers of the blocks nor the order of the queue depends on the numbers of the states.
pub(super) struct Blocks {
    states: Vec<u32>,
    places: Vec<Place>,
    blocks: Vec<Block>,
    with_marks: Vec<u32>,
    waiting: VecDeque<u32>,
    implied: Vec<u32>,
}

impl Blocks {
    /// One block of `count` states.
    pub(super) fn new(count: usize) -> Self {
        let size = count as u32;
        Self {
            states: (0..size).collect(),
            places: (0..size).map(|position| Place { block: 0, position }).collect(),
            blocks: vec![Block { start: 0, marked: 0, size, status: Status::Implied }],
            with_marks: Vec::new(),
            waiting: VecDeque::new(),
            implied: vec![0],
        }
    }

    pub(super) fn count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub(super) fn block_of(&self, state: u32) -> u32 {
        self.places[state as usize].block
    }

    #[inline]
    pub(super) fn members(&self, block: u32) -> &[u32] {
        let Block { start, size, .. } = self.blocks[block as usize];
        &self.states[start as usize..][..size as usize]
    }

    #[inline]
    pub(super) fn is_alone(&self, state: u32) -> bool {
        self.blocks[self.block_of(state) as usize].size == 1
    }

    /// Marks a state that is not marked yet.
    #[inline]
    pub(super) fn mark(&mut self, state: u32) {
        let place = self.places[state as usize];
        let block = &mut self.blocks[place.block as usize];
        if block.marked == 0 {
            self.with_marks.push(place.block);
        }
        let position = block.start + block.marked;
        block.marked += 1;
        let other = std::mem::replace(&mut self.states[position as usize], state);
        self.states[place.position as usize] = other;
        self.places[other as usize].position = place.position;
        self.places[state as usize].position = position;
    }

    /// Splits the marked states of each block from the rest. Only the smaller part becomes a new block
    /// and is queued, so a state is queued at most log₂ n times (Hopcroft, 1971).
    #[inline]
    pub(super) fn split(&mut self) {
        self.with_marks.sort_unstable();
        for old in self.with_marks.drain(..) {
            let new = self.blocks.len() as u32;
            let block = &mut self.blocks[old as usize];
            let marked = std::mem::take(&mut block.marked);
            let size = marked.min(block.size - marked);
            if size == 0 {
                continue;
            }
            let start = if size == marked { block.start } else { block.start + marked };
            block.start += if size == marked { size } else { 0 };
            block.size -= size;
            if block.status == Status::Used {
                block.status = Status::Implied;
                self.implied.push(old);
            }
            for &state in &self.states[start as usize..][..size as usize] {
                self.places[state as usize].block = new;
            }
            self.blocks.push(Block { start, marked: 0, size, status: Status::Waiting });
            self.waiting.push_back(new);
        }
    }

    /// The states of the next `count` blocks that wait, but of a large block only the first few.
    pub(super) fn upcoming(&self, count: usize) -> impl Iterator<Item = u32> {
        /// The states of a large block would push each other out of the cache.
        const FIRST_FEW: usize = 8;
        let first_few = |&block: &u32| self.members(block).iter().take(FIRST_FEW).copied();
        self.waiting.iter().take(count).flat_map(first_few)
    }

    pub(super) fn next_waiting(&mut self) -> Option<u32> {
        let block = self.waiting.pop_front()?;
        self.blocks[block as usize].status = Status::Used;
        Some(block)
    }

    /// Queues every block whose mass was only implied. Returns whether there is any.
    pub(super) fn queue_implied(&mut self) -> bool {
        for block in self.implied.drain(..) {
            self.blocks[block as usize].status = Status::Waiting;
            self.waiting.push_back(block);
        }
        !self.waiting.is_empty()
    }
}
