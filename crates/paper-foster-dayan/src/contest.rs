//! Learners of any kind on new goals, tuned alike and scored by the steps of their learning trials.
//!
//! A feudal policy remembers its orders, so Figure 8's exact measure of a frozen actor does not apply.

use actor_critic::softmax::Rates;
use mdp_core::learn::lockstep::{Batch, PackedMdp, Trained, Trainee, UpdateRule};
use mdp_core::learn::{Exploration, QLearning};
use mdp_core::{FeatureTable, FiniteMdp, Seed, StateId};
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Result, Section, check_range};
use mdp_report::{Findings, Table, mean};
use rand::seq::IndexedRandom;

use crate::measured::{Label, Measured};
use crate::one_search::OneSearch;
use crate::search::span;
use crate::settings::{Axes, Budget, Learning, MAX_RUNS, Settings};
use crate::training::GOAL_REWARD;

/// How often a search goes through all the settings.
const PASSES: usize = 2;

/// A setting's name, and the values to try.
pub(crate) type Axis<'a> = (&'static str, &'a [f64]);

/// The blocks of features of each search. Without any, a learner has a table alone.
pub(crate) type Features<'a> = &'a [Vec<FeatureTable>];

/// Tunes and measures learners on the same goals, with the same budget.
pub(crate) struct Contest<'a> {
    context: Context<'a>,
    pub(crate) learning: Learning,
    axes: &'a Axes,
    budget: Budget,
    model: PackedMdp<'a>,
    /// The goals of each search.
    goals: Vec<Vec<StateId>>,
}

/// One candidate, on some goals.
pub(crate) struct Run<'a> {
    /// One for each axis.
    pub(crate) values: &'a [f64],
    search: usize,
    pub(crate) goals: Vec<StateId>,
    pub(crate) seed: Seed,
    hopeless: f64,
}

/// The steps of a run, added up over its goals for each stretch between checkpoints.
pub(crate) struct Tally {
    sums: Vec<f64>,
    trials_in_a_sum: f64,
    hopeless: f64,
}

/// A learner that has been tuned and measured.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// What the searches chose, in words.
    choices: String,
    pub(crate) measured: Measured,
}

/// Checks what the experiment at `path` gives to [`Contest::new`].
pub(crate) fn check(settings: &Settings, path: &str, goals: usize, budget: Budget) -> Result<()> {
    settings.learning.check()?;
    settings.contest.check()?;
    budget.check(path)?;
    Ok(check_range(&format!("{path}.goals"), goals, 1..=MAX_RUNS)?)
}

impl<'a> Contest<'a> {
    /// Each search draws up to `count` of the `novel` goals of `mdp`, whose every step pays −1.
    pub(crate) fn new(
        context: Context<'a>,
        settings: &'a Settings,
        mdp: &'a FiniteMdp,
        novel: &[StateId],
        count: usize,
        budget: Budget,
    ) -> Result<Self> {
        let draw = |search| {
            novel.sample(&mut context.seed.child("goals", search).rng(), count).copied().collect()
        };
        Ok(Self {
            context,
            learning: settings.learning,
            axes: &settings.contest,
            budget,
            model: PackedMdp::new(mdp)?,
            goals: (0..budget.searches).map(draw).collect(),
        })
    }

    /// The paper's actor-critic. All blocks of `features` share one pair of rates.
    pub(crate) fn actor_critic(&self, label: Label, features: Features) -> Result<Entry> {
        let Axes { critic, actor, feature_critic, feature_actor, .. } = self.axes;
        let mut axes: Vec<Axis> = vec![("η", actor), ("ε", critic)];
        if !features.is_empty() {
            axes.extend([("ε′", &feature_critic[..]), ("η′", &feature_actor[..])]);
        }
        self.enter(label, &axes, |run| {
            let rates = |actor: usize, critic: usize| Rates {
                critic: run.values[critic],
                actor: run.values[actor],
            };
            let mut learner = self.learning.learner(&[rates(0, 1)], &[]);
            for block in features.get(run.search).into_iter().flatten() {
                learner = learner.augment(block.clone(), rates(3, 2));
            }
            self.in_lockstep(&learner.trainee(&self.model, run.seed)?, run)
        })
    }

    /// The axes of any Q-learner: its step size, ε and initial value.
    pub(crate) fn q_axes(&self) -> Vec<Axis<'a>> {
        let Axes { step_size, epsilon, initial_value, .. } = self.axes;
        vec![("step size", step_size), ("exploration", epsilon), ("initial value", initial_value)]
    }

    /// Q-learning. All blocks of `features` share one step size.
    pub(crate) fn q_learning(&self, label: Label, features: Features) -> Result<Entry> {
        let mut axes = self.q_axes();
        if !features.is_empty() {
            axes.push(("features' step size", &self.axes.feature_step_size));
        }
        self.enter(label, &axes, |run| {
            let mut learner = QLearning::tabular(run.values[0])
                .exploration(Exploration::EpsilonGreedy(run.values[1]))
                .initial_value(run.values[2]);
            for block in features.get(run.search).into_iter().flatten() {
                learner = learner.augment(block.clone(), run.values[3]);
            }
            self.in_lockstep(&learner.trainee(&self.model, run.seed)?, run)
        })
    }

    /// Tunes a learner over its `axes`, once for each search, and measures each winner.
    pub(crate) fn enter(
        &self,
        label: Label,
        axes: &[Axis],
        learn: impl Fn(&Run) -> Result<Tally> + Sync,
    ) -> Result<Entry> {
        let curves = |trials: &[Trial<Vec<f64>>], search: usize, stride: usize| {
            let curve = |&Trial { variant, seed, hopeless, .. }: &Trial<Vec<f64>>| {
                let goals = self.goals[search].iter().copied().step_by(stride).collect();
                Ok(learn(&Run { values: variant, search, goals, seed, hopeless })?.curve())
            };
            trials.iter().map(curve).collect::<Vec<Result<_>>>()
        };
        let searches = self.context.run(self.context.seed, self.budget.searches, |number, _| {
            let context = self.context.share(0.0);
            let search =
                OneSearch { context, budget: self.budget, number, batch_size: 1, curves: &curves };
            search.run(|round, best| candidates(axes, round, best))
        });
        let (chosen, runs): (Vec<_>, Vec<_>) =
            searches.map_err(|error| label.blame(error))?.into_iter().unzip();
        let choices = axes.iter().enumerate().map(|(at, (name, _))| {
            format!("{name} {}", span(chosen.iter().map(|values| values[at])))
        });
        let choices = Vec::from_iter(choices).join(", ");
        Ok(Entry { choices, measured: Measured::new(label, self.learning, runs)? })
    }

    /// A tally for `run`, with nothing in it.
    pub(crate) fn tally(&self, run: &Run) -> Tally {
        Tally {
            sums: vec![0.0; self.learning.checkpoints()],
            trials_in_a_sum: (run.goals.len() * self.learning.checkpoint_every) as f64,
            hopeless: run.hopeless,
        }
    }

    /// Gives each goal a copy of the `untrained` learner.
    fn in_lockstep<R: UpdateRule>(&self, untrained: &Trainee<R>, run: &Run) -> Result<Tally> {
        let Learning { time_out, checkpoint_every, .. } = self.learning;
        let mut tally = self.tally(run);
        let mut batch = Batch::new(&self.model, time_out);
        for &goal in &run.goals {
            let trainee = untrained.clone().seed(run.seed.child("goal", goal.index()));
            batch.push(trainee.goal(goal, GOAL_REWARD)?, checkpoint_every, 0)?;
        }
        while !tally.is_hopeless()
            && let Some(Trained { trainee, tag: stretch, scores, .. }) = batch.pop()
        {
            tally.add(stretch, scores?.iter().map(|score| f64::from(score.steps)).sum());
            if stretch + 1 < self.learning.checkpoints() {
                batch.push(trainee, checkpoint_every, stretch + 1)?;
            }
        }
        Ok(tally)
    }
}

/// The middle of every axis, and then the `best` so far with each other value of one axis after another.
fn candidates(axes: &[Axis], round: usize, best: Option<&Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    let middle = Vec::from_iter(axes.iter().map(|(_, values)| values[values.len() / 2]));
    if round == 1 {
        return Some(vec![middle]);
    }
    let turn = round - 2;
    let at = turn % axes.len();
    let with = |&value: &f64| {
        let mut candidate = best.unwrap_or(&middle).clone();
        candidate[at] = value;
        candidate
    };
    (turn < PASSES * axes.len()).then(|| axes[at].1.iter().map(with).collect())
}

impl Tally {
    pub(crate) fn add(&mut self, stretch: usize, steps: f64) {
        self.sums[stretch] += steps;
    }

    /// Whether the run has lost, even if it took no more steps.
    pub(crate) fn is_hopeless(&self) -> bool {
        mean(&self.sums) / self.trials_in_a_sum > self.hopeless
    }

    /// The mean steps of a trial in each stretch, or an infinite curve if the run was hopeless.
    fn curve(self) -> Vec<f64> {
        if self.is_hopeless() {
            return vec![f64::INFINITY];
        }
        self.sums.iter().map(|sum| sum / self.trials_in_a_sum).collect()
    }
}

/// Records the mean steps of each of the `entries`, as metrics whose names begin with `prefix`.
pub(crate) fn record(entries: &[Entry], prefix: &str, findings: &mut Findings) {
    entries.iter().for_each(|entry| entry.measured.record(prefix, findings));
}

/// Adds the table of what the searches chose for each of the `entries`.
pub(crate) fn draw_entries(
    entries: &[Entry],
    learning: Learning,
    section: &mut Section,
) -> Result<()> {
    let mut table = Table::new(["Learner", "Settings", "Mean steps", "In the last trials"]);
    for Entry { choices, measured } in entries {
        table.push([
            measured.label.name.into(),
            choices.as_str().into(),
            mean(&measured.curves.run_means()).into(),
            mean(&measured.final_steps(learning)?).into(),
        ]);
    }
    section.table("search", table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_pass_finds_the_best_of_settings_that_depend_on_each_other() {
        let values = [0.0, 1.0, 2.0, 3.0, 4.0];
        let axes: [Axis; 2] = [("x", &values), ("y", &values)];
        let loss = |it: &Vec<f64>| (it[0] - it[1]).abs() + 2.0 * (4.0 - it[1]);
        let mut best = None;
        for round in 1.. {
            let Some(candidates) = candidates(&axes, round, best.as_ref()) else { break };
            best = best.into_iter().chain(candidates).min_by(|a, b| loss(a).total_cmp(&loss(b)));
        }
        assert_eq!(best, Some(vec![4.0, 4.0]));
    }
}
