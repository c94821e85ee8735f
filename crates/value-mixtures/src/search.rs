//! Choosing the number of fragments, which the paper leaves open.

use mdp_core::{Partition, Seed, ValueSet};

use crate::cholesky::Cholesky;
use crate::data::Data;
use crate::kernels::sum_of_pairs;
use crate::{FitError, FlatMixture, Fragments};

/// Each number of fragments is tried on at most so many states, and scored on so many tasks.
const SAMPLE: usize = 512;
const TASKS_SCORED: usize = 128;
/// Values are described to within their mean range over this. From about 17 to 24 it counts the rooms
/// of mazes: a coarser description misses their walls, and a finer one cuts the rooms up.
const RANGE_IN_PRECISIONS: f64 = 20.0;

/// A search for the number of fragments that describes the values most briefly.
///
/// The description has three parts: each fragment's levels; each state's fragment; and what the
/// levels leave unexplained, under one Gaussian whose covariance links the tasks. Cutting a smooth
/// slope in two saves about what naming the halves costs, so it is mostly gaps that earn a fragment.
///
/// ```
/// use mdp_core::{Seed, ValueSet};
/// use value_mixtures::FragmentSearch;
///
/// let tasks = [[0.0, 5.0, 9.0], [8.0, 0.0, 3.0]].map(|levels| levels.repeat(10));
/// let found = FragmentSearch::new(6).fit(&ValueSet::from_tasks(tasks)?, Seed::new(0))?;
/// assert_eq!(found.fragments.count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FragmentSearch {
    most: usize,
}

/// The result of a [`FragmentSearch`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChosenFragments {
    /// The fit with the shortest description, without any fragment that no state preferred.
    pub fragments: Fragments,
    /// For each number of fragments that some fit used, ascending, its shortest description in nats
    /// a state.
    pub lengths: Vec<(usize, f64)>,
}

impl FragmentSearch {
    /// Tries from 1 to `most` fragments, each with the defaults of [`FlatMixture`].
    pub fn new(most: usize) -> Self {
        Self { most }
    }

    /// Fits each number of fragments to `values`, and keeps the best.
    ///
    /// # Errors
    /// As [`FlatMixture::fit`].
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<ChosenFragments, FitError> {
        self.fit_with_progress(values, seed, |_| {})
    }

    /// As [`Self::fit`], and tells `progress` each number before it is tried.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn fit_with_progress(
        &self,
        values: &ValueSet,
        seed: Seed,
        mut progress: impl FnMut(usize),
    ) -> Result<ChosenFragments, FitError> {
        let data = Data::new(values)?;
        let sample = data.sample(SAMPLE, &mut seed.child("sample", 0).rng())?;
        let (mut lengths, mut best) = (Vec::new(), None::<(f64, Fragments)>);
        for count in 1..=self.most.min(sample.values.state_count()) {
            progress(count);
            let fit =
                FlatMixture::new(count).fit_to(&sample, seed.child("count", count), |_| {})?;
            let partition = fit.partition();
            let length = description_length(&sample, &partition);
            lengths.push((partition.block_count(), length));
            if best.as_ref().is_none_or(|(least, _)| length < *least) {
                best = Some((length, fit));
            }
        }
        lengths.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        lengths.dedup_by_key(|entry| entry.0);

        let (_, best) = best.ok_or(FitError::Zero("fragments"))?;
        // Fragments are numbered in the order of their first states.
        let mut used = Vec::new();
        for label in best.labels() {
            if !used.contains(&label) {
                used.push(label);
            }
        }
        let levels = best.levels().flat_map(|levels| used.iter().map(|&at| levels[at])).collect();
        let fragments = FlatMixture::new(used.len()).assign(&data, levels, seed, |_, _| {})?;
        Ok(ChosenFragments { fragments, lengths })
    }
}

/// In nats a state. A fragment's levels cost as much as the values of one state would alone.
fn description_length(data: &Data, partition: &Partition) -> f64 {
    let states = partition.state_count();
    let shares = partition.sizes().into_iter().map(|size| size as f64 / states as f64);
    let naming: f64 = shares.map(|share| -share * libm::log(share)).sum();
    let alone = residual_length(data, &Partition::from(vec![0; states]));
    naming
        + residual_length(data, partition)
        + alone * partition.block_count() as f64 / states as f64
}

/// ½ ln det(I + Σ / δ²), for the covariance Σ of the residuals and the precision δ. Σ is divided by
/// the number of tasks, so that repeating the tasks changes nothing.
fn residual_length(data: &Data, partition: &Partition) -> f64 {
    let (blocks, sizes) = (partition.blocks(), partition.sizes());
    let residuals = |task: &[f64]| {
        let mut means = vec![0.0; sizes.len()];
        for (&block, value) in blocks.iter().zip(task) {
            means[block as usize] += value / sizes[block as usize] as f64;
        }
        let residual = |(&block, value): (&u32, &f64)| (value - means[block as usize]) / data.range;
        Vec::from_iter(blocks.iter().zip(task).map(residual))
    };
    let stride = data.values.task_count().div_ceil(TASKS_SCORED);
    let tasks: Vec<Vec<f64>> = data.values.tasks().step_by(stride).map(residuals).collect();
    let scale = RANGE_IN_PRECISIONS * RANGE_IN_PRECISIONS / (blocks.len() * tasks.len()) as f64;
    let entry = |a: usize, b: usize| scale * sum_of_pairs(&tasks[a], &tasks[b], |a, b| a * b);
    Cholesky::of_identity_plus(tasks.len(), entry).half_log_determinant()
}
