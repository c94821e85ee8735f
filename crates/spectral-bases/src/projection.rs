//! How well a basis can approximate a function, by least squares.

use mdp_core::table::check_length;
use mdp_core::{FeatureTable, StateId};

use crate::SpectralError;
use crate::eigen::{add, dot};

/// Orthogonalisation drops a feature of which less than this share is new. Rounding the
/// eigenvectors leaves about 10⁻⁵.
const DEPENDENT: f64 = 1e-4;

/// The span of some features over some states, which all weigh the same.
///
/// ```
/// use mdp_core::{FeatureTable, StateId};
/// use spectral_bases::Projection;
///
/// // A constant and a slope, over two states.
/// let features = FeatureTable::dense(2, vec![1.0, 0.0, 1.0, 1.0])?;
/// let errors = Projection::new(&features, &[StateId(0), StateId(1)])?.errors(&[1.0, 7.0])?;
/// assert!([5.0, 3.0, 0.0].iter().zip(errors).all(|(exact, found)| (exact - found).abs() < 1e-12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Projection {
    states: usize,
    /// What each feature adds to those before it, as a unit vector.
    directions: Vec<Option<Vec<f64>>>,
}

impl Projection {
    /// The span of `features` over `states`. It takes time in proportion to states × features².
    ///
    /// # Errors
    /// If a state has no row.
    pub fn new(features: &FeatureTable, states: &[StateId]) -> Result<Self, SpectralError> {
        let mut columns = vec![vec![0.0; states.len()]; features.dimension()];
        for (at, &state) in states.iter().enumerate() {
            let row = features.get(state).ok_or(SpectralError::UnknownState(state))?;
            row.for_each(|feature, value| columns[feature][at] = value);
        }
        Ok(Self { states: states.len(), directions: gram_schmidt(columns) })
    }

    /// The root mean square error of the best fit to `values` by the first k features, for each k
    /// from 0 to all.
    ///
    /// # Errors
    /// Unless there is one value for each of the states.
    pub fn errors(&self, values: &[f64]) -> Result<Vec<f64>, SpectralError> {
        check_length(self.states, values.len())?;
        let size = |rest: &[f64]| (dot(rest, rest) / self.states.max(1) as f64).sqrt();
        let mut rest = values.to_vec();
        let mut errors = vec![size(&rest)];
        for direction in &self.directions {
            if let Some(direction) = direction {
                remove(&mut rest, direction);
            }
            errors.push(size(&rest));
        }
        Ok(errors)
    }
}

/// For each of the `columns`, the unit vector of its part that is new, unless it depends on those before.
pub(crate) fn gram_schmidt(columns: Vec<Vec<f64>>) -> Vec<Option<Vec<f64>>> {
    let mut basis: Vec<Option<Vec<f64>>> = Vec::new();
    for mut column in columns {
        let before = dot(&column, &column).sqrt();
        // The second pass removes what rounding left in the first.
        for earlier in basis.iter().chain(&basis).flatten() {
            remove(&mut column, earlier);
        }
        let after = dot(&column, &column).sqrt();
        let is_new = after > DEPENDENT * before;
        basis.push(is_new.then(|| column.into_iter().map(|entry| entry / after).collect()));
    }
    basis
}

/// Takes the part along a unit `direction` out of `vector`.
fn remove(vector: &mut [f64], direction: &[f64]) {
    let part = dot(direction, vector);
    add(vector, -part, direction);
}
