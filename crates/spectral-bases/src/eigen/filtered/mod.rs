//! The lowest eigenpairs without a factor: Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago
//! and Chelikowsky, 2006).
//!
//! A block of random vectors is multiplied by a polynomial of the matrix. The polynomial is at most 1
//! in size above a cut, and below it grows the faster the lower an eigenvalue is. So the block turns
//! towards the lowest eigenvectors, and holds as many repeats of one eigenvalue as it has room for.
//! It is widened until it reaches past the last repeat of the last eigenvalue wanted.
//!
//! All eigenvalues here are shares of the [`Matrix::ceiling`], and so lie between 0 and 1.

mod chebyshev;
mod subspace;

use mdp_core::observe::Stopped;
use mdp_core::{Seed, parallel};

use super::matrix::{Pair, repeats_of};
use super::{Lowest, MAX_ENTRIES, Matrix, TARGET_RESIDUAL, cost};
use crate::SpectralError;
pub(super) use chebyshev::LANES;
use chebyshev::{Filter, Panel, Polynomial};
use subspace::Subspace;

/// The block starts with at least this many more vectors than are wanted. They open a gap between the
/// last eigenvalue wanted and the cut, which sets the pace.
const LEAST_GUARDS: usize = 8;
/// At the end, at least this many vectors lie above the last repeat. Any of them would have turned
/// into a lower eigenvector that was missing.
const LEAST_SPARE: usize = 4;
/// The first of those is clearly above once its residual is this share of its distance from the
/// last repeat. No more of it than that can then belong to lower eigenvalues.
const CLEAR: f64 = 0.01;
/// The logarithm of the most that one polynomial may magnify anything. Single precision still keeps
/// two digits of the rest.
const MOST_GROWTH: f64 = 12.0;
/// The logarithm of how much new vectors are turned towards the last eigenvalue wanted.
const GROWTH_OF_NEW: f64 = 8.0;
/// The logarithm of how far past the tolerance a polynomial aims, since falling short costs a round.
const MARGIN: f64 = 2.0;
/// The block is too narrow if it would need over this many times the steps taken so far.
const PATIENCE: f64 = 12.0;
/// The first Ritz values all lie close together, so at least this many steps count as taken.
const FIRST_STEPS: usize = 50;
/// The observer hears nothing during a polynomial, which bounds its degree.
const MAX_DEGREE: usize = 500;
/// Gaps that need more steps or rounds than these are too small for single precision.
const MAX_STEPS: usize = 50_000;
const MAX_ROUNDS: usize = 200;

/// The vectors in the first block of a search for `count` pairs.
pub(super) fn first_width(count: usize) -> usize {
    (count + LEAST_GUARDS.max(count / 4)).next_multiple_of(LANES)
}

/// The lowest pairs, or `None` if they do not converge or are not worth their cost.
///
/// `is_worth` hears the predicted cost of the whole search before each round.
pub(super) fn lowest(
    matrix: &Matrix,
    count: usize,
    seed: Seed,
    is_worth: &mut dyn FnMut(f64) -> bool,
    report: &mut dyn FnMut(usize) -> Result<(), Stopped>,
) -> Result<Option<Lowest>, SpectralError> {
    // A block with most of the vectors is slower than the dense method.
    let widest = (matrix.size() / 2).min(MAX_ENTRIES / matrix.size()) / LANES * LANES;
    let mut width = first_width(count);
    if width > widest {
        return Ok(None);
    }
    let mut search = Search::new(matrix, count, seed, width);
    let mut spent = 0.0;
    for _ in 0..MAX_ROUNDS {
        report(search.converged().min(count))?;
        let end = search.end_of_repeats();
        let shortfall = search.shortfall(end);
        if shortfall <= 1.0 && end + LEAST_SPARE <= search.known {
            return Ok(Some(search.finish(end)));
        }
        let growth = libm::log(shortfall.max(1.0)) + MARGIN;
        let mut steps_left = 0.0;
        if search.known == width {
            steps_left = growth / search.polynomial().rate(search.values[count - 1]);
            let is_slow = steps_left > PATIENCE * search.steps.max(FIRST_STEPS) as f64;
            if is_slow && width < widest || shortfall <= 1.0 {
                if width == widest {
                    return Ok(None);
                }
                width = widest.min(2 * width);
                steps_left = 0.0;
            }
        }
        let rest = cost::of_round(matrix, width, steps_left);
        if search.steps as f64 + steps_left > MAX_STEPS as f64 || !is_worth(spent + rest) {
            return Ok(None);
        }
        if width > search.values.len() {
            search.fill(width);
        }
        spent += cost::of_round(matrix, width, search.round(growth)? as f64);
    }
    Ok(None)
}

struct Search<'a> {
    matrix: &'a Matrix,
    count: usize,
    ceiling: f64,
    /// The residual at which a vector has converged.
    tolerance: f64,
    filter: Filter,
    subspace: Subspace<'a>,
    /// The number of Ritz vectors, which come first. The others are new, and random.
    known: usize,
    /// For each vector, ascending. A new one takes the highest Ritz value.
    values: Vec<f64>,
    residuals: Vec<f64>,
    panels: Vec<Panel>,
    /// The degrees of all polynomials so far, and that of the last.
    steps: usize,
    last_degree: usize,
}

impl<'a> Search<'a> {
    fn new(matrix: &'a Matrix, count: usize, seed: Seed, width: usize) -> Self {
        let ceiling = matrix.ceiling();
        let mut search = Self {
            matrix,
            count,
            ceiling,
            tolerance: TARGET_RESIDUAL * matrix.scale / ceiling,
            filter: Filter::new(matrix, ceiling),
            subspace: Subspace::new(matrix, ceiling, seed),
            known: 0,
            values: Vec::new(),
            residuals: Vec::new(),
            panels: Vec::new(),
            steps: 0,
            last_degree: 0,
        };
        search.fill(width);
        search
    }

    /// Adds random vectors to the known ones, up to this `width`, and finds all residuals.
    fn fill(&mut self, width: usize) {
        self.subspace.fill(self.known, width);
        // A random vector has about the mean of all eigenvalues, which is seldom above this.
        let highest = self.values.last().copied().unwrap_or(0.5);
        self.values.resize(width, highest);
        self.panels.resize_with(width / LANES, || Panel::new(self.matrix.size()));
        self.residuals = self.subspace.residuals(&self.values, &mut self.panels);
    }

    /// How many of the lowest vectors have converged.
    fn converged(&self) -> usize {
        let known = self.residuals[..self.known].iter();
        known.take_while(|&&residual| residual <= self.tolerance).count()
    }

    fn end_of_repeats(&self) -> usize {
        repeats_of(&self.values, self.count - 1, self.matrix.scale / self.ceiling).end
    }

    /// The factor by which residuals must still fall, if the repeats stop at `end`.
    fn shortfall(&self, end: usize) -> f64 {
        let worst = self.residuals[..end].iter().copied().fold(0.0, f64::max) / self.tolerance;
        let Some(next) = self.values.get(end) else { return worst };
        let allowed = self.tolerance.max(CLEAR * (next - self.values[end - 1]));
        worst.max(self.residuals[end] / allowed)
    }

    /// The polynomial that damps all above the block.
    fn polynomial(&self) -> Polynomial {
        let highest = self.values[self.values.len() - 1];
        if self.known == self.values.len() || self.known == 0 {
            return Polynomial::damping_above(highest);
        }
        // The whole block may lie in one eigenspace, so new vectors need a cut above it.
        let rate = GROWTH_OF_NEW / self.last_degree as f64;
        Polynomial::damping_above(
            highest.max(Polynomial::cut_for(self.values[self.count - 1], rate)),
        )
    }

    /// Filters the block, so that the last vector wanted gains up to this logarithm of `growth`, and
    /// takes its Ritz vectors. Returns the degree.
    fn round(&mut self, growth: f64) -> Result<usize, SpectralError> {
        let polynomial = self.polynomial();
        let converged = self.converged();
        let lowest = if self.known == 0 { 0.0 } else { self.values[converged] };
        let mut degree = MOST_GROWTH / polynomial.rate(lowest);
        if self.known == self.values.len() {
            // Early Ritz values are too high, and a better cut soon repays a round.
            degree = degree.min(2.0 * self.steps as f64);
            degree = degree.min(growth / polynomial.rate(self.values[self.count - 1]));
        }
        let degree = (degree.ceil() as usize).clamp(2, MAX_DEGREE);

        // Converged vectors far below the others would grow out of rounding errors and swamp them.
        let is_far = |&&value: &&f64| degree as f64 * polynomial.rate(value) > MOST_GROWTH;
        let far = self.values[..converged].iter().take_while(is_far).count();
        let mut removed = vec![chebyshev::single(&self.matrix.null)];
        removed.extend(parallel::map(0..far, |at| chebyshev::single(&self.subspace.vector(at))));
        let period = (MOST_GROWTH / polynomial.rate(0.0)).ceil().max(1.0) as usize;

        let first = converged / LANES;
        let active = self.panels.iter_mut().zip(self.values.as_chunks().0).skip(first);
        parallel::for_each(active, |(panel, values)| {
            let run = chebyshev::Run { polynomial, degree, values, removed: &removed, period };
            self.filter.correct(panel, &run);
        });
        self.subspace.add_corrections(&self.panels, first);

        let width = self.values.len();
        self.values = self.subspace.take_ritz_vectors()?;
        self.known = self.values.len();
        self.fill(width);
        self.steps += degree;
        self.last_degree = degree;
        Ok(degree)
    }

    fn finish(self, end: usize) -> Lowest {
        drop(self.panels);
        let pair = |at: usize| Pair {
            value: self.values[at] * self.ceiling,
            vector: self.subspace.vector(at),
        };
        Lowest { pairs: parallel::map(0..end, pair), further_repeats: 0 }
    }
}
