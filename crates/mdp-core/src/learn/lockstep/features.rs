//! Blocks of features, laid out for learners in lockstep.

use super::PackedMdp;
use crate::learn::{GROUP, LearnError};
use crate::{FeatureTable, StateId};

/// A feature counts as 0 below this share of the largest in its block. An `f32` sum could not feel
/// it, and its products would be subnormal numbers, which are slow.
const NEGLIGIBLE: f64 = 1e-12;
/// A block is stored densely if at least one entry in this many is not 0. Up to there, working through
/// its zeros in all lanes at once is faster than skipping them lane by lane.
const DENSE_WASTE: usize = 8;

/// The features of a trainee. Those that have the same blocks share them.
#[derive(Debug, Default)]
pub(super) struct PackedFeatures {
    pub(super) dense_blocks: Vec<DenseBlock>,
    /// The groups of all dense blocks, state by state.
    pub(super) dense: Vec<[f32; GROUP]>,
    /// The groups in one state's row of `dense`.
    pub(super) groups: usize,
    /// Each lane works through these alone.
    pub(super) sparse_blocks: Vec<SparseBlock>,
}

#[derive(Debug)]
pub(super) struct DenseBlock {
    pub(super) block: usize,
    /// Where its features stand in a row of all dense ones.
    pub(super) columns: std::ops::Range<usize>,
}

#[derive(Debug)]
pub(super) struct SparseBlock {
    pub(super) block: usize,
    pub(super) table: FeatureTable,
}

impl PackedFeatures {
    pub(super) fn new(model: &PackedMdp, blocks: &[&FeatureTable]) -> Result<Self, LearnError> {
        let states = model.mdp.state_count();
        let mut packed = Self::default();
        let mut floors = Vec::new();
        let mut width = 0;
        for (block, &table) in blocks.iter().enumerate() {
            LearnError::check_rows(table, model.mdp)?;
            let (mut largest, mut entries) = (0.0_f64, 0);
            for state in model.mdp.states() {
                table.row(state).for_each(|_, value| {
                    largest = largest.max(value.abs());
                    entries += usize::from(value != 0.0);
                });
            }
            let is_allowed = largest == 0.0 || (1e-15..=1e15).contains(&largest);
            let allowed = "from 10⁻¹⁵ to 10¹⁵ in size in lockstep";
            LearnError::check("largest feature", allowed, largest, is_allowed)?;

            let places = table.dimension().saturating_mul(states);
            if model.is_by_action && places <= DENSE_WASTE * entries {
                let columns = width..width + table.dimension();
                width = columns.end;
                packed.dense_blocks.push(DenseBlock { block, columns });
                floors.push(NEGLIGIBLE * largest);
            } else {
                packed.sparse_blocks.push(SparseBlock { block, table: table.clone() });
            }
        }

        packed.groups = width.div_ceil(GROUP);
        let mut dense = vec![[0.0; GROUP]; states * packed.groups];
        for state in model.mdp.states() {
            let row = dense[state.index() * packed.groups..].as_flattened_mut();
            for (DenseBlock { block, columns }, &floor) in packed.dense_blocks.iter().zip(&floors) {
                blocks[*block].row(state).for_each(|feature, value| {
                    if value.abs() >= floor {
                        row[columns.start + feature] += value as f32;
                    }
                });
            }
        }
        Ok(Self { dense, ..packed })
    }

    /// The dense features of `state`.
    #[inline(always)]
    pub(super) fn row(&self, state: StateId) -> &[[f32; GROUP]] {
        &self.dense[state.index() * self.groups..][..self.groups]
    }
}
