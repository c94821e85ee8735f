//! One run: a search for rates, and then learning with the best on a fresh seed.

use std::borrow::Cow;

use mdp_core::{FeatureTable, FiniteMdp, Seed};
use rand::RngExt;

use super::features::Built;
use super::learner::AnyLearner;
use super::task::Task;
use super::{CompareError, Learner, Representation, Tuning};
use crate::{Runner, Search, Trial, TuningError};

/// The trials of each round of the search, and how far they may lie from the best so far. The
/// first round covers the whole cube.
const ROUNDS: [(usize, f64); 3] = [(10, 0.5), (8, 0.3), (6, 0.15)];
pub(super) const TRIALS: usize = ROUNDS[0].0 + ROUNDS[1].0 + ROUNDS[2].0;
/// Steps of Roberts' sequence, which fills a cube and each of its faces evenly.
const STRIDES: [f64; 3] =
    [0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2];
const CENTRE: [f64; 3] = [0.5; 3];
const CURVE_POINTS: usize = 50;

/// What one run measured.
pub(super) struct Run {
    pub(super) tuning: Tuning,
    /// The mean return in each stretch of [`stretches`].
    pub(super) curve: Vec<f64>,
    pub(super) mean_return: f64,
    pub(super) final_return: f64,
    pub(super) steps: u64,
    pub(super) has_diverged: bool,
}

/// The episodes of each point of a learning curve.
pub(super) fn stretches(episodes: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let points = episodes.min(CURVE_POINTS);
    (0..points).map(move |point| point * episodes / points..(point + 1) * episodes / points)
}

pub(super) struct TunedRun<'a> {
    task: &'a Task,
    mdp: &'a FiniteMdp,
    learner: Learner,
    features: Option<Cow<'a, FeatureTable>>,
    episodes: usize,
}

impl<'a> TunedRun<'a> {
    pub(super) fn new(
        task: &'a Task,
        learner: Learner,
        built: &'a Built,
        episodes: usize,
        seed: Seed,
    ) -> Result<Self, CompareError> {
        let mdp = built.recoded.as_ref().unwrap_or(&task.mdp);
        let features = if built.kind == Representation::Random {
            let seed = seed.child("noise", 0);
            Built::new(built.kind, mdp, mdp, built.dimension(), seed)?.features.map(Cow::Owned)
        } else {
            built.features.as_ref().map(Cow::Borrowed)
        };
        Ok(Self { task, mdp, learner, features, episodes })
    }

    pub(super) fn tune_and_learn(&self, seed: Seed) -> Result<Run, CompareError> {
        self.learn(self.tune(seed.child("tuning", 0))?, seed.child("learning", 0))
    }

    /// Each trial is a round of its own, so that the next can stop as soon as it is hopeless.
    fn tune(&self, seed: Seed) -> Result<Tuning, CompareError> {
        let rng = &mut seed.child("design", 0).rng();
        let mut place: [f64; 3] = std::array::from_fn(|_| rng.random());
        let mut centre = CENTRE;
        let mut trials =
            ROUNDS.iter().flat_map(|&(trials, reach)| (0..trials).map(move |at| (at, reach)));
        let propose = |best: Option<&[f64; 3]>| {
            let Some((trial, reach)) = trials.next() else { return Vec::new() };
            if trial == 0 {
                centre = best.copied().unwrap_or(CENTRE);
            }
            place = std::array::from_fn(|axis| (place[axis] + STRIDES[axis]).fract());
            let near =
                |axis: usize| (centre[axis] + reach * (2.0 * place[axis] - 1.0)).clamp(0.0, 1.0);
            vec![std::array::from_fn(near)]
        };
        let settings = |point| Tuning::at(point, self.learner, self.features.is_some());
        let regrets = |trials: &[Trial<[f64; 3]>]| {
            trials.iter().map(|it| self.regret(settings(*it.variant), it.hopeless, seed)).collect()
        };
        match Search::new(1).drop_hopeless().run(Runner::silent(), "", seed, propose, regrets) {
            Ok(tuned) => Ok(settings(tuned.best)),
            Err(TuningError::NoCandidate) => Ok(settings(CENTRE)),
            Err(TuningError::Run(error)) => Err(error),
        }
    }

    /// The return lost in all episodes, or infinity once that has passed `hopeless`.
    fn regret(&self, tuning: Tuning, hopeless: f64, seed: Seed) -> Result<f64, CompareError> {
        let (mut agent, rng, mut regret) = (self.agent(tuning)?, &mut seed.rng(), 0.0);
        for _ in 0..self.episodes {
            match agent.episode(self.mdp, self.task, rng)? {
                Some((earned, _)) if regret <= hopeless => regret += self.task.optimum - earned,
                _ => return Ok(f64::INFINITY),
            }
        }
        Ok(regret)
    }

    /// An agent that diverges earns what acting at random does from then on.
    fn learn(&self, tuning: Tuning, seed: Seed) -> Result<Run, CompareError> {
        let (Self { task, mdp, .. }, rng) = (self, &mut seed.rng());
        let mut agent = Some(self.agent(tuning)?);
        let (mut curve, mut total, mut steps) = (Vec::new(), 0.0, 0);
        for stretch in stretches(self.episodes) {
            let mut sum = 0.0;
            for _ in stretch.clone() {
                let episode = agent.as_mut().map_or(Ok(None), |it| it.episode(mdp, task, rng))?;
                agent.take_if(|_| episode.is_none());
                let (earned, taken) = episode.unwrap_or((task.untrained, task.step_limit));
                (sum, steps) = (sum + earned, steps + u64::from(taken));
            }
            total += sum;
            curve.push(sum / stretch.len() as f64);
        }
        let greedy = agent.map_or(Ok(None), |agent| agent.greedy(mdp))?;
        let final_return =
            greedy.as_ref().map_or(Ok(task.untrained), |it| task.expected_return(it))?;
        let (mean_return, has_diverged) = (total / self.episodes as f64, greedy.is_none());
        Ok(Run { tuning, curve, mean_return, final_return, steps, has_diverged })
    }

    fn agent(&self, tuning: Tuning) -> Result<AnyLearner, CompareError> {
        AnyLearner::new(self.learner, tuning, self.features.as_deref(), self.mdp, self.task)
    }
}
