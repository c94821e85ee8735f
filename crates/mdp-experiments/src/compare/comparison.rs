//! Representations, options and a hierarchy on a finite model, in a contest with the table.

use std::borrow::Cow;

use mdp_core::hierarchy::Hierarchy;
use mdp_core::{FiniteMdp, Seed};

use super::features::FeatureBuilder;
use super::learner::WithFeatures;
use super::own_learner::{OnTask, OwnLearner, check_names};
use super::task::Task;
use super::temporal::Temporal;
use super::{
    CompareError, Compared, Contest, Entry, FeatureSet, Learner, NamedOptions, OptionUpdate,
    Representation, Role, Skipped, pilot,
};
use crate::Runner;

const MAX_STATES: usize = 1_000_000;
const MAX_RUNS: usize = 10_000;
const MAX_EPISODES: usize = 100_000_000;
const MAX_DIMENSION: usize = 256;
/// The kind of every entry that has features.
const FEATURES: &str = "features";

/// The settings of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    features: Vec<FeatureSet>,
    temporal: Temporal,
    learner: Learner,
    discount: f64,
    runs: usize,
    episodes: Option<usize>,
    step_limit: Option<u32>,
    dimension: Option<usize>,
    transitions: Option<FiniteMdp>,
}

impl Comparison {
    /// The most that [`Self::dimension`] is by default.
    pub const LARGEST_DEFAULT_DIMENSION: usize = 16;

    /// Compares these `representations` with the table, which comes first, and with the controls, which
    /// come last, unless they are among them. One that is listed again runs on seeds of its own, which
    /// shows what chance alone does.
    pub fn new(representations: impl IntoIterator<Item = Representation>) -> Self {
        Self {
            features: representations.into_iter().map(FeatureSet::Built).collect(),
            temporal: Temporal::default(),
            learner: Learner::QLearning,
            discount: 1.0,
            runs: 10,
            episodes: None,
            step_limit: None,
            dimension: None,
            transitions: None,
        }
    }

    /// Adds a representation, or [features of your own](FeatureSet::own).
    #[must_use]
    pub fn with(mut self, features: impl Into<FeatureSet>) -> Self {
        self.features.push(features.into());
        self
    }

    /// Adds the row `options:NAME`, which has these options beside the model's actions. Options to
    /// random subgoals then run as a control. The controls of features run only if there are features.
    #[must_use]
    pub fn with_options(mut self, options: NamedOptions) -> Self {
        self.temporal.options.push(options);
        self
    }

    /// Sets how options are learned. The default is by intra-option updates.
    #[must_use]
    pub fn option_update(mut self, update: OptionUpdate) -> Self {
        self.temporal.update = update;
        self
    }

    /// Adds the rows `maxq` and `maxq+laplacian`, which learn this `hierarchy` with tables, and with
    /// tables plus recursive Laplacian bases. Their control is that of [`Self::with_options`]. A
    /// primitive without an abstraction tells apart the states that any of its callers does.
    #[must_use]
    pub fn hierarchy(mut self, hierarchy: &Hierarchy) -> Self {
        self.temporal.hierarchy = Some(hierarchy.clone());
        self
    }

    /// Sets the learner. The default is Q-learning.
    #[must_use]
    pub fn learner(self, learner: Learner) -> Self {
        Self { learner, ..self }
    }

    /// Sets the discount of learning and of every return. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the independent runs of each representation, from 2 to 10,000. The default is 10.
    #[must_use]
    pub fn runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// Sets the episodes of a run. By default, a pilot doubles them from 50 until half of the tuned
    /// table's runs come near the optimum, and once more; or until runs grow too long.
    #[must_use]
    pub fn episodes(self, episodes: usize) -> Self {
        Self { episodes: Some(episodes), ..self }
    }

    /// Sets the most steps of an episode. The default is four times what the optimal policy needs
    /// to earn its return, at least 200, and enough that waiting for the limit does not pay; unless the
    /// discount leaves nothing to earn by then.
    #[must_use]
    pub fn step_limit(self, step_limit: u32) -> Self {
        Self { step_limit: Some(step_limit), ..self }
    }

    /// Sets the number of fragments, eigenvectors, successor features and random features, and of
    /// each task's own eigenvectors, up to 256.
    /// The default is the square root of the number of reachable states, at most 16.
    #[must_use]
    pub fn dimension(self, dimension: usize) -> Self {
        Self { dimension: Some(dimension), ..self }
    }

    /// Builds fragments, Laplacian bases, successor features and random options from this model over the same
    /// states, such as a maze without its goal. Otherwise they can see where episodes end.
    #[must_use]
    pub fn goal_free(self, transitions: FiniteMdp) -> Self {
        Self { transitions: Some(transitions), ..self }
    }

    /// Builds, tunes and measures every representation on the states of `mdp` that a run can reach.
    /// Where it has no start, episodes start anywhere that is not terminal. A representation that cannot
    /// be built is [skipped](Compared::skipped).
    ///
    /// # Errors
    /// On a setting out of range, or an optimum that is not finite.
    pub fn run(
        &self,
        mdp: &FiniteMdp,
        seed: Seed,
        runner: Runner,
    ) -> Result<Compared, CompareError> {
        self.run_with(&[], mdp, seed, runner)
    }

    /// As [`Self::run`], with a row for each of the caller's `own` learners. They have no control.
    ///
    /// # Errors
    /// Likewise, or if a learner has the name of another row.
    pub fn run_with(
        &self,
        own: &[&dyn OwnLearner],
        mdp: &FiniteMdp,
        seed: Seed,
        runner: Runner,
    ) -> Result<Compared, CompareError> {
        self.check(mdp.state_count())?;
        let task = &Task::new(mdp, self.discount, self.step_limit)?;
        let states = task.mdp.state_count();
        let dimension =
            self.dimension.unwrap_or(states.isqrt().min(Self::LARGEST_DEFAULT_DIMENSION));
        let goal_free = self.transitions.as_ref().map(|it| task.reachable.restrict(it));
        let builder = FeatureBuilder {
            task,
            goal_free: goal_free.transpose()?,
            dimension: dimension.min(states),
            seed: seed.child("features", 0),
        };
        let sets = self.feature_sets(!own.is_empty());
        let stage = "Building the representations";
        let made = runner.run_until_stopped(stage, seed, sets.len(), |index, _| {
            Ok::<_, CompareError>(builder.build(&sets[index].1).map_err(|it| it.to_string()))
        })?;
        let (mut built, mut skipped) = (Vec::new(), Vec::new());
        for ((role, features), made) in sets.iter().zip(made) {
            let name = features.name().to_owned();
            match made {
                Ok(made) => built.push((*role, made)),
                Err(cause) if *role == Role::Contender => skipped.push(Skipped { name, cause }),
                Err(cause) => return Err(CompareError::Yardstick { name, cause }),
            }
        }

        let temporal = self.temporal.contenders(mdp, &builder, &mut skipped)?;
        let on_task = Vec::from_iter(own.iter().map(|&learner| OnTask { learner, task }));

        let episodes = match self.episodes {
            Some(episodes) => episodes,
            None => pilot::episodes(task, self.learner, seed.child("pilot", 0), runner)?,
        };
        let protocol = task.protocol(episodes, self.runs);
        let learners = built.iter().map(|(_, built)| WithFeatures::new(task, self.learner, built));
        let learners = Vec::from_iter(learners);
        let entries = built.iter().zip(&learners).map(|((role, built), learner)| {
            Entry::new(*role, learner).kind(FEATURES).origin(built.origin)
        });
        let mut entries = Vec::from_iter(entries);
        // The other contenders go after the features that were asked for, and before the controls.
        let last_asked = built.iter().rposition(|(role, _)| *role != Role::Control);
        let end = last_asked.map_or(0, |at| at + 1);
        entries.extend(temporal.control());
        let mut asked = temporal.contenders();
        check_names(own, entries.iter().chain(&asked).map(Entry::name))?;
        asked.extend(on_task.iter().map(OnTask::entry));
        entries.splice(end..end, asked);
        let mut compared =
            Contest::new(&protocol, entries).oracle(task.oracle).run(seed, runner)?;
        compared.learner = Some(self.learner);
        compared.option_update = temporal.control().map(|_| self.temporal.update);
        compared.skipped.splice(0..0, skipped);
        compared.cautions.splice(0..0, task.caution());
        compared.cautions.extend(built.iter().flat_map(|(_, built)| built.cautions.clone()));
        Ok(compared)
    }

    /// What was asked for, with the table and the controls.
    fn feature_sets(&self, has_own_learners: bool) -> Vec<(Role, Cow<'_, FeatureSet>)> {
        let lacks = |kind: &Representation| !self.features.contains(&FeatureSet::Built(*kind));
        let added = |kind| Cow::Owned(FeatureSet::Built(kind));
        let table = [Representation::Table].into_iter().filter(lacks).map(added);
        let is_table = |it: &FeatureSet| *it == FeatureSet::Built(Representation::Table);
        let has_other_rows = has_own_learners || !self.temporal.is_empty();
        let is_about_features = !has_other_rows || !self.features.iter().all(is_table);
        let controls = Representation::CONTROLS.into_iter().filter(|_| is_about_features);
        let controls = controls.filter(lacks).map(added);
        let mut sets: Vec<(Role, Cow<FeatureSet>)> = Vec::new();
        for features in table.chain(self.features.iter().map(Cow::Borrowed)).chain(controls) {
            let has_baseline = sets.iter().any(|(role, _)| *role == Role::Baseline);
            let role = match *features {
                FeatureSet::Built(Representation::Table) if !has_baseline => Role::Baseline,
                FeatureSet::Built(kind) if Representation::CONTROLS.contains(&kind) => {
                    Role::Control
                }
                _ => Role::Contender,
            };
            sets.push((role, features));
        }
        sets
    }

    fn check(&self, states: usize) -> Result<(), CompareError> {
        let rows = self.transitions.as_ref().map_or(states, FiniteMdp::state_count);
        let steps = self.step_limit.unwrap_or(1) as usize;
        for (name, value, range) in [
            ("states", states, [1, MAX_STATES]),
            ("runs", self.runs, [2, MAX_RUNS]),
            ("episodes", self.episodes.unwrap_or(1), [1, MAX_EPISODES]),
            ("steps in an episode", steps, [1, u32::MAX as usize]),
            ("features", self.dimension.unwrap_or(1), [1, MAX_DIMENSION.min(states)]),
            ("states without the goal", rows, [states, states]),
        ] {
            CompareError::check_count(name, value, range)?;
        }
        for (index, features) in self.features.iter().enumerate() {
            features.check(states, &self.features[..index])?;
        }
        self.temporal.check(states, self.learner, &self.features)
    }
}
