//! The `fragment` command.

mod answer;
mod pictures;
mod size;

use std::borrow::Cow;
use std::path::PathBuf;

use mdp_core::{Seed, StateId, ValueSet};
use value_mixtures::{
    FitError, FlatMixture, FragmentSearch, HierarchicalMixture, Iteration, Survey, TrainingGoals,
};

use crate::console::{Spinner, counted, print_json};
use crate::model::{Loaded, ModelOptions, count};
use crate::output::OutputOptions;
use crate::{Failure, note, print};
use answer::Answer;

/// The most fragments that `auto` chooses.
const MOST_CHOSEN: usize = 100;
/// The training goals of `auto`. They tell apart more rooms than there are goals.
const AUTO_GOALS: usize = 64;
/// The most fragments on both levels, and the most memberships.
const MAX_FRAGMENTS: usize = 1000;
const MAX_MEMBERSHIPS: usize = 200_000_000;

/// The arguments of `fragment`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Fragment {
    /// How many fragments, or auto for as many as the values clearly show, up to 100
    #[arg(long, value_name = "K|auto", default_value = "auto", allow_negative_numbers = true, value_parser = amount)]
    fragments: Amount,
    /// Split each fragment into J children too
    #[arg(long, value_name = "J", allow_negative_numbers = true, value_parser = count)]
    children: Option<usize>,
    /// How many goals to spread over the model [default: 4 for each fragment; 64 for auto]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    train_goals: Option<usize>,
    /// Fit to your own value functions instead: a state a row, and a task a column
    #[arg(long, value_name = "FILE.csv", conflicts_with = "train_goals")]
    values: Option<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Exactly(usize),
    Auto,
}

fn amount(text: &str) -> Result<Amount, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Amount::Auto);
    }
    count(text).map(Amount::Exactly).map_err(|_| "give a whole number from 1, or auto")
}

impl Fragment {
    /// Fits the fragments, and prints and writes them.
    ///
    /// # Errors
    /// If the call, the model or the values are refused, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let mut loaded = self.model.load()?;
        self.check_size(loaded.model.state_names().len())?;
        let own_values = self.values.as_deref().map(|path| loaded.read_values(path)).transpose()?;
        let folder = self.output.folder(&loaded.files)?;

        let (goals, values) = match own_values {
            Some(values) => (Vec::new(), values),
            None => self.steps_to_goals(&loaded)?,
        };
        let answer = self.fit(&loaded, goals, values)?;
        let (name, empty) = (self.model.name(), answer.sizes().iter().filter(|&&n| n == 0).count());
        if empty > 0 {
            let empty = counted(empty, "fragment");
            note(format_args!("note: {name}: no state prefers {empty}; fewer would do"));
        }

        if let Some(mut folder) = folder {
            answer.write(&mut folder)?;
            note(format_args!("Wrote {}", folder.commit()?.join(", ")));
        }
        if self.output.json {
            return print_json(&answer);
        }
        print(|out| {
            writeln!(out, "{name}: {}", loaded.size())?;
            answer.summarise(out)
        })
    }

    /// The number of fragments on the top level, or the least that `auto` can choose.
    fn least_fragments(&self) -> usize {
        match self.fragments {
            Amount::Exactly(count) => count,
            Amount::Auto => 1,
        }
    }

    /// The memberships of one state on both levels, under this many `top` fragments.
    fn memberships(&self, top: usize) -> usize {
        top * (1 + self.children.unwrap_or(0))
    }

    fn check_size(&self, states: usize) -> Result<(), Failure> {
        let fragments = self.least_fragments().saturating_mul(self.children.unwrap_or(1));
        if fragments > states {
            return Err(self.model.refuse(FitError::TooManyFragments { fragments, states }));
        }
        let most = most_fragments(states);
        if fragments > most {
            let message = format!("{fragments} fragments are over this model's limit of {most}");
            return Err(self.model.refuse(message));
        }
        size::require_fit(self.model.name(), states, self.memberships(self.least_fragments()))
    }

    /// The goals, and the steps to each from the named states. A maze's goals are ordinary cells.
    fn steps_to_goals(&self, loaded: &Loaded) -> Result<(Vec<StateId>, ValueSet), Failure> {
        let has_goals = loaded.maze.as_ref().is_some_and(|maze| !maze.goals().is_empty());
        let open = if has_goals { self.model.maze_without_goals(loaded)? } else { None };
        let mdp = open.map_or_else(|| loaded.model.mdp(), |open| Ok(Cow::Owned(open)));
        let mdp = mdp.map_err(Failure::other)?;
        let count = self.train_goals.unwrap_or(match self.fragments {
            Amount::Exactly(count) => TrainingGoals::PER_FRAGMENT * count,
            Amount::Auto => AUTO_GOALS,
        });
        let (name, named) = (self.model.name(), loaded.model.state_names().len());
        size::require_goals(&name, &mdp, named, count, self.memberships(self.least_fragments()))?;
        let mut spinner = Spinner::new();
        let progress =
            |done: f64| spinner.update(|| format!("Solving the goals: {:.0}%", 100.0 * done));
        let training =
            TrainingGoals::spread_with_progress(&mdp, count, self.seed("goals"), progress);
        drop(spinner);
        let TrainingGoals { goals, mut steps, is_optimistic } =
            training.map_err(|error| self.explain(&error))?;

        if steps.state_count() > named {
            let tasks = Vec::from_iter(steps.tasks().map(|task| &task[..named]));
            steps = ValueSet::new(named, tasks.concat()).map_err(Failure::other)?;
        }
        if is_optimistic {
            note(format_args!(
                "note: {name}: runs can be trapped on the way to a goal, or take astronomically long, so \
                 the steps are those of shortest paths, where a move of probability p counts as 1/p"
            ));
        }
        if steps.tasks().flatten().any(|steps| steps.is_infinite()) {
            note(format_args!(
                "note: {name}: some states cannot reach some goals, and count as farther than all that can"
            ));
        }
        Ok((goals, steps))
    }

    fn fit<'a>(
        &self,
        loaded: &'a Loaded,
        goals: Vec<StateId>,
        values: ValueSet,
    ) -> Result<Answer<'a>, Failure> {
        let (seed, states) = (self.seed("fit"), values.state_count());
        let explain = |error| self.explain(&error);
        let (mut lengths, mut near_ties) = (Vec::new(), Vec::new());
        let top = match self.fragments {
            Amount::Exactly(count) => {
                size::require_fit(self.model.name(), states, self.memberships(count))?;
                FlatMixture::new(count).fit_with_progress(&values, seed, show_progress())
            }
            Amount::Auto => {
                let most = MOST_CHOSEN.min(most_fragments(states) / self.children.unwrap_or(1));
                let survey = FragmentSearch::new(most).survey(&values, seed).map_err(explain)?;
                size::require_fit(self.model.name(), states, self.memberships(survey.count()))?;
                self.note_doubts(&survey, most);
                lengths.extend(survey.lengths());
                near_ties.extend(survey.near_ties());
                survey.fit(show_progress())
            }
        };
        let top = top.map_err(explain)?;
        let split = |children| {
            let mixture = HierarchicalMixture::new(FlatMixture::new(top.count()), children);
            mixture.split(&top, &values, seed, show_progress())
        };
        let children = self.children.map(split).transpose().map_err(explain)?;
        Ok(Answer { loaded, goals, values, top, children, lengths, near_ties })
    }

    /// Says where the number that `auto` chose, from up to `most`, needs a second look.
    fn note_doubts(&self, survey: &Survey, most: usize) {
        let name = self.model.name();
        if survey.has_more() {
            note(format_args!(
                "note: {name}: auto stops at {}, but the values show more",
                counted(most, "fragment")
            ));
        } else if survey.count() == 1 {
            note(format_args!(
                "note: {name}: the values show no clear bottleneck or gap; --fragments K divides the \
                 states all the same"
            ));
        }
        if !survey.near_ties().is_empty() {
            let others = Vec::from_iter(survey.near_ties().iter().map(usize::to_string));
            note(format_args!(
                "note: {name}: the choice of {} nearly ties with {}; --fragments K fits another number",
                counted(survey.count(), "fragment"),
                others.join(", ")
            ));
        }
    }

    fn seed(&self, work: &str) -> Seed {
        Seed::new(self.model.seed).child(work, 0)
    }

    fn explain(&self, error: &FitError) -> Failure {
        match error {
            FitError::Solve(_) => Failure::other(format!("{}: {error}", self.model.name())),
            FitError::TooManyGoals { .. } => {
                self.model.refuse(format!("{error}; lower --train-goals"))
            }
            FitError::Overflow => {
                self.model.refuse("the values are too large to square; scale them towards 1")
            }
            _ => self.model.refuse(error),
        }
    }
}

/// The limit on the fragments of the lowest level.
fn most_fragments(states: usize) -> usize {
    MAX_FRAGMENTS.min(MAX_MEMBERSHIPS / states).min(states)
}

fn show_progress() -> impl FnMut(Iteration) {
    let mut spinner = Spinner::new();
    move |step| spinner.update(|| format!("Fitting: {}%", 100 * step.done / step.total))
}
