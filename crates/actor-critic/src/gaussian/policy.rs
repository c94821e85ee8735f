//! The Gaussian policy: equations 6 to 8, and the end of section 3.

use mdp_core::learn::LearnError;
use mdp_core::math::{exp, normal_pair};
use mdp_core::{FeatureVector, Rng};

/// The standard deviation σ of every component of the action.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Deviation {
    /// The same in every state.
    Fixed(f64),
    /// σ = least + (greatest − least) / (1 + exp(−wᵀρ)), with weights w of its own. The paper has 0 and
    /// 1, but the eligibilities grow without bound as σ nears 0.
    Learned {
        /// What σ stays above.
        least: f64,
        /// What σ stays below.
        greatest: f64,
    },
}

impl Deviation {
    fn check(self) -> Result<(), LearnError> {
        let (least, greatest) = match self {
            Self::Fixed(deviation) => (0.0, deviation),
            Self::Learned { least, greatest } => (least, greatest),
        };
        LearnError::check_not_negative("least deviation", least)?;
        let allowed = "finite, positive and above any least deviation";
        LearnError::check("deviation", allowed, greatest, greatest > least && greatest.is_finite())
    }
}

/// Actions of `A` components, drawn round a mean that is linear in the features ρ of the state.
///
/// Its methods take those features, which must be [`Self::feature_count`] many.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct GaussianPolicy<const A: usize>(Parts);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Parts {
    deviation: Deviation,
    features: usize,
    weights: Vec<f64>,
}

/// The factors κ of an eligibility ψ = κ ⊗ ρ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score<const A: usize> {
    of_mean: [f64; A],
    of_deviation: f64,
}

impl<const A: usize> Score<A> {
    /// One for each block of weights, and a spare if the deviation is fixed.
    #[inline]
    pub(super) fn factors(self) -> impl Iterator<Item = f64> {
        self.of_mean.into_iter().chain([self.of_deviation])
    }
}

impl<const A: usize> GaussianPolicy<A> {
    /// A policy over this number of `features`, with these [`Self::weights`].
    ///
    /// # Errors
    /// If the deviation is out of range, or the weights are not [`Self::weight_count`] finite numbers.
    pub fn new(
        features: usize,
        deviation: Deviation,
        weights: Vec<f64>,
    ) -> Result<Self, LearnError> {
        Parts { deviation, features, weights }.try_into()
    }

    /// How many weights a policy over this number of `features` has.
    pub fn weight_count(features: usize, deviation: Deviation) -> usize {
        features.saturating_mul(A + usize::from(matches!(deviation, Deviation::Learned { .. })))
    }

    /// The number of features.
    pub fn feature_count(&self) -> usize {
        self.0.features
    }

    /// One block of weights for each component of the mean, then one for a learned deviation.
    pub fn weights(&self) -> &[f64] {
        &self.0.weights
    }

    /// The mean action: equation 6.
    ///
    /// # Errors
    /// If the vector has another size than the policy's features.
    #[inline]
    pub fn mean(&self, features: FeatureVector) -> Result<[f64; A], LearnError> {
        Ok(self.mean_at(self.checked(features)?))
    }

    /// The standard deviation of each component.
    ///
    /// # Errors
    /// As [`Self::mean`].
    pub fn deviation(&self, features: FeatureVector) -> Result<f64, LearnError> {
        Ok(self.deviation_and_slope(self.checked(features)?).0)
    }

    /// Draws an action.
    ///
    /// # Errors
    /// As [`Self::mean`].
    pub fn sample(&self, features: FeatureVector, rng: &mut Rng) -> Result<[f64; A], LearnError> {
        Ok(self.sample_with_score(self.checked(features)?, rng).0)
    }

    /// The logarithm of the density of `action`: equation 7.
    ///
    /// # Errors
    /// As [`Self::mean`].
    pub fn log_density(
        &self,
        features: FeatureVector,
        action: [f64; A],
    ) -> Result<f64, LearnError> {
        let deviation = self.deviation(features)?;
        let squares: f64 = self.noise(features, action)?.iter().map(|noise| noise * noise).sum();
        Ok(-0.5 * (squares + A as f64 * libm::log(std::f64::consts::TAU * deviation * deviation)))
    }

    /// The eligibility ψ of `action`, which is the gradient of its log-density in the weights: equation
    /// 8. These are the compatible features of a critic.
    ///
    /// # Errors
    /// As [`Self::mean`].
    pub fn eligibility(
        &self,
        features: FeatureVector,
        action: [f64; A],
    ) -> Result<Vec<f64>, LearnError> {
        let mut eligibility = vec![0.0; self.0.weights.len()];
        let noise = self.noise(features, action)?;
        let (deviation, slope) = self.deviation_and_slope(features);
        let score = score(noise, deviation, slope);
        for (block, factor) in eligibility.chunks_exact_mut(self.0.features).zip(score.factors()) {
            features.add_to(block, factor);
        }
        Ok(eligibility)
    }

    #[inline]
    fn checked<'a>(&self, features: FeatureVector<'a>) -> Result<FeatureVector<'a>, LearnError> {
        let dimension = self.0.features;
        if features.fits(dimension) {
            Ok(features)
        } else {
            Err(LearnError::VectorSize { dimension })
        }
    }

    #[inline]
    fn mean_at(&self, features: FeatureVector) -> [f64; A] {
        std::array::from_fn(|component| features.dot(self.block(component)))
    }

    #[inline]
    pub(super) fn sample_with_score(
        &self,
        features: FeatureVector,
        rng: &mut Rng,
    ) -> ([f64; A], Score<A>) {
        let mut noise = [0.0; A];
        for pair in noise.chunks_mut(2) {
            pair.copy_from_slice(&normal_pair(rng)[..pair.len()]);
        }
        let mean = self.mean_at(features);
        let (deviation, slope) = self.deviation_and_slope(features);
        (std::array::from_fn(|at| mean[at] + deviation * noise[at]), score(noise, deviation, slope))
    }

    pub(super) fn weights_mut(&mut self) -> &mut [f64] {
        &mut self.0.weights
    }

    #[inline]
    fn block(&self, index: usize) -> &[f64] {
        &self.0.weights[index * self.0.features..][..self.0.features]
    }

    /// (u − m) / σ.
    fn noise(&self, features: FeatureVector, action: [f64; A]) -> Result<[f64; A], LearnError> {
        let (mean, deviation) = (self.mean(features)?, self.deviation(features)?);
        Ok(std::array::from_fn(|at| (action[at] - mean[at]) / deviation))
    }

    /// σ, and its derivative in wᵀρ.
    #[inline]
    fn deviation_and_slope(&self, features: FeatureVector) -> (f64, f64) {
        match self.0.deviation {
            Deviation::Fixed(deviation) => (deviation, 0.0),
            Deviation::Learned { least, greatest } => {
                let share = 1.0 / (1.0 + exp(-features.dot(self.block(A))));
                (least + (greatest - least) * share, (greatest - least) * share * (1.0 - share))
            }
        }
    }
}

/// κ is (u − m) / σ² for the mean, and (‖u − m‖² / σ² − A) σ′ / σ for the deviation.
#[inline]
fn score<const A: usize>(noise: [f64; A], deviation: f64, slope: f64) -> Score<A> {
    let squares: f64 = noise.iter().map(|noise| noise * noise).sum();
    Score {
        of_mean: noise.map(|noise| noise / deviation),
        of_deviation: (squares - A as f64) * slope / deviation,
    }
}

impl<const A: usize> TryFrom<Parts> for GaussianPolicy<A> {
    type Error = LearnError;

    fn try_from(parts: Parts) -> Result<Self, LearnError> {
        parts.deviation.check()?;
        let features = parts.features;
        LearnError::check("number of features", "at least 1", features as f64, features > 0)?;
        let expected = Self::weight_count(parts.features, parts.deviation);
        let fits = parts.weights.len() == expected
            && parts.weights.iter().all(|weight| weight.is_finite());
        if fits { Ok(Self(parts)) } else { Err(LearnError::Weights { expected }) }
    }
}
