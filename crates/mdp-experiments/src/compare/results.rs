//! What a comparison found.

use std::fmt;

use mdp_report::Estimate;

use super::{Learner, OptionUpdate, Oracle};
use crate::{Axis, Curves, Protocol};

/// The result of a [`Comparison`](super::Comparison) or a [`Contest`](super::Contest).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compared {
    /// The learner that a comparison gave every representation to.
    pub learner: Option<Learner>,
    /// How options were learned, if a comparison had any.
    pub option_update: Option<OptionUpdate>,
    /// The discount of every return.
    pub discount: f64,
    /// The independent runs of each contender.
    pub runs: usize,
    /// The settings that each run tried.
    pub trials: usize,
    /// The episodes of each run.
    pub episodes: usize,
    /// The most primitive steps of an episode.
    pub step_limit: u32,
    /// The best return that the step limit allows, and that of acting at random, if they are known.
    pub oracle: Option<Oracle>,
    /// Whether final returns and arrivals are by the exact return of the greedy policy. Unless every
    /// contender knows that, they are by the mean return of the latest tenth of the episodes, at least 10.
    pub is_exact: bool,
    /// Whether any entry clearly ended above acting at random or, where that is not known, above its
    /// own first episode. If none did, every effect is unclear.
    pub has_learned: bool,
    /// One for each entry that ran, in order.
    pub results: Vec<Measured>,
    /// The contenders that could not be built or run.
    pub skipped: Vec<Skipped>,
    /// What a reader should know before trusting the conclusion.
    pub cautions: Vec<String>,
}

/// The part that an entry plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// What all others are measured against, such as a table.
    Baseline,
    /// It is on trial.
    Contender,
    /// It has the form of the contenders of its kind, but knows nothing.
    Control,
}

/// How an entry was made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// The number of features, options or subtasks beside the table.
    pub dimension: usize,
    /// What was known of the model in building them, in words.
    pub knowledge: &'static str,
    /// The time that building them took. Nothing else depends on the machine.
    pub build_seconds: f64,
}

/// How one entry did.
///
/// The intervals of differences pair the runs that share a seed, and are corrected for the number of
/// contenders.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured {
    /// The contender's name.
    pub name: String,
    /// Its part.
    pub role: Role,
    /// How it was made.
    pub origin: Origin,
    /// The return of an episode, over the whole of learning.
    pub mean_return: Estimate,
    /// The return after learning.
    pub final_return: Estimate,
    /// The mean return minus the baseline's. `None` for the baseline itself.
    pub over_table: Option<Estimate>,
    /// The name of the control of its kind with the best mean return. Only a contender has one.
    pub best_control: Option<String>,
    /// The mean return minus that control's. The interval reaches as low as that against any control of
    /// its kind, so it lies above 0 only if they are all beaten.
    pub over_control: Option<Estimate>,
    /// The final return minus the baseline's.
    pub final_over_table: Option<Estimate>,
    /// The mean return in stretches of episodes that grow in proportion.
    pub curves: Curves,
    /// The settings that were tuned.
    pub axes: Vec<Axis>,
    /// Each run by itself.
    pub runs: Vec<MeasuredRun>,
    pub(super) effect: Option<Effect>,
}

/// One reported run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeasuredRun {
    /// What its tuning chose, for each of the [`Measured::axes`].
    pub settings: Vec<f64>,
    /// The return of an episode, over the whole run.
    pub mean_return: f64,
    /// The return after learning.
    pub final_return: f64,
    /// The primitive steps of all its episodes.
    pub steps: u64,
    /// The first checkpoint at which it was [near the optimum](Oracle::target).
    pub arrival: Option<Arrival>,
    /// If so, it counts as acting at random throughout.
    pub has_diverged: bool,
}

/// What it took to come near the optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The episodes.
    pub episodes: usize,
    /// Their primitive steps.
    pub steps: u64,
}

/// A contender that has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its name.
    pub name: String,
    /// What went wrong.
    pub cause: String,
}

/// What the intervals say of a mean return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It is above the baseline's, and above that of every control of its kind. No control has this.
    Helped,
    /// It is below the baseline's.
    Hurt,
    /// Neither is shown, or nothing learned.
    Unclear,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Helped => "helped",
            Self::Hurt => "hurt",
            Self::Unclear => "unclear",
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Baseline => "baseline",
            Self::Contender => "contender",
            Self::Control => "control",
        })
    }
}

pub(super) fn is_above_zero(difference: Estimate) -> bool {
    difference.bounds()[0] > 0.0
}

pub(super) fn is_below_zero(difference: Estimate) -> bool {
    difference.bounds()[1] < 0.0
}

impl Measured {
    /// The verdict. `None` for the baseline.
    pub fn effect(&self) -> Option<Effect> {
        self.effect
    }

    /// Whether its final return is clearly below the baseline's.
    pub fn ends_worse(&self) -> bool {
        self.final_over_table.is_some_and(is_below_zero)
    }

    /// The number of runs that diverged.
    pub fn diverged_runs(&self) -> usize {
        self.runs.iter().filter(|run| run.has_diverged).count()
    }

    /// The number of runs that came near the optimum.
    pub fn arrived_runs(&self) -> usize {
        self.runs.iter().filter(|run| run.arrival.is_some()).count()
    }

    /// Their share of all runs.
    pub fn arrived_share(&self) -> f64 {
        self.arrived_runs() as f64 / self.runs.len() as f64
    }

    /// The episodes, and the steps, by which half of the runs had come near the optimum, if they did.
    pub fn median_arrival(&self) -> Option<Arrival> {
        let arrivals = self.runs.iter().filter_map(|run| run.arrival);
        let (mut episodes, mut steps): (Vec<_>, Vec<_>) =
            arrivals.map(|arrival| (arrival.episodes, arrival.steps)).unzip();
        episodes.sort_unstable();
        steps.sort_unstable();
        let middle = self.runs.len().saturating_sub(1) / 2;
        Some(Arrival { episodes: *episodes.get(middle)?, steps: steps[middle] })
    }
}

impl Compared {
    /// The setting of a contest, before any result.
    pub(super) fn of<E>(
        protocol: &Protocol<E>,
        oracle: Option<Oracle>,
        skipped: Vec<Skipped>,
    ) -> Self {
        Self {
            learner: None,
            option_update: None,
            discount: protocol.discount,
            runs: protocol.runs,
            trials: protocol.candidates,
            episodes: protocol.episodes,
            step_limit: protocol.step_limit,
            oracle,
            is_exact: false,
            has_learned: false,
            results: Vec::new(),
            skipped,
            cautions: Vec::new(),
        }
    }

    /// The best return that the step limit allows, if it is known.
    pub fn optimal_return(&self) -> Option<f64> {
        self.oracle.map(|oracle| oracle.optimal_return)
    }

    /// The first result with this `name`.
    pub fn result(&self, name: &str) -> Option<&Measured> {
        self.results.iter().find(|result| result.name == name)
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &Measured> + Clone {
        self.results.iter().filter(move |result| result.role == role)
    }
}
