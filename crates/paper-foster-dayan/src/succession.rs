//! Figure 12's runs, in which one learner meets all the goals in turn.

use actor_critic::softmax::{GoalRates, GoalTrainee};
use mdp_core::learn::lockstep::{Batch, LANES, Trained};
use mdp_core::{FeatureTable, Seed, StateId};
use mdp_experiments::Trial;
use mdp_experiments::paper::Result;
use rand::seq::SliceRandom;

use crate::search::Choice;
use crate::settings::Figure12;
use crate::training::{Checkpoint, GOAL_REWARD, Measurements, Training};

#[derive(Clone, Copy)]
pub(crate) struct Succession<'a> {
    pub(crate) fig12: &'a Figure12,
    pub(crate) training: &'a Training<'a>,
    pub(crate) goals: &'a [StateId],
    /// Run r takes the r-th of these, or the last. With none, the learner has a table alone.
    pub(crate) fragments: &'a [FeatureTable],
}

/// One run of the augmented learner.
struct Run {
    learner: GoalTrainee,
    seed: Seed,
    /// The goals that are left, and whether each is measured.
    goals: std::vec::IntoIter<(StateId, bool)>,
    measured_goals: usize,
    /// Mean steps that it cannot get under.
    floor: f64,
}

impl Succession<'_> {
    /// The augmented learner must take its goals in turn, so its lanes are filled with runs.
    pub(crate) fn batch_size(self) -> usize {
        if self.fragments.is_empty() { 1 } else { LANES }
    }

    /// For each of the `trials`, the mean curve of the goals that it measures: after the warm-up, one
    /// in `every` so many.
    pub(crate) fn curves(self, trials: &[Trial<Choice>], every: usize) -> Vec<Result<Vec<f64>>> {
        if !self.fragments.is_empty() {
            return self.augmented(trials, every).unwrap_or_else(|error| {
                trials.iter().map(|_| Err(error.to_string().into())).collect()
            });
        }
        // A table shares nothing between goals, so each starts afresh and the others cannot matter.
        let curve = |trial: &Trial<Choice>| {
            let learner = self
                .training
                .learning
                .learner(&trial.variant.rates([self.fig12.conventional]), &[]);
            let measured = self.order(trial.seed, every).into_iter().filter(|goal| goal.1);
            self.training.run_over_goals(
                &learner,
                measured.map(|goal| goal.0),
                trial.seed,
                trial.hopeless,
            )
        };
        trials.iter().map(curve).collect()
    }

    /// The goals in a random order, and whether each is measured.
    fn order(self, seed: Seed, every: usize) -> Vec<(StateId, bool)> {
        let mut goals = self.goals.to_vec();
        goals.shuffle(&mut seed.rng());
        let warm_up = self.fig12.warm_up_goals;
        let is_measured = |at: usize| at >= warm_up && (at - warm_up).is_multiple_of(every);
        goals.into_iter().enumerate().map(|(at, goal)| (goal, is_measured(at))).collect()
    }

    /// A run that diverges has an error of its own, and the others go on.
    fn augmented(self, trials: &[Trial<Choice>], every: usize) -> Result<Vec<Result<Vec<f64>>>> {
        let Training { learning, model, .. } = self.training;
        let mut runs = Vec::new();
        for &Trial { variant: choice, run, seed, .. } in trials {
            let [table, fragment_by_goal, state_by_fragment, fragment_by_fragment] =
                choice.rates(self.fig12.augmented.list());
            let fragments = &self.fragments[run.min(self.fragments.len() - 1)];
            let rates = GoalRates { fragment_by_goal, state_by_fragment, fragment_by_fragment };
            let learner =
                learning.learner(&[table], &[]).goal_trainee(model, fragments.clone(), rates)?;
            let goals = self.order(seed, every);
            let measured_goals = goals.iter().filter(|goal| goal.1).count();
            let floor = self.training.floor(goals.iter().filter(|goal| goal.1).map(|goal| goal.0));
            runs.push(Run { learner, seed, goals: goals.into_iter(), measured_goals, floor });
        }

        let mut measurements = Measurements::new(self.training, runs.len());
        let mut failures = vec![None; runs.len()];
        let mut batch = Batch::new(model, learning.time_out);
        let mut between_goals = Vec::from_iter(0..runs.len());
        loop {
            for curve in between_goals.drain(..) {
                let run = &mut runs[curve];
                let least_mean = run.floor
                    + measurements.excess(curve) / (run.measured_goals * learning.trials) as f64;
                if least_mean <= trials[curve].hopeless
                    && let Some((goal, is_measured)) = run.goals.next()
                {
                    let seed = run.seed.child("goal", goal.index());
                    let trainee = run.learner.pursue(goal, GOAL_REWARD, seed)?;
                    let episodes = if is_measured { 1 } else { learning.trials };
                    let first = Checkpoint { goal, curve, number: episodes - 1 };
                    batch.push(trainee, episodes, (first, is_measured))?;
                }
            }
            let Some(Trained { trainee, tag, scores, .. }) = batch.pop() else { break };
            let (checkpoint @ Checkpoint { goal, curve, number }, is_measured) = tag;
            if let Err(error) = scores {
                failures[curve] = Some(error);
                continue;
            }
            if is_measured {
                measurements.add(trainee.clone(), checkpoint)?;
            }
            if number + 1 < learning.trials {
                batch.push(trainee, 1, (Checkpoint { number: number + 1, ..checkpoint }, true))?;
            } else {
                runs[curve].learner.absorb(goal, trainee)?;
                between_goals.push(curve);
            }
        }

        let mut curves = Vec::new();
        for ((sums, run), failure) in measurements.finish()?.into_iter().zip(runs).zip(failures) {
            curves.push(match failure {
                Some(error) => Err(error.into()),
                // It gave up, and left some goals.
                None if run.goals.len() > 0 => Ok(vec![f64::INFINITY]),
                None => Ok(sums.iter().map(|sum| sum / run.measured_goals as f64).collect()),
            });
        }
        Ok(curves)
    }
}
