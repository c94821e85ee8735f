//! One level of fragments, and the arithmetic that fits it.
//!
//! The flat model is the lower level of the hierarchical one under a single parent that holds every
//! state: equations 17 to 20 then become equations 5 and 7 to 9. So one kernel serves both.

use mdp_core::Rng;
use mdp_core::math::exp;
use rand::RngExt;

/// States are handled so many at a time. It is fixed, so that sums have one order on any processor.
const LANES: usize = 8;

type Lanes = [f64; LANES];

/// The paper does not say how its logits start. Equal ones would never break the symmetry.
const START_LOGITS: std::ops::Range<f64> = 0.0..0.5;

#[inline(always)]
fn lanes(entry: impl Fn(usize) -> f64) -> Lanes {
    let mut result = [0.0; LANES];
    for (lane, slot) in result.iter_mut().enumerate() {
        *slot = entry(lane);
    }
    result
}

/// Replaces `scores` by their softmax, and returns the two parts of its log-normaliser,
/// `largest + ln(sum)`. Taking out the largest keeps it finite at any scale.
#[inline(always)]
fn softmax(scores: &mut [Lanes]) -> (Lanes, Lanes) {
    let (mut largest, mut sum) = ([f64::NEG_INFINITY; LANES], [0.0; LANES]);
    for score in scores.iter() {
        largest = lanes(
            #[inline(always)]
            |l| if score[l] > largest[l] { score[l] } else { largest[l] },
        );
    }
    for score in scores.iter_mut() {
        *score = lanes(
            #[inline(always)]
            |l| exp(score[l] - largest[l]),
        );
        sum = lanes(
            #[inline(always)]
            |l| sum[l] + score[l],
        );
    }
    let inverse = lanes(
        #[inline(always)]
        |l| 1.0 / sum[l],
    );
    for score in scores {
        *score = lanes(
            #[inline(always)]
            |l| score[l] * inverse[l],
        );
    }
    (largest, sum)
}

/// The goal-independent parameters of one level. Tables hold, for each block of [`LANES`] states,
/// one entry for each fragment, with the children of a parent side by side.
#[derive(Clone)]
pub(crate) struct Level {
    states: usize,
    children: usize,
    fragments: usize,
    variance: f64,
    /// ln πᵢ(x) of the frozen parents.
    log_parents: Vec<Lanes>,
    /// a′ᵢⱼ(x).
    logits: Vec<Lanes>,
    /// πⱼ|ᵢ(x), equation 17.
    conditionals: Vec<Lanes>,
    /// ln πᵢ(x) πⱼ|ᵢ(x).
    log_priors: Vec<Lanes>,
}

impl Level {
    /// `parents` has one membership table for each parent, over the states.
    pub(crate) fn new(parents: &[Vec<f64>], children: usize, variance: f64, rng: &mut Rng) -> Self {
        let (states, fragments) = (parents[0].len(), parents.len() * children);
        let blocks = 0..states.div_ceil(LANES);
        let log_parent = |block, parent: &[f64]| load(parent, block).map(libm::log);
        let log_parents =
            blocks.clone().flat_map(|b| parents.iter().map(move |p| log_parent(b, p)));
        let logits: Vec<Lanes> = (0..blocks.len() * fragments)
            .map(|_| std::array::from_fn(|_| rng.random_range(START_LOGITS)))
            .collect();
        let (log_parents, conditionals, log_priors) =
            (log_parents.collect(), logits.clone(), logits.clone());
        let mut level = Self {
            states,
            children,
            fragments,
            variance,
            log_parents,
            logits,
            conditionals,
            log_priors,
        };
        level.refresh_priors();
        level
    }

    /// The levels e that EM finds for one value function: equations 7 and 8, or 18 and 19.
    #[inline(always)]
    pub(crate) fn levels(&self, values: &[f64], em_steps: usize) -> Vec<f64> {
        // With all levels equal, the first E step returns the prior wherever they start. The mean is a
        // start that suits every scale, and the place where a fragment with no states stays.
        let mut levels = vec![values.iter().sum::<f64>() / values.len() as f64; self.fragments];
        let mut posterior = vec![[0.0; LANES]; self.fragments];
        let mut sums = vec![[[0.0; LANES]; 2]; self.fragments];
        for _ in 0..em_steps {
            sums.fill([[0.0; LANES]; 2]);
            for block in 0..self.states.div_ceil(LANES) {
                let value = load(values, block);
                let present = lanes(
                    #[inline(always)]
                    |l| if block * LANES + l < self.states { 1.0 } else { 0.0 },
                );
                self.e_step(block, &value, &levels, &mut posterior);
                for ([mass, moment], q) in sums.iter_mut().zip(&posterior) {
                    *mass = lanes(
                        #[inline(always)]
                        |l| mass[l] + present[l] * q[l],
                    );
                    *moment = lanes(
                        #[inline(always)]
                        |l| moment[l] + present[l] * q[l] * value[l],
                    );
                }
            }
            for (level, [mass, moment]) in levels.iter_mut().zip(&sums) {
                let mass: f64 = mass.iter().sum();
                if mass > f64::MIN_POSITIVE {
                    *level = moment.iter().sum::<f64>() / mass;
                }
            }
        }
        levels
    }

    /// Moves the logits up the gradient of one task's log-likelihood: equation 20,
    /// Δa′ᵢⱼ ∝ qᵢ (qⱼ|ᵢ − πⱼ|ᵢ) = qᵢⱼ − qᵢ πⱼ|ᵢ, which is equation 9 for a single parent.
    #[inline(always)]
    pub(crate) fn ascend(&mut self, values: &[f64], levels: &[f64], step_size: f64) {
        let mut posterior = vec![[0.0; LANES]; self.fragments];
        for block in 0..self.states.div_ceil(LANES) {
            self.e_step(block, &load(values, block), levels, &mut posterior);
            for (parent, siblings) in posterior.chunks_exact(self.children).enumerate() {
                let mut marginal = [0.0; LANES];
                for q in siblings {
                    marginal = lanes(
                        #[inline(always)]
                        |l| marginal[l] + q[l],
                    );
                }
                for (at, q) in (block * self.fragments + parent * self.children..).zip(siblings) {
                    let (logit, pi) = (self.logits[at], self.conditionals[at]);
                    self.logits[at] = lanes(
                        #[inline(always)]
                        |l| logit[l] + step_size * (q[l] - marginal[l] * pi[l]),
                    );
                }
            }
        }
        self.refresh_priors();
    }

    /// Σₓ ln P[V(x)] of one value function: equations 3 and 4.
    #[inline(always)]
    pub(crate) fn log_likelihood(&self, values: &[f64], levels: &[f64]) -> f64 {
        let mut posterior = vec![[0.0; LANES]; self.fragments];
        let mut total =
            -0.5 * self.states as f64 * libm::log(std::f64::consts::TAU * self.variance);
        for block in 0..self.states.div_ceil(LANES) {
            let (largest, sum) = self.e_step(block, &load(values, block), levels, &mut posterior);
            let present = 0..LANES.min(self.states - block * LANES);
            total += present.map(|l| largest[l] + libm::log(sum[l])).sum::<f64>();
        }
        total
    }

    /// πᵢ(x) πⱼ|ᵢ(x), state by state.
    pub(crate) fn memberships(&self) -> Vec<f64> {
        let row = |state: usize| {
            let block = &self.log_priors[state / LANES * self.fragments..][..self.fragments];
            block.iter().map(move |log_prior| exp(log_prior[state % LANES]))
        };
        (0..self.states).flat_map(row).collect()
    }

    pub(crate) fn fragments(&self) -> usize {
        self.fragments
    }

    /// The responsibilities q of one block, in the log domain: equation 7 or 18.
    #[inline(always)]
    fn e_step(
        &self,
        block: usize,
        value: &Lanes,
        levels: &[f64],
        posterior: &mut [Lanes],
    ) -> (Lanes, Lanes) {
        let half_precision = 0.5 / self.variance;
        let log_priors = &self.log_priors[block * self.fragments..];
        for ((score, log_prior), level) in posterior.iter_mut().zip(log_priors).zip(levels) {
            *score = lanes(
                #[inline(always)]
                |l| log_prior[l] - half_precision * (value[l] - level) * (value[l] - level),
            );
        }
        softmax(posterior)
    }

    /// Equation 5 or 17.
    #[inline(always)]
    fn refresh_priors(&mut self) {
        self.conditionals.copy_from_slice(&self.logits);
        for (family, log_parent) in self.log_parents.iter().enumerate() {
            let siblings = family * self.children..(family + 1) * self.children;
            let (largest, sum) = softmax(&mut self.conditionals[siblings.clone()]);
            let offset = lanes(|l| log_parent[l] - largest[l] - libm::log(sum[l]));
            for at in siblings {
                self.log_priors[at] = lanes(
                    #[inline(always)]
                    |l| self.logits[at][l] + offset[l],
                );
            }
        }
    }
}

/// The entries of one block. The last block is filled up with the last entry.
#[inline(always)]
fn load(entries: &[f64], block: usize) -> Lanes {
    let rest = &entries[block * LANES..];
    match rest.first_chunk() {
        Some(&full) => full,
        None => lanes(
            #[inline(always)]
            |l| rest[l.min(rest.len() - 1)],
        ),
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;

    use super::*;

    const STATES: usize = 13;

    /// A level of uneven memberships under one to three parents, and values for it.
    fn random_problem(case: usize) -> (Level, Vec<f64>) {
        let rng = &mut Seed::new(1).child("level", case).rng();
        let weights: Vec<Vec<f64>> = (0..=case % 3)
            .map(|_| (0..STATES).map(|_| rng.random_range(0.1..1.0)).collect())
            .collect();
        let share = |parent: &[f64], x: usize| {
            parent[x] / weights.iter().map(|other| other[x]).sum::<f64>()
        };
        let parents: Vec<Vec<f64>> =
            weights.iter().map(|p| (0..STATES).map(|x| share(p, x)).collect()).collect();
        let mut level = Level::new(&parents, 2 + case % 2, rng.random_range(2.0..12.0), rng);
        level.logits.iter_mut().flatten().for_each(|logit| *logit *= 8.0);
        level.refresh_priors();
        (level, (0..STATES).map(|_| rng.random_range(0.0..30.0)).collect())
    }

    #[test]
    fn em_never_lowers_the_likelihood() {
        for case in 0..200 {
            let (level, values) = random_problem(case);
            let after: Vec<f64> = (0..15)
                .map(|steps| level.log_likelihood(&values, &level.levels(&values, steps)))
                .collect();
            assert!(
                after.windows(2).all(|pair| pair[1] >= pair[0] - 1e-10),
                "case {case}: {after:?}"
            );
            assert!(after[14] > after[0], "case {case}: EM did nothing");
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        const NUDGE: f64 = 1e-5;
        for case in 0..12 {
            let (level, values) = random_problem(case);
            let levels = level.levels(&values, 3);
            let mut moved = level.clone();
            moved.ascend(&values, &levels, 1.0);
            for (state, fragment) in
                (0..STATES).flat_map(|x| (0..level.fragments).map(move |i| (x, i)))
            {
                let (at, lane) = (state / LANES * level.fragments + fragment, state % LANES);
                let nudged = |by: f64| {
                    let mut level = level.clone();
                    level.logits[at][lane] += by;
                    level.refresh_priors();
                    level.log_likelihood(&values, &levels)
                };
                let slope = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
                let step = moved.logits[at][lane] - level.logits[at][lane];
                assert!((slope - step).abs() < 1e-7, "case {case}: slope {slope}, step {step}");
            }
        }
    }
}
