//! Four vectors side by side, so that one pass over a matrix serves them all.

use mdp_core::Seed;
use mdp_core::simd::vectorized;
use rand::RngExt;

pub(super) const WIDTH: usize = 4;
/// So many rows of several blocks stay in the cache together. Shorter runs would leave the
/// processor no time to fetch ahead.
const CHUNK: usize = 2048;

/// So many blocks are read side by side.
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
    let mut parts = vec![ZERO; basis.len()];
    vectorized(
        #[inline(always)]
        || {
            for (index, rows) in block.chunks(CHUNK).enumerate() {
                // Memory sets the pace, and it serves several streams at once faster than one.
                let (groups, rest) = basis.as_chunks::<STREAMS>();
                let (of_groups, of_rest) = parts.as_chunks_mut::<STREAMS>();
                for (parts, group) in of_groups.iter_mut().zip(groups) {
                    add_inner_products(parts, group, index * CHUNK, rows);
                }
                for (part, known) in of_rest.iter_mut().zip(rest) {
                    add_inner_products(
                        std::array::from_mut(part),
                        std::array::from_ref(known),
                        index * CHUNK,
                        rows,
                    );
                }
            }
            // Going backwards starts with the rows that are still in the cache.
            for (index, rows) in block.chunks_mut(CHUNK).enumerate().rev() {
                for (part, known) in parts.iter().zip(basis) {
                    if part.as_flattened().iter().any(|size| size.abs() > harmless) {
                        add_product(rows, &known[index * CHUNK..], part.map(|row| row.map(|x| -x)));
                    }
                }
            }
        },
    );
    parts
}

/// Adds to each of the `parts` the inner products of `rows` with a block's rows from `start` on.
#[inline(always)]
fn add_inner_products<const N: usize>(
    parts: &mut [Square; N],
    blocks: &[Block; N],
    start: usize,
    rows: &[Row],
) {
    let (known, mut sums) =
        (blocks.each_ref().map(|block| &block[start..][..rows.len()]), [ZERO; N]);
    for (at, &row) in rows.iter().enumerate() {
        for (sums, known) in sums.iter_mut().zip(known) {
            for (sum, &entry) in sums.iter_mut().zip(&known[at]) {
                *sum = plus(*sum, entry, row);
            }
        }
    }
    for (part, &sum) in parts.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *part = plus(*part, 1.0, sum);
    }
}

#[inline(always)]
fn add_product(sums: &mut [Row], rows: &[Row], square: Square) {
    for (sum, row) in sums.iter_mut().zip(rows) {
        *sum = plus_product(*sum, row, &square);
    }
}

pub(super) fn norms(block: &Block) -> Row {
    let add = |sums: Row, row: &Row| std::array::from_fn(|i| sums[i] + row[i] * row[i]);
    block.iter().fold([0.0; WIDTH], add).map(f64::sqrt)
}

/// Makes the vectors orthonormal by modified Gram-Schmidt, and returns R with old = new · R. A
/// vector of which no more than its `floor` is left becomes 0.
pub(super) fn orthonormalise(block: &mut Block, floor: Row) -> Square {
    let mut triangle = ZERO;
    vectorized(
        #[inline(always)]
        || {
            for lane in 0..WIDTH {
                let mut products = [0.0; WIDTH];
                for rows in block.chunks(CHUNK) {
                    let sums =
                        rows.iter().fold([0.0; WIDTH], |sum, row| plus(sum, row[lane], *row));
                    products = plus(products, 1.0, sums);
                }
                let norm = products[lane].sqrt();
                let inverse = if norm > floor[lane] { 1.0 / norm } else { 0.0 };
                let (mut kept, mut moved) = ([1.0; WIDTH], [0.0; WIDTH]);
                for later in lane..WIDTH {
                    triangle[lane][later] = products[later] * inverse;
                    moved[later] = -triangle[lane][later] * inverse;
                }
                (kept[lane], moved[lane]) = (0.0, inverse);
                for row in block.iter_mut() {
                    *row = plus(std::array::from_fn(|i| row[i] * kept[i]), row[lane], moved);
                }
            }
        },
    );
    triangle
}

/// Replaces the `basis` by `blocks` blocks of its combinations, in place. `weight(old, new)` relates
/// single vectors.
pub(super) fn rotate(basis: &mut Vec<Block>, blocks: usize, weight: impl Fn(usize, usize) -> f64) {
    let square = |old: usize, new: usize| -> Square {
        std::array::from_fn(|i| std::array::from_fn(|j| weight(old * WIDTH + i, new * WIDTH + j)))
    };
    let squares: Vec<Vec<Square>> =
        (0..blocks).map(|new| (0..basis.len()).map(|old| square(old, new)).collect()).collect();
    let (size, mut fresh) =
        (basis[0].len(), vec![vec![[0.0; WIDTH]; CHUNK.min(basis[0].len())]; blocks]);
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
    basis.truncate(blocks);
}
