//! The predicted cost of each method, in nanoseconds of a current processor.
//!
//! Only ratios of costs matter much. They come from the graph and never from a clock, so the same
//! graph always takes the same path.

use super::Matrix;
use super::block::WIDTH;
use super::factor::Pattern;
use super::filtered::{LANES, first_width};
use crate::Graph;

/// One entry of the matrix times a panel of the filter.
const FILTER_ENTRY: f64 = 0.5;
/// Each row also costs as much as this many entries.
const ENTRIES_IN_A_ROW: f64 = 6.0;
/// Taking the Ritz vectors costs as much as this many steps of the filter.
const STEPS_IN_A_ROUND: f64 = 10.0;
/// It also costs this for each vertex and pair of vectors.
const RITZ_PRODUCT: f64 = 0.08;
/// A random graph takes about this many steps of the filter, in this many rounds.
const LEAST_STEPS: f64 = 150.0;
const ROUNDS: f64 = 7.0;
/// A long graph has small gaps, and takes this many more steps for each edge of its depth.
const STEPS_FOR_EACH_LEVEL: f64 = 2.0;

/// One operation of a factorisation, of which there are two: one to solve with and one to count.
const FACTOR_OPERATION: f64 = 2.0 * 0.025;
/// One entry of the factor in one solve.
const SOLVE_ENTRY: f64 = 1.4;
/// Orthogonalising the result of a solve against one entry of one vector.
const ORTHOGONALISED_ENTRY: f64 = 3.0;
/// Lanczos takes at least this many solves.
const LEAST_SOLVES: f64 = 10.0;
/// It takes this many more for each block of vectors wanted.
const SOLVES_FOR_EACH_BLOCK: f64 = 4.0;
/// Nested dissection of a mesh takes about this many operations for the cube of its widest level.
const OPERATIONS_IN_A_CUBE: f64 = 10.0;
/// The ordering sets aside a vertex with over this many times √n neighbours, so it causes little fill.
const HUB: f64 = 10.0;

/// A round of the filter, with this many `steps`, on a block of this `width`.
pub(super) fn of_round(matrix: &Matrix, width: usize, steps: f64) -> f64 {
    let size = matrix.size() as f64;
    let step = FILTER_ENTRY * (matrix.sparse.edge_count() as f64 + ENTRIES_IN_A_ROW * size);
    let width = width as f64;
    (steps + STEPS_IN_A_ROUND) * step * width / LANES as f64 + RITZ_PRODUCT * size * width * width
}

/// Finding `count` pairs with a factor of this `pattern`.
pub(super) fn of_factor(matrix: &Matrix, pattern: &Pattern, count: usize) -> f64 {
    let solves = LEAST_SOLVES + SOLVES_FOR_EACH_BLOCK * count.div_ceil(WIDTH) as f64;
    let solve = SOLVE_ENTRY * pattern.entries() as f64
        + ORTHOGONALISED_ENTRY * (matrix.size() * count) as f64;
    FACTOR_OPERATION * pattern.operations() + solves * solve
}

/// Rough costs from a breadth-first search, which is far cheaper than ordering a graph that fills in.
pub(super) struct Guess {
    pub(super) factor: f64,
    pub(super) filter: f64,
}

impl Guess {
    /// Each level of the search is a separator, which the factor would hold as a dense block.
    pub(super) fn new(matrix: &Matrix, count: usize) -> Self {
        let (graph, size) = (&matrix.sparse, matrix.size());
        let is_hub = |vertex| graph.edges(vertex).len() as f64 > HUB * (size as f64).sqrt();
        let hubs = Vec::from_iter((0..size).map(is_hub));
        // From the middle of a mesh the levels are rings, far wider than its cuts. So the search that
        // counts starts where a first one ends.
        let (mut seen_first, mut seen_second) = (hubs.clone(), hubs);
        let (mut depth, mut widest) = (0, 0);
        for start in 0..size {
            if !seen_first[start] {
                let far = Levels::search(graph, start, &mut seen_first).last;
                let levels = Levels::search(graph, far, &mut seen_second);
                depth = depth.max(levels.count);
                widest = widest.max(levels.widest);
            }
        }
        // A tree has wide levels and no fill. Each edge beyond a tree's widens a separator by one at most.
        let cycles = ((graph.edge_count() - size) / 2).saturating_sub(size);
        let separator = widest.min(cycles) as f64;
        let steps = LEAST_STEPS + STEPS_FOR_EACH_LEVEL * f64::from(depth);
        Self {
            factor: FACTOR_OPERATION * OPERATIONS_IN_A_CUBE * separator * separator * separator,
            filter: ROUNDS * of_round(matrix, first_width(count), steps / ROUNDS),
        }
    }
}

/// The levels of a breadth-first search.
struct Levels {
    count: u32,
    widest: usize,
    /// A vertex of the last level.
    last: usize,
}

impl Levels {
    /// Searches from `start` through the vertices that are not seen yet.
    fn search(graph: &Graph, start: usize, is_seen: &mut [bool]) -> Self {
        let mut levels = Self { count: 0, widest: 0, last: start };
        let (mut level, mut next) = (vec![start], Vec::new());
        is_seen[start] = true;
        while let Some(&last) = level.last() {
            levels = Self { count: levels.count + 1, widest: levels.widest.max(level.len()), last };
            for (other, _) in level.drain(..).flat_map(|vertex| graph.edges(vertex)) {
                if !std::mem::replace(&mut is_seen[other], true) {
                    next.push(other);
                }
            }
            std::mem::swap(&mut level, &mut next);
        }
        levels
    }
}
