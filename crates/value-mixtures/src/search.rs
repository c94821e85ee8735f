//! Choosing the number of fragments, which the paper leaves open.

use mdp_core::observe::{Observer, Progress, Silent};
use mdp_core::{Seed, ValueSet};

use crate::cloud::Embedding;
use crate::em::Em;
use crate::priors::Priors;
use crate::start::Start;
use crate::{FitError, Fragments};

/// A search for the number of fragments that the values show most clearly.
///
/// Each state is linked to those whose values are most like its own. A partition of that graph has a
/// description length: the nats that name a state within its fragment, and a price for each link that
/// it cuts. A low price favours many fragments, and a high one few. A fragment that is bounded by
/// bottlenecks, such as doors, neither splits nor joins another over a wide range of prices. The
/// finest partition into such fragments is chosen, so values without a bottleneck or a gap get one.
///
/// ```
/// use mdp_core::{Seed, ValueSet};
/// use value_mixtures::FragmentSearch;
///
/// let tasks = [[0.0, 5.0, 9.0], [8.0, 0.0, 3.0]].map(|levels| levels.repeat(10));
/// let found = FragmentSearch::new(6).fit(&ValueSet::from_tasks(tasks)?, Seed::new(0))?;
/// assert_eq!(found.fragments.count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FragmentSearch<O = Silent> {
    most: usize,
    observer: O,
}

/// The result of a [`FragmentSearch`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ChosenFragments {
    /// The fit with the shortest description.
    pub fragments: Fragments,
    /// For each number of fragments that is the best at some price, ascending, its description in
    /// nats a state. All are at one price, from the middle of the chosen number's range.
    pub lengths: Vec<(usize, f64)>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(ChosenFragments {
    fragments: Fragments,
    lengths: Vec<(usize, f64)>,
});

#[cfg(feature = "serde")]
impl ChosenFragments {
    fn is_sound(&self) -> bool {
        self.lengths.is_sorted_by_key(|&(count, _)| count)
            && self.lengths.iter().any(|&(count, _)| count == self.fragments.count())
    }
}

impl FragmentSearch {
    /// Considers from 1 to `most` fragments. The time hardly depends on `most`.
    pub fn new(most: usize) -> Self {
        Self { most, observer: Silent }
    }
}

impl<O: Observer + Clone> FragmentSearch<O> {
    /// Reports to `observer` between the steps of the survey, and after every round of the fit.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> FragmentSearch<&dyn Observer> {
        let Self { most, .. } = self;
        FragmentSearch { most, observer }
    }

    /// Chooses the number of fragments, and fits them to `values`.
    ///
    /// # Errors
    /// As [`FlatMixture::fit`](crate::FlatMixture::fit).
    pub fn fit(&self, values: &ValueSet, seed: Seed) -> Result<ChosenFragments, FitError> {
        let survey = self.survey(values, seed)?;
        Ok(ChosenFragments { fragments: survey.fit()?, lengths: survey.lengths })
    }

    /// Only chooses the number. The [`Survey`] also tells which others nearly tie with it.
    ///
    /// # Errors
    /// As [`Self::fit`].
    pub fn survey<'a>(&self, values: &'a ValueSet, seed: Seed) -> Result<Survey<'a, O>, FitError> {
        FitError::check_count("fragments", self.most)?;
        let report = |done| Progress::new("Surveying", done, "steps").report(&self.observer);
        let embedding = Embedding::new(values)?;
        report(1)?;
        let start = Start::new(&embedding, &Vec::from_iter(0..values.state_count()), 1, seed);
        report(2)?;
        let mut chosen = start.finest_clear(self.most);
        // Clear fragments that are too many are better joined than ignored.
        if chosen.count() == 1 {
            chosen = start.finest_clear(usize::MAX);
        }
        let count = chosen.count().min(self.most);
        let price = chosen.plateau.price();

        let least = start.description_length(count, price);
        let mut lengths = vec![(count, least)];
        let mut near_ties = Vec::new();
        if chosen.is_borderline() && count == chosen.count() {
            near_ties.push(start.finest_clear(count - 1).count());
        }
        for other in start.candidates.iter().filter(|other| other.count() <= self.most) {
            let length = other.plateau.communities.cost(price);
            if other.count() != count && length > least {
                lengths.push((other.count(), length));
            }
            if other.count() > count && other.is_borderline() {
                near_ties.push(other.count());
            }
        }
        lengths.sort_by_key(|entry| entry.0);
        let has_more = start.finest_clear(usize::MAX).count() > self.most;
        Ok(Survey {
            embedding,
            start,
            count,
            lengths,
            near_ties,
            has_more,
            observer: self.observer.clone(),
        })
    }
}

/// A choice of the number of fragments, ready to be fitted.
#[derive(Debug)]
pub struct Survey<'a, O = Silent> {
    embedding: Embedding<'a>,
    start: Start,
    count: usize,
    lengths: Vec<(usize, f64)>,
    near_ties: Vec<usize>,
    has_more: bool,
    observer: O,
}

impl<O: Observer> Survey<'_, O> {
    /// The chosen number of fragments.
    pub fn count(&self) -> usize {
        self.count
    }

    /// As [`ChosenFragments::lengths`].
    pub fn lengths(&self) -> &[(usize, f64)] {
        &self.lengths
    }

    /// The other numbers that were almost chosen, ascending.
    pub fn near_ties(&self) -> &[usize] {
        &self.near_ties
    }

    /// Whether the values clearly show more fragments than the search was allowed.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// Fits the chosen number of fragments, and reports to the search's observer after every round.
    ///
    /// # Errors
    /// If the values are so large that their squares overflow.
    pub fn fit(&self) -> Result<Fragments, FitError> {
        let priors = Priors::flat(&self.embedding, &self.start.borders(self.count));
        Em::flat(&self.embedding, priors, None).fit(&mut |step| step.report(&self.observer))
    }
}
