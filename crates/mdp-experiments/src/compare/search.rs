//! A contender's runs. Each searches for its own settings, and then learns with them on a fresh seed.

use mdp_core::learn::LearnError;
use mdp_core::observe::Stopped;
use mdp_core::{Environment, Seed};
use mdp_report::mean;

use super::design::Design;
use super::meter::Meter;
use super::{Arrival, Oracle};
use crate::{Axis, Contender, Job, Protocol, ProtocolError, Run, Runner, Search, Trial};

/// The number of stretches between checkpoints. They grow geometrically, since most learning comes early.
const STRETCHES: usize = 24;
/// The most episodes that the runs of a batch hold together, which take 120 MB.
const EPISODES_IN_A_BATCH: usize = 10_000_000;
/// Without exact evaluation, a policy is judged by at least this many episodes.
const FEWEST_JUDGED: usize = 10;

/// What one reported run measured.
pub(super) struct Outcome {
    pub(super) settings: Vec<f64>,
    /// The mean return between each two [`checkpoints`].
    pub(super) curve: Vec<f64>,
    pub(super) mean_return: f64,
    pub(super) steps: u64,
    /// By the exact return of the greedy policy, if the contender knows it.
    pub(super) exact: Option<Ending>,
    /// By the returns of the latest episodes.
    pub(super) sampled: Ending,
    pub(super) has_diverged: bool,
}

/// How far a run came.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub(super) final_return: f64,
    pub(super) arrival: Option<Arrival>,
}

/// The numbers of episodes after which a run of so many `episodes` is measured.
pub(super) fn checkpoints(episodes: usize) -> Vec<usize> {
    let at = |point| libm::pow(episodes as f64, point as f64 / STRETCHES as f64).round() as usize;
    let mut points = Vec::from_iter((0..=STRETCHES).map(at));
    points.dedup();
    points
}

/// Tunes and runs contenders, all alike.
pub(super) struct Trainer<'a, E> {
    protocol: &'a Protocol<'a, E>,
    oracle: Option<Oracle>,
    meter: &'a Meter<'a>,
    checkpoints: Vec<usize>,
}

impl<'a, E: Environment> Trainer<'a, E> {
    pub(super) fn new(
        protocol: &'a Protocol<'a, E>,
        oracle: Option<Oracle>,
        meter: &'a Meter<'a>,
    ) -> Self {
        Self { protocol, oracle, meter, checkpoints: checkpoints(protocol.episodes) }
    }

    pub(super) fn tune_and_learn(
        &self,
        contender: &dyn Contender<E>,
        seed: Seed,
    ) -> Result<Vec<Outcome>, ProtocolError> {
        let settings = self.tune(contender, seed)?;
        let target = self.oracle.map_or(f64::INFINITY, Oracle::target);
        let learn = |trials: &[Trial<()>]| {
            let jobs = Vec::from_iter(trials.iter().map(|trial| Job {
                checkpoints: &self.checkpoints,
                target,
                ..Job::new(&settings[trial.run], trial.seed)
            }));
            let runs = self.run_batch(contender, &jobs).into_iter().zip(&jobs);
            runs.map(|(run, job)| self.outcome(job, run)).collect()
        };
        let runs = self.protocol.runs;
        let size = self.batch_size(contender);
        let seed = seed.child("learning", 0);
        let outcomes = Runner::silent().run_in_batches("", seed, &[()], runs, size, learn)?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    /// The settings of each run. The loss is the regret or, without an oracle, minus the total return.
    fn tune(
        &self,
        contender: &dyn Contender<E>,
        seed: Seed,
    ) -> Result<Vec<Vec<f64>>, ProtocolError> {
        let Protocol { runs, candidates, .. } = self.protocol;
        let axes = contender.axes();
        if axes.is_empty() {
            self.meter.advance(runs * candidates)?;
            return Ok(vec![Vec::new(); *runs]);
        }
        let optimum = self.oracle.map_or(0.0, |oracle| oracle.optimal_return);
        let losses = |trials: &[Trial<Vec<f64>>]| {
            let settings = Vec::from_iter(trials.iter().map(|it| settings_at(axes, it.variant)));
            let jobs = Vec::from_iter(trials.iter().zip(&settings).map(|(trial, settings)| Job {
                regret_limit: trial.hopeless.is_finite().then_some((optimum, trial.hopeless)),
                ..Job::new(settings, trial.seed)
            }));
            let loss = |(run, job): (Result<Run, ProtocolError>, &Job)| match run {
                // The verdict is the same whether or not the contender stopped the run early.
                Ok(run) if job.is_hopeless(&run.returns) => Ok(f64::INFINITY),
                Ok(run) => Ok(run.returns.iter().map(|earned| optimum - earned).sum()),
                Err(ProtocolError::Learn(LearnError::Diverged { .. })) => Ok(f64::INFINITY),
                Err(other) => Err(other),
            };
            self.run_batch(contender, &jobs).into_iter().zip(&jobs).map(loss).collect()
        };
        let design =
            |run| Design::new(axes.len(), *candidates, &mut seed.child("design", run).rng());
        let mut designs = Vec::from_iter((0..*runs).map(design));
        let mut search = Search::new(*runs).batch_size(self.batch_size(contender));
        if self.oracle.is_some() {
            search = search.drop_hopeless();
        }
        let propose = |run: usize, best: Option<&Vec<f64>>| designs[run].next_round(best);
        let best = search.run_separately(Runner::silent(), "", seed, propose, losses)?;
        let centre = vec![0.5; axes.len()];
        Ok(best.iter().map(|point| settings_at(axes, point.as_ref().unwrap_or(&centre))).collect())
    }

    fn batch_size(&self, contender: &dyn Contender<E>) -> usize {
        contender.batch_size().min(EPISODES_IN_A_BATCH / self.protocol.episodes)
    }

    fn run_batch(
        &self,
        contender: &dyn Contender<E>,
        jobs: &[Job],
    ) -> Vec<Result<Run, ProtocolError>> {
        let counted = || -> Result<_, Stopped> {
            self.meter.advance(0)?;
            let runs = self.protocol.run_batch(contender, jobs);
            self.meter.advance(jobs.len())?;
            Ok(runs)
        };
        counted().unwrap_or_else(|stopped| vec![Err(stopped.into()); jobs.len()])
    }

    /// A run that diverges counts as acting at random, since leaving it out would flatter the contender.
    fn outcome(
        &self,
        job: &Job,
        run: Result<Run, ProtocolError>,
    ) -> Result<Outcome, ProtocolError> {
        let settings = job.settings.to_vec();
        let run = match (run, self.oracle.and_then(|oracle| oracle.random_return)) {
            (Err(ProtocolError::Learn(LearnError::Diverged { step })), Some(random)) => {
                let ending = Ending { final_return: random, arrival: None };
                return Ok(Outcome {
                    settings,
                    curve: vec![random; self.checkpoints.len()],
                    mean_return: random,
                    steps: step,
                    exact: Some(ending),
                    sampled: ending,
                    has_diverged: true,
                });
            }
            (run, _) => run?,
        };
        let steps_in = |episodes| run.steps.iter().take(episodes).copied().map(u64::from).sum();
        let arrival = |episodes| Arrival { episodes, steps: steps_in(episodes) };
        let episodes = run.returns.len();
        let fewest = FEWEST_JUDGED.min(episodes);
        let latest = |end: usize| mean(&run.returns[end - (end / 10).max(fewest)..end]);
        let mut ends = self.checkpoints.iter().copied();
        let sampled_arrival = ends.find(|&end| end >= fewest && latest(end) >= job.target);
        let stretches = [0].iter().chain(&self.checkpoints).zip(&self.checkpoints);
        Ok(Outcome {
            settings,
            curve: stretches.map(|(&start, &end)| mean(&run.returns[start..end])).collect(),
            mean_return: mean(&run.returns),
            steps: steps_in(episodes),
            exact: run.final_return.map(|final_return| Ending {
                final_return,
                arrival: run.near_optimal_after.map(arrival),
            }),
            sampled: Ending {
                final_return: latest(episodes),
                arrival: sampled_arrival.map(arrival),
            },
            has_diverged: false,
        })
    }
}

fn settings_at(axes: &[Axis], point: &[f64]) -> Vec<f64> {
    axes.iter().zip(point).map(|(axis, &share)| axis.at(share)).collect()
}
