//! The solution f∞ = −A⁻¹b of equation 5, kept up to date in O(n²) a step.

use mdp_core::FeatureVector::{self, Dense};
use mdp_core::learn::LearnError;

use crate::error::MOST_FEATURES;
use crate::matrix::{LARGEST, Square, stored, try_add};
use crate::schedule::Clock;
use crate::td::td_error;
use crate::{DynaError, Schedule, Transition};

/// A step that changes the determinant of A by more than this factor, either way, would leave the
/// inverse with fewer than five good digits.
const LARGEST_CHANGE: f64 = 1e11;

/// How A and b start, and how they weigh the past.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Weighting {
    pub(crate) recency: Schedule,
    pub(crate) regularisation: f64,
}

impl Weighting {
    pub(crate) const PAPER: Self = Self { recency: Schedule::AVERAGE, regularisation: 0.1 };

    pub(crate) fn check(self) -> Result<(), DynaError> {
        self.recency.check("recency weight")?;
        let weight = self.recency.largest();
        LearnError::check("recency weight", "in (0, 1)", weight, weight > 0.0 && weight < 1.0)?;
        let size = self.regularisation;
        let is_allowed = (1e-50..=1e50).contains(&size);
        Ok(LearnError::check("regularisation", "from 1e-50 to 1e50", size, is_allowed)?)
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LeastSquares {
    recency: Schedule,
    inverse: Square,
    solution: Vec<f64>,
    /// Room for d = γφ⁺ − φ, A⁻¹z and dᵀA⁻¹.
    scratch: [Vec<f64>; 3],
}

impl LeastSquares {
    pub(crate) fn new(weighting: Weighting, dimension: usize) -> Result<Self, DynaError> {
        weighting.check()?;
        DynaError::check_dimension(dimension, MOST_FEATURES)?;
        Ok(Self {
            recency: weighting.recency,
            inverse: Square::diagonal(dimension, -1.0 / weighting.regularisation),
            solution: vec![0.0; dimension],
            scratch: std::array::from_fn(|_| vec![0.0; dimension]),
        })
    }

    pub(crate) fn fits(&self, dimension: usize) -> bool {
        self.inverse.has_order(dimension)
            && DynaError::check_vector(Dense(&self.solution), dimension).is_ok()
            && self.scratch.iter().all(|vector| vector.len() == dimension)
    }

    #[inline]
    pub(crate) fn solution(&self) -> &[f64] {
        &self.solution
    }

    pub(crate) fn inverse(&self) -> &Square {
        &self.inverse
    }

    /// Moves A by β towards z dᵀ (equations 6 and 7) and b towards z r, where z is `direction`.
    /// Returns its multiply-adds. On an error, nothing has changed.
    pub(crate) fn update(
        &mut self,
        discount: f64,
        transition: Transition,
        direction: FeatureVector,
        clock: Clock,
    ) -> Result<u64, DynaError> {
        let Self { recency, inverse, solution, scratch: [difference, column, row] } = self;
        let step = clock.step;
        let order = solution.len();
        if let Some(feature) = (0..order).find(|&at| inverse.row(at)[at].abs() > LARGEST) {
            return Err(DynaError::Overflow { step, feature });
        }

        difference.fill(0.0);
        transition.next_or_zero().add_to(difference, discount);
        transition.features.add_to(difference, -1.0);
        inverse.both_products(difference, direction, row, column);

        let weight = recency.at(clock);
        let denominator = 1.0 - weight + weight * direction.dot(row);
        let change = (denominator / (1.0 - weight)).abs();
        if !(1.0 / LARGEST_CHANGE..=LARGEST_CHANGE).contains(&change) {
            return Err(DynaError::Singular { step });
        }

        // The new A and b leave the old solution a residual of βδz. Removing that is the same as
        // forming −A⁻¹b anew, and saves a pass over the matrix.
        let gain = -weight / denominator;
        let error = td_error(solution, discount, transition);
        if !try_add(solution, gain * error, Dense(column)) {
            return Err(LearnError::Diverged { step }.into());
        }
        let growth = 1.0 / (1.0 - weight);
        inverse.blend_outer(growth, gain * growth, column, row);

        let order = order as u64;
        let given = stored(transition.features) + stored(transition.next_or_zero());
        let rows = stored(direction) + given.min(order) + order + 1;
        Ok(order * rows + 2 * given + stored(direction))
    }
}
