//! The kernels against the equations, written out for one state at a time.

use mdp_core::Seed;
use mdp_core::math::exp;
use mdp_core::simd::level;
use mdp_core::simd::portable::{self, dispatch};

use super::*;

/// Uneven memberships under one to three parents, and values for them.
struct Problem {
    parents: Vec<Vec<f64>>,
    children: usize,
    variance: f64,
    coordinates: Vec<Vec<f64>>,
    /// By fragment, then by state.
    logits: Vec<Vec<f64>>,
    values: Vec<f64>,
}

impl Problem {
    fn random(case: usize) -> Self {
        let rng = &mut Seed::new(1).child("level", case).rng();
        let (states, children) = (13 + case % 13, 2 + case % 2);
        let variance = rng.random_range(2.0..12.0);
        let mut table = |rows: usize, most: f64| -> Vec<Vec<f64>> {
            (0..rows).map(|_| (0..states).map(|_| rng.random_range(0.1..most)).collect()).collect()
        };
        let weights = table(1 + case % 3, 1.0);
        let total = |x: usize| weights.iter().map(|parent| parent[x]).sum::<f64>();
        Self {
            parents: weights
                .iter()
                .map(|p| (0..states).map(|x| p[x] / total(x)).collect())
                .collect(),
            children,
            variance,
            coordinates: table(case / 6 % 2 * 2, 3.0),
            logits: table(weights.len() * children, 4.0),
            values: table(1, 30.0).remove(0),
        }
    }

    fn level<S: Simd>(&self, simd: S) -> Level<S> {
        let rng = &mut Seed::new(0).rng();
        let mut level = Level::new(simd, &self.parents, self.children, self.variance, rng);
        level.logits = self.logits.iter().flat_map(|row| blocks(simd, row, 0.0)).collect();
        level.refresh_priors();
        level.sloped(&self.coordinates)
    }

    /// Equation 17, times the parent's share.
    fn priors(&self, x: usize) -> Vec<f64> {
        let families = self.logits.chunks(self.children).zip(&self.parents);
        let family = |(logits, parent): (&[Vec<f64>], &Vec<f64>)| {
            let shares = softmax(logits.iter().map(|logit| logit[x]).collect()).0;
            Vec::from_iter(shares.iter().map(|share| parent[x] * share))
        };
        families.flat_map(family).collect()
    }

    /// Equation 18, and ln P[V(x)].
    fn posterior(&self, x: usize, levels: &[f64]) -> (Vec<f64>, f64) {
        let score = |(prior, plane): (f64, &[f64])| {
            let rise: f64 = self.coordinates.iter().zip(&plane[1..]).map(|(c, d)| c[x] * d).sum();
            let gap = self.values[x] - plane[0] - rise;
            libm::log(prior / (TAU * self.variance).sqrt()) - gap * gap / (2.0 * self.variance)
        };
        let planes = levels.chunks(1 + self.coordinates.len());
        softmax(self.priors(x).into_iter().zip(planes).map(score).collect())
    }

    /// Equation 19: Σ q (V − plane) φ = 0, for φ = 1 and for each coordinate. Returns the worst
    /// left side over Σ q, where q comes from the levels `before`.
    fn m_step_residual(&self, before: &[f64], after: &[f64]) -> f64 {
        let (states, mut worst) = (0..self.values.len(), 0.0_f64);
        let terms = [vec![vec![1.0; states.len()]], self.coordinates.clone()].concat();
        for (fragment, plane) in after.chunks(terms.len()).enumerate() {
            let q = Vec::from_iter(states.clone().map(|x| self.posterior(x, before).0[fragment]));
            let height = |x: usize| terms.iter().zip(plane).map(|(t, d)| t[x] * d).sum::<f64>();
            for term in &terms {
                let errors = states.clone().map(|x| q[x] * (self.values[x] - height(x)) * term[x]);
                worst = worst.max((errors.sum::<f64>() / q.iter().sum::<f64>()).abs());
            }
        }
        worst
    }
}

/// The shares, and ln Σ exp(score).
fn softmax(scores: Vec<f64>) -> (Vec<f64>, f64) {
    let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let sum: f64 = scores.iter().map(|score| exp(score - largest)).sum();
    (scores.iter().map(|score| exp(score - largest) / sum).collect(), largest + libm::log(sum))
}

/// The levels after this many EM steps, their likelihood, and the memberships after a gradient step.
fn iterate(set: portable::Level, problem: &Problem, em_steps: usize) -> (Vec<f64>, f64, Vec<f64>) {
    dispatch!(set, simd => {
        let mut level = problem.level(simd);
        let levels = level.levels(&problem.values, em_steps);
        let log_likelihood = level.log_likelihood(&problem.values, &levels);
        level.ascend(&problem.values, &levels, 0.7);
        (levels, log_likelihood, level.memberships())
    })
}

#[test]
fn an_iteration_follows_the_equations_in_any_units_and_on_any_instruction_set() {
    for case in 0..240 {
        let mut problem = Problem::random(case);
        // The narrow Gaussians are near or beyond the limit of the E step by ratios.
        let (unit, origin, narrowing) =
            [(1.0, 0.0, 1.0), (1e100, 1e103, 1.0), (1e-100, 0.0, 6.0), (1.0, -1e3, 300.0)]
                [case / 12 % 4];
        problem.values.iter_mut().for_each(|value| *value = origin + unit * *value);
        problem.variance *= unit * unit / narrowing;
        let em_steps = 1 + case % 5;
        let found = iterate(level(), &problem, em_steps);
        assert_eq!(found, iterate(portable::Level::baseline(), &problem, em_steps), "case {case}");
        let (levels, log_likelihood, memberships) = found;

        let residual =
            problem.m_step_residual(&iterate(level(), &problem, em_steps - 1).0, &levels);
        // The ridge leaves a residual.
        let tolerance = if problem.coordinates.is_empty() { 1e-10 } else { 1e-5 };
        assert!(residual < tolerance * unit, "case {case}: residual {residual}");

        let mut expected = 0.0;
        for (x, memberships) in memberships.chunks(problem.logits.len()).enumerate() {
            let ((q, logarithm), priors) = (problem.posterior(x, &levels), problem.priors(x));
            expected += logarithm;
            for (at, logits) in problem.logits.iter_mut().enumerate() {
                // Equation 20.
                let parent = at / problem.children;
                let marginal: f64 = q[parent * problem.children..][..problem.children].iter().sum();
                logits[x] += 0.7 * (q[at] - marginal * priors[at] / problem.parents[parent][x]);
            }
            for (found, expected) in memberships.iter().zip(problem.priors(x)) {
                assert!((found - expected).abs() < 1e-10, "case {case}: {found}, not {expected}");
            }
        }
        assert!((log_likelihood / expected - 1.0).abs() < 1e-11, "case {case}: {log_likelihood}");
    }
}

#[test]
fn em_never_lowers_the_likelihood() {
    for case in 0..200 {
        let problem = Problem::random(case);
        let after = Vec::from_iter((0..15).map(|steps| iterate(level(), &problem, steps).1));
        let slack = if problem.coordinates.is_empty() { 1e-10 } else { 1e-5 };
        assert!(after.windows(2).all(|pair| pair[1] >= pair[0] - slack), "case {case}: {after:?}");
        assert!(after[14] > after[0], "case {case}: EM did nothing");
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    const NUDGE: f64 = 1e-5;
    dispatch!(level(), simd => for case in 0..12 {
        let problem = Problem::random(case);
        let (mut level, values) = (problem.level(simd), &problem.values);
        let levels = level.levels(values, 3);
        let mut moved = level.clone();
        moved.ascend(values, &levels, 1.0);
        for (block, lane) in (0..level.logits.len() * WIDTH).map(|at| (at / WIDTH, at % WIDTH)) {
            let nudged = |by: f64| {
                let mut level = level.clone();
                level.logits[block][lane] += by;
                level.refresh_priors();
                level.log_likelihood(values, &levels)
            };
            let slope = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
            let step = moved.logits[block][lane] - level.logits[block][lane];
            assert!((slope - step).abs() < 1e-7, "case {case}: slope {slope}, step {step}");
        }
    });
}
