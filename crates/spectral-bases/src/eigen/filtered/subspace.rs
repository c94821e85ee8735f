//! The block of vectors in double precision, and its Ritz vectors.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use mdp_core::simd::portable::prelude::*;
use mdp_core::simd::portable::{dispatch, f64x8};
use mdp_core::simd::{level, vectorized};
use mdp_core::{Seed, parallel};

use super::chebyshev::{LANES, Lanes, Panel};
use crate::SpectralError;
use crate::eigen::block::{self, WIDTH};
use crate::eigen::dense::decompose;
use crate::eigen::{Matrix, add};

/// This many rows of the block and of its image stay in the cache together.
const ROWS_IN_CACHE: usize = 256;
/// A thread takes this many rows for each vector at a time. The sums of all pieces are then much
/// smaller than the block.
const ROWS_FOR_EACH_VECTOR: usize = 32;
/// A direction is lost in rounding if its squared length is this share of the longest.
const LOST: f64 = 1e-11;

pub(super) struct Subspace<'a> {
    matrix: &'a Matrix,
    ceiling: f64,
    seed: Seed,
    /// The blocks of probes drawn so far.
    drawn: usize,
    width: usize,
    /// Vertex by vertex, an entry of each vector.
    entries: Vec<f64>,
}

impl<'a> Subspace<'a> {
    pub(super) fn new(matrix: &'a Matrix, ceiling: f64, seed: Seed) -> Self {
        Self { matrix, ceiling, seed, drawn: 0, width: 0, entries: Vec::new() }
    }

    pub(super) fn vector(&self, index: usize) -> Vec<f64> {
        self.entries.chunks_exact(self.width).map(|row| row[index]).collect()
    }

    fn piece_rows(&self) -> usize {
        ROWS_FOR_EACH_VECTOR * self.width
    }

    /// Keeps the first `kept` vectors, and adds random ones of about unit length up to this `width`.
    pub(super) fn fill(&mut self, kept: usize, width: usize) {
        if kept == width {
            return;
        }
        let size = self.matrix.size();
        let indices = self.drawn..self.drawn + (width - kept).div_ceil(WIDTH);
        self.drawn = indices.end;
        let probes = parallel::map(indices, |index| block::probes(self.seed, index, size));
        let scale = (3.0 / size as f64).sqrt() / f64::from(i32::MAX);
        let old_width = std::mem::replace(&mut self.width, width);
        let old = std::mem::replace(&mut self.entries, vec![0.0; size * width]);
        let piece_rows = self.piece_rows();
        parallel::for_each(
            self.entries.chunks_mut(piece_rows * width).enumerate(),
            |(piece, rows)| {
                for (row, at) in rows.chunks_exact_mut(width).zip(piece * piece_rows..) {
                    row[..kept].copy_from_slice(&old[at * old_width..][..kept]);
                    for (entries, probes) in row[kept..].chunks_mut(WIDTH).zip(&probes) {
                        for (entry, probe) in entries.iter_mut().zip(probes[at]) {
                            *entry = scale * probe;
                        }
                    }
                }
            },
        );
    }

    /// Adds the corrections of the `panels` from the `first` on to their vectors.
    pub(super) fn add_corrections(&mut self, panels: &[Panel], first: usize) {
        let (width, piece_rows) = (self.width, self.piece_rows());
        parallel::for_each(
            self.entries.chunks_mut(piece_rows * width).enumerate(),
            |(piece, rows)| {
                vectorized(
                    #[inline(always)]
                    || {
                        for (row, at) in rows.chunks_exact_mut(width).zip(piece * piece_rows..) {
                            let groups = &mut row.as_chunks_mut::<LANES>().0[first..];
                            for (entries, panel) in groups.iter_mut().zip(&panels[first..]) {
                                for (entry, correction) in
                                    entries.iter_mut().zip(panel.corrections[at].0)
                                {
                                    *entry += f64::from(correction);
                                }
                            }
                        }
                    },
                );
            },
        );
    }

    /// Writes θx − Ax into the `panels`, for each vector x and its θ among the `values`. Returns the norms.
    pub(super) fn residuals(&self, values: &[f64], panels: &mut [Panel]) -> Vec<f64> {
        let columns = panels.iter_mut().map(|panel| &mut panel.residuals[..]);
        let pieces = block::side_by_side(columns, self.piece_rows());
        let low_rank = self.low_rank_parts();
        let squares = parallel::map(pieces.into_iter().enumerate(), |(piece, mut panels)| {
            let mut squares = vec![0.0; self.width];
            self.for_each_image(piece, &low_rank, |offset, rows, image| {
                write_residuals(values, rows, image, &mut squares, &mut panels, offset);
            });
            squares
        });
        self.total(squares).into_iter().map(f64::sqrt).collect()
    }

    /// Replaces the vectors by the orthonormal Ritz vectors of their span, without the null vector,
    /// and returns the ascending values. There are fewer if rounding has made some dependent.
    pub(super) fn take_ritz_vectors(&mut self) -> Result<Vec<f64>, SpectralError> {
        let (width, null) = (self.width, &self.matrix.null);
        let along_null = self.overlaps(null);
        let [gram, projection] = self.products();
        let gram = Mat::from_fn(width, width, |i, j| gram[(i, j)] - along_null[i] * along_null[j]);
        let basis = orthonormal_basis(gram.as_ref())?;
        let image = product(projection.as_ref(), basis.as_ref());
        let (values, turn) = decompose(product(basis.transpose(), image.as_ref()).as_ref())?;
        let mut weights = product(basis.as_ref(), turn.as_ref());
        weights.resize_with(width, width, |_, _| 0.0);
        let along_null =
            product(MatRef::from_row_major_slice(&along_null, 1, width), weights.as_ref());
        let along_null = Vec::from_iter(along_null.row(0).iter().copied());

        let piece_rows = self.piece_rows();
        let pieces = self.entries.chunks_mut(piece_rows * width).zip(null.chunks(piece_rows));
        parallel::for_each(pieces, |(rows, null)| {
            let mut old = Vec::new();
            for (rows, null) in
                rows.chunks_mut(ROWS_IN_CACHE * width).zip(null.chunks(ROWS_IN_CACHE))
            {
                rows.clone_into(&mut old);
                let new = MatMut::from_column_major_slice_mut(rows, width, null.len());
                matmul(
                    new,
                    Accum::Replace,
                    weights.transpose(),
                    by_vertex(&old, width),
                    1.0,
                    Par::Seq,
                );
                for (row, &entry) in rows.chunks_exact_mut(width).zip(null) {
                    add(row, -entry, &along_null);
                }
            }
        });
        Ok(values)
    }

    /// XᵀX and XᵀAX.
    fn products(&self) -> [Mat<f64>; 2] {
        let width = self.width;
        let low_rank = self.low_rank_parts();
        let sums = parallel::map(0..self.matrix.size().div_ceil(self.piece_rows()), |piece| {
            let mut sums = [Mat::zeros(width, width), Mat::zeros(width, width)];
            self.for_each_image(piece, &low_rank, |_, rows, image| {
                for (sum, other) in sums.iter_mut().zip([rows, image]) {
                    triangular::matmul(
                        sum.as_mut(),
                        BlockStructure::TriangularLower,
                        Accum::Add,
                        by_vertex(rows, width),
                        BlockStructure::Rectangular,
                        by_vertex(other, width).transpose(),
                        BlockStructure::Rectangular,
                        1.0,
                        Par::Seq,
                    );
                }
            });
            sums
        });
        [0, 1].map(|which| {
            let mut lower = Mat::<f64>::zeros(width, width);
            for piece in &sums {
                for column in 0..width {
                    add(lower.col_as_slice_mut(column), 1.0, piece[which].col_as_slice(column));
                }
            }
            Mat::from_fn(width, width, |i, j| lower[(i.max(j), i.min(j))])
        })
    }

    /// Gives `visit` some rows of a `piece` at a time: their offset in it, their entries, and those of AX.
    fn for_each_image(
        &self,
        piece: usize,
        low_rank: &[Vec<f64>],
        mut visit: impl FnMut(usize, &[f64], &[f64]),
    ) {
        let width = self.width;
        let first = piece * self.piece_rows();
        let count = self.piece_rows().min(self.matrix.size() - first);
        let mut image = vec![0.0; ROWS_IN_CACHE * width];
        for offsets in parallel::ranges(count, ROWS_IN_CACHE) {
            let start = first + offsets.start;
            let image = &mut image[..offsets.len() * width];
            dispatch!(level(), simd => self.multiply(simd, start, image));
            for ((_, term), parts) in self.matrix.low_rank.iter().zip(low_rank) {
                for (row, &entry) in image.chunks_exact_mut(width).zip(&term[start..]) {
                    add(row, entry, parts);
                }
            }
            visit(offsets.start, &self.entries[start * width..][..image.len()], image);
        }
    }

    /// The rows from `start` on of the sparse part times the vectors, over the ceiling.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, start: usize, image: &mut [f64]) {
        const HALF: usize = LANES / 2;
        let groups = self.width / LANES;
        let entries = self.entries.as_chunks::<HALF>().0.as_chunks::<2>().0;
        let image = image.as_chunks_mut::<HALF>().0.as_chunks_mut::<2>().0;
        let scale = self.ceiling.recip();
        for (row, vertex) in image.chunks_exact_mut(groups).zip(start..) {
            for (group, out) in row.iter_mut().enumerate() {
                let [mut low, mut high] = [f64x8::splat(simd, 0.0); 2];
                for (other, entry) in self.matrix.sparse.edges(vertex) {
                    let [left, right] = &entries[other * groups + group];
                    low += f64x8::load_array_ref(simd, left) * entry;
                    high += f64x8::load_array_ref(simd, right) * entry;
                }
                *out = [(low * scale).to_array(), (high * scale).to_array()];
            }
        }
    }

    /// For each term of low rank, the multiple of its vector in the image of each vector.
    fn low_rank_parts(&self) -> Vec<Vec<f64>> {
        let parts = |(sign, term): &(f64, Vec<f64>)| {
            self.overlaps(term).into_iter().map(|overlap| sign * overlap / self.ceiling).collect()
        };
        self.matrix.low_rank.iter().map(parts).collect()
    }

    /// The inner product of `other` with each vector.
    fn overlaps(&self, other: &[f64]) -> Vec<f64> {
        let pieces = self
            .entries
            .chunks(self.piece_rows() * self.width)
            .zip(other.chunks(self.piece_rows()));
        self.total(parallel::map(pieces, |(rows, other)| {
            let mut sums = vec![0.0; self.width];
            for (row, &entry) in rows.chunks_exact(self.width).zip(other) {
                add(&mut sums, entry, row);
            }
            sums
        }))
    }

    fn total(&self, pieces: Vec<Vec<f64>>) -> Vec<f64> {
        let mut total = vec![0.0; self.width];
        pieces.iter().for_each(|piece| add(&mut total, 1.0, piece));
        total
    }
}

/// Writes the residuals of some `rows` into the `panels`, from `offset` on, and adds up their `squares`.
fn write_residuals(
    values: &[f64],
    rows: &[f64],
    image: &[f64],
    squares: &mut [f64],
    panels: &mut [&mut [Lanes]],
    offset: usize,
) {
    let groups = panels.len();
    let (rows, image) = (rows.as_chunks::<LANES>().0, image.as_chunks::<LANES>().0);
    vectorized(
        #[inline(always)]
        || {
            for (group, panel) in panels.iter_mut().enumerate() {
                let values = values.as_chunks::<LANES>().0[group];
                let mut sums = [0.0; LANES];
                for (at, out) in panel[offset..][..rows.len() / groups].iter_mut().enumerate() {
                    let (row, image) = (rows[at * groups + group], image[at * groups + group]);
                    for lane in 0..LANES {
                        let residual = values[lane] * row[lane] - image[lane];
                        sums[lane] += residual * residual;
                        out.0[lane] = residual as f32;
                    }
                }
                add(&mut squares[group * LANES..], 1.0, &sums);
            }
        },
    );
}

/// Some `rows` of the block, as a matrix with a column for each vertex.
fn by_vertex(rows: &[f64], width: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(rows, width, rows.len() / width)
}

/// Unlike `*`, this never takes its threads from faer's global setting.
fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    matmul(product.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

/// The orthonormal combinations of vectors that have this `gram` matrix, without any that are lost in
/// rounding (SVQB: Stathopoulos and Wu, 2002).
fn orthonormal_basis(gram: MatRef<f64>) -> Result<Mat<f64>, SpectralError> {
    let width = gram.nrows();
    let scales =
        Vec::from_iter((0..width).map(|at| gram[(at, at)].max(f64::MIN_POSITIVE).sqrt().recip()));
    let scaled = Mat::from_fn(width, width, |i, j| gram[(i, j)] * scales[i] * scales[j]);
    let (squares, directions) = decompose(scaled.as_ref())?;
    let lost = squares.partition_point(|&square| square <= LOST * squares[width - 1]);
    if lost == width || squares.iter().any(|square| !square.is_finite()) {
        return Err(SpectralError::NotConverged("the filter overflowed"));
    }
    Ok(Mat::from_fn(width, width - lost, |i, j| {
        scales[i] * directions[(i, lost + j)] / squares[lost + j].sqrt()
    }))
}
