//! Applying a Chebyshev polynomial of the matrix to sixteen vectors at once, in single precision.
//!
//! With the residual r = θx − Ax, a polynomial with p(θ) = 1 gives p(A)x = x + q(A)r. Only the
//! correction q(A)r is computed here. Its rounding errors shrink with the residual, so the vectors
//! still reach double precision.

use mdp_core::simd::level;
use mdp_core::simd::portable::prelude::*;
use mdp_core::simd::portable::{dispatch, f32x16};
use mdp_core::{CompressedRows, parallel};

use crate::eigen::Matrix;

/// The vectors of a panel. One entry of each fills a cache line.
pub(in crate::eigen) const LANES: usize = 16;
/// A thread takes this many rows at a time, which is some tens of microseconds.
const ROWS_IN_A_PIECE: usize = 4096;
/// Within this many rows, those of one length come together, so that the processor predicts where
/// each ends. Their entries of a panel stay in the nearest cache.
const WINDOW: usize = 256;
/// Smaller entries are far below the rounding of the others, and could make slow subnormal numbers.
const NEGLIGIBLE: f64 = 1e-14;

/// One entry of each vector of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// The residuals of sixteen vectors, and their corrections.
pub(super) struct Panel {
    pub(super) residuals: Vec<Lanes>,
    pub(super) corrections: Vec<Lanes>,
    /// The corrections of one degree less.
    earlier: Vec<Lanes>,
}

impl Panel {
    pub(super) fn new(size: usize) -> Self {
        Self {
            residuals: vec![Lanes::default(); size],
            corrections: Vec::new(),
            earlier: Vec::new(),
        }
    }
}

/// The Chebyshev polynomials of the interval from a cut to 1.
#[derive(Clone, Copy)]
pub(super) struct Polynomial {
    centre: f64,
    radius: f64,
}

impl Polynomial {
    pub(super) fn damping_above(cut: f64) -> Self {
        Self { centre: (1.0 + cut) / 2.0, radius: (1.0 - cut) / 2.0 }
    }

    /// The cut that gives this `rate` to `value`, but at most halfway from there to 1.
    pub(super) fn cut_for(value: f64, rate: f64) -> f64 {
        let argument = libm::cosh(rate).min(3.0);
        1.0 - 2.0 * (1.0 - value) / (1.0 + argument)
    }

    /// Where `value` lies, if the interval runs from 1 down to −1.
    fn argument(self, value: f64) -> f64 {
        ((self.centre - value) / self.radius).max(1.0)
    }

    /// The logarithm of the factor by which each degree magnifies an eigenvector of this `value`.
    pub(super) fn rate(self, value: f64) -> f64 {
        libm::acosh(self.argument(value))
    }
}

/// One application of a polynomial to a panel.
pub(super) struct Run<'a> {
    pub(super) polynomial: Polynomial,
    pub(super) degree: usize,
    /// The θ of each residual. None is above the cut.
    pub(super) values: &'a [f64; LANES],
    /// Unit eigenvectors that are taken out of the corrections, after each `period` of steps.
    pub(super) removed: &'a [Vec<f32>],
    pub(super) period: usize,
}

/// The matrix in single precision, over its ceiling.
pub(super) struct Filter {
    /// The row that is stored at each place.
    order: Vec<u32>,
    rows: CompressedRows<(u32, f32)>,
    signs: Vec<f32>,
    terms: Vec<Vec<f32>>,
}

/// One step of the recurrence: new = `gain` · (`centre` · z − Az + r) − `loss` · earlier.
struct Step {
    centre: f32,
    gain: Lanes,
    loss: Lanes,
}

/// `vector` in single precision, without its negligible entries.
pub(super) fn single(vector: &[f64]) -> Vec<f32> {
    vector.iter().map(|&entry| if entry.abs() < NEGLIGIBLE { 0.0 } else { entry as f32 }).collect()
}

impl Filter {
    pub(super) fn new(matrix: &Matrix, ceiling: f64) -> Self {
        let entries = |row: u32| {
            let scaled = matrix
                .sparse
                .edges(row as usize)
                .map(move |(at, entry)| (at as u32, entry / ceiling));
            scaled
                .filter(|(_, entry)| entry.abs() >= NEGLIGIBLE)
                .map(|(at, entry)| (at, entry as f32))
        };
        let mut order = Vec::from_iter(0..matrix.size() as u32);
        for window in order.chunks_mut(WINDOW) {
            window.sort_by_key(|&row| matrix.sparse.edges(row as usize).len());
        }
        let mut rows = CompressedRows::with_capacity(order.len(), matrix.sparse.edge_count());
        order.iter().for_each(|&row| rows.push_row(entries(row)));
        let term = |(_, term): &(f64, Vec<f64>)| {
            single(&Vec::from_iter(term.iter().map(|entry| entry / ceiling.sqrt())))
        };
        let signs = matrix.low_rank.iter().map(|&(sign, _)| sign as f32).collect();
        Self { order, rows, signs, terms: matrix.low_rank.iter().map(term).collect() }
    }

    /// Finds the corrections of a `panel` from its residuals.
    pub(super) fn correct(&self, panel: &mut Panel, run: &Run) {
        let Panel { residuals, corrections, earlier } = panel;
        let Polynomial { centre, radius } = run.polynomial;
        let arguments = run.values.map(|value| run.polynomial.argument(value));
        // Each lane is divided by the polynomial at its own θ. This is the ratio of the last two divisors.
        let mut ratios = arguments.map(f64::recip);
        let first_gain = ratios.map(|ratio| (ratio / radius) as f32);
        corrections.clear();
        corrections.extend(
            residuals
                .iter()
                .map(|row| Lanes(std::array::from_fn(|lane| first_gain[lane] * row.0[lane]))),
        );
        earlier.clear();
        earlier.resize(residuals.len(), Lanes::default());

        for degree in 2..=run.degree {
            let mut step =
                Step { centre: centre as f32, gain: Lanes::default(), loss: Lanes::default() };
            for (lane, ratio) in ratios.iter_mut().enumerate() {
                let next = 1.0 / (2.0 * arguments[lane] - *ratio);
                step.gain.0[lane] = (2.0 * next / radius) as f32;
                step.loss.0[lane] = (next * *ratio) as f32;
                *ratio = next;
            }
            parallel::for_each(earlier.chunks_mut(ROWS_IN_A_PIECE).enumerate(), |(piece, out)| {
                let first = piece * ROWS_IN_A_PIECE;
                dispatch!(level(), simd => self.advance(simd, &step, corrections, residuals, first, out));
            });
            if !self.terms.is_empty() {
                let mut parts = overlaps(&self.terms, corrections);
                for (part, sign) in parts.iter_mut().zip(&self.signs) {
                    for (part, gain) in part.0.iter_mut().zip(step.gain.0) {
                        *part *= sign * gain;
                    }
                }
                subtract(earlier, &self.terms, &parts);
            }
            std::mem::swap(corrections, earlier);
            if degree.is_multiple_of(run.period) && degree < run.degree {
                remove(run.removed, corrections);
                remove(run.removed, earlier);
            }
        }
        remove(run.removed, corrections);
    }

    /// Replaces the earlier corrections in `out`, which start at the row `first`, by the next ones.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        step: &Step,
        current: &[Lanes],
        residuals: &[Lanes],
        first: usize,
        out: &mut [Lanes],
    ) {
        let (gain, loss) = (step.gain.load(simd), step.loss.load(simd));
        for place in first..first + out.len() {
            let row = self.order[place] as usize;
            // Two sums, so that an addition need not wait for the one before it.
            let mut even = residuals[row].load(simd);
            let mut odd = current[row].load(simd) * step.centre;
            let (pairs, last) = self.rows.row(place).as_chunks();
            for &[(left, left_entry), (right, right_entry)] in pairs {
                even -= current[left as usize].load(simd) * left_entry;
                odd -= current[right as usize].load(simd) * right_entry;
            }
            if let [(column, entry)] = *last {
                even -= current[column as usize].load(simd) * entry;
            }
            let out = &mut out[row - first];
            out.0 = (gain * (even + odd) - loss * out.load(simd)).to_array();
        }
    }
}

/// Takes the orthonormal `vectors` out of each lane.
fn remove(vectors: &[Vec<f32>], rows: &mut [Lanes]) {
    let parts = overlaps(vectors, rows);
    subtract(rows, vectors, &parts);
}

/// The inner products of each of the `vectors` with each lane.
fn overlaps(vectors: &[Vec<f32>], rows: &[Lanes]) -> Vec<Lanes> {
    let mut totals = vec![Lanes::default(); vectors.len()];
    dispatch!(level(), simd => {
        for (window, rows) in rows.chunks(WINDOW).enumerate() {
            for (total, vector) in totals.iter_mut().zip(vectors) {
                let mut sum = f32x16::splat(simd, 0.0);
                for (row, &entry) in rows.iter().zip(&vector[window * WINDOW..]) {
                    sum += row.load(simd) * entry;
                }
                total.0 = (total.load(simd) + sum).to_array();
            }
        }
    });
    totals
}

/// Subtracts from each lane its `parts` of the `vectors`.
fn subtract(rows: &mut [Lanes], vectors: &[Vec<f32>], parts: &[Lanes]) {
    dispatch!(level(), simd => {
        for (window, rows) in rows.chunks_mut(WINDOW).enumerate() {
            for (part, vector) in parts.iter().zip(vectors) {
                let part = part.load(simd);
                for (row, &entry) in rows.iter_mut().zip(&vector[window * WINDOW..]) {
                    row.0 = (row.load(simd) - part * entry).to_array();
                }
            }
        }
    });
}
