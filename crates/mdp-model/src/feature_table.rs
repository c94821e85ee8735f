//! Feature vectors, and stored tables of them.

use crate::table::{check_length, check_rows};
use crate::{ShapeError, StateId};

/// A borrowed feature vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FeatureVector<'a> {
    /// Every entry.
    Dense(&'a [f64]),
    /// Only the entries that may differ from 0.
    Sparse {
        /// Their positions, each at most once.
        indices: &'a [u32],
        /// Their values.
        values: &'a [f64],
    },
}

impl FeatureVector<'_> {
    /// Whether it is a vector of so many features, so that weights of that length can be used with it.
    #[inline]
    pub fn fits(self, dimension: usize) -> bool {
        match self {
            Self::Dense(values) => values.len() == dimension,
            Self::Sparse { indices, values } => {
                indices.len() == values.len() && indices.iter().all(|&at| (at as usize) < dimension)
            }
        }
    }

    /// Calls `visit` with the position and value of each stored entry.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => {
                values.iter().enumerate().for_each(|(at, &value)| visit(at, value))
            }
            Self::Sparse { indices, values } => {
                indices.iter().zip(values).for_each(|(&at, &value)| visit(at as usize, value));
            }
        }
    }

    /// The inner product with `weights`, which hold one entry for each feature.
    ///
    /// # Panics
    /// If `weights` is too short. This is the inner loop of every learner, so check once with
    /// [`Self::fits`].
    #[inline]
    pub fn dot(self, weights: &[f64]) -> f64 {
        let mut sum = 0.0;
        self.for_each(|at, value| sum += value * weights[at]);
        sum
    }

    /// Adds `scale` times this vector to `weights`, which hold one entry for each feature.
    ///
    /// # Panics
    /// If `weights` is too short. This is the inner loop of every learner, so check once with
    /// [`Self::fits`].
    #[inline]
    pub fn add_to(self, weights: &mut [f64], scale: f64) {
        self.for_each(|at, value| weights[at] += scale * value);
    }
}

/// Stored features for the states of a finite model: one row of finite numbers for each state.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Rows")
)]
pub struct FeatureTable(Rows);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rows {
    Dense { dimension: usize, values: Vec<f64> },
    Sparse { dimension: usize, row_ends: Vec<usize>, indices: Vec<u32>, values: Vec<f64> },
}

impl FeatureTable {
    /// Takes the states' rows laid end to end.
    ///
    /// # Errors
    /// If the values are missing, are not finite or do not fill whole rows.
    pub fn dense(dimension: usize, values: Vec<f64>) -> Result<Self, ShapeError> {
        Rows::Dense { dimension, values }.try_into()
    }

    /// Takes a column for each feature, with its value in each state.
    ///
    /// # Errors
    /// If there is no entry, the columns differ in length, or a value is not finite.
    pub fn from_columns(columns: &[impl AsRef<[f64]>]) -> Result<Self, ShapeError> {
        let states = columns.first().map_or(0, |column| column.as_ref().len());
        for column in columns {
            check_length(states, column.as_ref().len())?;
        }
        let row = |state: usize| columns.iter().map(move |column| column.as_ref()[state]);
        Self::dense(columns.len(), (0..states).flat_map(row).collect())
    }

    /// Takes, for each state, the positions and values of its entries, in ascending position.
    ///
    /// # Errors
    /// If there is no row, a position is out of order or range, or a value is not finite.
    pub fn sparse(
        dimension: usize,
        rows: impl IntoIterator<Item: IntoIterator<Item = (u32, f64)>>,
    ) -> Result<Self, ShapeError> {
        let mut entries = (Vec::new(), Vec::new());
        let mut row_ends = Vec::new();
        for row in rows {
            entries.extend(row);
            row_ends.push(entries.0.len());
        }
        let (indices, values) = entries;
        Rows::Sparse { dimension, row_ends, indices, values }.try_into()
    }

    /// The number of features.
    #[inline]
    pub fn dimension(&self) -> usize {
        let (Rows::Dense { dimension, .. } | Rows::Sparse { dimension, .. }) = self.0;
        dimension
    }

    /// The number of rows.
    pub fn state_count(&self) -> usize {
        match &self.0 {
            Rows::Dense { dimension, values } => values.len() / dimension,
            Rows::Sparse { row_ends, .. } => row_ends.len(),
        }
    }

    /// Whether the table has a row for `state`.
    #[inline]
    pub fn has_row(&self, state: StateId) -> bool {
        // Learners ask at every step, so this avoids the division in `state_count`.
        match &self.0 {
            Rows::Dense { dimension, values } => {
                state.index().saturating_mul(*dimension) < values.len()
            }
            Rows::Sparse { row_ends, .. } => state.index() < row_ends.len(),
        }
    }

    /// The features of `state`, if the table has a row for it.
    #[inline]
    pub fn get(&self, state: StateId) -> Option<FeatureVector<'_>> {
        if self.has_row(state) { Some(self.row(state)) } else { None }
    }

    /// The features of `state`.
    ///
    /// # Panics
    /// If the table has no row for it. [`Self::get`] does not.
    #[inline]
    pub fn row(&self, state: StateId) -> FeatureVector<'_> {
        let state = state.index();
        match &self.0 {
            Rows::Dense { dimension, values } => {
                FeatureVector::Dense(&values[state * dimension..][..*dimension])
            }
            Rows::Sparse { row_ends, indices, values, .. } => {
                let row =
                    state.checked_sub(1).map_or(0, |before| row_ends[before])..row_ends[state];
                FeatureVector::Sparse { indices: &indices[row.clone()], values: &values[row] }
            }
        }
    }

    /// The same features with one common factor, so that the longest row has norm 1. One step size
    /// then means about the same for any table. A table of zeros stays as it is.
    #[must_use]
    pub fn with_unit_rows(mut self) -> Self {
        // Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
        let (Rows::Dense { values, .. } | Rows::Sparse { values, .. }) = &mut self.0;
        let (_, exponent) =
            libm::frexp(values.iter().fold(0.0, |most, value| value.abs().max(most)));
        values.iter_mut().for_each(|value| *value = libm::ldexp(*value, -exponent));

        let squared_norm = |state| {
            let mut sum = 0.0;
            self.row(StateId(state as u32)).for_each(|_, value| sum += value * value);
            sum
        };
        let longest = (0..self.state_count()).map(squared_norm).fold(0.0, f64::max).sqrt();
        let (Rows::Dense { values, .. } | Rows::Sparse { values, .. }) = &mut self.0;
        if longest > 0.0 {
            values.iter_mut().for_each(|value| *value /= longest);
        }
        self
    }

    /// One feature in every state. Past the last feature, that is all zeros.
    pub fn column(&self, feature: usize) -> Vec<f64> {
        let mut column = vec![0.0; self.state_count()];
        for (state, entry) in (0..).map(StateId).zip(&mut column) {
            self.row(state).for_each(|at, value| {
                if at == feature {
                    *entry = value;
                }
            });
        }
        column
    }
}

impl TryFrom<Rows> for FeatureTable {
    type Error = ShapeError;

    fn try_from(rows: Rows) -> Result<Self, ShapeError> {
        match &rows {
            Rows::Dense { dimension, values } => check_rows(values, *dimension, f64::is_finite)?,
            Rows::Sparse { dimension, row_ends, indices, values } => {
                check_sparse_rows(*dimension, row_ends, indices, values)?;
            }
        }
        Ok(Self(rows))
    }
}

fn check_sparse_rows(
    width: usize,
    row_ends: &[usize],
    indices: &[u32],
    values: &[f64],
) -> Result<(), ShapeError> {
    if width == 0 || row_ends.is_empty() {
        return Err(ShapeError::Empty);
    }
    let mut start = 0;
    for (row, &end) in row_ends.iter().enumerate() {
        let Some((columns, entries)) = indices.get(start..end).zip(values.get(start..end)) else {
            return Err(ShapeError::Length { expected: end, found: values.len() });
        };
        let mut least = 0;
        for (column, &value) in columns.iter().map(|&column| column as usize).zip(entries) {
            if !(least..width).contains(&column) {
                return Err(ShapeError::Column { row, column, width });
            }
            if !value.is_finite() {
                return Err(ShapeError::Entry { row, column, value });
            }
            least = column + 1;
        }
        start = end;
    }
    check_length(start, indices.len())?;
    check_length(start, values.len())
}
