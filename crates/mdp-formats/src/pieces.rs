//! Writing a long text whose pieces are made on all threads.

use std::io::{self, Write};
use std::ops::Range;

use mdp_core::parallel;

/// A piece has about so many lines, so that it stays in a core's own cache.
const LINES_IN_A_PIECE: usize = 2048;
/// Threads meet after each batch. With so many pieces for each, they seldom wait long.
const PIECES_FOR_EACH_THREAD: usize = 8;
/// One thread reads or writes for all the others, and cannot keep more of them busy.
const MOST_THREADS: usize = 8;

/// How many pieces of a text to work on at once, in reading and in writing.
pub(crate) fn batch_size() -> usize {
    PIECES_FOR_EACH_THREAD * parallel::threads().min(MOST_THREADS)
}

/// Writes the text that `piece` makes for each range of `0..count`, in order. Each piece starts
/// as an empty buffer, and the whole has about so many `lines`.
///
/// # Errors
/// If `out` or `piece` fails.
pub fn write_in_pieces(
    mut out: impl Write,
    count: usize,
    lines: usize,
    piece: impl Fn(Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let length = count.div_ceil(lines.div_ceil(LINES_IN_A_PIECE).max(1)).max(1);
    let mut ranges = parallel::ranges(count, length);
    let size = batch_size();
    // While one batch is made, the other is written.
    let mut to_make = vec![Vec::new(); size];
    let mut to_write = vec![Vec::new(); size];
    loop {
        let batch = Vec::from_iter(ranges.by_ref().take(size));
        let is_last = batch.is_empty();
        let mut made = Vec::new();
        parallel::alongside(
            || {
                for text in &mut to_write {
                    out.write_all(text)?;
                    text.clear();
                }
                Ok::<(), io::Error>(())
            },
            || {
                made = parallel::map(batch.into_iter().zip(&mut to_make), |(range, text)| {
                    piece(range, text)
                })
            },
        )?;
        made.into_iter().collect::<io::Result<()>>()?;
        if is_last {
            return Ok(());
        }
        std::mem::swap(&mut to_make, &mut to_write);
    }
}
