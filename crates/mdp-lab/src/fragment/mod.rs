//! The `fragment` command.

mod answer;

use std::borrow::Cow;
use std::path::PathBuf;

use mdp_core::{Seed, StateId, ValueSet};
use value_mixtures::{
    FitError, FlatMixture, FragmentSearch, HierarchicalMixture, Iteration, TrainingGoals,
};

use crate::console::{Spinner, counted, print_json};
use crate::model::{Loaded, ModelOptions, count};
use crate::output::OutputOptions;
use crate::{Failure, note, print};
use answer::Answer;

/// The most fragments that `auto` tries.
const MOST_TRIED: usize = 16;
/// The most fragments on both levels, and the most memberships.
const MAX_FRAGMENTS: usize = 1000;
const MAX_MEMBERSHIPS: usize = 200_000_000;

/// The arguments of `fragment`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Fragment {
    /// How many fragments, or auto for the number up to 16 that describes the values most briefly
    #[arg(long, value_name = "K|auto", default_value = "auto", allow_negative_numbers = true, value_parser = amount)]
    fragments: Amount,
    /// Split each fragment into J children too
    #[arg(long, value_name = "J", allow_negative_numbers = true, value_parser = count)]
    children: Option<usize>,
    /// How many goals to spread over the model [default: 4 for each fragment]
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
        let answer = self.fit(&loaded, goals, values).map_err(|error| self.explain(&error))?;
        let (name, empty) = (self.model.name(), answer.sizes().iter().filter(|&&n| n == 0).count());
        if empty > 0 {
            let empty = counted(empty, "fragment");
            note(format_args!("note: {name}: no state prefers {empty}; fewer would do"));
        }
        if !answer.lengths.is_empty() && answer.top.count() == MOST_TRIED {
            note(format_args!(
                "note: {name}: auto stops at {MOST_TRIED} fragments; more may fit better"
            ));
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

    fn most_fragments(&self) -> usize {
        match self.fragments {
            Amount::Exactly(count) => count,
            Amount::Auto => MOST_TRIED,
        }
    }

    fn check_size(&self, states: usize) -> Result<(), Failure> {
        let top = if let Amount::Exactly(count) = self.fragments { count } else { 1 };
        let fragments = top.saturating_mul(self.children.unwrap_or(1));
        if fragments > states {
            return Err(self.model.refuse(FitError::TooManyFragments { fragments, states }));
        }
        let most = MAX_FRAGMENTS.min(MAX_MEMBERSHIPS / states);
        if fragments > most {
            let message = format!("{fragments} fragments are over this model's limit of {most}");
            return Err(self.model.refuse(message));
        }
        Ok(())
    }

    /// The goals, and the steps to each from the named states. A maze's goals are ordinary cells.
    fn steps_to_goals(&self, loaded: &Loaded) -> Result<(Vec<StateId>, ValueSet), Failure> {
        let has_goals = loaded.maze.as_ref().is_some_and(|maze| !maze.goals().is_empty());
        let open = if has_goals { self.model.maze_without_goals(loaded)? } else { None };
        let mdp = open.map_or_else(|| loaded.model.mdp(), |open| Ok(Cow::Owned(open)));
        let mdp = mdp.map_err(Failure::other)?;
        let count = self.train_goals.unwrap_or(TrainingGoals::PER_FRAGMENT * self.most_fragments());
        let mut spinner = Spinner::new();
        let progress =
            |done: f64| spinner.update(|| format!("Solving the goals: {:.0}%", 100.0 * done));
        let training =
            TrainingGoals::spread_with_progress(&mdp, count, self.seed("goals"), progress);
        drop(spinner);
        let TrainingGoals { goals, mut steps, is_optimistic } =
            training.map_err(|error| self.explain(&error))?;

        let (name, named) = (self.model.name(), loaded.model.state_names().len());
        if steps.state_count() > named {
            let tasks = steps.tasks().map(|task| &task[..named]);
            steps = ValueSet::from_tasks(tasks).map_err(Failure::other)?;
        }
        if is_optimistic {
            note(format_args!(
                "note: {name}: runs can be trapped on the way to a goal, so the steps are those of \
                 shortest paths, where a move of probability p counts as 1/p"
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
    ) -> Result<Answer<'a>, FitError> {
        let (seed, mut spinner) = (self.seed("fit"), Spinner::new());
        let percent = |step: Iteration| format!("Fitting: {}%", 100 * step.done / step.total);
        let (top, lengths) = match self.fragments {
            Amount::Exactly(count) => {
                let progress = |step: Iteration| spinner.update(|| percent(step));
                (FlatMixture::new(count).fit_with_progress(&values, seed, progress)?, Vec::new())
            }
            Amount::Auto => {
                let most = MOST_TRIED.min(values.state_count() / self.children.unwrap_or(1));
                let progress =
                    |count| spinner.update(|| format!("Trying {count} of {most} fragments"));
                let chosen =
                    FragmentSearch::new(most).fit_with_progress(&values, seed, progress)?;
                (chosen.fragments, chosen.lengths)
            }
        };
        let split = |children| {
            let mixture = HierarchicalMixture::new(FlatMixture::new(top.count()), children);
            mixture.split(&top, &values, seed, |step| spinner.update(|| percent(step)))
        };
        let children = self.children.map(split).transpose()?;
        Ok(Answer { loaded, goals, values, top, children, lengths })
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
            _ => self.model.refuse(error),
        }
    }
}
