//! Features times a factor.

use super::FeatureError;
use crate::learn::LearnError;
use crate::{FeatureBuffer, FeatureVector, Features};

/// Other features, all times one factor. To a linear learner that is a change of its step sizes by
/// the factor's square.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Stored<F>")
)]
pub struct Rescaled<F> {
    features: F,
    factor: f64,
}

/// [`Rescaled`] features as they were decoded.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Stored<F> {
    features: F,
    factor: f64,
}

#[cfg(feature = "serde")]
impl<F> TryFrom<Stored<F>> for Rescaled<F> {
    type Error = FeatureError;

    fn try_from(stored: Stored<F>) -> Result<Self, FeatureError> {
        Self::new(stored.features, stored.factor)
    }
}

impl<F> Rescaled<F> {
    /// The `features` times `factor`.
    ///
    /// # Errors
    /// If the factor is negative or not finite.
    pub fn new(features: F, factor: f64) -> Result<Self, FeatureError> {
        LearnError::check_not_negative("factor", factor)?;
        Ok(Self { features, factor })
    }

    /// The `features`, scaled so that their squared norm has the mean `target` over the `states`.
    ///
    /// # Errors
    /// If the target is negative or not finite, a state is not covered, or the features are all 0.
    pub fn to_mean_square<S>(features: F, states: &[S], target: f64) -> Result<Self, FeatureError>
    where
        F: Features<S>,
    {
        LearnError::check_not_negative("mean square", target)?;
        let mut sum = 0.0;
        let mut buffer = FeatureBuffer::default();
        for (index, state) in states.iter().enumerate() {
            if !features.covers(state) {
                return Err(FeatureError::Uncovered(index));
            }
            features.vector(state, &mut buffer).for_each(|_, value| sum += value * value);
        }
        if !f64::is_normal(sum) {
            return Err(FeatureError::NoScale);
        }
        Self::new(features, (target * states.len() as f64 / sum).sqrt())
    }

    /// What the features are multiplied by.
    pub fn factor(&self) -> f64 {
        self.factor
    }
}

impl<S: ?Sized, F: Features<S>> Features<S> for Rescaled<F> {
    fn dimension(&self) -> usize {
        self.features.dimension()
    }

    fn covers(&self, state: &S) -> bool {
        self.features.covers(state)
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        let FeatureBuffer { values: scaled, inner, .. } = buffer;
        let original = self.features.vector(state, inner.get_or_insert_default());
        let (FeatureVector::Dense(values) | FeatureVector::Sparse { values, .. }) = original;
        scaled.clear();
        scaled.extend(values.iter().map(|value| value * self.factor));
        match original {
            FeatureVector::Dense(_) => FeatureVector::Dense(scaled),
            FeatureVector::Sparse { indices, .. } => {
                FeatureVector::Sparse { indices, values: scaled }
            }
        }
    }
}
