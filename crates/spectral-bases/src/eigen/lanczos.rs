//! Block Lanczos with thick restarts, for the largest eigenvalues of the shifted inverse.

use faer::Mat;
use mdp_core::observe::Stopped;
use mdp_core::parallel;

use super::block::{self, Block, Row, Square, WIDTH, ZERO};
use super::dense::decompose;
use super::factor::Factor;
use crate::SpectralError;

/// A Ritz pair has converged once its residual is this share of its value.
const TOLERANCE: f64 = 4e-10;
/// A new vector is dropped if only this share of it lies outside the basis.
const NEGLIGIBLE: f64 = 1e-11;
/// Unit vectors whose inner product is no more than this count as orthogonal.
const ORTHOGONAL: f64 = 1e-13;
const MAX_RESTARTS: usize = 300;
/// The wanted eigenvalues crowd if they span less than this share of their distance from the shift.
const CROWDED: f64 = 0.25;

pub(super) enum Outcome {
    /// Orthonormal vectors, lowest eigenvalue first. There are fewer than wanted if the probes
    /// reach no more.
    Found(Vec<Vec<f64>>),
    /// The wanted eigenvalues seem to lie from this far to this far above the shift, where they are
    /// slow to tell apart.
    Crowded(f64, f64),
}

pub(super) struct Lanczos<'a> {
    /// Orthonormal eigenvectors that are known already.
    pub(super) locked: &'a [Block],
    pub(super) wanted: usize,
    pub(super) may_give_up: bool,
}

impl Lanczos<'_> {
    /// Within one eigenspace, it finds just the projections of the `probes`: a dropped vector is
    /// not replaced. `report` hears the number of converged pairs after each solve.
    pub(super) fn run(
        &self,
        factor: &mut Factor,
        mut probes: Block,
        report: &mut dyn FnMut(usize) -> Result<(), Stopped>,
    ) -> Result<Outcome, SpectralError> {
        let needed = self.wanted.div_ceil(WIDTH);
        let kept = needed + needed / 4 + 2;
        let capacity = 2 * needed + 7;
        self.extend(&[], 0, &mut probes);
        let mut basis = Vec::new();
        let mut next = probes;
        // The upper triangle of the inverse, as the basis sees it.
        let mut projection = Mat::<f64>::zeros(capacity * WIDTH, capacity * WIDTH);
        let mut restarts = 0;
        let mut coupled_from = 0;
        let mut converged = 0;
        loop {
            let image = factor.solve(&next);
            basis.push(std::mem::replace(&mut next, image));
            let last = basis.len() - 1;
            let size = basis.len() * WIDTH;
            let (parts, remainder) = self.extend(&basis, coupled_from, &mut next);
            coupled_from = last;
            for (row, entries) in parts.as_flattened().iter().enumerate() {
                (0..WIDTH).for_each(|lane| projection[(row, last * WIDTH + lane)] = entries[lane]);
            }
            report(converged)?;
            let is_exhausted = remainder == ZERO;
            let is_full = basis.len() == capacity;
            let is_due = basis.len() >= needed && basis.len().is_multiple_of(1 + needed / 8);
            if !(is_exhausted || is_full || is_due) {
                continue;
            }

            let (ascending, vectors) = decompose(projection.get(..size, ..size))?;
            let value = |rank: usize| ascending[size - 1 - rank];
            let weight = |old: usize, rank: usize| vectors[(old, size - 1 - rank)];
            let has_converged = |&rank: &usize| {
                let tail: Row = std::array::from_fn(|lane| weight(last * WIDTH + lane, rank));
                let residual = remainder.map(|row| super::dot(&row, &tail));
                // A dropped vector leaves a Ritz value of about 0, which stands for nothing.
                value(rank) > NEGLIGIBLE * value(0)
                    && super::dot(&residual, &residual).sqrt() <= TOLERANCE * value(rank)
            };
            converged = (0..self.wanted.min(size)).take_while(has_converged).count();
            if converged == self.wanted || is_exhausted || restarts == MAX_RESTARTS {
                block::rotate(&mut basis, converged.div_ceil(WIDTH), weight);
                let columns =
                    |block| Vec::from_iter((0..WIDTH).map(|lane| block::column(&block, lane)));
                let found = parallel::map(basis, columns).into_iter().flatten().take(converged);
                return Ok(Outcome::Found(found.collect()));
            }
            if is_full {
                let near = 1.0 / value(0);
                let far = 1.0 / value(self.wanted + WIDTH);
                // The first estimates of many crowded eigenvalues are too far apart to show it.
                let is_early = restarts == 0 || converged == 0;
                if self.may_give_up && is_early && far > 0.0 && far - near < CROWDED * near {
                    return Ok(Outcome::Crowded(near, far));
                }
                block::rotate(&mut basis, kept, weight);
                projection.fill(0.0);
                (0..kept * WIDTH).for_each(|rank| projection[(rank, rank)] = value(rank));
                (restarts, coupled_from) = (restarts + 1, 0);
            }
        }
    }

    /// Makes `block` orthonormal to the locked vectors, the `basis` and itself. It returns the old
    /// block's parts along the basis and along the new block.
    ///
    /// In exact arithmetic only the blocks from `coupled_from` on have a part. Removing those first
    /// leaves so little that one pass over the whole basis is usually enough.
    fn extend(
        &self,
        basis: &[Block],
        coupled_from: usize,
        block: &mut Block,
    ) -> (Vec<Square>, Square) {
        let floor = block::norms(block).map(|norm| NEGLIGIBLE * norm);
        let mut parts = vec![ZERO; coupled_from];
        parts.extend(block::project_out(&basis[coupled_from..], block, 0.0));
        let mut triangle = block::orthonormalise(block, floor);
        loop {
            block::project_out(self.locked, block, 0.0);
            for (part, more) in parts.iter_mut().zip(block::project_out(basis, block, ORTHOGONAL)) {
                *part = plus_product(*part, &more, &triangle);
            }
            let floor = std::array::from_fn(|lane| floor[lane] / triangle[lane][lane]);
            let change = block::orthonormalise(block, floor);
            triangle = plus_product(ZERO, &change, &triangle);
            let has_shrunk = |lane: usize| change[lane][lane] > 0.0 && change[lane][lane] < 0.5;
            if !(0..WIDTH).any(has_shrunk) {
                return (parts, triangle);
            }
        }
    }
}

/// `sum + left · right`.
fn plus_product(sum: Square, left: &Square, right: &Square) -> Square {
    std::array::from_fn(|row| block::plus_product(sum[row], &left[row], right))
}
