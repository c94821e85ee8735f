//! The result of a fit.

use mdp_core::{FeatureTable, Partition, StateId, ValueSet};

use crate::FitError;

/// Fitted fragments: which states belong to each, and its value in each training task.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Fragments {
    pub(crate) memberships: FeatureTable,
    /// Task by task, one level for each fragment.
    pub(crate) levels: Vec<f64>,
    pub(crate) variance: f64,
    pub(crate) log_likelihood: f64,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Fragments {
    memberships: FeatureTable,
    levels: Vec<f64>,
    variance: f64,
    log_likelihood: f64,
});

#[cfg(feature = "serde")]
impl Fragments {
    fn is_sound(&self) -> bool {
        /// A share can pass 1 by rounding.
        const LARGEST_SHARE: f64 = 1.0 + 1e-9;
        let is_shares = |state| match self.memberships.row(state) {
            mdp_core::FeatureVector::Dense(shares) => {
                shares.iter().all(|share| (0.0..=LARGEST_SHARE).contains(share))
            }
            mdp_core::FeatureVector::Sparse { .. } => false,
        };
        self.states().all(is_shares)
            && mdp_core::table::check_rows(&self.levels, self.count(), f64::is_finite).is_ok()
            && (0.0..f64::INFINITY).contains(&self.variance)
            && self.log_likelihood.is_finite()
    }
}

impl Fragments {
    /// The number of fragments.
    pub fn count(&self) -> usize {
        self.memberships.dimension()
    }

    /// The memberships πᵢ(x) as features: a row for each state, which sums to 1.
    pub fn features(&self) -> &FeatureTable {
        &self.memberships
    }

    /// How much each state belongs to `fragment`.
    pub fn membership(&self, fragment: usize) -> Vec<f64> {
        self.memberships.column(fragment)
    }

    /// The most probable fragment of each state; the first, if several tie.
    pub fn labels(&self) -> Vec<usize> {
        let label = |state| {
            let (mut best, mut largest) = (0, f64::NEG_INFINITY);
            self.memberships.row(state).for_each(|fragment, share| {
                if share > largest {
                    (best, largest) = (fragment, share);
                }
            });
            best
        };
        self.states().map(label).collect()
    }

    /// The states, grouped by their most probable fragment.
    pub fn partition(&self) -> Partition {
        Partition::from_labels(self.labels())
    }

    /// For each training task, the value eᵢᵍ of each fragment.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.levels.chunks_exact(self.count())
    }

    /// The model's mean of every training task's values, Σᵢ πᵢ(x) eᵢᵍ: equation 6.
    ///
    /// # Errors
    /// If the levels are so large that a mean is not a number.
    pub fn mean_values(&self) -> Result<ValueSet, FitError> {
        let means =
            |levels| self.states().map(move |state| self.memberships.row(state).dot(levels));
        Ok(ValueSet::new(self.memberships.state_count(), self.levels().flat_map(means).collect())?)
    }

    /// The variance ω that the fit used. In a default fit, a task whose range is over four times or
    /// under a quarter of the median range has a variance of its own, scaled to that range.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// The mean over training tasks and states of ln P\[V(x)\]: equation 4.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    fn states(&self) -> impl Iterator<Item = StateId> {
        (0..).map(StateId).take(self.memberships.state_count())
    }
}
