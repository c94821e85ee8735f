//! Passes that share their work among threads. Each entry is found on its own, so no result depends
//! on the number of threads.

use mdp_model::parallel;

/// The entries in one piece of work. It takes long enough to be worth handing to another thread.
const PIECE: usize = 1 << 16;

/// Calls `fill(first index, piece)` on each piece of `output`, and returns the largest result, or 0.
pub(crate) fn fill<T: Send>(
    output: &mut [T],
    fill: &(dyn Fn(usize, &mut [T]) -> f64 + Sync),
) -> f64 {
    if output.len() <= PIECE || parallel::threads() == 1 {
        return fill(0, output);
    }
    let pieces = output.chunks_mut(PIECE).enumerate();
    parallel::map(pieces, |(number, piece)| fill(number * PIECE, piece))
        .into_iter()
        .fold(0.0, f64::max)
}
