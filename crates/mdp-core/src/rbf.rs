//! Gaussian radial basis functions.

use crate::features::is_point;
use crate::math::exp;
use crate::table::check_rows;
use crate::{FeatureBuffer, FeatureVector, Features, ShapeError};

/// The most centres that [`Rbf::grid`] lays out.
const MAX_CENTRES: usize = 10_000_000;

/// Why centres and widths do not form radial basis functions.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum RbfError {
    #[error("a width must be finite and positive, not {0}")]
    Width(f64),
    #[error("the constant feature must be finite, not {0}")]
    Constant(f64),
    #[error("a grid holds at most {MAX_CENTRES} centres")]
    TooMany,
    #[error("the centres need one finite coordinate for each width: {0}")]
    Centres(#[from] ShapeError),
}

/// The features exp(−½ Σᵢ ((xᵢ − cᵢ) / σᵢ)²) of a point x, one for each centre c.
///
/// A state is anything that lends its coordinates, such as `[f64; 2]`. One with another number of
/// coordinates than the centres, or one that is not finite, is not covered, and its features are NaN.
///
/// ```
/// use mdp_core::{FeatureBuffer, FeatureVector, Features, Rbf};
///
/// let rbf = Rbf::grid(&[(0.0, 1.0, 2)], &[0.01])?.with_constant(0.1)?;
/// let mut buffer = FeatureBuffer::default();
/// assert_eq!(rbf.vector(&[1.0], &mut buffer), FeatureVector::Dense(&[0.0, 1.0, 0.1]));
/// # Ok::<(), mdp_core::RbfError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rbf {
    /// For each axis, that coordinate of every centre.
    centres: Vec<Vec<f64>>,
    widths: Vec<f64>,
    constant: Option<f64>,
}

impl Rbf {
    /// Takes the `centres` laid end to end, and the width σ along each axis.
    ///
    /// # Errors
    /// If there is no centre or axis, a number is not finite, or a width is not positive.
    pub fn new(centres: &[f64], widths: &[f64]) -> Result<Self, RbfError> {
        if let Some(&width) = widths.iter().find(|width| !(width.is_normal() && **width > 0.0)) {
            return Err(RbfError::Width(width));
        }
        check_rows(centres, widths.len(), f64::is_finite)?;
        let along = |axis| centres.iter().skip(axis).step_by(widths.len()).copied().collect();
        let centres = (0..widths.len()).map(along).collect();
        Ok(Self { centres, widths: widths.to_vec(), constant: None })
    }

    /// Centres on an even grid, with the last axis changing fastest. Each axis is (first, last,
    /// count); a single centre lies in the middle.
    ///
    /// # Errors
    /// As [`Self::new`], or if the grid is huge.
    pub fn grid(axes: &[(f64, f64, usize)], widths: &[f64]) -> Result<Self, RbfError> {
        crate::table::check_length(widths.len(), axes.len())?;
        let count = axes.iter().try_fold(1_usize, |count, axis| count.checked_mul(axis.2));
        let count = count.filter(|&count| count <= MAX_CENTRES).ok_or(RbfError::TooMany)?;
        let mut centres = vec![0.0; count * axes.len()];
        for (mut rest, centre) in centres.chunks_mut(axes.len().max(1)).enumerate() {
            for (coordinate, &(first, last, count)) in centre.iter_mut().zip(axes).rev() {
                let share =
                    if count == 1 { 0.5 } else { (rest % count) as f64 / (count - 1) as f64 };
                *coordinate = first + share * (last - first);
                rest /= count;
            }
        }
        Self::new(&centres, widths)
    }

    /// Adds a last feature that has this `value` everywhere.
    ///
    /// # Errors
    /// If it is not finite.
    pub fn with_constant(self, value: f64) -> Result<Self, RbfError> {
        if !value.is_finite() {
            return Err(RbfError::Constant(value));
        }
        Ok(Self { constant: Some(value), ..self })
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        self.centres[0].len() + usize::from(self.constant.is_some())
    }
}

impl<S: AsRef<[f64]> + ?Sized> Features<S> for Rbf {
    fn dimension(&self) -> usize {
        self.dimension()
    }

    fn covers(&self, state: &S) -> bool {
        is_point(state.as_ref(), self.widths.len())
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        let point = state.as_ref();
        let values = &mut buffer.values;
        let start = if self.covers(state) { 0.0 } else { f64::NAN };
        values.clear();
        values.resize(self.centres[0].len(), start);
        for ((coordinate, centres), width) in point.iter().zip(&self.centres).zip(&self.widths) {
            let scale = 1.0 / width;
            for (sum, centre) in values.iter_mut().zip(centres) {
                let distance = (coordinate - centre) * scale;
                *sum += distance * distance;
            }
        }
        values.iter_mut().for_each(|value| *value = exp(-0.5 * *value));
        values.extend(self.constant);
        FeatureVector::Dense(values)
    }
}
