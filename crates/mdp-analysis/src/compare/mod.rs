//! The `compare` command.

mod answer;
mod own_features;
mod task;
mod temporal;

use mdp_core::hierarchy::Hierarchy;
use mdp_core::observe::Observer;
use mdp_core::solve::Objective;
use mdp_experiments::Runner;
use mdp_experiments::compare::{
    CompareError, Comparison, FeatureSet, Learner, OptionUpdate, OwnLearner, Representation,
};

use crate::memory::Needs;
use crate::{Failure, Loaded};
pub use answer::CompareAnswer;
pub use temporal::OptionSource;

/// Two copies of the model, the solver, and one batch's tables. Features take more.
const MEMORY: Needs = Needs { per_state: 300.0, per_choice: 200.0, per_transition: 40.0 };

/// The settings of [`compare`].
#[derive(Clone, Debug, PartialEq)]
pub struct CompareSettings {
    /// What to try beside the table. By default, every representation. Their controls always run.
    /// [`Loaded::read_features`] reads features from a file.
    pub features: Vec<FeatureSet>,
    /// Options to try beside the model's actions, against options to random subgoals. By default none.
    pub options: Vec<OptionSource>,
    /// How options are learned. By default by intra-option updates.
    pub option_update: OptionUpdate,
    /// A hierarchy for MAXQ to learn, as [`Loaded::read_hierarchy`] gives it. By default none.
    pub hierarchy: Option<Hierarchy>,
    /// The learner that every representation is given to. By default, Q-learning.
    pub learner: Learner,
    /// From 0 to 1, and by default 1.
    pub discount: f64,
    /// By default rewards are sought. A PRISM or Storm model has no default.
    pub objective: Option<Objective>,
    /// Independent runs of each representation, each with its own tuning. By default 10.
    pub runs: Option<usize>,
    /// The episodes of a run. By default, as many as the table needs.
    pub episodes: Option<usize>,
    /// The most steps of an episode. By default four times what the optimal policy needs, from 200.
    pub step_limit: Option<u32>,
    /// How many features of each kind. By default the square root of the states, at most 16.
    pub dimension: Option<usize>,
}

impl Default for CompareSettings {
    fn default() -> Self {
        Self {
            features: Representation::ALL.map(FeatureSet::from).into(),
            options: Vec::new(),
            option_update: OptionUpdate::default(),
            hierarchy: None,
            learner: Learner::QLearning,
            discount: 1.0,
            objective: None,
            runs: None,
            episodes: None,
            step_limit: None,
            dimension: None,
        }
    }
}

/// Finds out which representation, options or hierarchy speed up learning on a model, with each tuned alike.
///
/// # Errors
/// If a setting does not suit the model, or there is nothing to learn.
pub fn compare<'a>(
    loaded: &'a Loaded,
    settings: &CompareSettings,
    observer: &dyn Observer,
) -> Result<CompareAnswer<'a>, Failure> {
    compare_learners(loaded, settings, &[], observer)
}

/// As [`compare`], with a row for each of the caller's `learners`.
///
/// # Errors
/// Likewise, or if a learner has the name of another row.
pub fn compare_learners<'a>(
    loaded: &'a Loaded,
    settings: &CompareSettings,
    learners: &[&dyn OwnLearner],
    observer: &dyn Observer,
) -> Result<CompareAnswer<'a>, Failure> {
    MEMORY.require(loaded.model.table(), format_args!("{}: a comparison", loaded.name()))?;
    let mdp = task::for_learners(loaded, settings, observer)?;
    let mut comparison = comparison(loaded, settings, mdp.state_count())?;
    temporal::review_hierarchy(loaded, settings, observer)?;
    let (options, skipped) = temporal::gather(loaded, &settings.options, observer)?;
    for options in options {
        comparison = comparison.with_options(options);
    }
    let compared = comparison.run_with(learners, &mdp, loaded.seed(), Runner::new(observer));
    let mut compared = compared.map_err(|error| explain(&error, loaded))?;
    compared.skipped.extend(skipped);
    for note in compared.notes() {
        loaded.note(observer, note)?;
    }
    Ok(CompareAnswer { loaded, compared })
}

fn comparison(
    loaded: &Loaded,
    settings: &CompareSettings,
    states: usize,
) -> Result<Comparison, Failure> {
    let mut comparison = Comparison::new([]).learner(settings.learner).discount(settings.discount);
    let named = loaded.model.state_names().len();
    for features in &settings.features {
        comparison = comparison.with(own_features::for_all_states(features, named, states)?);
    }
    comparison = comparison.option_update(settings.option_update);
    if let Some(hierarchy) = &settings.hierarchy {
        let dimension = settings.dimension.unwrap_or(Comparison::LARGEST_DEFAULT_DIMENSION);
        temporal::require_memory(loaded, hierarchy, dimension.min(states))?;
        comparison = comparison.hierarchy(hierarchy);
    }
    if let Some(runs) = settings.runs {
        comparison = comparison.runs(runs);
    }
    if let Some(episodes) = settings.episodes {
        comparison = comparison.episodes(episodes);
    }
    if let Some(step_limit) = settings.step_limit {
        comparison = comparison.step_limit(step_limit);
    }
    if let Some(dimension) = settings.dimension {
        comparison = comparison.dimension(dimension);
    }
    if let Some(open) = loaded.maze_without_goals()? {
        comparison = comparison.goal_free(open);
    }
    Ok(comparison)
}

fn explain(error: &CompareError, loaded: &Loaded) -> Failure {
    let advice = match error {
        CompareError::Solve(error) => return crate::solve::explain(error, loaded),
        CompareError::Stopped(stopped) => return (*stopped).into(),
        CompareError::Count { .. } | CompareError::Name { .. } | CompareError::Setting(_) => "",
        CompareError::OptionsName { .. } | CompareError::LearnerName { .. } => "",
        CompareError::NeedsQLearning => "; leave out --agent",
        CompareError::NothingToLearn => "; give another --start",
        CompareError::Endless => {
            "; give a --discount below 1, a --goal, or a --start that can reach one"
        }
        _ => return loaded.fail(error),
    };
    loaded.refuse(format!("{error}{advice}"))
}
