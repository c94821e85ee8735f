//! Section 4's hierarchy, continued to any depth.

use mdp_core::observe::{Observer, Silent};
use mdp_core::{Seed, ValueSet};

use crate::hierarchical::CHILD_VARIANCE_SHARE;
use crate::progress::Iteration;
use crate::{FitError, FlatMixture, Fragments, HierarchicalMixture};

/// The settings of a hierarchy of mixtures with any number of levels.
///
/// Each level applies equations 17 to 20 once more: its parents are the fragments of the level above,
/// and it is fitted to what all the levels above leave unexplained. With one level of children it is
/// a [`HierarchicalMixture`].
///
/// A default fit cannot part states whose values all lie within 1% of their whole range, or within 5%
/// with a single task. Where a level is finer than that, some of its fragments stay empty.
///
/// ```
/// use mdp_core::{Seed, ValueSet};
/// use value_mixtures::{DeepMixture, FlatMixture};
///
/// let value = |state: u32| f64::from(state / 8 * 100 + state / 4 % 2 * 40 + state / 2 % 2 * 15);
/// let values = ValueSet::new(16, (0..16).map(value).collect())?;
/// let levels = DeepMixture::new(FlatMixture::new(2), [2, 2]).variance_share(0.1).fit(&values, Seed::new(0))?;
/// assert_eq!(levels[2].partition().sizes(), [2; 8]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DeepMixture<O = Silent> {
    top: FlatMixture,
    children: Vec<usize>,
    variance_share: f64,
    observer: O,
}

impl DeepMixture {
    /// Gives each fragment of `top` the first number of `children`, each of those the second, and so
    /// on. All levels use the other settings of `top`.
    pub fn new(top: FlatMixture, children: impl IntoIterator<Item = usize>) -> Self {
        let children = children.into_iter().collect();
        Self { top, children, variance_share: CHILD_VARIANCE_SHARE, observer: Silent }
    }
}

impl<O: Observer> DeepMixture<O> {
    /// Sets the variance of each level as a share of that above it. The default is the paper's 0.7.
    #[must_use]
    pub fn variance_share(self, variance_share: f64) -> Self {
        Self { variance_share, ..self }
    }

    /// Reports to `observer` after every iteration of any level.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> DeepMixture<&dyn Observer> {
        let Self { top, children, variance_share, .. } = self;
        DeepMixture { top, children, variance_share, observer }
    }

    /// Fits every level to `values`, and gives them from the top down. Siblings lie side by side,
    /// and their memberships sum to their parent's. The top is what [`FlatMixture::fit`] gives for `seed`.
    ///
    /// # Errors
    /// As [`FlatMixture::fit`], for any level.
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<Vec<Fragments>, FitError> {
        let states = values.state_count();
        let first = self.top.total_iterations(1, states);
        let total = first.saturating_add(self.iterations_below(self.top.fragments, states)?);
        let top = self.top.fit_reporting(values, seed, &mut |step| {
            Iteration { total, ..step }.report(&self.observer)
        })?;
        self.descend(top, values, seed, first)
    }

    /// As [`Self::fit`], under a `top` that was fitted to the same `values` before.
    ///
    /// # Errors
    /// As [`Self::fit`], or if `top` has other numbers of states or tasks.
    pub fn fit_under(
        &self,
        top: Fragments,
        values: &ValueSet,
        seed: Seed,
    ) -> Result<Vec<Fragments>, FitError> {
        self.descend(top, values, seed, 0)
    }

    /// Adds the lower levels to `top`, and counts iterations on from `done`.
    fn descend(
        &self,
        top: Fragments,
        values: &ValueSet,
        seed: Seed,
        mut done: usize,
    ) -> Result<Vec<Fragments>, FitError> {
        let total = done.saturating_add(self.iterations_below(top.count(), values.state_count())?);
        let mut levels = vec![top];
        for (depth, &children) in self.children.iter().enumerate() {
            let lowest = &levels[depth];
            let mixture = HierarchicalMixture::new(self.top, children)
                .child_variance(self.variance_share * lowest.variance());
            let before = done;
            let higher = &levels[..depth];
            let level = mixture.split_reporting(lowest, higher, values, seed, &mut |step| {
                done = before + step.done;
                Iteration { done, total, ..step }.report(&self.observer)
            })?;
            levels.push(level);
        }
        Ok(levels)
    }

    /// Checks the levels below this many `parents`, and counts their reports of progress.
    fn iterations_below(&self, mut parents: usize, states: usize) -> Result<usize, FitError> {
        FitError::check_positive("share of the variance", self.variance_share)?;
        let mut total: usize = 0;
        for &children in &self.children {
            let level = HierarchicalMixture::new(self.top, children).lower(parents, states)?;
            total = total.saturating_add(level.total_iterations(parents, states));
            parents *= children;
        }
        Ok(total)
    }
}
