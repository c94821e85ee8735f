//! Groupings of states into blocks.

use std::collections::BTreeMap;

use crate::table::check_length;
use crate::{FeatureTable, ShapeError, StateId};

/// A grouping of states into blocks.
///
/// Blocks are numbered in the order of their first state, so equal groupings compare equal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "Vec<u32>", into = "Vec<u32>")
)]
pub struct Partition {
    block_of: Vec<u32>,
    block_count: usize,
}

impl Partition {
    /// Takes one label for each state. States with equal labels share a block.
    pub fn from_labels(labels: impl IntoIterator<Item: Ord>) -> Self {
        let mut blocks = BTreeMap::new();
        let number = |label| {
            let unused = blocks.len() as u32;
            *blocks.entry(label).or_insert(unused)
        };
        let block_of = labels.into_iter().map(number).collect();
        Self { block_of, block_count: blocks.len() }
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.block_of.len()
    }

    /// The number of blocks, none of which is empty.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// The block of `state`.
    ///
    /// # Panics
    /// If there is no such state. [`Self::blocks`] gives a slice on which to call `get`.
    #[inline]
    pub fn block_of(&self, state: StateId) -> usize {
        self.block_of[state.index()] as usize
    }

    /// The block of every state.
    pub fn blocks(&self) -> &[u32] {
        &self.block_of
    }

    /// Gives each state the entry of its block, such as a value or an action.
    ///
    /// # Errors
    /// Unless there is one entry for each block.
    pub fn lift<T: Clone>(&self, by_block: &[T]) -> Result<Vec<T>, ShapeError> {
        check_length(self.block_count, by_block.len())?;
        Ok(self.block_of.iter().map(|&block| by_block[block as usize].clone()).collect())
    }

    /// One indicator feature for each block.
    ///
    /// # Errors
    /// If there is no state.
    pub fn features(&self) -> Result<FeatureTable, ShapeError> {
        FeatureTable::sparse(self.block_count, self.block_of.iter().map(|&block| [(block, 1.0)]))
    }

    /// Hubert and Arabie's adjusted Rand index: 1 for equal groupings, about 0 for unrelated ones.
    ///
    /// # Errors
    /// If the numbers of states differ.
    pub fn adjusted_rand_index(&self, other: &Self) -> Result<f64, ShapeError> {
        let overlaps = self.overlaps(other)?;
        if self == other {
            // The formula below is 0/0 for a single block, and for single states only.
            return Ok(1.0);
        }
        let pairs = |size: usize| size as f64 * (size as f64 - 1.0) / 2.0;
        let pairs_within = |partition: &Self| partition.sizes().into_iter().map(pairs).sum::<f64>();
        let in_self = pairs_within(self);
        let in_other = pairs_within(other);
        let in_both: f64 = overlaps.into_values().map(pairs).sum();
        let by_chance = in_self * in_other / pairs(self.state_count());
        Ok((in_both - by_chance) / ((in_self + in_other) / 2.0 - by_chance))
    }

    /// The share of states that lie in the block of `classes` that is commonest in their own block.
    ///
    /// # Errors
    /// If the numbers of states differ, or are 0.
    pub fn purity(&self, classes: &Self) -> Result<f64, ShapeError> {
        let mut majorities = vec![0; self.block_count];
        for ((block, _), size) in self.overlaps(classes)? {
            majorities[block as usize] = size.max(majorities[block as usize]);
        }
        match self.state_count() {
            0 => Err(ShapeError::Empty),
            count => Ok(majorities.iter().sum::<usize>() as f64 / count as f64),
        }
    }

    /// The number of states in each block.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.block_count];
        self.block_of.iter().for_each(|&block| sizes[block as usize] += 1);
        sizes
    }

    fn overlaps(&self, other: &Self) -> Result<BTreeMap<(u32, u32), usize>, ShapeError> {
        check_length(self.state_count(), other.state_count())?;
        let mut sizes = BTreeMap::new();
        for (&mine, &theirs) in self.block_of.iter().zip(&other.block_of) {
            *sizes.entry((mine, theirs)).or_default() += 1;
        }
        Ok(sizes)
    }
}

impl From<Vec<u32>> for Partition {
    fn from(mut labels: Vec<u32>) -> Self {
        if labels.iter().any(|&label| label as usize >= labels.len()) {
            return Self::from_labels(labels);
        }
        // Small labels need no search.
        let mut blocks = vec![None; labels.len()];
        let mut block_count = 0;
        for label in &mut labels {
            *label = *blocks[*label as usize].get_or_insert_with(|| {
                block_count += 1;
                block_count as u32 - 1
            });
        }
        Self { block_of: labels, block_count }
    }
}

impl From<Partition> for Vec<u32> {
    fn from(partition: Partition) -> Self {
        partition.block_of
    }
}
