//! Which representation speeds up learning on a model?
//!
//! One learner gets a table alone, or a table plus each kind of features. Every run tunes its own
//! rates with the same budget and then learns on a fresh seed, so intervals cover the luck of tuning.
//!
//! ```
//! use mdp_core::Seed;
//! use mdp_domains::maze::{Dynamics, Maze};
//! use mdp_experiments::Runner;
//! use mdp_experiments::compare::{Comparison, Representation};
//!
//! let mdp = "S...\n....\n...G".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
//! let comparison = Comparison::new([Representation::Laplacian]).runs(4);
//! let compared = comparison.run(&mdp, Seed::new(0), Runner::silent())?;
//! assert_eq!(compared.results[0].final_return.value, -5.0);
//! println!("{}", compared.conclusion());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod features;
mod learner;
mod page;
mod representation;
mod results;
mod search;
mod task;

pub use error::CompareError;
use features::Built;
pub use learner::{Learner, Tuning};
use mdp_core::{FiniteMdp, Seed};
use mdp_report::mean;
pub use representation::Representation;
pub use results::{Compared, Effect, Measured};
use search::{Run, TunedRun};
use task::Task;

use crate::Runner;

const MAX_STATES: usize = 1_000_000;
const MAX_RUNS: usize = 10_000;
const MAX_EPISODES: usize = 100_000_000;
const MAX_DIMENSION: usize = 256;
const LARGEST_DEFAULT_DIMENSION: usize = 16;
const FEWEST_EPISODES: usize = 50;
const PILOT_RUNS: usize = 6;
const NEAR_OPTIMAL: f64 = 0.03;
/// The pilot stops doubling the episodes once a run takes so many steps for each state-action
/// pair, within these ends.
const STEPS_FOR_EACH_CHOICE: usize = 200;
const PILOT_STEPS: [usize; 2] = [50_000, 500_000];

/// The settings of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    representations: Vec<Representation>,
    learner: Learner,
    discount: f64,
    runs: usize,
    episodes: Option<usize>,
    step_limit: Option<u32>,
    dimension: Option<usize>,
    transitions: Option<FiniteMdp>,
}

impl Comparison {
    /// Compares these `representations` with the table, which comes first unless it is among them.
    /// One that is listed again runs on seeds of its own, which shows what chance alone does.
    pub fn new(representations: impl IntoIterator<Item = Representation>) -> Self {
        let mut representations = Vec::from_iter(representations);
        if !representations.contains(&Representation::Table) {
            representations.insert(0, Representation::Table);
        }
        Self {
            representations,
            learner: Learner::QLearning,
            discount: 1.0,
            runs: 10,
            episodes: None,
            step_limit: None,
            dimension: None,
            transitions: None,
        }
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

    /// Sets the episodes of a run. By default, a pilot doubles them from 50 until the tuned table's
    /// greedy policy is within 3% of the optimum, and once more; or until runs grow too long.
    #[must_use]
    pub fn episodes(self, episodes: usize) -> Self {
        Self { episodes: Some(episodes), ..self }
    }

    /// Sets the most steps of an episode. The default is four times what the optimal policy needs
    /// to earn its return and at least 200, unless the discount leaves nothing to earn by then.
    #[must_use]
    pub fn step_limit(self, step_limit: u32) -> Self {
        Self { step_limit: Some(step_limit), ..self }
    }

    /// Sets the number of fragments, eigenvectors, successor features and random features, up to
    /// 256. The default is the square root of the number of states, at most 16.
    #[must_use]
    pub fn dimension(self, dimension: usize) -> Self {
        Self { dimension: Some(dimension), ..self }
    }

    /// Builds fragments, Laplacian bases and successor features from this model over the same
    /// states, such as a maze without its goal. Otherwise they can see where episodes end.
    #[must_use]
    pub fn goal_free(self, transitions: FiniteMdp) -> Self {
        Self { transitions: Some(transitions), ..self }
    }

    /// Builds, tunes and measures every representation on `mdp`. Where it has no start, episodes
    /// start anywhere that is not terminal.
    ///
    /// # Errors
    /// On a setting out of range, an optimum that is not finite, or features that cannot be built.
    pub fn run(
        &self,
        mdp: &FiniteMdp,
        seed: Seed,
        runner: Runner,
    ) -> Result<Compared, CompareError> {
        let states = mdp.state_count();
        let dimension = self.dimension.unwrap_or(states.isqrt().min(LARGEST_DEFAULT_DIMENSION));
        self.check(states, dimension)?;
        let task = &Task::new(mdp, self.discount, self.step_limit)?;
        let transitions = self.transitions.as_ref().unwrap_or(mdp);
        let (stage, count) = ("Building the representations", self.representations.len());
        let built = runner.run_until_stopped(stage, seed, count, |index, _| {
            let seed = seed.child("features", 0);
            Built::new(self.representations[index], &task.mdp, transitions, dimension, seed)
        })?;
        let episodes = match self.episodes {
            Some(episodes) => episodes,
            None => self.pilot(task, seed.child("pilot", 0), runner)?,
        };

        let mut runs = Vec::new();
        for (index, built) in built.iter().enumerate() {
            let earlier = &self.representations[..index];
            let copy = earlier.iter().filter(|&&other| other == built.kind).count();
            let stage = format!("Tuning and learning: {}", built.kind);
            runs.push(runner.run_until_stopped(
                &stage,
                seed.child("copy", copy),
                self.runs,
                |_, seed| {
                    TunedRun::new(task, self.learner, built, episodes, seed)?.tune_and_learn(seed)
                },
            )?);
        }
        Compared::new(self, task, episodes, &built, &runs, seed.child("bootstrap", 0))
    }

    /// The number of episodes in which the table learns the task.
    fn pilot(&self, task: &Task, seed: Seed, runner: Runner) -> Result<usize, CompareError> {
        let table = &Built::new(Representation::Table, &task.mdp, &task.mdp, 0, seed)?;
        let [least, most] = PILOT_STEPS;
        let budget = (STEPS_FOR_EACH_CHOICE * task.mdp.choice_count()).clamp(least, most) as u64;
        let mut episodes = FEWEST_EPISODES;
        loop {
            let stage = format!("Pilot: the table with {episodes} episodes");
            let runs = runner.run_until_stopped(&stage, seed, PILOT_RUNS, |_, seed| {
                TunedRun::new(task, self.learner, table, episodes, seed)?.tune_and_learn(seed)
            })?;
            // An episode that starts in a terminal state takes no step.
            let work = |run: &Run| run.steps.max(episodes as u64);
            let is_long = runs.iter().map(work).sum::<u64>() >= budget * PILOT_RUNS as u64;
            let ends = Vec::from_iter(runs.iter().map(|run| run.final_return));
            if is_long {
                return Ok(episodes);
            }
            // A few runs can arrive early by luck, so the result is doubled even then.
            episodes *= 2;
            if task.is_near_optimal(mean(&ends), NEAR_OPTIMAL) {
                return Ok(episodes);
            }
        }
    }

    fn check(&self, states: usize, dimension: usize) -> Result<(), CompareError> {
        let rows = self.transitions.as_ref().map_or(states, FiniteMdp::state_count);
        for (name, value, least, most) in [
            ("states", states, 1, MAX_STATES),
            ("runs", self.runs, 2, MAX_RUNS),
            ("episodes", self.episodes.unwrap_or(1), 1, MAX_EPISODES),
            ("steps in an episode", self.step_limit.unwrap_or(1) as usize, 1, u32::MAX as usize),
            ("features", dimension, 1, MAX_DIMENSION.min(states)),
            ("states without the goal", rows, states, states),
        ] {
            if !(least..=most).contains(&value) {
                return Err(CompareError::Count { name, value, least, most });
            }
        }
        Ok(())
    }
}
