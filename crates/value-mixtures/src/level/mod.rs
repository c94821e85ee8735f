//! One level of fragments, and the arithmetic that fits it.
//!
//! The flat model is the lower level of the hierarchical one under a single parent that holds every
//! state: equations 17 to 20 then become equations 5 and 7 to 9. So one kernel serves both.

use std::f64::consts::{LOG2_E, TAU};

use mdp_core::Rng;
use mdp_core::simd::portable::prelude::*;
use rand::RngExt;

use crate::kernels::{Block, Normaliser, WIDTH, blocks, exp2, weighted_sums};
use crate::planes::LeastSquares;

/// The paper does not say how its logits start. Equal ones would never break the symmetry.
const START_LOGITS: std::ops::Range<f64> = 0.0..0.5;

/// Log odds up to this need no guard: e to this power, or its inverse, leaves a margin of 10⁹⁰ for the
/// priors. A task keeps within it if no value is more than 15 deviations from the mean.
const SAFE_LOG_ODDS: f64 = 500.0;

/// The goal-independent parameters of one level, and the task at hand. Each table holds, fragment by
/// fragment, a row of blocks of states. Siblings lie side by side.
///
/// Call its methods within [`Simd::vectorize`], or they run without vector instructions.
#[derive(Clone)]
pub(crate) struct Level<S: Simd> {
    simd: S,
    states: usize,
    children: usize,
    variance: f64,
    /// 1 for each state, and 0 for the padding of the last block.
    present: Vec<Block<S>>,
    /// πᵢ(x) of the frozen parents, and its logarithm.
    parents: Vec<Block<S>>,
    log_parents: Vec<Block<S>>,
    /// With coordinates, each fragment's level e is followed by its slope d along each.
    coordinates: Vec<Vec<Block<S>>>,
    /// a′ᵢⱼ(x).
    logits: Vec<Block<S>>,
    /// πⱼ|ᵢ(x), equation 17.
    conditionals: Vec<Block<S>>,
    /// The denominators of equation 17, for each parent.
    families: Vec<Normaliser<S>>,
    /// πᵢ(x) πⱼ|ᵢ(x).
    priors: Vec<Block<S>>,
    /// Its logarithm, or nothing until an E step needs that.
    log_priors: Vec<Block<S>>,
    /// V(x) of the task at hand.
    values: Vec<Block<S>>,
    mean: f64,
    /// The largest distance of a value from the mean.
    reach: f64,
    /// qᵢⱼ(x) of the last E step is these odds times the state's scale, which is 0 in the padding.
    odds: Vec<Block<S>>,
    scales: Vec<Block<S>>,
    normaliser: Normaliser<S>,
    /// One fragment's q over their sum, to fit its plane.
    weights: Vec<Block<S>>,
    least_squares: LeastSquares,
}

impl<S: Simd> Level<S> {
    /// `parents` has one membership table for each parent, over the states.
    pub(crate) fn new(
        simd: S,
        parents: &[Vec<f64>],
        children: usize,
        variance: f64,
        rng: &mut Rng,
    ) -> Self {
        let states = parents[0].len();
        let present = Vec::from_iter(blocks(simd, &vec![1.0; states], 0.0));
        let (mut log_parents, mut logits) = (Vec::new(), Vec::new());
        for parent in parents {
            let logarithms = Vec::from_iter(parent.iter().copied().map(libm::log));
            log_parents.extend(blocks(simd, &logarithms, 0.0));
            for _ in 0..children {
                let row = Vec::from_iter((0..states).map(|_| rng.random_range(START_LOGITS)));
                logits.extend(blocks(simd, &row, 0.0));
            }
        }
        let zeros = |count| vec![Block::splat(simd, 0.0); count];
        let mut level = Self {
            simd,
            states,
            children,
            variance,
            parents: parents.iter().flat_map(|parent| blocks(simd, parent, 1.0)).collect(),
            log_parents,
            coordinates: Vec::new(),
            conditionals: zeros(logits.len()),
            families: vec![Normaliser::new(simd, present.len()); parents.len()],
            priors: zeros(logits.len()),
            log_priors: Vec::new(),
            values: zeros(present.len()),
            mean: 0.0,
            reach: 0.0,
            odds: zeros(logits.len()),
            scales: zeros(present.len()),
            normaliser: Normaliser::new(simd, present.len()),
            weights: zeros(present.len()),
            least_squares: LeastSquares::default(),
            present,
            logits,
        };
        simd.vectorize(
            #[inline(always)]
            || level.refresh_priors(),
        );
        level
    }

    /// Makes the fragments linear in these `coordinates`, if there are any.
    pub(crate) fn sloped(self, coordinates: &[Vec<f64>]) -> Self {
        let coordinates = coordinates.iter().map(|x| blocks(self.simd, x, 0.0).collect()).collect();
        Self { coordinates, ..self }
    }

    /// The levels e that one or more steps of EM find for one value function.
    #[inline(always)]
    pub(crate) fn levels(&mut self, values: &[f64], em_steps: usize) -> Vec<f64> {
        self.load(values);
        // The mean is a start that suits every scale, and the place where a fragment with no states stays.
        let width = 1 + self.coordinates.len();
        let mut levels = vec![0.0; width * self.fragments()];
        levels.iter_mut().step_by(width).for_each(|level| *level = self.mean);
        for step in 0..em_steps {
            // While all levels are equal the Gaussians cancel, and the responsibilities are the priors.
            if step > 0 {
                self.e_step(&levels);
            }
            self.m_step(&mut levels, step == 0);
        }
        levels
    }

    /// Moves the logits up the gradient of one task's log-likelihood: equation 20,
    /// Δa′ᵢⱼ ∝ qᵢ (qⱼ|ᵢ − πⱼ|ᵢ) = qᵢⱼ − qᵢ πⱼ|ᵢ, which is equation 9 for a single parent.
    #[inline(always)]
    pub(crate) fn ascend(&mut self, values: &[f64], levels: &[f64], step_size: f64) {
        self.load(values);
        self.e_step(levels);
        let (row, children) = (self.present.len(), self.children);
        let families = self.logits.chunks_exact_mut(children * row);
        let odds = self.odds.chunks_exact(children * row);
        for ((logits, odds), pi) in
            families.zip(odds).zip(self.conditionals.chunks_exact(children * row))
        {
            for (x, &scale) in self.scales.iter().enumerate() {
                let mut marginal = odds[x];
                for child in 1..children {
                    marginal += odds[child * row + x];
                }
                for child in 0..children {
                    let at = child * row + x;
                    logits[at] += (odds[at] - marginal * pi[at]) * (scale * step_size);
                }
            }
        }
        self.refresh_priors();
    }

    /// Σₓ ln P[V(x)] of one value function: equations 3 and 4.
    #[inline(always)]
    pub(crate) fn log_likelihood(&mut self, values: &[f64], levels: &[f64]) -> f64 {
        self.load(values);
        self.e_step_by_logarithms(levels);
        let constant = 0.5 * libm::log(TAU * self.variance);
        let mut total = Block::splat(self.simd, 0.0);
        for (x, &present) in self.present.iter().enumerate() {
            total += present * (self.normaliser.logarithm(x) - constant);
        }
        total.reduce_sum()
    }

    /// πᵢ(x) πⱼ|ᵢ(x), state by state.
    pub(crate) fn memberships(&self) -> Vec<f64> {
        let shares = |state: usize| {
            let rows = self.priors.chunks_exact(self.present.len());
            rows.map(move |row| row[state / WIDTH][state % WIDTH])
        };
        (0..self.states).flat_map(shares).collect()
    }

    pub(crate) fn fragments(&self) -> usize {
        self.logits.len() / self.present.len()
    }

    /// Takes up a task. The padding repeats a value, since 0 could be so far off that it overflows.
    #[inline(always)]
    fn load(&mut self, values: &[f64]) {
        let (whole, rest) = values.as_chunks::<WIDTH>();
        for (block, values) in self.values.iter_mut().zip(whole) {
            *block = Block::load_array_ref(self.simd, values);
        }
        if let Some(last) = self.values.get_mut(whole.len()) {
            *last = Block::splat(self.simd, rest[0]);
            last.as_mut_slice()[..rest.len()].copy_from_slice(rest);
        }
        let [count, sum] = weighted_sums(&self.present, &self.present, &self.values);
        self.mean = sum / count;
        let mut reach = Block::splat(self.simd, 0.0);
        for &value in &self.values {
            let distance = (value - self.mean).abs();
            reach = distance.simd_gt(reach).select(distance, reach);
        }
        self.reach = reach.to_array().into_iter().fold(0.0, f64::max);
    }

    /// The responsibilities q: equation 7 or 18.
    #[inline(always)]
    fn e_step(&mut self, levels: &[f64]) {
        // Levels that were fitted to other states may lie beyond the reach of these.
        let reach = levels.iter().fold(self.reach, |most, e| most.max((e - self.mean).abs()));
        if self.coordinates.is_empty() && 2.0 * reach * reach / self.variance < SAFE_LOG_ODDS {
            self.e_step_by_ratios(levels);
        } else {
            self.e_step_by_logarithms(levels);
        }
    }

    /// Divides each Gaussian by the first. With one variance ω, the logarithm of that ratio is linear
    /// in the value: (e − e₀) (V − (e + e₀) / 2) / ω.
    #[inline(always)]
    fn e_step_by_ratios(&mut self, levels: &[f64]) {
        let row = self.present.len();
        let (values, sums) = (&self.values[..row], &mut self.scales[..row]);
        for ((odds, sum), &prior) in self.odds.iter_mut().zip(&mut *sums).zip(&self.priors) {
            (*odds, *sum) = (prior, prior);
        }
        let rows = self.odds.chunks_exact_mut(row).zip(self.priors.chunks_exact(row));
        for ((odds, priors), level) in rows.zip(levels).skip(1) {
            let gap = level - levels[0];
            let (slope, middle) = (gap / self.variance * LOG2_E, levels[0] + 0.5 * gap);
            for x in 0..row {
                odds[x] = priors[x] * exp2((values[x] - middle) * slope);
                sums[x] += odds[x];
            }
        }
        for (sum, &present) in sums.iter_mut().zip(&self.present) {
            *sum = present / *sum;
        }
    }

    /// Works in the log domain, which is slower but safe at any distance.
    #[inline(always)]
    fn e_step_by_logarithms(&mut self, levels: &[f64]) {
        if self.log_priors.is_empty() {
            self.refresh_log_priors();
        }
        let (row, half_precision) = (self.present.len(), 0.5 / self.variance);
        let rows = self.odds.chunks_exact_mut(row).zip(self.log_priors.chunks_exact(row));
        let planes = levels.chunks_exact(1 + self.coordinates.len());
        for ((scores, log_priors), plane) in rows.zip(planes) {
            let (level, values) = (plane[0], &self.values[..row]);
            for x in 0..row {
                let mut gap = values[x] - level;
                for (coordinate, &slope) in self.coordinates.iter().zip(&plane[1..]) {
                    gap -= coordinate[x] * slope;
                }
                scores[x] = log_priors[x] - gap * half_precision * gap;
            }
        }
        self.normaliser.odds(&mut self.odds);
        for (x, (scale, &present)) in self.scales.iter_mut().zip(&self.present).enumerate() {
            *scale = present / self.normaliser.sum(x);
        }
    }

    /// The weighted means of equation 8 or 19, or with coordinates the planes of least squares.
    #[inline(always)]
    fn m_step(&mut self, levels: &mut [f64], from_priors: bool) {
        let (odds, scales) =
            if from_priors { (&self.priors, &self.present) } else { (&self.odds, &self.scales) };
        let planes = levels.chunks_exact_mut(1 + self.coordinates.len());
        for (plane, odds) in planes.zip(odds.chunks_exact(scales.len())) {
            let [mass, sum] = weighted_sums(odds, scales, &self.values);
            if mass > f64::MIN_POSITIVE {
                plane[0] = sum / mass;
                if plane.len() > 1 {
                    for ((weight, &odds), &scale) in self.weights.iter_mut().zip(odds).zip(scales) {
                        *weight = odds * scale * (1.0 / mass);
                    }
                    self.least_squares.tilt(plane, &self.coordinates, &self.values, &self.weights);
                }
            }
        }
    }

    /// Equation 5 or 17.
    #[inline(always)]
    fn refresh_priors(&mut self) {
        let (row, children) = (self.present.len(), self.children);
        self.conditionals.copy_from_slice(&self.logits);
        let conditionals = self.conditionals.chunks_exact_mut(children * row);
        let tables = conditionals.zip(self.priors.chunks_exact_mut(children * row));
        let parents = self.parents.chunks_exact(row).zip(&mut self.families);
        for ((conditionals, priors), (parent, family)) in tables.zip(parents) {
            family.odds(conditionals);
            for (x, &parent) in parent.iter().enumerate() {
                let scale = family.sum(x).recip();
                for child in 0..children {
                    let at = child * row + x;
                    conditionals[at] *= scale;
                    priors[at] = parent * conditionals[at];
                }
            }
        }
        self.log_priors.clear();
    }

    /// Takes the logarithms from the logits, since a prior may have underflowed.
    #[inline(always)]
    fn refresh_log_priors(&mut self) {
        let (row, children) = (self.present.len(), self.children);
        self.log_priors.clone_from(&self.logits);
        let parents = self.log_parents.chunks_exact(row).zip(&self.families);
        for (log_priors, (log_parent, family)) in
            self.log_priors.chunks_exact_mut(children * row).zip(parents)
        {
            for (x, &log_parent) in log_parent.iter().enumerate() {
                let shift = log_parent - family.logarithm(x);
                for child in 0..children {
                    log_priors[child * row + x] += shift;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
