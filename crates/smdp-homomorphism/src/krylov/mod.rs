//! Krylov bases, which hold the solution of one policy's equation (sections 9 and 10).

mod recurrence;

use mdp_core::{FiniteMdp, Partition};
pub use recurrence::Recurrence;

use crate::{HomomorphismError, Minimizer};

/// A vector is dependent when less than this part of it lies outside the basis.
const TOLERANCE: f64 = 1e-10;

/// Builds a basis of c, Tc, T²c and so on, until the next vector adds nothing.
///
/// For n states and dimension k, it takes O(nk) memory and O(nk²) time. The dimension can be as
/// large as n: on a large model, set [`max_dimension`](Self::max_dimension).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Krylov {
    raw_powers: bool,
    lumping: bool,
    max_dimension: usize,
}

impl Krylov {
    /// Arnoldi's method with two orthogonalisations, after merging equivalent states.
    pub fn stable() -> Self {
        Self { raw_powers: false, lumping: true, max_dimension: usize::MAX }
    }

    /// Algorithm 2, which multiplies raw powers. In doubles they soon look dependent, so it stops
    /// too early on most stochastic models: see [`KrylovBasis::residual`].
    pub fn as_printed() -> Self {
        Self { raw_powers: true, lumping: false, ..Self::stable() }
    }

    /// Sets whether to merge equivalent states first. Otherwise rounding can break a symmetry, and
    /// the basis grows past the true dimension.
    #[must_use]
    pub fn lumping(self, lumping: bool) -> Self {
        Self { lumping, ..self }
    }

    /// Stops at this many vectors.
    #[must_use]
    pub fn max_dimension(self, max_dimension: usize) -> Self {
        Self { max_dimension, ..self }
    }

    /// The basis of `recurrence`.
    ///
    /// # Errors
    /// If the solution is too large for doubles.
    pub fn basis(&self, recurrence: &Recurrence) -> Result<KrylovBasis, HomomorphismError> {
        let Recurrence { chain, discount } = recurrence;
        if !self.lumping {
            let alone = Partition::from_labels(chain.states());
            return self.build(chain, *discount, &alone);
        }
        let quotient = Minimizer::new().minimize(chain)?;
        self.build(quotient.mdp(), *discount, quotient.partition())
    }

    /// The states of `chain` are the blocks of `partition`.
    fn build(
        &self,
        chain: &FiniteMdp,
        discount: f64,
        partition: &Partition,
    ) -> Result<KrylovBasis, HomomorphismError> {
        let weights: Vec<f64> = partition.sizes().into_iter().map(|size| size as f64).collect();
        let first = |state| chain.choices(state).next();
        let times_t = |vector: &[f64]| -> Vec<f64> {
            let mean = |choice: mdp_core::Choice| -> f64 {
                choice.outcomes().map(|o| o.probability * vector[o.next.index()]).sum()
            };
            chain.states().map(|state| first(state).map_or(0.0, mean)).collect()
        };
        let mut c: Vec<f64> =
            chain.states().map(|s| first(s).map_or(0.0, |choice| choice.rewards[0])).collect();
        // Scaling first keeps the squares within range.
        let largest = c.iter().fold(f64::MIN_POSITIVE, |largest, entry| entry.abs().max(largest));
        c.iter_mut().for_each(|entry| *entry /= largest);

        let mut basis = Orthonormal::new(&weights);
        // The QR factorisation of (I − γT) P grows with the basis P: `images` is Q, and `triangle` is R.
        let mut images = Orthonormal::new(&weights);
        let size = basis.norm(&c);
        let mut next = c.clone();
        let mut left = c;
        let mut triangle = Vec::new();
        let mut along = Vec::new();
        let mut coordinates = Vec::new();
        while basis.vectors.len() < self.max_dimension {
            let length = basis.norm(&next);
            let floor = TOLERANCE * if self.raw_powers { length } else { length.max(1.0) };
            if basis.extend(next.clone(), floor).is_none() {
                break;
            }
            let newest = &basis.vectors[basis.vectors.len() - 1];
            let stepped = times_t(newest);

            // Least squares for (I − γT) P d̄ = c. On a whole basis, that is d̄ = c̄ + γ T̄ d̄.
            let image = newest.iter().zip(&stepped).map(|(v, tv)| v - discount * tv).collect();
            triangle.push(images.extend(image, 0.0).ok_or(HomomorphismError::TooLarge)?);
            along.push(largest * images.project_out(images.vectors.len() - 1, &mut left));
            coordinates.push(back_substitute(&triangle, &along));

            next = if self.raw_powers {
                times_t(&next).into_iter().map(|entry| entry / length).collect()
            } else {
                stepped
            };
        }
        if !coordinates.iter().flatten().all(|entry| entry.is_finite()) {
            return Err(HomomorphismError::TooLarge);
        }
        let vectors = basis.vectors.iter().map(|v| partition.lift(v)).collect::<Result<_, _>>()?;
        let residual = if size > 0.0 { basis.norm(&left) / size } else { 0.0 };
        Ok(KrylovBasis { state_count: partition.state_count(), vectors, coordinates, residual })
    }
}

/// Solves R y = `right`, for the upper triangle R with these `columns`.
fn back_substitute(columns: &[Vec<f64>], right: &[f64]) -> Vec<f64> {
    let mut solution = right.to_vec();
    for (at, column) in columns.iter().enumerate().rev() {
        let known = solution[at] / column[at];
        solution.iter_mut().zip(column).for_each(|(entry, above)| *entry -= above * known);
        solution[at] = known;
    }
    solution
}

/// Vectors over blocks that are orthonormal once each block is repeated for its states.
struct Orthonormal<'a> {
    weights: &'a [f64],
    vectors: Vec<Vec<f64>>,
}

impl<'a> Orthonormal<'a> {
    fn new(weights: &'a [f64]) -> Self {
        Self { weights, vectors: Vec::new() }
    }

    fn dot(&self, a: &[f64], b: &[f64]) -> f64 {
        self.weights.iter().zip(a).zip(b).map(|((weight, a), b)| weight * a * b).sum()
    }

    fn norm(&self, vector: &[f64]) -> f64 {
        self.dot(vector, vector).sqrt()
    }

    /// Removes from `vector` its part along one of the basis, and returns the size of that part.
    fn project_out(&self, index: usize, vector: &mut [f64]) -> f64 {
        let part = self.dot(&self.vectors[index], vector);
        vector.iter_mut().zip(&self.vectors[index]).for_each(|(entry, own)| *entry -= part * own);
        part
    }

    /// Adds what is new in `vector`, if that is longer than `floor`, and returns its coordinates.
    fn extend(&mut self, mut vector: Vec<f64>, floor: f64) -> Option<Vec<f64>> {
        let mut parts = vec![0.0; self.vectors.len()];
        // The second pass removes what rounding left in the first.
        for _ in 0..2 {
            for (at, part) in parts.iter_mut().enumerate() {
                *part += self.project_out(at, &mut vector);
            }
        }
        let length = self.norm(&vector);
        if length <= floor || length.is_nan() {
            return None;
        }
        vector.iter_mut().for_each(|entry| *entry /= length);
        self.vectors.push(vector);
        parts.push(length);
        Some(parts)
    }
}

/// An orthonormal basis of a Krylov subspace, and the solution of its equation within it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct KrylovBasis {
    state_count: usize,
    vectors: Vec<Vec<f64>>,
    /// The solution within the first vector, the first two, and so on.
    coordinates: Vec<Vec<f64>>,
    residual: f64,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(KrylovBasis {
    state_count: usize,
    vectors: Vec<Vec<f64>>,
    coordinates: Vec<Vec<f64>>,
    residual: f64,
});

#[cfg(feature = "serde")]
impl KrylovBasis {
    fn is_sound(&self) -> bool {
        let mut numbers = self.vectors.iter().chain(&self.coordinates).flatten();
        (1..u32::MAX as usize).contains(&self.state_count)
            && self.vectors.iter().all(|vector| vector.len() == self.state_count)
            && self.coordinates.iter().map(Vec::len).eq(1..=self.vectors.len())
            && numbers.all(|number| number.is_finite())
            && self.residual >= 0.0
    }
}

impl KrylovBasis {
    /// The number of vectors. It is a numerical dimension: rounding can put it above the exact rank.
    pub fn dimension(&self) -> usize {
        self.vectors.len()
    }

    /// The vectors, each with an entry for every state.
    pub fn vectors(&self) -> &[Vec<f64>] {
        &self.vectors
    }

    /// P d̄ of Theorem 10.1, which is d if the basis is whole.
    pub fn solution(&self) -> Vec<f64> {
        self.solution_within(self.dimension())
    }

    /// The combination of at most the first `dimension` vectors that leaves the least residual.
    pub fn solution_within(&self, dimension: usize) -> Vec<f64> {
        let mut solution = vec![0.0; self.state_count];
        let coordinates = self.coordinates.iter().take(dimension).next_back();
        for (vector, part) in self.vectors.iter().zip(coordinates.into_iter().flatten()) {
            solution.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += part * entry);
        }
        solution
    }

    /// ‖c + γTd − d‖ / ‖c‖ for the [`solution`](Self::solution). It is large if the basis stopped early.
    pub fn residual(&self) -> f64 {
        self.residual
    }
}
