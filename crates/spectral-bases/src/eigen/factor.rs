//! The sparse factorisation LDLᵀ of a shifted matrix, for solves and for counting eigenvalues.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::linalg::{SupernodalThreshold, SymbolicSupernodalParams};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Par, Side};
use mdp_core::simd::vectorized;

use super::Matrix;
use super::block::{Block, Row, WIDTH, plus};
use crate::SpectralError;

/// The most entries of a factor: 2.4 GB. That of a maze has about 50 for each cell.
const MAX_ENTRIES: usize = 300_000_000;
/// Up to so many columns are merged into a supernode if at most this share of it is then zeros.
/// faer's defaults suit one factorisation, but here every zero is read again by every solve.
const RELAXATION: [(usize, f64); 3] = [(4, 0.5), (16, 0.25), (usize::MAX, 0.05)];

/// Each term of low rank borders the sparse part with a row and a column, so that the Schur
/// complement is the whole matrix.
pub(super) struct Factor<'a> {
    matrix: &'a Matrix,
    upper: SymbolicSparseColMat<u32>,
    symbolic: SymbolicCholesky<u32>,
    values: Vec<f64>,
    /// The shift that `values` belong to, and the number of eigenvalues below it.
    current: Option<(f64, usize)>,
    work: Block,
}

/// Some neighbouring columns of L, dense over their own rows and the rows `below`.
struct Supernode<'a> {
    columns: std::ops::Range<usize>,
    below: &'a [u32],
    /// Column by column, with D on the diagonal.
    values: &'a [f64],
}

impl<'a> Factor<'a> {
    /// Orders the matrix and finds the pattern of its factor.
    pub(super) fn new(matrix: &'a Matrix) -> Result<Self, SpectralError> {
        let size = matrix.size() + matrix.low_rank.len();
        let (mut starts, mut rows) = (vec![0; size + 1], Vec::new());
        for_each_upper_entry(matrix, 0.0, |row, column, _| {
            rows.push(row as u32);
            starts[column + 1] = rows.len() as u32;
        });
        let upper = SymbolicSparseColMat::new_checked(size, size, starts, None, rows);
        let settings = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold(-1.0),
            supernodal_params: SymbolicSupernodalParams { relax: Some(&RELAXATION) },
            ..Default::default()
        };
        // faer fails only where the factor is too large to index or to allocate.
        let ordering = SymmetricOrdering::Amd;
        let found = factorize_symbolic_cholesky(upper.as_ref(), Side::Upper, ordering, settings);
        let symbolic = found.ok().filter(|symbolic| symbolic.len_val() <= MAX_ENTRIES);
        let symbolic = symbolic.ok_or(SpectralError::TooConnected { limit: MAX_ENTRIES })?;
        let (values, work) = (vec![0.0; symbolic.len_val()], vec![[0.0; WIDTH]; size]);
        Ok(Self { matrix, upper, symbolic, values, current: None, work })
    }

    /// Factors A − `shift` · I, and returns the number of A's eigenvalues below the shift: by
    /// Sylvester's law of inertia, that of the negative pivots. It fails on a pivot of 0.
    pub(super) fn shift_to(&mut self, shift: f64) -> Option<usize> {
        if let Some((_, count)) = self.current.take().filter(|&(current, _)| current == shift) {
            self.current = Some((shift, count));
            return Some(count);
        }
        let mut entries = Vec::with_capacity(self.upper.row_idx().len());
        for_each_upper_entry(self.matrix, shift, |_, _, entry| entries.push(entry));
        let scratch =
            self.symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        let factored = self.symbolic.factorize_numeric_ldlt(
            &mut self.values,
            SparseColMatRef::new(self.upper.as_ref(), &entries),
            Side::Upper,
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        );
        factored.ok()?;
        let mut negatives: usize = 0;
        for node in supernodes(&self.symbolic, &self.values) {
            for &pivot in node.values.iter().step_by(node.height() + 1).take(node.columns.len()) {
                negatives += usize::from(pivot.is_normal().then_some(pivot)? < 0.0);
            }
        }
        let of_border = self.matrix.low_rank.iter().filter(|&&(sign, _)| sign > 0.0).count();
        self.current = Some((shift, negatives.checked_sub(of_border)?));
        self.current.map(|(_, count)| count)
    }

    /// (A − shift · I)⁻¹ `block`.
    pub(super) fn solve(&mut self, block: &Block) -> Block {
        let (to_old, to_new) = self.symbolic.perm().expect("AMD gives an order").arrays();
        for (row, &old) in self.work.iter_mut().zip(to_old) {
            *row = block.get(old as usize).copied().unwrap_or_default();
        }
        let work = &mut self.work[..];
        let mut front = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for node in supernodes(&self.symbolic, &self.values) {
                    node.forward(work, &mut front);
                }
                for node in supernodes(&self.symbolic, &self.values).rev() {
                    node.backward(work, &mut front);
                }
            },
        );
        to_new[..block.len()].iter().map(|&new| work[new as usize]).collect()
    }
}

/// Visits the (row, column, entry) of the bordered matrix, column by column.
fn for_each_upper_entry(matrix: &Matrix, shift: f64, mut visit: impl FnMut(usize, usize, f64)) {
    for column in 0..matrix.size() {
        for (row, entry) in matrix.sparse.edges(column).take_while(|&(row, _)| row <= column) {
            visit(row, column, if row == column { entry - shift } else { entry });
        }
    }
    for (column, (sign, term)) in (matrix.size()..).zip(&matrix.low_rank) {
        term.iter().enumerate().for_each(|(row, &entry)| visit(row, column, entry));
        visit(column, column, -sign);
    }
}

#[inline(always)]
fn supernodes<'a>(
    symbolic: &'a SymbolicCholesky<u32>,
    values: &'a [f64],
) -> impl DoubleEndedIterator<Item = Supernode<'a>> {
    let nodes: &SymbolicSupernodalCholesky<u32> = match symbolic.raw() {
        SymbolicCholeskyRaw::Supernodal(nodes) => nodes,
        SymbolicCholeskyRaw::Simplicial(_) => unreachable!("every ratio exceeds the threshold"),
    };
    (0..nodes.n_supernodes()).map(
        #[inline(always)]
        move |node| {
            let span = |ends: &[u32]| ends[node] as usize..ends[node + 1] as usize;
            Supernode {
                columns: nodes.supernode_begin()[node] as usize
                    ..nodes.supernode_end()[node] as usize,
                below: nodes.supernode(node).pattern(),
                values: &values[span(nodes.col_ptr_for_val())],
            }
        },
    )
}

impl Supernode<'_> {
    #[inline(always)]
    fn height(&self) -> usize {
        self.columns.len() + self.below.len()
    }

    /// Copies this node's rows of `x` into `front`.
    #[inline(always)]
    fn gather<'a>(&self, x: &[Row], front: &'a mut Block) -> &'a mut [Row] {
        if front.len() < self.height() {
            front.resize(self.height(), [0.0; WIDTH]);
        }
        let front = &mut front[..self.height()];
        let (own, below) = front.split_at_mut(self.columns.len());
        for (entry, &row) in own.iter_mut().zip(&x[self.columns.clone()]) {
            *entry = row;
        }
        for (entry, &row) in below.iter_mut().zip(self.below) {
            *entry = x[row as usize];
        }
        front
    }

    /// This node's part of solving LD y = x.
    #[inline(always)]
    fn forward(&self, x: &mut [Row], front: &mut Block) {
        let front = self.gather(x, front);
        for (at, column) in self.values.chunks_exact(front.len()).enumerate() {
            let negated = front[at].map(|entry| -entry);
            for (row, &entry) in front[at + 1..].iter_mut().zip(&column[at + 1..]) {
                *row = plus(*row, entry, negated);
            }
            x[self.columns.start + at] = front[at].map(|entry| entry / column[at]);
        }
        for (&row, &value) in self.below.iter().zip(&front[self.columns.len()..]) {
            x[row as usize] = value;
        }
    }

    /// This node's part of solving Lᵀ y = x.
    #[inline(always)]
    fn backward(&self, x: &mut [Row], front: &mut Block) {
        let front = self.gather(x, front);
        for (at, column) in self.values.chunks_exact(front.len()).enumerate().rev() {
            // Four sums, so that an addition need not wait for the one before it. Going up each column
            // makes the whole pass read the factor in one direction.
            let (last_rows, rows) = front[at + 1..].as_rchunks::<4>();
            let (last_entries, entries) = column[at + 1..].as_rchunks::<4>();
            let mut sums = [[0.0; WIDTH]; 4];
            for (rows, entries) in rows.iter().rev().zip(entries.iter().rev()) {
                for (sum, (&row, &entry)) in sums.iter_mut().zip(rows.iter().zip(entries)) {
                    *sum = plus(*sum, entry, row);
                }
            }
            for (&row, &entry) in last_rows.iter().zip(last_entries) {
                sums[0] = plus(sums[0], entry, row);
            }
            let sum = plus(plus(sums[0], 1.0, sums[1]), 1.0, plus(sums[2], 1.0, sums[3]));
            front[at] = plus(front[at], -1.0, sum);
            x[self.columns.start + at] = front[at];
        }
    }
}
