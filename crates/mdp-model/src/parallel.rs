//! Independent pieces of work, on as many threads as there are.
//!
//! With the feature `parallel` they run on the current rayon pool, and without it one after another.
//! Results come in the order of the pieces. So a caller that cuts its work by the size of the problem
//! alone gets the same bits from any number of threads.

/// The number of threads that work can use.
pub fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Runs both, at once if a thread is free.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "parallel")]
    return rayon::join(first, second);
    #[cfg(not(feature = "parallel"))]
    (first(), second())
}

/// The result of `work` on each of the `pieces`, in their order. A piece should take at least some
/// microseconds. A single piece never leaves the calling thread.
///
/// ```
/// let numbers = Vec::from_iter(1..=100);
/// let sums = mdp_model::parallel::map(numbers.chunks(50), |chunk| chunk.iter().sum::<u32>());
/// assert_eq!(sums, [1275, 3775]);
/// ```
pub fn map<T: Send, R: Send>(
    pieces: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut slots = Vec::from_iter(pieces.into_iter().map(|piece| (Some(piece), None)));
    halve(&mut slots, &|(piece, result)| *result = piece.take().map(&work));
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// As [`map`], for work that has no result.
pub fn for_each<T: Send>(pieces: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(pieces, work);
}

/// The ranges of this `length` that make up `0..count`. The last may be shorter.
///
/// # Panics
/// If the length is 0.
pub fn ranges(count: usize, length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..count).step_by(length).map(move |start| start..count.min(start.saturating_add(length)))
}

/// Runs `here` on the calling thread, and `elsewhere` on any. Unlike in [`join`], `here` may hold
/// what cannot be sent, such as a caller's file.
pub fn alongside<R>(here: impl FnOnce() -> R, elsewhere: impl FnOnce() + Send) -> R {
    #[cfg(feature = "parallel")]
    if threads() > 1 {
        return rayon::in_place_scope(|scope| {
            scope.spawn(|_| elsewhere());
            here()
        });
    }
    elsewhere();
    here()
}

/// rayon's iterators would do the same, but take far longer to compile for each caller.
fn halve<T: Send>(slots: &mut [T], work: &(dyn Fn(&mut T) + Sync)) {
    if slots.len() <= 1 {
        return slots.iter_mut().for_each(work);
    }
    let (left, right) = slots.split_at_mut(slots.len() / 2);
    join_erased(&mut || halve(left, work), &mut || halve(right, work));
}

/// [`join`] for closures whose types are erased, so that it is compiled only once.
fn join_erased(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    join(first, second);
}
