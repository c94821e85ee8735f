//! The points that a search has met and that may be among the nearest.
//!
//! Keeping them in order costs a mispredicted branch or two for each. So they are only listed, and
//! now and then sorted by counting, which has no such branch.

use crate::FeatureBuffer;
use crate::simd::level;
use crate::simd::portable::prelude::*;
use crate::simd::portable::{dispatch, f64x8};

/// The most points that are offered at once.
pub(super) const GROUP: usize = 16;
/// Counting takes time as the square of the length, so a longer list is sorted in the usual way.
const MOST_COUNTED: usize = 128;
/// The number of no point.
const VACANT: u32 = u32::MAX;

/// Of points at one distance, it prefers those that were offered first.
pub(super) struct Shortlist<'a> {
    count: usize,
    length: usize,
    reach: f64,
    /// The first half of each holds the list, and the second is room to sort it.
    numbers: &'a mut Vec<u32>,
    squares: &'a mut Vec<f64>,
}

impl<'a> Shortlist<'a> {
    /// An empty list for the `count` nearest, which is at least 1.
    pub(super) fn new(count: usize, buffer: &'a mut FeatureBuffer) -> Self {
        Self::make_room(count, buffer);
        let FeatureBuffer { indices: numbers, values: squares, .. } = buffer;
        Self { count, length: 0, reach: f64::INFINITY, numbers, squares }
    }

    /// Sizes `buffer` for a list of the `count` nearest.
    pub(super) fn make_room(count: usize, buffer: &mut FeatureBuffer) {
        let room = (2 * count).next_multiple_of(GROUP) + GROUP;
        buffer.indices.resize(2 * room, 0);
        buffer.values.resize(2 * room, 0.0);
    }

    /// A squared distance that any further point must beat.
    #[inline]
    pub(super) fn reach(&self) -> f64 {
        self.reach
    }

    /// Takes the points with these `numbers`, at these squared distances, if they are within reach.
    #[inline]
    pub(super) fn offer(&mut self, numbers: &[u32], squares: &[f64; GROUP]) {
        let free_numbers = &mut self.numbers[self.length..][..GROUP];
        let free_squares = &mut self.squares[self.length..][..GROUP];
        let mut taken = 0;
        for (&number, &square) in numbers.iter().zip(squares) {
            (free_numbers[taken], free_squares[taken]) = (number, square);
            taken += usize::from(square < self.reach);
        }
        self.length += taken;
        let full = if self.reach.is_finite() { 2 * self.count } else { self.count };
        if self.length >= full {
            self.shorten();
        }
    }

    /// Leaves the nearest points in the buffer, nearest first.
    pub(super) fn finish(mut self) {
        if self.length != self.count {
            self.shorten();
        }
        self.numbers.truncate(self.length);
        self.squares.truncate(self.length);
    }

    /// Sorts the list, and keeps its first `count`.
    fn shorten(&mut self) {
        let (length, room) = (self.length, self.numbers.len() / 2);
        let (numbers, sorted_numbers) = self.numbers.split_at_mut(room);
        let (squares, sorted_squares) = self.squares.split_at_mut(room);
        self.length = length.min(self.count);
        if length <= MOST_COUNTED {
            sorted_numbers.fill(VACANT);
            for (first, group) in (0..length).step_by(GROUP).zip(squares.as_chunks().0) {
                let ranks = dispatch!(level(), simd => ranks(simd, group, &squares[..length]));
                for ((&number, &square), rank) in
                    numbers[first..length].iter().zip(group).zip(ranks)
                {
                    // Points at one distance have one rank, and take the places from there on.
                    let mut place = rank as u32 as usize;
                    while sorted_numbers[place] != VACANT {
                        place += 1;
                    }
                    (sorted_numbers[place], sorted_squares[place]) = (number, square);
                }
            }
        } else {
            // The places are sorted, and then replaced by their points. The bits of squares are in
            // the same order as their values.
            let places = &mut sorted_numbers[..length];
            places.iter_mut().zip(0..).for_each(|(entry, place)| *entry = place);
            let key = |&place: &u32| {
                u128::from(squares[place as usize].to_bits()) << 32 | u128::from(place)
            };
            places.select_nth_unstable_by_key(self.length - 1, key);
            places[..self.length].sort_unstable_by_key(key);
            for (entry, square) in places.iter_mut().zip(&mut *sorted_squares) {
                (*entry, *square) = (numbers[*entry as usize], squares[*entry as usize]);
            }
        }
        numbers[..self.length].copy_from_slice(&sorted_numbers[..self.length]);
        squares[..self.length].copy_from_slice(&sorted_squares[..self.length]);
        if length >= self.count {
            self.reach = sorted_squares[self.count - 1];
        }
    }
}

/// For each of a `group`, how many of `all` are less.
#[inline(always)]
fn ranks<S: Simd>(simd: S, group: &[f64; GROUP], all: &[f64]) -> [f64; GROUP] {
    let (low, high) = (f64x8::from_slice(simd, &group[..8]), f64x8::from_slice(simd, &group[8..]));
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let (mut of_low, mut of_high) = (zero, zero);
    for &other in all {
        of_low += low.simd_gt(other).select(one, zero);
        of_high += high.simd_gt(other).select(one, zero);
    }
    let mut ranks = [0.0; GROUP];
    of_low.store_slice(&mut ranks[..8]);
    of_high.store_slice(&mut ranks[8..]);
    ranks
}
