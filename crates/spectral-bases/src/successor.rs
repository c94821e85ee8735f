//! The successor representation of a policy, and its best approximation of low rank.

use mdp_core::solve::AbsorbingChain;
use mdp_core::table::check_length;
use mdp_core::{FeatureTable, Policy, StateId};

use crate::eigen::{Matrix, rounded_table};
use crate::{Eigensolver, Graph, SpectralError};

/// The most numbers in a result, or products in the matrix of the low-rank problem.
const MAX_ENTRIES: usize = 100_000_000;
/// Rounding moves an eigenvalue of AᵀA by about 10⁻¹⁶, so a smaller one would keep under three digits.
const LEAST_EIGENVALUE: f64 = 1e-13;

/// Dayan's (1993) successor representation Ψ = (I − γP)⁻¹ of a policy with transitions P.
///
/// Ψ(s, t) is the expected discounted number of visits to t on a run from s. The start counts as a
/// visit, and a terminal state is visited once.
///
/// ```
/// use mdp_core::Policy;
/// use mdp_domains::maze::{Dynamics, Maze};
/// use spectral_bases::Successor;
///
/// let mdp = "....\n....".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// let successor = Successor::new(&Policy::uniform(&mdp), 0.9)?;
///
/// let visits: f64 = successor.matrix()?.row(mdp_core::StateId(0)).dot(&[1.0; 8]);
/// assert!((visits - 10.0).abs() < 1e-9);
/// assert_eq!(successor.low_rank(3)?.features()?.dimension(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Successor {
    /// γP.
    steps: Graph,
    discount: f64,
}

/// The largest singular values of a successor representation, and their left vectors.
///
/// Where P is symmetric, as for a random walk on a regular graph, they are its eigenvalues
/// 1 / (1 − γ + γλ) and the eigenvectors of the normalized Laplacian's eigenvalues λ.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SuccessorBasis {
    values: Vec<f64>,
    vectors: Vec<Vec<f64>>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(SuccessorBasis {
    values: Vec<f64>,
    vectors: Vec<Vec<f64>>,
});

#[cfg(feature = "serde")]
impl SuccessorBasis {
    fn is_sound(&self) -> bool {
        crate::eigen::are_vectors(&self.vectors, self.values.len())
            && self.values.iter().all(|&value| value > 0.0)
            && self.values.iter().rev().is_sorted()
    }
}

impl Successor {
    /// The representation of `policy` at `discount`.
    ///
    /// # Errors
    /// Unless the discount is at least 0 and below 1.
    pub fn new(policy: &Policy, discount: f64) -> Result<Self, SpectralError> {
        SpectralError::check_discount(discount)?;
        let row_of = |state: usize, row: &mut Vec<_>| {
            let outcomes = policy.outcomes(StateId(state as u32));
            let weights = outcomes.map(|outcome| (outcome.next.0, discount * outcome.probability));
            row.extend(weights.filter(|&(_, weight)| weight > 0.0));
        };
        let steps = Graph::from_rows(policy.mdp().state_count(), row_of, |a, b| a + b);
        Ok(Self { steps, discount })
    }

    /// Successor features ΨΦ: from each state, the expected discounted sum of `features`.
    ///
    /// # Errors
    /// Unless `features` has a row for each state and the result has at most 10⁸ numbers, or if the
    /// equations cannot be solved.
    pub fn features_of(&self, features: &FeatureTable) -> Result<FeatureTable, SpectralError> {
        let states = self.steps.vertex_count();
        check_length(states, features.state_count())?;
        let size = states.saturating_mul(features.dimension());
        SpectralError::check_size("the successor features", size, MAX_ENTRIES)?;
        let mut chain = AbsorbingChain::new();
        let ids = (0..states as u32).map(StateId);
        for state in ids.clone() {
            let mut own = Vec::new();
            features.row(state).for_each(|feature, value| own.push((feature as u32, value)));
            let mut steps = self.steps.edges(state.index()).peekable();
            let leak = if steps.peek().is_some() { 1.0 - self.discount } else { 1.0 };
            chain.push(steps.map(|(next, weight)| (StateId(next as u32), weight)), leak, own);
        }
        let totals = chain.solve()?;
        let rows = ids.map(|state| totals.of(state).iter().copied());
        Ok(FeatureTable::sparse(features.dimension(), rows)?)
    }

    /// Ψ itself, with a row for each state.
    ///
    /// # Errors
    /// Above 10,000 states, or if the equations cannot be solved.
    pub fn matrix(&self) -> Result<FeatureTable, SpectralError> {
        let states = self.steps.vertex_count();
        let indicators = (0..states as u32).map(|state| [(state, 1.0)]);
        self.features_of(&FeatureTable::sparse(states, indicators)?)
    }

    /// The best approximation of Ψ that has this `rank`. Ψ is never formed: with A = I − γP, its left
    /// singular vectors are the eigenvectors of the sparse AᵀA, which [`Eigensolver`] finds and checks.
    ///
    /// # Errors
    /// As [`Eigensolver::solve`], or if a singular value is over 3·10⁶, where rounding would spoil it.
    pub fn low_rank(&self, rank: usize) -> Result<SuccessorBasis, SpectralError> {
        let vertices = self.steps.vertex_count();
        if !(1..=vertices).contains(&rank) {
            return Err(SpectralError::Count { count: rank, vertices });
        }
        SpectralError::check_size("the vectors", rank.saturating_mul(vertices), MAX_ENTRIES)?;
        let pairs = Eigensolver::new(rank).lowest_of(&self.gram()?)?;
        if pairs.iter().any(|(value, _)| *value < LEAST_EIGENVALUE) {
            return Err(SpectralError::NotConverged(
                "the discount is too near 1 for double precision",
            ));
        }
        let (values, vectors) = pairs
            .into_iter()
            .map(|(value, mut vector)| {
                vector.truncate(vertices);
                (1.0 / value.sqrt(), vector)
            })
            .unzip();
        Ok(SuccessorBasis { values, vectors })
    }

    /// AᵀA, and a last row of zeros: the eigensolver expects one null vector, which it leaves out.
    fn gram(&self) -> Result<Matrix, SpectralError> {
        let states = self.steps.vertex_count();
        let row_of = |state, row: &mut Vec<_>| {
            row.push((state as u32, 1.0));
            row.extend(self.steps.edges(state).map(|(next, weight)| (next as u32, -weight)));
        };
        let rows = Graph::from_rows(states, row_of, |a, b| a + b);
        let products = (0..states).map(|state| rows.edges(state).len().pow(2)).sum::<usize>();
        let size = products.min(states.saturating_mul(states));
        SpectralError::check_size("the matrix of two steps", size, MAX_ENTRIES)?;
        let columns = rows.reversed();
        let row_of = |state, row: &mut Vec<_>| {
            row.push((state as u32, 0.0));
            if state == states {
                return;
            }
            for (via, first) in columns.edges(state) {
                row.extend(rows.edges(via).map(|(other, second)| (other as u32, first * second)));
            }
        };
        let null = (0..=states).map(|state| f64::from(state == states)).collect();
        Ok(Matrix::new(Graph::from_rows(states + 1, row_of, |a, b| a + b), Vec::new(), null))
    }
}

impl SuccessorBasis {
    /// The singular values, descending.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// For each singular value, a unit vector with an entry for each state.
    pub fn vectors(&self) -> &[Vec<f64>] {
        &self.vectors
    }

    /// For each state, its row of Ψ in the coordinates of the approximation: its entry in each
    /// vector, times that vector's value. Like [`Spectrum::features`](crate::Spectrum::features),
    /// they are rounded.
    ///
    /// # Errors
    /// If an entry overflows.
    pub fn features(&self) -> Result<FeatureTable, SpectralError> {
        Ok(rounded_table(&self.vectors, |at| self.values[at], 12)?)
    }
}
