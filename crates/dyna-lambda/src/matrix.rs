//! The vector and matrix arithmetic of a step, with the same bits on every instruction set.

use mdp_core::FeatureVector;
use mdp_core::simd::vectorized;

/// Past this, a weight counts as diverged. Its square is still finite.
pub(crate) const LARGEST: f64 = 1e100;

/// Partial sums in a dot product: enough to hide the latency of an addition.
const LANES: usize = 16;

/// The number of entries that a vector stores.
#[inline]
pub(crate) fn stored(vector: FeatureVector) -> u64 {
    let (FeatureVector::Dense(values) | FeatureVector::Sparse { values, .. }) = vector;
    values.len() as u64
}

#[inline(always)]
pub(crate) fn dot(vector: FeatureVector, other: &[f64]) -> f64 {
    match vector {
        FeatureVector::Dense(values) if values.len() >= LANES => long_dot(values, other),
        _ => vector.dot(other),
    }
}

#[inline(always)]
fn long_dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..LANES {
            sums[lane] += first[lane] * second[lane];
        }
    }
    let rest: f64 = first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum();
    rest + add_lanes(sums)
}

/// Inlined, this sum makes the compiler split the loop above into narrow vectors.
#[inline(never)]
fn add_lanes(sums: [f64; LANES]) -> f64 {
    let quarter: [f64; 4] =
        std::array::from_fn(|at| (sums[at] + sums[at + 4]) + (sums[at + 8] + sums[at + 12]));
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

#[inline(always)]
fn add_scaled(target: &mut [f64], scale: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += scale * source);
}

/// As four calls of [`add_scaled`], to the bit, with a quarter of the stores.
#[inline(always)]
fn add_four(target: &mut [f64], scales: [f64; 4], [a, b, c, d]: [&[f64]; 4]) {
    for ((((target, a), b), c), d) in target.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        *target = *target + scales[0] * a + scales[1] * b + scales[2] * c + scales[3] * d;
    }
}

/// Adds `scale` times `vector` to `weights`, unless that would take one past [`LARGEST`].
#[inline]
#[must_use]
pub(crate) fn try_add(weights: &mut [f64], scale: f64, vector: FeatureVector) -> bool {
    let mut in_range = scale.is_finite();
    vector.for_each(|at, value| in_range &= (weights[at] + scale * value).abs() <= LARGEST);
    if in_range {
        vector.add_to(weights, scale);
    }
    in_range
}

/// A square matrix, row after row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Square {
    order: usize,
    entries: Vec<f64>,
}

impl Square {
    pub(crate) fn from_fn(order: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let entries = (0..order * order).map(|at| entry(at / order, at % order)).collect();
        Self { order, entries }
    }

    pub(crate) fn diagonal(order: usize, value: f64) -> Self {
        Self::from_fn(order, |row, column| if row == column { value } else { 0.0 })
    }

    pub(crate) fn has_order(&self, order: usize) -> bool {
        order > 0 && self.order == order && order.checked_mul(order) == Some(self.entries.len())
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.order..][..self.order]
    }

    /// Adds to `sum` the rows, each times `scale` and its entry in `factors`.
    #[inline]
    pub(crate) fn add_rows_to(&self, sum: &mut [f64], scale: f64, factors: FeatureVector) {
        vectorized(
            #[inline(always)]
            || {
                let count = stored(factors);
                let mut rows = entries(factors);
                for _ in 0..count / 4 {
                    let [a, b, c, d] = [(); 4].map(|()| rows.next().unwrap_or_default());
                    let rows = [self.row(a.0), self.row(b.0), self.row(c.0), self.row(d.0)];
                    add_four(sum, [scale * a.1, scale * b.1, scale * c.1, scale * d.1], rows);
                }
                for (row, factor) in rows {
                    add_scaled(sum, scale * factor, self.row(row));
                }
            },
        );
    }

    /// Adds `scale` × `left` × `right`ᵀ.
    #[inline]
    pub(crate) fn add_outer(&mut self, scale: f64, left: FeatureVector, right: &[f64]) {
        vectorized(
            #[inline(always)]
            || {
                // Backwards, as the pass before has left the last rows in the cache.
                for (row, factor) in entries(left).rev() {
                    add_scaled(&mut self.entries[row * self.order..], scale * factor, right);
                }
            },
        );
    }

    /// Sets `column` to M × `right` and `row` to `left`ᵀ × M, in one pass over M.
    #[inline]
    pub(crate) fn both_products(
        &self,
        left: &[f64],
        right: FeatureVector,
        row: &mut [f64],
        column: &mut [f64],
    ) {
        row.fill(0.0);
        vectorized(
            #[inline(always)]
            || {
                let (mut scales, mut rows, mut waiting) = ([0.0; 4], [&[][..]; 4], 0);
                for (own, (&factor, entry)) in
                    self.entries.chunks_exact(self.order).zip(left.iter().zip(column))
                {
                    *entry = dot(right, own);
                    if factor != 0.0 {
                        (scales[waiting], rows[waiting]) = (factor, own);
                        waiting = (waiting + 1) % 4;
                        if waiting == 0 {
                            add_four(row, scales, rows);
                        }
                    }
                }
                for at in 0..waiting {
                    add_scaled(row, scales[at], rows[at]);
                }
            },
        );
    }

    /// Replaces M by `keep` × M + `scale` × `left` × `right`ᵀ.
    #[inline]
    pub(crate) fn blend_outer(&mut self, keep: f64, scale: f64, left: &[f64], right: &[f64]) {
        vectorized(
            #[inline(always)]
            || {
                // Backwards, as `both_products` has left the last rows in the cache.
                for (row, factor) in self.entries.chunks_exact_mut(self.order).zip(left).rev() {
                    let factor = scale * factor;
                    for (entry, right) in row.iter_mut().zip(right) {
                        *entry = keep * *entry + factor * right;
                    }
                }
            },
        );
    }
}

/// Unlike a callback, an iterator leaves the loop's body inside the vectorised kernel.
#[inline(always)]
fn entries(vector: FeatureVector<'_>) -> impl DoubleEndedIterator<Item = (usize, f64)> {
    let (indices, values) = match vector {
        FeatureVector::Dense(values) => (None, values),
        FeatureVector::Sparse { indices, values } => (Some(indices), values),
    };
    let place = move |at: usize| indices.map_or(at, |indices| indices[at] as usize);
    values.iter().enumerate().map(move |(at, &value)| (place(at), value))
}
