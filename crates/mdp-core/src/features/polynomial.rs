//! Monomials.

use super::{FeatureError, MAX_FEATURES, UNCOVERED, is_point};
use crate::{FeatureBuffer, FeatureVector, Features};

/// Every monomial up to a total degree, lowest degree first: 1, x, y, x², xy, y², and so on.
///
/// They grow fast away from 0, so learning with them needs small steps or [`Rescaled`](super::Rescaled).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial {
    coordinates: usize,
    degree: usize,
    /// Each monomial after the 1 is an earlier one times a coordinate.
    factors: Vec<(u32, u32)>,
}

impl Polynomial {
    /// The monomials in this many `coordinates` up to `degree`.
    ///
    /// # Errors
    /// If there is no coordinate, or a huge number of monomials.
    pub fn new(coordinates: usize, degree: usize) -> Result<Self, FeatureError> {
        if coordinates == 0 {
            return Err(FeatureError::NoCoordinates);
        }
        let binomial = (1..=coordinates.min(degree)).try_fold(1_usize, |count, at| {
            let more = count.checked_mul(coordinates.max(degree).checked_add(at)?)? / at;
            (more <= MAX_FEATURES).then_some(more)
        });
        let count = binomial.ok_or(FeatureError::TooMany)?;
        // A monomial is extended only by coordinates from its last on, so that each arises once.
        let mut factors = Vec::<(u32, u32)>::with_capacity(count - 1);
        let mut earlier = 0;
        while factors.len() < count - 1 {
            let last = if earlier == 0 { 0 } else { factors[earlier as usize - 1].1 };
            factors.extend((last..coordinates as u32).map(|coordinate| (earlier, coordinate)));
            earlier += 1;
        }
        Ok(Self { coordinates, degree, factors })
    }
}

impl<S: AsRef<[f64]> + ?Sized> Features<S> for Polynomial {
    fn dimension(&self) -> usize {
        self.factors.len() + 1
    }

    #[inline]
    fn covers(&self, state: &S) -> bool {
        is_point(state.as_ref(), self.coordinates)
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        if !self.covers(state) {
            return UNCOVERED;
        }
        let point = state.as_ref();
        let values = &mut buffer.values;
        values.clear();
        values.resize(self.factors.len() + 1, 1.0);
        for (at, &(earlier, coordinate)) in (1..).zip(&self.factors) {
            values[at] = values[earlier as usize] * point[coordinate as usize];
        }
        FeatureVector::Dense(values)
    }
}

/// It is stored as its coordinates and degree.
#[cfg(feature = "serde")]
impl serde::Serialize for Polynomial {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.coordinates, self.degree).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Polynomial {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (coordinates, degree) = serde::Deserialize::deserialize(deserializer)?;
        Self::new(coordinates, degree).map_err(serde::de::Error::custom)
    }
}
