//! The lowest eigenpairs of a large matrix, with a count that shows that none is missing.
//!
//! A round of Lanczos finds at most a block's width of one eigenvalue's vectors. So after each
//! round we count the eigenvalues up to the last wanted one, and go on until all are found.

use mdp_core::observe::Stopped;
use mdp_core::{Seed, parallel};

use super::block::{self, WIDTH};
use super::factor::{self, Factor, Pattern};
use super::lanczos::{Lanczos, Outcome};
use super::matrix::{Pair, repeats_of};
use super::{Lowest, Matrix, TARGET_RESIDUAL};
use crate::SpectralError;

/// The first shift, as a share of the matrix's scale: just enough to make it definite.
const FIRST_SHIFT: f64 = -1e-12;
/// The shift moves towards crowded eigenvalues at most this often, since each move costs a factorisation.
const MAX_SHIFTS: usize = 8;
/// Where in a gap we count. Irrational, since a round number is likely to meet a pivot of 0.
const PLACES: [f64; 3] = [0.414_213_562, 0.732_050_808, 0.236_067_977];
/// We find up to this many unwanted vectors of a repeated eigenvalue, to know its whole eigenspace.
const MAX_SURPLUS: usize = 12;

struct Search<'a> {
    matrix: &'a Matrix,
    factor: Factor<'a>,
    seed: Seed,
    /// Below every eigenvalue but the 0.
    shift: f64,
    shifts: usize,
    /// Ascending, without the null vector.
    found: Vec<Pair>,
    report: &'a mut dyn FnMut(usize) -> Result<(), Stopped>,
}

/// There is no `pattern` if the factor is too large.
pub(super) fn lowest(
    matrix: &Matrix,
    pattern: Option<&Pattern>,
    count: usize,
    seed: Seed,
    report: &mut dyn FnMut(usize) -> Result<(), Stopped>,
) -> Result<Lowest, SpectralError> {
    let pattern = pattern.ok_or(SpectralError::TooConnected { limit: factor::MAX_ENTRIES })?;
    let factor = Factor::new(matrix, pattern);
    let shift = FIRST_SHIFT * matrix.scale;
    let mut search = Search { matrix, factor, seed, shift, shifts: 0, found: Vec::new(), report };
    // One more than is wanted shows where the next gap is.
    let enough = (count + 1).min(matrix.size() - 1);
    let mut wanted = enough;
    for round in 0..2 * (count + MAX_SURPLUS) {
        search.round(round, wanted)?;
        if search.found.len() < enough {
            wanted = enough - search.found.len();
            continue;
        }
        let values: Vec<f64> = search.found.iter().map(|pair| pair.value).collect();
        let repeats = repeats_of(&values, count - 1, matrix.scale);
        let (first, last) = (values[repeats.start], values[repeats.end - 1]);
        let margin = 1e-6 * last + 1e-12 * matrix.scale;
        let next = values.get(repeats.end).copied().unwrap_or(last + margin);
        let present = search.count_below(last, next, repeats.end)?;
        if present == repeats.end {
            search.found.truncate(present);
            return Ok(Lowest { pairs: search.found, further_repeats: 0 });
        }
        if present > count + MAX_SURPLUS && repeats.end > count {
            let before = repeats.start.checked_sub(1).map_or(0.0, |before| values[before]);
            let below = search.count_below(before.max(first - margin), first, repeats.start)?;
            if below == repeats.start {
                let end = search.count_below(last, next.min(last + margin), repeats.end)?;
                if end > count + MAX_SURPLUS {
                    return search.part_of_eigenspace(repeats.start, count, end);
                }
            }
        }
        search.found.truncate(repeats.end + 1);
        wanted = (present - repeats.end).min(enough);
    }
    Err(SpectralError::NotConverged("the count shows eigenvalues that it cannot find"))
}

impl Search<'_> {
    /// Adds up to `wanted` of the lowest pairs that are not known yet, and at least one.
    fn round(&mut self, probes: usize, wanted: usize) -> Result<(), SpectralError> {
        let vectors = self.found.iter().map(|pair| &pair.vector[..]);
        let locked = &block::pack(&vectors.chain([&self.matrix.null[..]]).collect::<Vec<_>>());
        let known = self.found.len();
        let vectors = loop {
            let failure = SpectralError::NotConverged("the matrix has no factorisation");
            self.factor.shift_to(self.shift).ok_or(failure)?;
            let may_give_up = known == 0 && self.shifts < MAX_SHIFTS;
            let start = block::probes(self.seed, probes, self.matrix.size());
            let report = &mut |converged| (self.report)(known + converged);
            match (Lanczos { locked, wanted, may_give_up }).run(&mut self.factor, start, report)? {
                Outcome::Found(vectors) => break vectors,
                Outcome::Crowded(near, far) => self.approach(near, far),
            }
        };
        let matrix = self.matrix;
        let checks = parallel::map(&vectors, |vector| matrix.value_and_residual(vector));
        for (vector, (value, residual)) in vectors.into_iter().zip(checks) {
            // Beside an eigenvalue that is almost 0, the others are inaccurate until it is locked.
            if residual <= TARGET_RESIDUAL * self.matrix.scale {
                self.found.push(Pair { value, vector });
            }
        }
        self.found.sort_by(|a, b| a.value.total_cmp(&b.value));
        if self.found.len() == known {
            return Err(SpectralError::NotConverged("no further eigenvector became accurate"));
        }
        Ok(())
    }

    /// Moves the shift towards eigenvalues that seem to lie from `near` to `far` above it.
    fn approach(&mut self, near: f64, far: f64) {
        self.shifts += 1;
        let mut distance = (far - near).max(1e-4 * near);
        while distance < near {
            let shift = self.shift + near - distance;
            if self.factor.shift_to(shift) == Some(1) {
                self.shift = shift;
                return;
            }
            distance *= 3.0;
        }
        self.shifts = MAX_SHIFTS;
    }

    /// The number of eigenvalues, without the 0, below some point between `low` and `high`.
    fn count_below(&mut self, low: f64, high: f64, known: usize) -> Result<usize, SpectralError> {
        (self.report)(self.found.len())?;
        let count = |place: f64| self.factor.shift_to(low + place * (high - low))?.checked_sub(1);
        let count = PLACES.into_iter().filter_map(count).find(|&count| count >= known);
        count.ok_or(SpectralError::NotConverged("it could not count the eigenvalues"))
    }

    /// Where the eigenspace at the positions `start..end` is too large to find whole, finds the
    /// projections of the first probes, which are the part of it that is wanted.
    fn part_of_eigenspace(
        mut self,
        start: usize,
        count: usize,
        end: usize,
    ) -> Result<Lowest, SpectralError> {
        self.found.truncate(start);
        let mut probes = 0;
        while self.found.len() < count {
            self.round(probes, WIDTH)?;
            probes += 1;
        }
        Ok(Lowest { further_repeats: end - self.found.len(), pairs: self.found })
    }
}
