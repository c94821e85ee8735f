//! Features with noise.

use mdp_core::learn::LearnError;
use mdp_core::math::normal_pair;
use mdp_core::{FeatureBuffer, FeatureVector, Features, Seed};

use super::FeatureError;

/// Other features, with independent Gaussian noise added to each.
///
/// The noise is a function of the seed and of the bits of the state. So it is new at every step of a
/// run through a continuous space, and asking twice about one state gives one answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Perturbed<F> {
    features: F,
    deviation: f64,
    seed: Seed,
}

impl<F> Perturbed<F> {
    /// The `features` plus noise with this standard `deviation`.
    ///
    /// # Errors
    /// If the deviation is negative or not finite.
    pub fn new(features: F, deviation: f64, seed: Seed) -> Result<Self, FeatureError> {
        LearnError::check_not_negative("deviation", deviation)?;
        Ok(Self { features, deviation, seed: seed.child("perturbed", 0) })
    }
}

impl<S: AsRef<[f64]> + ?Sized, F: Features<S>> Features<S> for Perturbed<F> {
    fn dimension(&self) -> usize {
        self.features.dimension()
    }

    fn covers(&self, state: &S) -> bool {
        self.features.covers(state)
    }

    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        let mix = |hash: u64, coordinate: &f64| {
            let product = (hash ^ coordinate.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            product ^ product >> 32
        };
        let mut rng = self.seed.rng();
        rng.set_stream(state.as_ref().iter().fold(1, mix));

        let FeatureBuffer { values, inner, .. } = buffer;
        let noise = std::iter::repeat_with(|| normal_pair(&mut rng)).flatten();
        values.clear();
        values.extend(noise.take(self.features.dimension()).map(|noise| self.deviation * noise));
        let original = self.features.vector(state, inner.get_or_insert_default());
        if !original.fits(values.len()) {
            // Passed on as it is, for the learner to refuse.
            return original;
        }
        original.add_to(values, 1.0);
        FeatureVector::Dense(values)
    }
}
