//! Linear models: what follows a feature vector, and what it pays.

use mdp_core::FeatureVector::{self, Dense};

use crate::DynaError;
use crate::matrix::{Square, dot};

/// A matrix F and a vector f, which predict the features Fφ and the reward fᵀφ that follow φ.
///
/// A one-step model leaves the discount out of F. The models of several steps include it, as in the
/// paper.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct LinearModel(Parts);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Parts {
    /// Fᵀ, so that a sparse φ reads whole rows.
    successors: Square,
    rewards: Vec<f64>,
}

impl TryFrom<Parts> for LinearModel {
    type Error = DynaError;

    fn try_from(parts: Parts) -> Result<Self, DynaError> {
        let fits = parts.successors.has_order(parts.rewards.len());
        if fits { Ok(Self(parts)) } else { Err(DynaError::Damaged) }
    }
}

impl LinearModel {
    pub(crate) fn new(successors: Square, rewards: Vec<f64>) -> Self {
        Self(Parts { successors, rewards })
    }

    /// The model with transitions `scale` × F whose Bellman equation `fixed_point` solves
    /// (equation 4). `successors` is Fᵀ.
    pub(crate) fn with_fixed_point(successors: &Square, scale: f64, fixed_point: &[f64]) -> Self {
        let order = fixed_point.len();
        let scaled = Square::from_fn(order, |row, column| scale * successors.row(row)[column]);
        let reward = |at: usize| fixed_point[at] - dot(Dense(fixed_point), scaled.row(at));
        let rewards = (0..order).map(reward).collect();
        Self::new(scaled, rewards)
    }

    #[cfg(feature = "exact")]
    pub(crate) fn transposed(&self) -> &Square {
        &self.0.successors
    }

    /// The columns of F: what follows each unit vector.
    pub fn successors(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        (0..self.0.rewards.len()).map(|feature| self.0.successors.row(feature))
    }

    /// The vector f.
    pub fn rewards(&self) -> &[f64] {
        &self.0.rewards
    }

    /// The features Fφ and the reward fᵀφ.
    ///
    /// # Errors
    /// If the `features` are malformed.
    pub fn predict(&self, features: FeatureVector) -> Result<(Vec<f64>, f64), DynaError> {
        DynaError::check_vector(features, self.0.rewards.len())?;
        let mut next = vec![0.0; self.0.rewards.len()];
        self.0.successors.add_rows_to(&mut next, 1.0, features);
        Ok((next, dot(features, &self.0.rewards)))
    }

    /// f + Fᵀθ, the right side of equation 3.
    ///
    /// # Errors
    /// If the `weights` are malformed.
    pub fn backup(&self, weights: &[f64]) -> Result<Vec<f64>, DynaError> {
        DynaError::check_vector(Dense(weights), self.0.rewards.len())?;
        let backed_up = |(next, reward)| reward + dot(Dense(weights), next);
        Ok(self.successors().zip(self.rewards()).map(backed_up).collect())
    }
}
