//! Four vectors side by side, so that one pass over a matrix serves them all.

use mdp_core::simd::vectorized;
use mdp_core::{Seed, parallel};
use rand::RngExt;

pub(super) const WIDTH: usize = 4;
/// This many rows of several blocks stay in the cache together. Shorter runs would leave the
/// processor no time to fetch ahead.
pub(super) const CHUNK: usize = 2048;
/// A thread rotates this many chunks with one buffer.
const CHUNKS_IN_A_PIECE: usize = 8;

/// This many blocks are read side by side.
const STREAMS: usize = 3;

pub(super) type Row = [f64; WIDTH];
pub(super) type Block = Vec<Row>;
/// Entry `[i][j]` relates vector `i` of one block to vector `j` of another.
pub(super) type Square = [Row; WIDTH];

pub(super) const ZERO: Square = [[0.0; WIDTH]; WIDTH];

/// Block `index` of the random vectors that start the iteration, and that pick the basis of a
/// repeated eigenvalue.
pub(super) fn probes(seed: Seed, index: usize, size: usize) -> Block {
    let mut rng = seed.child("probes", index).rng();
    (0..size).map(|_| std::array::from_fn(|_| f64::from(rng.random::<i32>()))).collect()
}

pub(super) fn column(block: &Block, lane: usize) -> Vec<f64> {
    block.iter().map(|row| row[lane]).collect()
}

/// The `vectors` in blocks, the last filled up with zeros.
pub(super) fn pack(vectors: &[&[f64]]) -> Vec<Block> {
    let block = |vectors: &[&[f64]]| {
        let row =
            |at| std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |v: &&[f64]| v[at]));
        (0..vectors[0].len()).map(row).collect()
    };
    vectors.chunks(WIDTH).map(block).collect()
}

/// `sum + factor · row`.
#[inline(always)]
pub(super) fn plus(sum: Row, factor: f64, row: Row) -> Row {
    [
        sum[0] + factor * row[0],
        sum[1] + factor * row[1],
        sum[2] + factor * row[2],
        sum[3] + factor * row[3],
    ]
}

/// `sum + row · square`.
#[inline(always)]
pub(super) fn plus_product(sum: Row, row: &Row, square: &Square) -> Row {
    let low = plus(plus(sum, row[0], square[0]), row[1], square[1]);
    plus(plus(low, row[2], square[2]), row[3], square[3])
}

/// Removes from `block` its parts along the orthonormal `basis`, and returns their sizes. It leaves
/// the parts along a block of the basis if none exceeds `harmless`, which saves reading it again.
pub(super) fn project_out(basis: &[Block], block: &mut Block, harmless: f64) -> Vec<Square> {
    let of_chunks = parallel::map(block.chunks(CHUNK).enumerate(), |(index, rows)| {
        let mut parts = vec![ZERO; basis.len()];
        vectorized(
            #[inline(always)]
            || {
                // Memory sets the pace, and it serves several streams at once faster than one.
                let (groups, rest) = basis.as_chunks::<STREAMS>();
                let (of_groups, of_rest) = parts.as_chunks_mut::<STREAMS>();
                for (parts, group) in of_groups.iter_mut().zip(groups) {
                    *parts = inner_products(group, index * CHUNK, rows);
                }
                for (part, known) in of_rest.iter_mut().zip(rest) {
                    [*part] = inner_products(std::array::from_ref(known), index * CHUNK, rows);
                }
            },
        );
        parts
    });
    let mut parts = vec![ZERO; basis.len()];
    for of_chunk in of_chunks {
        for (part, &sum) in parts.as_flattened_mut().iter_mut().zip(of_chunk.as_flattened()) {
            *part = plus(*part, 1.0, sum);
        }
    }
    // Going backwards starts with the rows that are still in the cache.
    parallel::for_each(block.chunks_mut(CHUNK).enumerate().rev(), |(index, rows)| {
        vectorized(
            #[inline(always)]
            || {
                for (part, known) in parts.iter().zip(basis) {
                    if part.as_flattened().iter().any(|size| size.abs() > harmless) {
                        add_product(rows, &known[index * CHUNK..], part.map(|row| row.map(|x| -x)));
                    }
                }
            },
        );
    });
    parts
}

/// The inner products of `rows` with each block's rows from `start` on.
#[inline(always)]
fn inner_products<const N: usize>(blocks: &[Block; N], start: usize, rows: &[Row]) -> [Square; N] {
    let known = blocks.each_ref().map(|block| &block[start..][..rows.len()]);
    let mut sums = [ZERO; N];
    for (at, &row) in rows.iter().enumerate() {
        for (sums, known) in sums.iter_mut().zip(known) {
            for (sum, &entry) in sums.iter_mut().zip(&known[at]) {
                *sum = plus(*sum, entry, row);
            }
        }
    }
    sums
}

#[inline(always)]
fn add_product(sums: &mut [Row], rows: &[Row], square: Square) {
    for (sum, row) in sums.iter_mut().zip(rows) {
        *sum = plus_product(*sum, row, &square);
    }
}

pub(super) fn norms(block: &Block) -> Row {
    let add = |sums: Row, row: &Row| std::array::from_fn(|i| sums[i] + row[i] * row[i]);
    total(parallel::map(block.chunks(CHUNK), |rows| rows.iter().fold([0.0; WIDTH], add)))
        .map(f64::sqrt)
}

fn total(of_chunks: Vec<Row>) -> Row {
    of_chunks.into_iter().fold([0.0; WIDTH], |total, sums| plus(total, 1.0, sums))
}

/// The inner products of one `lane` of `rows` with every lane.
#[inline(always)]
fn products_with(lane: usize, rows: &[Row]) -> Row {
    rows.iter().fold([0.0; WIDTH], |sum, row| plus(sum, row[lane], *row))
}

/// Makes the vectors orthonormal by modified Gram-Schmidt, and returns R with old = new · R. A
/// vector of which no more than its `floor` is left becomes 0.
pub(super) fn orthonormalise(block: &mut Block, floor: Row) -> Square {
    let mut triangle = ZERO;
    let mut products = total(parallel::map(block.chunks(CHUNK), |rows| products_with(0, rows)));
    for lane in 0..WIDTH {
        let norm = products[lane].sqrt();
        let inverse = if norm > floor[lane] { 1.0 / norm } else { 0.0 };
        let (mut kept, mut moved) = ([1.0; WIDTH], [0.0; WIDTH]);
        for later in lane..WIDTH {
            triangle[lane][later] = products[later] * inverse;
            moved[later] = -triangle[lane][later] * inverse;
        }
        (kept[lane], moved[lane]) = (0.0, inverse);
        // The products of the next lane are taken while each chunk is in the cache.
        products = total(parallel::map(block.chunks_mut(CHUNK), |rows| {
            vectorized(
                #[inline(always)]
                || {
                    for row in rows.iter_mut() {
                        *row = plus(std::array::from_fn(|i| row[i] * kept[i]), row[lane], moved);
                    }
                    if lane + 1 < WIDTH { products_with(lane + 1, rows) } else { [0.0; WIDTH] }
                },
            )
        }));
    }
    triangle
}

/// Cuts each of the `columns` into pieces of this `length`, and puts together those of the same rows.
pub(super) fn side_by_side<'a, T>(
    columns: impl Iterator<Item = &'a mut [T]>,
    length: usize,
) -> Vec<Vec<&'a mut [T]>> {
    let mut pieces = Vec::new();
    for column in columns {
        pieces.resize_with(column.len().div_ceil(length), Vec::new);
        pieces.iter_mut().zip(column.chunks_mut(length)).for_each(|(piece, rows)| piece.push(rows));
    }
    pieces
}

/// Replaces the `basis` by `blocks` blocks of its combinations, in place. `weight(old, new)` relates
/// single vectors.
pub(super) fn rotate(basis: &mut Vec<Block>, blocks: usize, weight: impl Fn(usize, usize) -> f64) {
    let square = |old: usize, new: usize| -> Square {
        std::array::from_fn(|i| std::array::from_fn(|j| weight(old * WIDTH + i, new * WIDTH + j)))
    };
    let squares: Vec<Vec<Square>> =
        (0..blocks).map(|new| (0..basis.len()).map(|old| square(old, new)).collect()).collect();
    let pieces = side_by_side(basis.iter_mut().map(Vec::as_mut_slice), CHUNKS_IN_A_PIECE * CHUNK);
    parallel::for_each(pieces, |mut basis| {
        let size = basis[0].len();
        let mut fresh = vec![vec![[0.0; WIDTH]; CHUNK.min(size)]; blocks];
        vectorized(
            #[inline(always)]
            || {
                for start in (0..size).step_by(CHUNK) {
                    let rows = CHUNK.min(size - start);
                    for (fresh, squares) in fresh.iter_mut().zip(&squares) {
                        fresh.fill([0.0; WIDTH]);
                        for (old, &square) in basis.iter().zip(squares) {
                            add_product(&mut fresh[..rows], &old[start..], square);
                        }
                    }
                    for (new, fresh) in basis.iter_mut().zip(&fresh) {
                        new[start..][..rows].copy_from_slice(&fresh[..rows]);
                    }
                }
            },
        );
    });
    basis.truncate(blocks);
}
