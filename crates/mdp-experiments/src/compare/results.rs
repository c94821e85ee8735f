//! What a comparison found, in numbers and in words.

use std::fmt;

use mdp_core::Seed;
use mdp_report::{Estimate, significant};

use super::features::Built;
use super::search::{Run, stretches};
use super::task::Task;
use super::{CompareError, Comparison, Learner, Representation, Tuning};
use crate::{Curves, bootstrap_mean};

/// A final return that misses the optimum by more than this share gets a caution.
const SHORT: f64 = 0.05;

/// The result of a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compared {
    /// The learner of every run.
    pub learner: Learner,
    /// The discount of every return.
    pub discount: f64,
    /// The independent runs of each representation.
    pub runs: usize,
    /// The episodes of each run.
    pub episodes: usize,
    /// The most steps of an episode.
    pub step_limit: u32,
    /// The best expected return from the start, without a step limit.
    pub optimal_return: f64,
    /// One for each representation, in order.
    pub results: Vec<Measured>,
    /// What a reader should know before trusting the conclusion.
    pub cautions: Vec<String>,
}

/// How the learner did with one representation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured {
    /// What the learner had.
    pub representation: Representation,
    /// The number of features beside the table.
    pub dimension: usize,
    /// What was known of the model in building them, in words.
    pub knowledge: &'static str,
    /// The time that building them took. Nothing else depends on the machine.
    pub build_seconds: f64,
    /// The return of an episode, over the whole of learning.
    pub mean_return: Estimate,
    /// The exact return of the greedy policy after learning.
    pub final_return: Estimate,
    /// The mean return minus the table's, run by run. `None` for the table itself.
    pub over_table: Option<Estimate>,
    /// The same against random features, if they were tried and these are others.
    pub over_random: Option<Estimate>,
    /// The mean return in each of up to 50 stretches of episodes.
    pub curves: Curves,
    /// What each run's tuning chose.
    pub tunings: Vec<Tuning>,
    /// The runs that diverged. From then on, they count as acting at random.
    pub diverged_runs: usize,
}

/// The side of 0 on which the interval of a difference lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Wholly above.
    Helped,
    /// Wholly below.
    Hurt,
    /// It holds 0.
    Unclear,
}

impl Effect {
    fn of(difference: Estimate) -> Self {
        match difference.bounds() {
            [low, _] if low > 0.0 => Self::Helped,
            [_, high] if high < 0.0 => Self::Hurt,
            _ => Self::Unclear,
        }
    }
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

impl Measured {
    /// What the representation did, against the table. `None` for the table itself.
    pub fn effect(&self) -> Option<Effect> {
        self.over_table.map(Effect::of)
    }
}

impl Compared {
    pub(super) fn new(
        settings: &Comparison,
        task: &Task,
        episodes: usize,
        built: &[Built],
        runs: &[Vec<Run>],
        seed: Seed,
    ) -> Result<Self, CompareError> {
        let first = |kind| built.iter().position(|built| built.kind == kind);
        let measure = |(index, (built, own)): (usize, (&Built, &Vec<Run>))| {
            let mean =
                |of: fn(&Run) -> f64| bootstrap_mean(&Vec::from_iter(own.iter().map(of)), seed);
            let over = |kind| {
                let others = &runs[first(kind).filter(|&other| other != index)?];
                let gaps = own.iter().zip(others).map(|(a, b)| a.mean_return - b.mean_return);
                Some(bootstrap_mean(&Vec::from_iter(gaps), seed))
            };
            let ends = stretches(episodes).map(|stretch| stretch.end as f64);
            Ok(Measured {
                representation: built.kind,
                dimension: built.dimension(),
                knowledge: built.kind.knowledge(settings.transitions.is_some()),
                build_seconds: built.seconds,
                mean_return: mean(|run| run.mean_return)?,
                final_return: mean(|run| run.final_return)?,
                over_table: over(Representation::Table).transpose()?,
                over_random: over(Representation::Random).transpose()?,
                curves: Curves::new(ends, own.iter().map(|run| run.curve.clone()).collect())?,
                tunings: own.iter().map(|run| run.tuning).collect(),
                diverged_runs: own.iter().filter(|run| run.has_diverged).count(),
            })
        };
        let results = built.iter().zip(runs).enumerate().map(measure);
        let results = results.collect::<Result<Vec<_>, CompareError>>()?;
        Ok(Self {
            learner: settings.learner,
            discount: task.discount,
            runs: settings.runs,
            episodes,
            step_limit: task.step_limit,
            optimal_return: task.optimum,
            cautions: results
                .iter()
                .flat_map(|result| cautions(result, task))
                .chain(worse_endings(&results, task))
                .collect(),
            results,
        })
    }

    /// Which representations helped, from the best down, or that none did.
    pub fn conclusion(&self) -> String {
        let mut ranked = Vec::from_iter(&self.results);
        ranked.sort_by(|a, b| b.mean_return.value.total_cmp(&a.mean_return.value));
        let with = |effect| ranked.iter().copied().filter(move |it| it.effect() == Some(effect));
        let mut sentences = vec![match listed(with(Effect::Helped)) {
            Some(names) => format!("These helped, best first: {names}."),
            None if ranked.len() == 1 => "The table was compared with nothing.".to_owned(),
            None => {
                "No representation helped: none was clearly faster than the table alone.".to_owned()
            }
        }];
        sentences.extend(
            listed(with(Effect::Hurt)).map(|names| format!("These slowed learning: {names}.")),
        );
        if with(Effect::Helped).any(|result| result.representation == Representation::Random) {
            let beats_noise =
                |it: &&Measured| it.over_random.map(Effect::of) == Some(Effect::Helped);
            let names = listed(with(Effect::Helped).filter(beats_noise));
            sentences.push(format!(
                "Random features know nothing, so structure earns credit only for beating them, as {} did.",
                names.as_deref().unwrap_or("none")
            ));
        }
        sentences.join(" ")
    }
}

fn listed<'a>(results: impl Iterator<Item = &'a Measured>) -> Option<String> {
    let names = Vec::from_iter(results.map(|result| result.representation.name()));
    let (last, others) = names.split_last()?;
    Some(if others.is_empty() {
        (*last).to_owned()
    } else {
        format!("{} and {last}", others.join(", "))
    })
}

/// A faster start can hide a worse policy in the end.
fn worse_endings(results: &[Measured], task: &Task) -> Option<String> {
    let falls_short = |result: &&Measured| !task.is_near_optimal(result.final_return.value, SHORT);
    results
        .iter()
        .find(|result| result.over_table.is_none())
        .filter(|table| !falls_short(table))?;
    let names = listed(results.iter().filter(falls_short))?;
    Some(format!(
        "With {names}, the greedy policy ends over 5% short of the optimum on average. The table's does not."
    ))
}

fn cautions(result: &Measured, task: &Task) -> impl Iterator<Item = String> {
    let Measured { representation: name, final_return, diverged_runs, .. } = result;
    let is_unfinished =
        result.over_table.is_none() && !task.is_near_optimal(final_return.value, SHORT);
    let excess = result.mean_return.bounds()[0].max(final_return.bounds()[0]) - task.optimum;
    let merges_nothing = *name == Representation::Quotient && result.dimension == 0;
    [
        is_unfinished.then(|| {
            format!(
                "The table's greedy policy ends at {}, over 5% short of the optimum. More episodes, or a lower discount, may change the conclusion.",
                significant(final_return.value, 4)
            )
        }),
        (excess > 0.02 * task.optimum.abs().max(task.reward_scale)).then(|| {
            format!("With {name}, returns exceed the optimum, so the step limit may cut off losses. Raise it.")
        }),
        (*diverged_runs > 0).then(|| {
            format!("With {name}, {diverged_runs} of the runs diverged, and count as acting at random from then on.")
        }),
        merges_nothing.then(|| "The quotient merges no states, so it adds nothing to the table.".to_owned()),
    ]
    .into_iter()
    .flatten()
}
