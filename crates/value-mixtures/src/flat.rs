//! The flat mixture of section 3.

use mdp_core::observe::{Observer, Silent};
use mdp_core::{Seed, ValueSet};

use crate::ascent::{Ascent, AscentSettings};
use crate::cloud::Embedding;
use crate::data::Data;
use crate::em::{Em, ROUNDS};
use crate::priors::Priors;
use crate::progress::OnIteration;
use crate::start::Start;
use crate::{FitError, Fragments};

/// The settings of Foster and Dayan's flat model, equations 4 to 9.
///
/// Each value is drawn from a mixture of Gaussians. The weights belong to the state and are the same
/// in every task; the means belong to the task. An infinite value, as where a goal cannot be reached,
/// counts as one a little beyond all the finite values of its task.
///
/// There are two ways to fit it:
///
/// - By default, states with like values are linked in a graph, and the fragments start as the
///   regions between its bottlenecks (see [`FragmentSearch`](crate::FragmentSearch)). EM then fits the
///   levels, and the memberships along the borders. Outliers are pulled in, and the units of a task
///   do not matter. Beyond a sample of 4,096 states, the time is in proportion to states × tasks.
/// - Setting [`iterations`](Self::iterations), [`em_steps`](Self::em_steps),
///   [`step_size`](Self::step_size) or [`restarts`](Self::restarts) selects the paper's gradient ascent
///   from random starts, on the values as they are. It takes time in proportion to
///   restarts × iterations × EM steps × fragments × states, of which it samples 2,048. It often misses
///   some of a dozen rooms or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlatMixture<O = Silent> {
    pub(crate) fragments: usize,
    pub(crate) variance: Option<f64>,
    pub(crate) ascent: Option<AscentSettings>,
    observer: O,
}

impl FlatMixture {
    /// A mixture of this many `fragments`, with defaults that suit values of any scale.
    pub fn new(fragments: usize) -> Self {
        Self { fragments, variance: None, ascent: None, observer: Silent }
    }
}

impl<O: Observer> FlatMixture<O> {
    /// Sets the variance ω of every Gaussian. The default is (R/7)², where R is the mean range of
    /// the value functions. The paper's 10 suits only mazes of its own size.
    #[must_use]
    pub fn variance(self, variance: f64) -> Self {
        Self { variance: Some(variance), ..self }
    }

    /// Selects gradient ascent and sets its steps, each on one task drawn at random. The default
    /// is 300.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        let settings = AscentSettings { iterations, ..self.ascent.unwrap_or_default() };
        Self { ascent: Some(settings), ..self }
    }

    /// Selects gradient ascent and sets the EM steps that find a task's levels. The default is the
    /// paper's 10.
    #[must_use]
    pub fn em_steps(self, em_steps: usize) -> Self {
        let settings = AscentSettings { em_steps, ..self.ascent.unwrap_or_default() };
        Self { ascent: Some(settings), ..self }
    }

    /// Selects gradient ascent and sets the step size of equation 9. The default is 1.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        let settings = AscentSettings { step_size, ..self.ascent.unwrap_or_default() };
        Self { ascent: Some(settings), ..self }
    }

    /// Selects gradient ascent and sets the number of independent fits, of which the likeliest is
    /// kept. The default is 10; the paper makes 1.
    #[must_use]
    pub fn restarts(self, restarts: usize) -> Self {
        let settings = AscentSettings { restarts, ..self.ascent.unwrap_or_default() };
        Self { ascent: Some(settings), ..self }
    }

    /// Reports to `observer` after every iteration.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> FlatMixture<&dyn Observer> {
        let Self { fragments, variance, ascent, .. } = self;
        FlatMixture { fragments, variance, ascent, observer }
    }

    /// Fits the mixture to `values`.
    ///
    /// # Errors
    /// On a setting out of range, more fragments than states, or values so large that their
    /// squares overflow.
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<Fragments, FitError> {
        self.fit_reporting(values, seed, &mut |step| step.report(&self.observer))
    }

    /// Fits the mixture, and gives the memberships after each iteration, one restart after another.
    ///
    /// Each entry holds a share for each fragment, state by state. Where gradient ascent works on a
    /// sample of the states, the entries hold only that sample.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn history(&self, values: &ValueSet, seed: Seed) -> Result<Vec<Vec<f64>>, FitError> {
        let mut history = Vec::new();
        self.fit_reporting(values, seed, &mut |step| {
            if let Some(memberships) = step.memberships {
                history.push(memberships());
            }
            step.report(&self.observer)
        })?;
        Ok(history)
    }

    pub(crate) fn fit_reporting(
        &self,
        values: &ValueSet,
        seed: Seed,
        progress: OnIteration,
    ) -> Result<Fragments, FitError> {
        let states = values.state_count();
        self.check(1, states)?;
        if self.ascent.is_some() {
            return self.by_ascent().fit_to(&Data::new(values)?, seed, progress);
        }
        let embedding = Embedding::new(values)?;
        let start = Start::new(&embedding, &Vec::from_iter(0..states), self.fragments, seed);
        let priors = Priors::flat(&embedding, &start.borders(self.fragments));
        Em::flat(&embedding, priors, self.variance).fit(progress)
    }

    /// The paper's search, with its default settings if none was set.
    pub(crate) fn by_ascent(&self) -> Ascent {
        let settings = self.ascent.unwrap_or_default();
        Ascent { fragments: self.fragments, variance: self.variance, settings }
    }

    /// The reports of progress in a fit of this many `states` under this many `parents`.
    pub(crate) fn total_iterations(&self, parents: usize, states: usize) -> usize {
        match self.ascent {
            Some(_) => self.by_ascent().total_iterations(parents, states, false),
            None => ROUNDS,
        }
    }

    pub(crate) fn check(&self, parents: usize, states: usize) -> Result<(), FitError> {
        let ascent = self.ascent.unwrap_or_default();
        FitError::check_count("fragments", self.fragments)?;
        FitError::check_count("iterations", ascent.iterations)?;
        FitError::check_count("EM steps", ascent.em_steps)?;
        if let Some(variance) = self.variance {
            FitError::check_positive("variance", variance)?;
        }
        FitError::check_positive("step size", ascent.step_size)?;
        let fragments = parents.saturating_mul(self.fragments);
        if fragments > states {
            return Err(FitError::TooManyFragments { fragments, states });
        }
        Ok(())
    }
}
