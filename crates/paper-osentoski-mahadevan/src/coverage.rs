//! How much of each task's graph a random policy has met, as it samples them in Figure 3.

use mdp_core::Seed;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Findings, Series, mean};
use spectral_bases::{TaskGraphs, TaskSamples};

use crate::settings::Settings;
use crate::world::{TASKS, World};

/// Sampling gives up here. It completes the graph of get in a few thousand.
pub(crate) const MOST_EPISODES: u32 = 50_000;
/// The position of get in [`TASKS`].
const GET: usize = 1;

/// How far sampling has come after some episodes.
#[derive(Clone, Debug)]
struct Checkpoint {
    episodes: u32,
    steps: f64,
    /// For each of [`TASKS`], the share of its edges that have been met.
    shares: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    runs: Vec<Vec<Checkpoint>>,
    /// For each of [`TASKS`], the percent of its edges that each run has met, as far as the figure goes.
    curves: Vec<Curves>,
}

impl Coverage {
    pub(crate) fn run(settings: &Settings, context: Context, world: &World) -> Result<Self> {
        let complete = edge_counts(world, &world.graphs()?)?;
        let runs =
            context.share(0.1).run(context.seed, settings.sampled.coverage_runs, |_, seed| {
                sample(settings, world, &complete, seed)
            })?;

        let shown = runs[0].partition_point(|at| at.episodes <= settings.sampled.episodes_shown);
        let mut curves = Vec::new();
        for index in 0..TASKS.len() {
            let percents = |run: &Vec<Checkpoint>| {
                run[..shown].iter().map(|at| 100.0 * at.shares[index]).collect()
            };
            let episodes = runs[0][..shown].iter().map(|checkpoint| f64::from(checkpoint.episodes));
            curves.push(Curves::new(episodes, runs.iter().map(percents).collect())?);
        }
        Ok(Self { runs, curves })
    }

    pub(crate) fn chart(&self) -> Result<Chart> {
        let mut series = Vec::new();
        for (style, (task, curves)) in TASKS.into_iter().zip(&self.curves).enumerate() {
            series.push(Series::line(task, style, curves.mean()?));
        }
        Ok(Chart {
            title: "Graphs from a random policy".into(),
            x: Axis::logarithmic("Episodes sampled"),
            y: Axis::linear("Percent of the task's edges").including(0.0),
            series,
        })
    }

    pub(crate) fn record(&self, findings: &mut Findings) -> Result<()> {
        for (task, curves) in TASKS.into_iter().zip(&self.curves) {
            if let Some((_, percent)) = curves.mean()?.last() {
                findings.metric(format!("sampling.{task}.percent_of_edges"), percent.value);
            }
        }
        let completions: Vec<&Checkpoint> = self
            .runs
            .iter()
            .filter_map(|run| run.iter().find(|checkpoint| checkpoint.shares[GET] == 1.0))
            .collect();
        let episodes: Vec<f64> = completions.iter().map(|at| f64::from(at.episodes)).collect();
        let steps: Vec<f64> = completions.iter().map(|at| at.steps).collect();
        findings.metric("sampling.episodes_to_complete_get", mean(&episodes));
        findings.metric("sampling.steps_to_complete_get", mean(&steps));
        Ok(())
    }
}

/// The labelled edges of each of [`TASKS`].
pub(crate) fn edge_counts(world: &World, graphs: &TaskGraphs) -> Result<Vec<f64>> {
    let count = |task| {
        let graph = graphs.graph(world.hierarchy.find_all(task)?[0]);
        Ok(graph.ok_or("a primitive has no graph")?.edges().len() as f64)
    };
    TASKS.into_iter().map(count).collect()
}

/// Samples until the graph of get is complete and the figure is covered. Checkpoints are 5% apart.
fn sample(
    settings: &Settings,
    world: &World,
    complete: &[f64],
    seed: Seed,
) -> Result<Vec<Checkpoint>> {
    let mut samples = TaskSamples::new(&world.hierarchy, &world.mdp);
    let mut rng = seed.rng();
    let mut checkpoints = Vec::new();
    let mut steps = 0.0;
    let mut next = 1;
    for episodes in 1..=MOST_EPISODES {
        steps += f64::from(samples.explore(settings.step_limit, &mut rng)?.steps);
        if episodes < next {
            continue;
        }
        next = episodes + episodes.div_ceil(20);
        let met = edge_counts(world, &samples.graphs()?)?;
        let shares: Vec<f64> = met.iter().zip(complete).map(|(met, all)| met / all).collect();
        let is_done = shares[GET] == 1.0 && next > settings.sampled.episodes_shown;
        checkpoints.push(Checkpoint { episodes, steps, shares });
        if is_done {
            return Ok(checkpoints);
        }
    }
    Err("sampling did not complete the graph of get".into())
}
