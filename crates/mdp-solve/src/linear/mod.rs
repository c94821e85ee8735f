//! The linear equations of one policy.
//!
//! Elimination is exact however stiff they are, but fills in on well-connected graphs. Those are the
//! graphs on which a Krylov method is quick. So states are eliminated while that is cheap: in rounds, and
//! then in dense blocks if the graph has small cuts. The Krylov method gets the rest, and each time it
//! fails all get twice the work.

mod dissection;
mod elimination;
mod frontal;
mod krylov;
mod matrix;
mod multilevel;

use dissection::Budget;
use elimination::{PivotSet, Round};
use frontal::Factors;
pub(crate) use krylov::{BiCgStab, dot};
pub(crate) use matrix::{Matrix, WeightRows, is_far_from_underflow};
use mdp_model::observe::Stopped;
use multilevel::Level;

use crate::meter::Meter;
use crate::numbers::largest;

/// Elimination may always take this many operations, which is less than a millisecond.
const FREE_WORK: usize = 100_000;
/// Elimination stops before the matrix outgrows four times its first size plus this, to bound memory.
const SPARE_ENTRIES: usize = 20_000_000;
/// The first Krylov iterations on a sparse graph take as long as about this many products a state in dense blocks.
const DENSE_PRODUCTS: usize = 20_000;
/// That allowance is doubled at most this often. A graph that needs more has no small cuts.
const DENSE_DOUBLINGS: u32 = 2;
/// The Krylov iterations allowed at first, which suffice on well-connected graphs.
const FIRST_ITERATIONS: usize = 40;
/// A solve that takes more Krylov iterations than this shows a graph on which more elimination pays.
const QUICK_ITERATIONS: usize = 12;
/// The work is doubled at most this often, so that a hopeless system fails in bounded time.
const MAX_DOUBLINGS: u32 = 7;
/// Each correction gains at least three digits, so this many reach the precision of a double.
const MAX_CORRECTIONS: usize = 8;
/// A correction that is this part of the solution leaves only rounding.
const SMALL_CORRECTION: f64 = 1e-13;

pub(crate) struct System {
    rounds: Vec<Round>,
    /// The factors of what the rounds left, if it has small cuts. The core is then empty.
    factors: Option<Factors>,
    core: Matrix,
    levels: Option<Vec<Level>>,
    first_size: usize,
    work: usize,
    /// Those of the last solve.
    iterations: usize,
    doublings: u32,
    max_doublings: u32,
    far_from_underflow: bool,
}

impl System {
    /// Starts from the `doublings` that a similar system needed.
    pub(crate) fn new(matrix: Matrix, doublings: u32, meter: &mut Meter) -> Result<Self, Stopped> {
        let mut system = Self {
            rounds: Vec::new(),
            factors: None,
            first_size: matrix.size(),
            far_from_underflow: matrix.is_far_from_underflow(),
            core: matrix,
            levels: None,
            work: 0,
            iterations: 0,
            doublings,
            max_doublings: MAX_DOUBLINGS,
        };
        system.eliminate(meter)?;
        Ok(system)
    }

    /// Whether no state is left to the Krylov method.
    pub(crate) fn is_eliminated(&self) -> bool {
        self.core.len() == 0
    }

    /// Makes it give up sooner.
    pub(crate) fn limit_doublings(&mut self, limit: u32) {
        self.max_doublings = limit;
    }

    pub(crate) fn doublings(&self) -> u32 {
        self.doublings
    }

    /// Doubles the work allowed. False if that cannot help any more.
    pub(crate) fn try_harder(&mut self, meter: &mut Meter) -> Result<bool, Stopped> {
        let can = !self.is_eliminated() && self.doublings < self.max_doublings;
        if can {
            self.doublings += 1;
            self.eliminate(meter)?;
        }
        Ok(can)
    }

    fn eliminate(&mut self, meter: &mut Meter) -> Result<(), Stopped> {
        self.eliminate_in_rounds(FREE_WORK, meter)?;
        if self.is_eliminated() {
            return Ok(());
        }
        let products = DENSE_PRODUCTS << self.doublings.min(DENSE_DOUBLINGS);
        let budget = Budget {
            products: products.saturating_mul(self.core.len()),
            // A dense entry needs no column, so it takes half the memory.
            entries: 2 * self.most_entries(),
            waiting: 4 * self.core.size(),
        };
        self.factors = Factors::new(&self.core, budget, meter)?;
        if self.factors.is_some() {
            (self.core, self.levels) = (Matrix::new(0), None);
            return Ok(());
        }
        let passes = FIRST_ITERATIONS * ((1 << self.doublings) - 1);
        let work = passes.saturating_mul(self.first_size);
        self.eliminate_in_rounds(FREE_WORK.saturating_add(work), meter)
    }

    fn most_entries(&self) -> usize {
        4 * self.first_size + SPARE_ENTRIES
    }

    /// Goes on while rounds shrink the matrix, or all rounds so far have taken no more than the work `allowed`.
    fn eliminate_in_rounds(&mut self, allowed: usize, meter: &mut Meter) -> Result<(), Stopped> {
        while !self.is_eliminated() {
            let plan = PivotSet::new(&self.core);
            let work = self.core.size() + plan.products;
            let fits = work <= self.most_entries();
            if !(plan.shrinks || fits && self.work + work <= allowed) {
                break;
            }
            meter.count(self.core.len())?;
            let (round, rest) = Round::new(&self.core, &plan);
            self.far_from_underflow &= rest.is_far_from_underflow();
            self.rounds.push(round);
            (self.core, self.levels) = (rest, None);
            self.work += work;
        }
        Ok(())
    }

    /// An approximate solution, or `None` if none was found.
    pub(crate) fn solve(
        &mut self,
        right: &[f64],
        meter: &mut Meter,
    ) -> Result<Option<Vec<f64>>, Stopped> {
        if self.doublings == 0 && self.iterations > QUICK_ITERATIONS {
            self.try_harder(meter)?;
        }
        loop {
            let solution = self.substitute(right, |_| true, meter)?;
            if solution.is_some() || !self.try_harder(meter)? {
                return Ok(solution);
            }
        }
    }

    /// The solution to about the precision of doubles, where `matrix` is the one given to `new`.
    pub(crate) fn solve_fully(
        &mut self,
        matrix: &Matrix,
        right: &[f64],
        meter: &mut Meter,
    ) -> Result<Option<Vec<f64>>, Stopped> {
        // Only elimination finds the small entries as accurately as the large ones.
        while self.try_harder(meter)? {}
        let Some(mut x) = self.solve(right, meter)? else { return Ok(None) };
        if self.is_eliminated() {
            return Ok(Some(x));
        }
        for _ in 0..MAX_CORRECTIONS {
            let residual = (0..x.len()).map(|row| matrix.residual(row, &x, right[row]));
            let Some(correction) = self.solve(&residual.collect::<Vec<_>>(), meter)? else { break };
            x.iter_mut().zip(&correction).for_each(|(x, correction)| *x += correction);
            if largest(&correction) <= SMALL_CORRECTION * largest(&x) {
                return Ok(Some(x));
            }
        }
        Ok(None)
    }

    /// The solution for a right side without negative entries, and a bound on the relative error of
    /// each of its entries. `None` unless every state could be eliminated without underflow.
    ///
    /// `roundings` is the sum over the rows of those that an entry had met before it came here.
    pub(crate) fn solve_with_bound(
        &mut self,
        right: &[f64],
        roundings: usize,
        meter: &mut Meter,
    ) -> Result<Option<(Vec<f64>, f64)>, Stopped> {
        while self.try_harder(meter)? {}
        if !self.is_eliminated() || !self.far_from_underflow {
            return Ok(None);
        }
        let is_sound = |vector: &[f64]| vector.iter().all(|&entry| is_far_from_underflow(entry));
        if !is_sound(right) {
            return Ok(None);
        }
        let Some(solution) = self.substitute(right, is_sound, meter)? else { return Ok(None) };
        // By the matrix-tree theorem, the solution is a ratio of two sums of products that take one
        // entry from each row. So a rounding of ε / 2 in one row moves it by at most ε.
        let Some(in_blocks) = self.factors.as_ref().map_or(Some(0), Factors::roundings) else {
            return Ok(None);
        };
        let in_rounds: usize = self.rounds.iter().map(|round| round.roundings).sum();
        let roundings = roundings + in_rounds + in_blocks;
        let error = 2.0 * f64::EPSILON * roundings as f64;
        Ok((error < 0.1).then_some((solution, error)))
    }

    fn substitute(
        &mut self,
        right: &[f64],
        is_sound: impl Fn(&[f64]) -> bool,
        meter: &mut Meter,
    ) -> Result<Option<Vec<f64>>, Stopped> {
        let mut vector = right.to_vec();
        let mut own_parts = Vec::with_capacity(self.rounds.len());
        for round in &self.rounds {
            let (own, rest) = round.down(&vector);
            if !(is_sound(&own) && is_sound(&rest)) {
                return Ok(None);
            }
            own_parts.push(own);
            vector = rest;
        }
        if let Some(factors) = &self.factors {
            factors.down(&mut vector);
            let is_own_sound = is_sound(&vector);
            factors.up(&mut vector);
            if !(is_own_sound && is_sound(&vector)) {
                return Ok(None);
            }
        } else if !self.is_eliminated() {
            let levels = self.levels.get_or_insert_with(|| Level::all(&self.core));
            let iterations = FIRST_ITERATIONS << self.doublings;
            let Some(solved) = multilevel::solve(levels, &vector, iterations, meter)? else {
                return Ok(None);
            };
            (vector, self.iterations) = solved;
        }
        for (round, own) in self.rounds.iter().zip(&own_parts).rev() {
            vector = round.up(own, &vector);
            if !is_sound(&vector) {
                return Ok(None);
            }
        }
        Ok(Some(vector))
    }
}
