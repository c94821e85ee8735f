//! The lowest eigenpairs of a graph's Laplacian.

mod block;
mod canonical;
mod choice;
mod cost;
mod dense;
mod factor;
mod filtered;
mod lanczos;
mod matrix;
mod sparse;
mod spectrum;
mod substitution;

use mdp_core::observe::{Observer, Progress, Silent, Stopped};
use mdp_core::{Seed, parallel};

use factor::Pattern;
pub(crate) use matrix::{Matrix, add, dot};
use matrix::{Pair, repeats_of};
pub use spectrum::Spectrum;
#[cfg(feature = "serde")]
pub(crate) use spectrum::are_vectors;
pub(crate) use spectrum::rounded_table;

use crate::laplacian::Blocks;
use crate::{Graph, Laplacian, SpectralError};

/// The most that ‖Lx − λx‖ may be, as a share of the largest diagonal entry.
const MAX_RESIDUAL: f64 = 1e-8;
/// The iterative methods aim this low, so that combinations of their vectors still pass the check.
const TARGET_RESIDUAL: f64 = 0.1 * MAX_RESIDUAL;
/// The most numbers in all the vectors asked for, or in a dense matrix.
const MAX_ENTRIES: usize = 100_000_000;
/// A connected part with at most this many vertices is solved by the dense method, unless told otherwise.
const LARGEST_SMALL_GRAPH: usize = 200;

/// How each connected part of a graph is solved. All ways give the same vectors, to within their residuals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Dense up to 200 vertices, or where over a fifth of the spectrum is wanted. Otherwise sparse,
    /// unless the graph has over 2,000 vertices and the filter is predicted to take under half the time.
    #[default]
    Automatic,
    /// The whole spectrum, in time n³, for at most 10,000 vertices.
    Dense,
    /// Block Lanczos on a sparse factorisation of the shifted Laplacian.
    Sparse,
    /// Chebyshev-filtered subspace iteration, which needs no factor, and is slow where the eigenvalues
    /// crowd. It fails if its block would need over half the vertices. Parts of up to 200 are dense.
    Filtered,
}

/// The settings of a search for the lowest eigenpairs.
///
/// Every result is checked. Each residual ‖Lx − λx‖ is at most 10⁻⁸ of the largest diagonal entry.
/// The sparse method also counts the eigenvalues below its last by the signs of an LDLᵀ
/// factorisation, so that it misses no repeat. The filter has no such count. It widens a random block
/// until at least four vectors lie above the last repeat, so it misses one only if the random vectors
/// all but lack it. Ask for [`Method::Sparse`] where the count must be proven.
///
/// The result is canonical. Each vector lies in one connected part, and among equal eigenvalues the
/// parts come in the order of their first vertex. Within a part, the basis of a repeated eigenvalue
/// is the projection of fixed random vectors. Each vector's first large entry is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Eigensolver<O = Silent> {
    count: usize,
    laplacian: Laplacian,
    method: Method,
    seed: Seed,
    observer: O,
}

/// The lowest pairs of one block above its 0, up to the last repeat of the last one wanted.
struct Lowest {
    pairs: Vec<Pair>,
    /// The repeats of the last eigenvalue whose vectors were not found.
    further_repeats: usize,
}

/// An eigenvalue of one block, with its vector if it may be needed.
struct Candidate {
    value: f64,
    block: usize,
    vector: Vec<f64>,
}

impl Eigensolver {
    /// A search for the `count` lowest eigenpairs of the normalized Laplacian.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            laplacian: Laplacian::default(),
            method: Method::default(),
            seed: Seed::new(0),
            observer: Silent,
        }
    }
}

impl<O: Observer> Eigensolver<O> {
    /// Sets the Laplacian.
    #[must_use]
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }

    /// Sets the method.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Draws another basis within each repeated eigenvalue of a connected part. The default is seed 0.
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// Tells `observer` how many eigenvectors have converged, after each pass over a factorisation
    /// or round of the filter.
    /// If it replies `Stopped`, the call fails with [`SpectralError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Eigensolver<&dyn Observer> {
        let Self { count, laplacian, method, seed, .. } = self;
        Eigensolver { count, laplacian, method, seed, observer }
    }

    /// The lowest eigenpairs of `graph`.
    ///
    /// # Errors
    /// If the count is 0 or exceeds the vertices, the vectors would hold over 10⁸ numbers, the
    /// factorisation would hold over 3 · 10⁸ and the filter does not converge, or a check fails.
    pub fn solve(&self, graph: &Graph) -> Result<Spectrum, SpectralError> {
        let count = self.count;
        let vertices = graph.vertex_count();
        if !(1..=vertices).contains(&count) {
            return Err(SpectralError::Count { count, vertices });
        }
        SpectralError::check_size("the eigenvectors", count.saturating_mul(vertices), MAX_ENTRIES)?;
        let Blocks { members, matrices } = self.laplacian.blocks(graph);

        let mut candidates = Vec::new();
        // A restart can lose converged pairs, but the count that is reported never falls.
        let mut most_found = 0;
        let mut report = |found: usize| {
            most_found = most_found.max(matrices.len() + found).min(count);
            Progress::new("Solving", most_found as u64, "eigenvectors")
                .of(count as u64)
                .report(&self.observer)
        };
        for (block, matrix) in matrices.iter().enumerate() {
            let wanted = count.saturating_sub(matrices.len()).min(matrix.size() - 1);
            if wanted > 0 {
                report(0)?;
                for Pair { value, vector } in self.solve_block(matrix, wanted, &mut report)? {
                    candidates.push(Candidate { value, block, vector });
                }
            }
        }
        report(count)?;
        let scale = matrices.iter().fold(0.0, |scale: f64, matrix| scale.max(matrix.scale));
        let zeros = matrices.len();
        let last = if count <= zeros {
            0..zeros
        } else {
            let repeats = sort(&mut candidates, count - zeros, scale);
            zeros + repeats.start..zeros + repeats.end
        };

        let nulls = matrices.into_iter().enumerate();
        let nulls =
            nulls.map(|(block, matrix)| Candidate { value: 0.0, block, vector: matrix.null });
        let spread = |Candidate { value, block, vector }| {
            let mut whole = vec![0.0; vertices];
            let own: &[u32] = &members[block];
            for (&vertex, entry) in own.iter().zip(vector) {
                whole[vertex as usize] = entry;
            }
            (value, whole)
        };
        let (values, vectors) =
            parallel::map(nulls.chain(candidates).take(count), spread).into_iter().unzip();
        Ok(Spectrum { values, vectors, split: (last.end > count).then_some(last) })
    }

    /// About the most bytes that [`Self::solve`] holds at once, for a graph whose factorisation is
    /// as sparse as a maze's. It is 0 for a count that is refused anyway.
    pub fn memory_needed(&self, graph: &Graph) -> f64 {
        /// The matrix, its vectors, and the work space of the dense solver, in matrices.
        const DENSE_COPIES: f64 = 5.0;
        /// The Lanczos basis and the vectors that a restart keeps, in vectors for each one wanted.
        const SPARSE_COPIES: f64 = 2.5;
        /// The factor, the matrix and the smallest basis, in numbers for each vertex.
        const SPARSE_BASE: f64 = 90.0;

        let count = self.count;
        let vertices = graph.vertex_count();
        if count > vertices || count.saturating_mul(vertices) > MAX_ENTRIES {
            return 0.0;
        }
        let sizes: Vec<usize> = match self.laplacian {
            Laplacian::Directed => vec![vertices],
            _ => graph.undirected().components().iter().map(Vec::len).collect(),
        };
        let mut numbers = (count * vertices) as f64;
        for &size in &sizes {
            let wanted = count.saturating_sub(sizes.len()).min(size - 1);
            let n = size as f64;
            let k = wanted as f64;
            if wanted > 0 && self.is_dense(size, wanted) {
                numbers = numbers.max(DENSE_COPIES * n * n);
            } else if wanted > 0 {
                // Each restart also solves a dense problem of twice the count.
                let restart = DENSE_COPIES * (2.0 * k) * (2.0 * k);
                numbers = numbers.max(n * (SPARSE_BASE + SPARSE_COPIES * k) + restart);
            }
        }
        8.0 * numbers
    }

    /// Whether `count` pairs of a connected part of this `size` are found by the dense method.
    fn is_dense(&self, size: usize, count: usize) -> bool {
        match self.method {
            Method::Dense => true,
            Method::Sparse => false,
            Method::Filtered => size <= LARGEST_SMALL_GRAPH,
            Method::Automatic => {
                size <= LARGEST_SMALL_GRAPH.max(5 * count) && size.saturating_pow(2) <= MAX_ENTRIES
            }
        }
    }

    /// The lowest eigenvalues of `matrix` above its 0, with their vectors.
    pub(crate) fn lowest_of(&self, matrix: &Matrix) -> Result<Vec<(f64, Vec<f64>)>, SpectralError> {
        let pairs =
            self.solve_block(matrix, self.count, &mut |_| Ok(()))?.into_iter().take(self.count);
        Ok(pairs.map(|pair| (pair.value, pair.vector)).collect())
    }

    /// The `count` lowest canonical pairs above the block's 0, and then any further repeats of the
    /// last eigenvalue, without their vectors.
    fn solve_block(
        &self,
        matrix: &Matrix,
        count: usize,
        report: &mut dyn FnMut(usize) -> Result<(), Stopped>,
    ) -> Result<Vec<Pair>, SpectralError> {
        let entries = matrix.size().saturating_pow(2);
        let Lowest { pairs, further_repeats } = if self.is_dense(matrix.size(), count) {
            SpectralError::check_size("the dense matrix", entries, MAX_ENTRIES)?;
            dense::lowest(matrix, count)?
        } else if self.method == Method::Sparse {
            sparse::lowest(matrix, Pattern::new(matrix).as_ref(), count, self.seed, report)?
        } else if self.method == Method::Filtered {
            let lowest = filtered::lowest(matrix, count, self.seed, &mut |_| true, report)?;
            lowest.ok_or(SpectralError::NotConverged(
                "the eigenvalues are too crowded for the filter",
            ))?
        } else {
            choice::lowest(matrix, count, self.seed, report)?
        };

        let values: Vec<f64> = pairs.iter().map(|pair| pair.value).collect();
        let mut pairs = pairs.into_iter();
        let mut result = Vec::new();
        while result.len() < count {
            let repeats = repeats_of(&values, result.len(), matrix.scale);
            let mean = values[repeats.clone()].iter().sum::<f64>() / repeats.len() as f64;
            let value = mean.max(0.0);
            let wanted = repeats.end.min(count) - repeats.start;
            let eigenspace = pairs.by_ref().take(repeats.len()).collect();
            for vector in canonical::basis(eigenspace, wanted, self.seed) {
                result.push(Pair { value, vector });
            }
            if repeats.end >= count {
                let without_vector = || Pair { value, vector: Vec::new() };
                result.resize_with(repeats.end + further_repeats, without_vector);
            }
        }
        let is_accurate = |Pair { value, vector }: &Pair| {
            let (own_value, residual) = matrix.value_and_residual(vector);
            residual + (own_value - value).abs() <= MAX_RESIDUAL * matrix.scale
        };
        if parallel::map(&result[..count], is_accurate).contains(&false) {
            return Err(SpectralError::NotConverged("an eigenvector is not accurate"));
        }
        Ok(result)
    }
}

/// Sorts the first `count` candidates by value, and equal ones by block. Returns the positions of
/// the repeats of the last.
fn sort(candidates: &mut [Candidate], count: usize, scale: f64) -> std::ops::Range<usize> {
    candidates.sort_by(|a, b| a.value.total_cmp(&b.value));
    let values: Vec<f64> = candidates.iter().map(|candidate| candidate.value).collect();
    let mut repeats = 0..0;
    while repeats.end < count {
        repeats = repeats_of(&values, repeats.end, scale);
        candidates[repeats.clone()].sort_by_key(|candidate| candidate.block);
        // The values differ only by rounding, and must still ascend.
        for at in repeats.clone() {
            candidates[at].value = values[at];
        }
    }
    repeats
}
