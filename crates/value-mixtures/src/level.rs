//! One level of fragments, and the arithmetic that fits it.
//!
//! The flat model is the lower level of the hierarchical one under a single parent that holds every
//! state: equations 17 to 20 then become equations 5 and 7 to 9. So one kernel serves both.

use mdp_core::Rng;
use mdp_core::math::exp;
use rand::RngExt;

use crate::cholesky::Cholesky;
use crate::kernels::{Normaliser, sum_of_pairs};

/// The paper does not say how its logits start. Equal ones would never break the symmetry.
const START_LOGITS: std::ops::Range<f64> = 0.0..0.5;

/// How weakly a slope is pulled to 0, over standardised coordinates. It settles the plane of a
/// fragment whose states lie on a line.
const RIDGE: f64 = 1e-8;

/// The goal-independent parameters of one level. Each table holds, fragment by fragment, an entry for
/// every state, so that the inner loops run over states and vectorise. Siblings lie side by side.
#[derive(Clone)]
pub(crate) struct Level {
    states: usize,
    children: usize,
    variance: f64,
    /// ln πᵢ(x) of the frozen parents.
    log_parents: Vec<f64>,
    /// With coordinates, each fragment's level e is followed by its slope d along each.
    coordinates: Vec<Vec<f64>>,
    /// a′ᵢⱼ(x).
    logits: Vec<f64>,
    /// πⱼ|ᵢ(x), equation 17.
    conditionals: Vec<f64>,
    /// ln πᵢ(x) πⱼ|ᵢ(x).
    log_priors: Vec<f64>,
    /// qᵢⱼ(x) of the last E step.
    posterior: Vec<f64>,
    normaliser: Normaliser,
}

impl Level {
    /// `parents` has one membership table for each parent, over the states.
    pub(crate) fn new(parents: &[Vec<f64>], children: usize, variance: f64, rng: &mut Rng) -> Self {
        let states = parents[0].len();
        let size = states * parents.len() * children;
        let mut level = Self {
            states,
            children,
            variance,
            log_parents: parents.iter().flatten().copied().map(libm::log).collect(),
            coordinates: Vec::new(),
            logits: (0..size).map(|_| rng.random_range(START_LOGITS)).collect(),
            conditionals: vec![0.0; size],
            log_priors: vec![0.0; size],
            posterior: vec![0.0; size],
            normaliser: Normaliser::new(states),
        };
        level.refresh_priors();
        level
    }

    /// Makes the fragments linear in these `coordinates`, if there are any.
    pub(crate) fn sloped(self, coordinates: Vec<Vec<f64>>) -> Self {
        Self { coordinates, ..self }
    }

    /// The levels e that EM finds for one value function: equations 7 and 8, or 18 and 19.
    #[inline(always)]
    pub(crate) fn levels(&mut self, values: &[f64], em_steps: usize) -> Vec<f64> {
        // With all levels equal, the first E step returns the prior wherever they start. The mean is a
        // start that suits every scale, and the place where a fragment with no states stays.
        let mut start = vec![0.0; 1 + self.coordinates.len()];
        start[0] = values.iter().sum::<f64>() / values.len() as f64;
        let mut levels = start.repeat(self.fragments());
        for _ in 0..em_steps {
            self.e_step(values, &levels);
            let planes = levels.chunks_exact_mut(start.len());
            for (plane, q) in planes.zip(self.posterior.chunks_exact(self.states)) {
                let mass = sum_of_pairs(q, values, |q, _| q);
                if mass > f64::MIN_POSITIVE {
                    plane[0] = sum_of_pairs(q, values, |q, value| q * value) / mass;
                    if plane.len() > 1 {
                        tilt(plane, &self.coordinates, values, q, mass);
                    }
                }
            }
        }
        levels
    }

    /// Moves the logits up the gradient of one task's log-likelihood: equation 20,
    /// Δa′ᵢⱼ ∝ qᵢ (qⱼ|ᵢ − πⱼ|ᵢ) = qᵢⱼ − qᵢ πⱼ|ᵢ, which is equation 9 for a single parent.
    #[inline(always)]
    pub(crate) fn ascend(&mut self, values: &[f64], levels: &[f64], step_size: f64) {
        self.e_step(values, levels);
        let states = self.states;
        let mut marginal = vec![0.0; states];
        for (parent, siblings) in self.posterior.chunks_exact(self.children * states).enumerate() {
            marginal.fill(0.0);
            for q in siblings.chunks_exact(states) {
                for x in 0..states {
                    marginal[x] += q[x];
                }
            }
            for (child, q) in siblings.chunks_exact(states).enumerate() {
                let first = (parent * self.children + child) * states;
                let logit = &mut self.logits[first..][..states];
                let pi = &self.conditionals[first..][..states];
                for x in 0..states {
                    logit[x] += step_size * (q[x] - marginal[x] * pi[x]);
                }
            }
        }
        self.refresh_priors();
    }

    /// Σₓ ln P[V(x)] of one value function: equations 3 and 4.
    #[inline(always)]
    pub(crate) fn log_likelihood(&mut self, values: &[f64], levels: &[f64]) -> f64 {
        self.e_step(values, levels);
        let constant = 0.5 * libm::log(std::f64::consts::TAU * self.variance);
        self.normaliser.logarithms().map(|logarithm| logarithm - constant).sum()
    }

    /// πᵢ(x) πⱼ|ᵢ(x), state by state.
    pub(crate) fn memberships(&self) -> Vec<f64> {
        let row =
            |state: usize| self.log_priors[state..].iter().step_by(self.states).copied().map(exp);
        (0..self.states).flat_map(row).collect()
    }

    pub(crate) fn fragments(&self) -> usize {
        self.logits.len() / self.states
    }

    /// The responsibilities q, in the log domain: equation 7 or 18.
    #[inline(always)]
    fn e_step(&mut self, values: &[f64], levels: &[f64]) {
        let half_precision = 0.5 / self.variance;
        let rows = self
            .posterior
            .chunks_exact_mut(self.states)
            .zip(self.log_priors.chunks_exact(self.states));
        let planes = levels.chunks_exact(1 + self.coordinates.len());
        for ((scores, log_priors), plane) in rows.zip(planes) {
            scores.iter_mut().zip(values).for_each(|(gap, value)| *gap = value - plane[0]);
            for (coordinate, slope) in self.coordinates.iter().zip(&plane[1..]) {
                scores.iter_mut().zip(coordinate).for_each(|(gap, x)| *gap -= slope * x);
            }
            for (score, log_prior) in scores.iter_mut().zip(log_priors) {
                *score = log_prior - half_precision * *score * *score;
            }
        }
        self.normaliser.softmax(&mut self.posterior);
    }

    /// Equation 5 or 17.
    #[inline(always)]
    fn refresh_priors(&mut self) {
        let states = self.states;
        self.conditionals.copy_from_slice(&self.logits);
        for (parent, log_parent) in self.log_parents.chunks_exact(states).enumerate() {
            let family = parent * self.children * states..(parent + 1) * self.children * states;
            self.normaliser.softmax(&mut self.conditionals[family.clone()]);
            let shift: Vec<f64> =
                log_parent.iter().zip(self.normaliser.logarithms()).map(|(a, b)| a - b).collect();
            for first in family.step_by(states) {
                let sums = self.log_priors[first..].iter_mut().zip(&self.logits[first..]);
                for ((log_prior, logit), shift) in sums.zip(&shift) {
                    *log_prior = logit + shift;
                }
            }
        }
    }
}

/// The M step of a linear fragment: least squares with weights `q`. `plane` starts with the mean value.
fn tilt(plane: &mut [f64], coordinates: &[Vec<f64>], values: &[f64], q: &[f64], mass: f64) {
    let weights: Vec<f64> = q.iter().map(|q| q / mass).collect();
    let centres =
        Vec::from_iter(coordinates.iter().map(|x| sum_of_pairs(&weights, x, |w, x| w * x)));
    let weighted = |(x, centre): (&Vec<f64>, &f64)| {
        Vec::from_iter(x.iter().zip(&weights).map(|(x, weight)| weight * (x - centre)))
    };
    let offsets = Vec::from_iter(coordinates.iter().zip(&centres).map(weighted));
    let moment = |at: usize, other: &[f64], centre: f64| {
        sum_of_pairs(&offsets[at], other, |offset, y| offset * (y - centre)) / RIDGE
    };
    let spread =
        Cholesky::of_identity_plus(centres.len(), |a, b| moment(a, &coordinates[b], centres[b]));
    let slopes = spread.solve((0..centres.len()).map(|at| moment(at, values, plane[0])));
    plane[0] -= slopes.iter().zip(&centres).map(|(slope, centre)| slope * centre).sum::<f64>();
    plane[1..].copy_from_slice(&slopes);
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
        level.logits.iter_mut().for_each(|logit| *logit *= 8.0);
        level.refresh_priors();
        let mut draw = |most| Vec::from_iter((0..STATES).map(|_| rng.random_range(0.0..most)));
        (level.sloped((0..case / 6 % 2 * 2).map(|_| draw(3.0)).collect()), draw(30.0))
    }

    #[test]
    fn em_never_lowers_the_likelihood() {
        for case in 0..200 {
            let (mut level, values) = random_problem(case);
            let after = |steps| {
                let levels = level.levels(&values, steps);
                level.log_likelihood(&values, &levels)
            };
            let after: Vec<f64> = (0..15).map(after).collect();
            assert!(
                after.windows(2).all(|pair| pair[1]
                    >= pair[0] - if level.coordinates.is_empty() { 1e-10 } else { 1e-5 }),
                "case {case}: {after:?}"
            );
            assert!(after[14] > after[0], "case {case}: EM did nothing");
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        const NUDGE: f64 = 1e-5;
        for case in 0..12 {
            let (mut level, values) = random_problem(case);
            let levels = level.levels(&values, 3);
            let mut moved = level.clone();
            moved.ascend(&values, &levels, 1.0);
            for at in 0..level.logits.len() {
                let nudged = |by: f64| {
                    let mut level = level.clone();
                    level.logits[at] += by;
                    level.refresh_priors();
                    level.log_likelihood(&values, &levels)
                };
                let slope = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
                let step = moved.logits[at] - level.logits[at];
                assert!((slope - step).abs() < 1e-7, "case {case}: slope {slope}, step {step}");
            }
        }
    }
}
