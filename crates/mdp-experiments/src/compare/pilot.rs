//! The default number of episodes.

use mdp_core::{FiniteMdp, Seed};

use super::features::Built;
use super::learner::WithFeatures;
use super::meter::Meter;
use super::search::{Outcome, Trainer};
use super::task::Task;
use super::{CompareError, Learner};
use crate::{Contender, Runner};

const FEWEST_EPISODES: usize = 50;
const RUNS: usize = 6;
/// The pilot stops once a run takes this many steps for each state-action pair.
const STEPS_FOR_EACH_CHOICE: usize = 200;
/// The least and the most that this budget can be.
const STEPS: [usize; 2] = [50_000, 500_000];
/// The most Q-values that a run may compare. A step compares those of all the actions of its state.
const ACTIONS_WEIGHED: usize = 4_000_000;

/// Doubles the episodes until half of the table's runs come near the optimum, and once more.
pub(super) fn episodes(
    task: &Task,
    learner: Learner,
    seed: Seed,
    runner: Runner,
) -> Result<usize, CompareError> {
    let built = Built::table();
    let table = WithFeatures::new(task, learner, &built);
    let budget = step_budget(&task.mdp);
    let mut episodes = FEWEST_EPISODES;
    loop {
        let protocol = task.protocol(episodes, RUNS);
        let stage = format!("Pilot: the table with {episodes} episodes");
        let meter = Meter::new(runner, &stage, &protocol, 1);
        let runs = Trainer::new(&protocol, Some(task.oracle), &meter)
            .tune_and_learn(&table, seed)
            .map_err(|cause| CompareError::yardstick(table.name(), cause))?;
        // An episode that starts in a terminal state takes no step.
        let work = |run: &Outcome| run.steps.max(episodes as u64);
        if runs.iter().map(work).sum::<u64>() >= (budget * RUNS) as u64 {
            return Ok(episodes);
        }
        episodes *= 2;
        let arrivals = runs.iter().filter_map(|run| run.exact?.arrival);
        if 2 * arrivals.count() >= RUNS {
            return Ok(episodes);
        }
    }
}

fn step_budget(mdp: &FiniteMdp) -> usize {
    let [least, most] = STEPS;
    let widest = mdp.states().map(|state| mdp.actions(state).len()).fold(1, usize::max);
    (STEPS_FOR_EACH_CHOICE * mdp.choice_count()).clamp(least, most).min(ACTIONS_WEIGHED / widest)
}
