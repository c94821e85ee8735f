//! The plain rows of a block of transitions or rewards, in one pass.

use super::Transitions;
use crate::blocks::Block;
use crate::cursor::{Cursor, Decimal};
use crate::limits;
use crate::rows::Row;

/// What a row is about: a state, or one of its transitions.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) state: u32,
    /// The choice and the next state.
    pub(super) target: Option<(u32, u32)>,
}

/// A row of a file of rewards.
pub(super) struct Reward {
    pub(super) place: Place,
    pub(super) amount: f64,
    pub(super) line: u64,
}

/// Reads blocks in which each line is empty, or has whole numbers and a decimal between blanks.
#[derive(Clone, Copy)]
pub(super) struct Scanner {
    pub(super) is_chain: bool,
    pub(super) state_count: usize,
}

impl Scanner {
    pub(super) fn transitions(self, block: &Block) -> Option<Transitions> {
        let mut part = Transitions::with_capacity(block.line_count);
        let mut above = Decimal::NONE;
        for_each_line(block, |cursor, line| {
            let state = index(cursor, self.state_count)?;
            let (action, next) = self.target(cursor)?;
            let (probability, _) = cursor.decimal(&mut above)?;
            let row = Row { state, action, next, done: false, probability, reward: 0.0, line };
            if skip_blanks(cursor) {
                let label = cursor.until(b' ')?;
                // A fourth number is a sign that the file is no chain.
                if self.is_chain && label.parse::<f64>().is_ok() {
                    return None;
                }
                if !label.is_empty() {
                    part.label(&row, label, self.is_chain).ok()?;
                }
            }
            part.rows.push_to_part(row);
            Some(())
        })?;
        Some(part)
    }

    /// Rewards that are all `of_states`, or all of transitions.
    pub(super) fn rewards(self, block: &Block, of_states: bool) -> Option<Vec<Reward>> {
        let mut above = Decimal::NONE;
        let mut rewards = Vec::with_capacity(block.line_count);
        for_each_line(block, |cursor, line| {
            let state = index(cursor, self.state_count)?;
            let target = if of_states { None } else { Some(self.target(cursor)?) };
            let (amount, _) = cursor.decimal(&mut above)?;
            rewards.push(Reward { place: Place { state, target }, amount, line });
            Some(())
        })?;
        Some(rewards)
    }

    #[inline(always)]
    fn target(self, cursor: &mut Cursor<'_>) -> Option<(u32, u32)> {
        let choice = if self.is_chain { 0 } else { index(cursor, limits::STATES)? };
        Some((choice, index(cursor, self.state_count)?))
    }
}

/// Lets `read` take the words of each line that is not empty. It must take them all.
#[inline(always)]
fn for_each_line(
    block: &Block,
    mut read: impl FnMut(&mut Cursor<'_>, u64) -> Option<()>,
) -> Option<()> {
    let mut cursor = Cursor::new(&block.text);
    let mut line = block.first_line;
    while !cursor.is_at_end() {
        if !cursor.skip_line_end() {
            read(&mut cursor, line)?;
            skip_blanks(&mut cursor);
            if !cursor.skip_line_end() {
                return None;
            }
        }
        line += 1;
    }
    Some(())
}

/// A number below `count`, and the blanks after it.
#[inline(always)]
fn index(cursor: &mut Cursor<'_>, count: usize) -> Option<u32> {
    let index = cursor.whole_number()?;
    (skip_blanks(cursor) && (index as usize) < count).then_some(index)
}

/// Tells whether there were any.
#[inline(always)]
fn skip_blanks(cursor: &mut Cursor<'_>) -> bool {
    let mut has_skipped = false;
    while cursor.skip(b' ') || cursor.skip(b'\t') {
        has_skipped = true;
    }
    has_skipped
}
