//! The two-level mixture of section 4.

use std::borrow::Cow;

use mdp_core::observe::{Observer, Silent};
use mdp_core::table::check_length;
use mdp_core::{Seed, ValueSet};

use crate::cloud::Embedding;
use crate::data::Data;
use crate::em::Em;
use crate::priors::Priors;
use crate::progress::{Iteration, OnIteration};
use crate::{FitError, FlatMixture, Fragments};

/// The paper's ω′ / ω.
pub(crate) const CHILD_VARIANCE_SHARE: f64 = 0.7;

/// The settings of Foster and Dayan's hierarchical model, equations 17 to 20.
///
/// The top level is a flat mixture. It is then frozen, and the children of its fragments are fitted
/// to what it leaves unexplained. [`DeepMixture`](crate::DeepMixture) goes on to any depth.
///
/// ```
/// use mdp_core::{Seed, ValueSet};
/// use value_mixtures::{FlatMixture, HierarchicalMixture};
///
/// let values = ValueSet::from_tasks([[0.0, 0.0, 9.0, 9.0, 100.0, 100.0, 109.0, 109.0]])?;
/// let mixture = HierarchicalMixture::new(FlatMixture::new(2), 2).child_variance(2.0);
/// let fit = mixture.fit(&values, Seed::new(0))?;
/// assert_eq!(fit.top.partition().sizes(), [4, 4]);
/// assert_eq!(fit.children.partition().sizes(), [2, 2, 2, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HierarchicalMixture<O = Silent> {
    top: FlatMixture,
    children: usize,
    child_variance: Option<f64>,
    observer: O,
}

/// Both levels of a hierarchical fit.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct HierarchicalFragments {
    /// The upper level.
    pub top: Fragments,
    /// The lower level, with the children of each top fragment side by side. Its memberships are the
    /// products πᵢ πⱼ|ᵢ, and its levels and likelihood are of the residuals.
    pub children: Fragments,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(HierarchicalFragments { top: Fragments, children: Fragments });

#[cfg(feature = "serde")]
impl HierarchicalFragments {
    fn is_sound(&self) -> bool {
        let Self { top, children } = self;
        top.features().state_count() == children.features().state_count()
            && top.levels().len() == children.levels().len()
            && children.count().is_multiple_of(top.count())
    }
}

impl HierarchicalMixture {
    /// Gives each fragment of `top` this many `children`. Both levels use its other settings.
    pub fn new(top: FlatMixture, children: usize) -> Self {
        Self { top, children, child_variance: None, observer: Silent }
    }
}

impl<O: Observer> HierarchicalMixture<O> {
    /// Sets the variance ω′ of the lower level. The default is 0.7 ω, as in the paper.
    #[must_use]
    pub fn child_variance(self, variance: f64) -> Self {
        Self { child_variance: Some(variance), ..self }
    }

    /// Reports to `observer` after every iteration of either level.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> HierarchicalMixture<&dyn Observer> {
        let Self { top, children, child_variance, .. } = self;
        HierarchicalMixture { top, children, child_variance, observer }
    }

    /// Fits both levels to `values`. The top level is what [`FlatMixture::fit`] gives for `seed`.
    ///
    /// # Errors
    /// As [`FlatMixture::fit`], for either level.
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<HierarchicalFragments, FitError> {
        let states = values.state_count();
        let first = self.top.total_iterations(1, states);
        let parents = self.top.fragments;
        let second = self.lower(parents, states)?.total_iterations(parents, states);
        let total = first.saturating_add(second);
        let top = self.top.fit_reporting(values, seed, &mut |step| {
            Iteration { total, ..step }.report(&self.observer)
        })?;
        let children = self.split_reporting(&top, &[], values, seed, &mut |step| {
            Iteration { done: first + step.done, total, ..step }.report(&self.observer)
        })?;
        Ok(HierarchicalFragments { top, children })
    }

    /// Fits only the lower level, under a `top` that was fitted to the same `values` before.
    ///
    /// # Errors
    /// As [`Self::fit`], or if `top` has other numbers of states or tasks.
    pub fn split(
        &self,
        top: &Fragments,
        values: &ValueSet,
        seed: Seed,
    ) -> Result<Fragments, FitError> {
        self.split_reporting(top, &[], values, seed, &mut |step| step.report(&self.observer))
    }

    /// Fits children of `top` to what it and the levels that are `higher` still leave unexplained.
    pub(crate) fn split_reporting(
        &self,
        top: &Fragments,
        higher: &[Fragments],
        values: &ValueSet,
        seed: Seed,
        progress: OnIteration,
    ) -> Result<Fragments, FitError> {
        let mut lower = self.lower(top.count(), values.state_count())?;
        let variance = *lower.variance.get_or_insert(CHILD_VARIANCE_SHARE * top.variance());
        check_length(top.features().state_count(), values.state_count())?;
        check_length(top.levels().len(), values.task_count())?;
        let seed = seed.child("children", higher.len());
        if lower.ascent.is_none() {
            let embedding = Embedding::new(values)?;
            let priors = Priors::under(top, &embedding, self.children, seed);
            return Em::under(top, higher, &embedding, priors, variance).fit(progress);
        }
        let data = Data::new(values)?;
        let mut residuals = Vec::from_iter(data.values.tasks().flatten().copied());
        for level in higher.iter().chain([top]) {
            for (residual, mean) in residuals.iter_mut().zip(level.mean_values()?.tasks().flatten())
            {
                *residual -= mean;
            }
        }
        let residuals = Cow::Owned(ValueSet::new(values.state_count(), residuals)?);
        let parents = (0..top.count()).map(|parent| top.membership(parent)).collect();
        lower.by_ascent().fit_to(&Data { values: residuals, parents, ..data }, seed, progress)
    }

    /// The checked settings of the lower level, under this many `parents`.
    pub(crate) fn lower(&self, parents: usize, states: usize) -> Result<FlatMixture, FitError> {
        FitError::check_count("children", self.children)?;
        let mut lower = self.top;
        lower.fragments = self.children;
        lower.variance = self.child_variance;
        lower.check(parents, states)?;
        Ok(lower)
    }
}
