//! The sparse factorisation LDLᵀ of a shifted matrix, for solves and for counting eigenvalues.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::linalg::{SupernodalThreshold, SymbolicSupernodalParams};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Par, Side};
use mdp_core::parallel;

use super::Matrix;
use super::block::Block;
use super::substitution::Substitution;

/// The most entries of a factor: 2.4 GB. That of a maze has about 50 for each cell.
pub(super) const MAX_ENTRIES: usize = 300_000_000;
/// Up to this many columns are merged into a supernode if at most this share of it is then zeros.
/// faer's defaults suit one factorisation, but here every zero is read again by every solve.
const RELAXATION: [(usize, f64); 3] = [(4, 0.5), (16, 0.25), (usize::MAX, 0.05)];

/// Where the entries of a matrix's factor lie.
///
/// Each term of low rank borders the sparse part with a row and a column, so that the Schur
/// complement is the whole matrix.
pub(super) struct Pattern {
    upper: SymbolicSparseColMat<u32>,
    symbolic: SymbolicCholesky<u32>,
}

/// Some neighbouring columns of L, dense over their own rows and the rows `below`.
pub(super) struct Supernode<'a> {
    pub(super) columns: Range<usize>,
    pub(super) below: &'a [u32],
    /// Where its entries lie, column by column, with D on the diagonal.
    pub(super) values: Range<usize>,
}

impl Supernode<'_> {
    fn height(&self) -> usize {
        self.columns.len() + self.below.len()
    }
}

impl Pattern {
    /// Orders the matrix and finds the pattern of its factor, unless that is too large.
    pub(super) fn new(matrix: &Matrix) -> Option<Self> {
        let size = matrix.size() + matrix.low_rank.len();
        let mut starts = vec![0; size + 1];
        let mut rows = Vec::new();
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
        let symbolic = found.ok().filter(|symbolic| symbolic.len_val() <= MAX_ENTRIES)?;
        Some(Self { upper, symbolic })
    }

    pub(super) fn entries(&self) -> usize {
        self.symbolic.len_val()
    }

    /// About the operations of one factorisation.
    pub(super) fn operations(&self) -> f64 {
        let heights = self.supernodes().flat_map(|node| node.below.len() + 1..=node.height());
        heights.map(|height| (height * height) as f64).sum()
    }

    /// The row of the matrix for each column of the factor.
    pub(super) fn order(&self) -> &[u32] {
        self.symbolic.perm().expect("AMD gives an order").arrays().0
    }

    pub(super) fn supernode_count(&self) -> usize {
        self.structure().n_supernodes()
    }

    pub(super) fn supernode(&self, node: usize) -> Supernode<'_> {
        let nodes = self.structure();
        let ends = nodes.col_ptr_for_val();
        Supernode {
            columns: nodes.supernode_begin()[node] as usize..nodes.supernode_end()[node] as usize,
            below: nodes.supernode(node).pattern(),
            values: ends[node] as usize..ends[node + 1] as usize,
        }
    }

    fn supernodes(&self) -> impl Iterator<Item = Supernode<'_>> {
        (0..self.supernode_count()).map(|node| self.supernode(node))
    }

    fn structure(&self) -> &SymbolicSupernodalCholesky<u32> {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Supernodal(nodes) => nodes,
            SymbolicCholeskyRaw::Simplicial(_) => unreachable!("every ratio exceeds the threshold"),
        }
    }
}

/// The factor of a matrix, at one shift after another.
pub(super) struct Factor<'a> {
    matrix: &'a Matrix,
    pattern: &'a Pattern,
    values: Vec<f64>,
    /// The shift that `values` belong to, and the number of eigenvalues below it.
    current: Option<(f64, usize)>,
    substitution: Substitution,
}

impl<'a> Factor<'a> {
    pub(super) fn new(matrix: &'a Matrix, pattern: &'a Pattern) -> Self {
        /// The numbers in a piece of the factor's memory, which is half a megabyte.
        const PIECE: usize = 1 << 16;
        // The first write to each page is slow, and the factorisation would make them all on one thread.
        let mut values = vec![0.0; pattern.entries()];
        let (substitution, ()) = parallel::join(
            || Substitution::new(pattern),
            || parallel::for_each(values.chunks_mut(PIECE), |piece| piece.fill(0.0)),
        );
        Self { matrix, pattern, values, current: None, substitution }
    }

    /// Factors A − `shift` · I, and returns the number of A's eigenvalues below the shift: by
    /// Sylvester's law of inertia, that of the negative pivots. It fails on a pivot of 0.
    pub(super) fn shift_to(&mut self, shift: f64) -> Option<usize> {
        if let Some((current, count)) = self.current
            && current == shift
        {
            return Some(count);
        }
        self.current = None;
        let Pattern { upper, symbolic } = self.pattern;
        let mut entries = Vec::with_capacity(upper.row_idx().len());
        for_each_upper_entry(self.matrix, shift, |_, _, entry| entries.push(entry));
        let scratch = symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        let factored = symbolic.factorize_numeric_ldlt(
            &mut self.values,
            SparseColMatRef::new(upper.as_ref(), &entries),
            Side::Upper,
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        );
        factored.ok()?;
        let mut negatives: usize = 0;
        for node in self.pattern.supernodes() {
            let diagonal = self.values[node.values.clone()].iter().step_by(node.height() + 1);
            for &pivot in diagonal.take(node.columns.len()) {
                if !pivot.is_normal() {
                    return None;
                }
                negatives += usize::from(pivot < 0.0);
            }
        }
        let of_border = self.matrix.low_rank.iter().filter(|&&(sign, _)| sign > 0.0).count();
        let count = negatives.checked_sub(of_border)?;
        self.current = Some((shift, count));
        Some(count)
    }

    /// (A − shift · I)⁻¹ `block`.
    pub(super) fn solve(&mut self, block: &Block) -> Block {
        self.substitution.solve(&self.values, block)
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
