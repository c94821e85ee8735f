//! The `fragment` command.

mod answer;
mod dead_ends;
mod size;

use std::borrow::Cow;
use std::fmt::Display;

use mdp_core::observe::{Observer, Stopped};
use mdp_core::{Seed, StateId, ValueSet};
use value_mixtures::{
    DeepMixture, FitError, FlatMixture, FragmentSearch, GoalSpread, Survey, TrainingGoals,
};

use crate::text::counted;
use crate::{Failure, Loaded};
pub use answer::FragmentAnswer;

/// The most fragments that `auto` chooses.
const MOST_CHOSEN: usize = 100;
/// How many training goals `auto` uses. It can find more rooms than it has goals.
const AUTO_GOALS: usize = 64;
/// The most fragments on the lowest level, and the most memberships.
const MAX_FRAGMENTS: usize = 1000;
const MAX_MEMBERSHIPS: usize = 200_000_000;

/// The settings of [`fragment`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FragmentSettings {
    /// How many fragments. By default, as many as the values clearly show, up to 100.
    pub fragments: Option<usize>,
    /// Into how many children to split each fragment, level by level, on up to 8 levels.
    pub children: Vec<usize>,
    /// How many goals to spread over the model. By default 4 for each fragment, or else 64.
    pub train_goals: Option<usize>,
    /// Value functions over the model's states, to fit in place of the steps to goals.
    pub values: Option<ValueSet>,
}

/// Finds the regions of a model, such as rooms, whose values rise and fall together.
///
/// # Errors
/// If a count is out of range or does not fit in memory, or the values cannot be fitted.
pub fn fragment<'a>(
    loaded: &'a Loaded,
    mut settings: FragmentSettings,
    observer: &dyn Observer,
) -> Result<FragmentAnswer<'a>, Failure> {
    let own_values = settings.values.take();
    let job = Job { loaded, settings: &settings, observer };
    let states = loaded.model.state_names().len();
    job.check_size(states)?;
    let (goals, values) = match own_values {
        Some(values) if values.state_count() != states => {
            let given = counted(values.state_count(), "state");
            return Err(
                loaded.refuse(format!("the values are of {given}, but the model has {states}"))
            );
        }
        Some(values) => (Vec::new(), values),
        None => job.steps_to_goals()?,
    };
    let answer = job.fit(goals, values)?;
    let empty = answer.sizes().iter().filter(|&&size| size == 0).count();
    if empty > 0 {
        let empty = counted(empty, "fragment");
        loaded.note(observer, format_args!("no state prefers {empty}; fewer would do"))?;
    }
    Ok(answer)
}

struct Job<'a, 'b> {
    loaded: &'a Loaded,
    settings: &'b FragmentSettings,
    observer: &'b dyn Observer,
}

impl<'a> Job<'a, '_> {
    /// The number of fragments on the top level, or the least that `auto` can choose.
    fn least_fragments(&self) -> usize {
        self.settings.fragments.unwrap_or(1)
    }

    /// The memberships of one state on all levels, under this many `top` fragments.
    fn memberships(&self, top: usize) -> usize {
        top * self.settings.children.iter().rfold(1, |below, children| 1 + children * below)
    }

    /// The fragments of the lowest level under each of the top.
    fn leaves(&self) -> usize {
        self.settings.children.iter().copied().fold(1, usize::saturating_mul)
    }

    fn check_size(&self, states: usize) -> Result<(), Failure> {
        let FragmentSettings { fragments, train_goals, .. } = *self.settings;
        if [fragments, train_goals].contains(&Some(0)) || self.settings.children.contains(&0) {
            return Err(Failure::input("--fragments, --children and --train-goals count from 1"));
        }
        if self.settings.children.len() > answer::LEVELS_OF_CHILDREN {
            return Err(Failure::input(format!(
                "--children takes up to {} numbers",
                answer::LEVELS_OF_CHILDREN
            )));
        }
        let fragments = self.least_fragments().saturating_mul(self.leaves());
        if fragments > states {
            return Err(self.loaded.refuse(FitError::TooManyFragments { fragments, states }));
        }
        let most = most_fragments(states);
        if fragments > most {
            let message = format!("{fragments} fragments are over this model's limit of {most}");
            return Err(self.loaded.refuse(message));
        }
        size::require_fit(self.loaded.name(), states, self.memberships(self.least_fragments()))
    }

    /// The goals, and the steps to each from the named states. A maze's goals are ordinary cells.
    fn steps_to_goals(&self) -> Result<(Vec<StateId>, ValueSet), Failure> {
        let loaded = self.loaded;
        let has_goals = loaded.maze.as_ref().is_some_and(|maze| !maze.goals().is_empty());
        let open = if has_goals { loaded.maze_without_goals()? } else { None };
        let mdp = match open {
            Some(open) => Cow::Owned(open),
            None => loaded.mdp()?,
        };
        let count = self.settings.train_goals.unwrap_or(match self.settings.fragments {
            Some(count) => TrainingGoals::PER_FRAGMENT * count,
            None => AUTO_GOALS,
        });
        let name = self.loaded.name();
        let named = loaded.model.state_names().len();
        size::require_goals(&name, &mdp, named, count, self.memberships(self.least_fragments()))?;
        let training =
            GoalSpread::new(count).observer(self.observer).pick(&mdp, self.seed("goals"));
        let TrainingGoals { goals, mut steps, is_optimistic } =
            training.map_err(|error| self.explain(&error))?;

        if steps.state_count() > named {
            let tasks = Vec::from_iter(steps.tasks().map(|task| &task[..named]));
            steps = ValueSet::new(named, tasks.concat()).map_err(Failure::other)?;
        }
        if is_optimistic {
            self.note(
                "runs can be trapped on the way to a goal, or take astronomically long, so \
                 the steps are those of shortest paths, where a move of probability p counts as 1/p",
            )?;
        }
        if steps.tasks().flatten().any(|steps| steps.is_infinite()) {
            self.note(
                "some states cannot reach some goals, and count as farther than all that can",
            )?;
        }
        Ok((goals, steps))
    }

    fn fit(&self, goals: Vec<StateId>, values: ValueSet) -> Result<FragmentAnswer<'a>, Failure> {
        let seed = self.seed("fit");
        let states = values.state_count();
        let placed = dead_ends::placed(self.loaded, &values)?;
        let explain = |error| self.explain(&error);
        let mut lengths = Vec::new();
        let mut near_ties = Vec::new();
        let top = match self.settings.fragments {
            Some(count) => {
                size::require_fit(self.loaded.name(), states, self.memberships(count))?;
                FlatMixture::new(count).observer(self.observer).fit(&placed, seed)
            }
            None => {
                let most = MOST_CHOSEN.min(most_fragments(states) / self.leaves());
                let survey = FragmentSearch::new(most)
                    .observer(self.observer)
                    .survey(&placed, seed)
                    .map_err(explain)?;
                size::require_fit(self.loaded.name(), states, self.memberships(survey.count()))?;
                self.note_doubts(&survey, most)?;
                lengths.extend(survey.lengths());
                near_ties.extend(survey.near_ties());
                survey.fit()
            }
        };
        let top = top.map_err(explain)?;
        let mixture =
            DeepMixture::new(FlatMixture::new(top.count()), self.settings.children.iter().copied());
        let levels = mixture.observer(self.observer).fit_under(top, &placed, seed);
        let mut levels = levels.map_err(explain)?;
        let top = levels.remove(0);
        let mut lower = levels.into_iter();
        let children = lower.next();
        let deeper = lower.collect();
        Ok(FragmentAnswer {
            loaded: self.loaded,
            goals,
            values,
            top,
            children,
            deeper,
            lengths,
            near_ties,
        })
    }

    /// Says where the number that `auto` chose, from up to `most`, needs a second look.
    fn note_doubts(&self, survey: &Survey<&dyn Observer>, most: usize) -> Result<(), Failure> {
        if survey.has_more() {
            let most = counted(most, "fragment");
            self.note(format_args!("auto stops at {most}, but the values show more"))?;
        } else if survey.count() == 1 {
            self.note(
                "the values show no clear bottleneck or gap; --fragments K divides the states all \
                 the same",
            )?;
        }
        if !survey.near_ties().is_empty() {
            let chosen = counted(survey.count(), "fragment");
            let others = Vec::from_iter(survey.near_ties().iter().map(usize::to_string)).join(", ");
            self.note(format_args!(
                "the choice of {chosen} nearly ties with {others}; --fragments K fits another number"
            ))?;
        }
        Ok(())
    }

    fn note(&self, message: impl Display) -> Result<(), Stopped> {
        self.loaded.note(self.observer, message)
    }

    fn seed(&self, work: &str) -> Seed {
        self.loaded.seed().child(work, 0)
    }

    fn explain(&self, error: &FitError) -> Failure {
        match error {
            FitError::Stopped(stopped) => Failure::Stopped(*stopped),
            FitError::Solve(_) => self.loaded.fail(error),
            FitError::TooManyGoals { .. } => {
                self.loaded.refuse(format!("{error}; lower --train-goals"))
            }
            FitError::Overflow => {
                self.loaded.refuse("the values are too large to square; scale them towards 1")
            }
            _ => self.loaded.refuse(error),
        }
    }
}

/// The limit on the fragments of the lowest level.
fn most_fragments(states: usize) -> usize {
    MAX_FRAGMENTS.min(MAX_MEMBERSHIPS / states).min(states)
}
