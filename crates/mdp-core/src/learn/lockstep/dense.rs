//! The weights of dense features, laid out lane by lane.

use super::features::{DenseBlock, PackedFeatures};
use super::trainee::Head;
use super::{Lanes, PerLane};
use crate::learn::{GROUP, gradient_step};
use crate::simd::portable::Simd;

/// The lanes' copy of the dense blocks of one [`Head`].
#[derive(Debug)]
pub(super) struct DenseWeights {
    /// The numbers that the head gives for a state, and the same rounded up to whole chunks.
    outputs: usize,
    padded: usize,
    /// By feature, and then by output.
    weights: Vec<PerLane>,
    step_sizes: Vec<PerLane>,
}

impl DenseWeights {
    /// The `outputs` are worked on `chunk` at a time.
    pub(super) fn new(outputs: usize, chunk: usize) -> Self {
        let outputs = outputs.max(1);
        Self {
            outputs,
            padded: outputs.next_multiple_of(chunk),
            weights: vec![],
            step_sizes: vec![],
        }
    }

    pub(super) fn resize(&mut self, features: usize) {
        self.weights.resize(features * self.padded, PerLane::default());
        self.step_sizes.resize(features, PerLane::default());
    }

    /// Copies a `head` into a `lane`.
    pub(super) fn load(&mut self, lane: usize, head: &Head, features: &PackedFeatures) {
        for lanes in self.weights.iter_mut().chain(&mut self.step_sizes) {
            lanes.0[lane] = 0.0;
        }
        for DenseBlock { block, columns } in &features.dense_blocks {
            let part = &head.blocks[*block];
            for (column, weights) in columns.clone().zip(part.weights.chunks(self.outputs)) {
                self.step_sizes[column].0[lane] = part.step_size;
                for (lanes, &weight) in self.weights[column * self.padded..].iter_mut().zip(weights)
                {
                    lanes.0[lane] = weight;
                }
            }
        }
    }

    /// The reverse of [`Self::load`].
    pub(super) fn save(&self, lane: usize, head: &mut Head, features: &PackedFeatures) {
        for DenseBlock { block, columns } in &features.dense_blocks {
            let part = &mut head.blocks[*block];
            for (column, weights) in columns.clone().zip(part.weights.chunks_mut(self.outputs)) {
                for (lanes, weight) in self.weights[column * self.padded..].iter().zip(weights) {
                    *weight = lanes.0[lane];
                }
            }
        }
    }

    /// Adds Σᵢ φᵢ wᵢ to the `sums` of one `chunk` of outputs.
    #[inline(always)]
    pub(super) fn add_to<S: Simd, const N: usize>(
        &self,
        mut sums: [Lanes<S>; N],
        chunk: usize,
        features: &[[PerLane; GROUP]],
    ) -> [Lanes<S>; N] {
        let simd = sums[0].simd;
        let (weights, stride) = (self.weights.as_chunks::<N>().0, self.padded / N);
        for (index, feature) in features.as_flattened().iter().enumerate() {
            for (sum, weight) in sums.iter_mut().zip(&weights[index * stride + chunk]) {
                *sum += feature.load(simd) * weight.load(simd);
            }
        }
        sums
    }

    /// Moves the weights of one `chunk` of outputs by their `errors`.
    #[inline(always)]
    pub(super) fn learn<S: Simd, const N: usize>(
        &mut self,
        errors: [Lanes<S>; N],
        chunk: usize,
        features: &[[PerLane; GROUP]],
    ) {
        let simd = errors[0].simd;
        let (weights, stride) = (self.weights.as_chunks_mut::<N>().0, self.padded / N);
        let features = features.as_flattened().iter().zip(&self.step_sizes);
        for (index, (feature, step_size)) in features.enumerate() {
            let (feature, step_size) = (feature.load(simd), step_size.load(simd));
            for (weight, &error) in weights[index * stride + chunk].iter_mut().zip(&errors) {
                weight.add(gradient_step(step_size, feature, error));
            }
        }
    }
}
