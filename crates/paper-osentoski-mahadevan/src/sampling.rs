//! What it costs to build the graphs from a random policy, as Figure 3 does.

use mdp_core::Seed;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use spectral_bases::{TaskGraphs, TaskSamples};

use crate::learning::Totals;
use crate::world::{LIMIT, TASKS, World};

const EPISODES_SHOWN: u32 = 3000;
const MOST_EPISODES: u32 = 50_000;
/// The position of get in [`TASKS`].
const GET: usize = 1;

/// How far sampling has come after some episodes.
struct Checkpoint {
    episodes: u32,
    steps: f64,
    /// For each of [`TASKS`], the share of its edges that have been met.
    shares: Vec<f64>,
}

pub(crate) fn cost(
    context: Context,
    world: &World,
    totals: &Totals,
    findings: &mut Findings,
) -> Result<()> {
    let count = context.scale.pick(30, 6);
    let complete = edge_counts(world, &world.graphs()?)?;
    let runs = context.runner.run("Sampling the graphs", context.seed, count, |_, seed| {
        sample(world, &complete, seed)
    })?;

    let shown =
        runs[0].iter().take_while(|checkpoint| checkpoint.episodes <= EPISODES_SHOWN).count();
    let mut series = Vec::new();
    for (index, task) in TASKS.into_iter().enumerate() {
        let percents = |run: &Vec<Checkpoint>| {
            run[..shown].iter().map(|at| 100.0 * at.shares[index]).collect()
        };
        let episodes = runs[0][..shown].iter().map(|checkpoint| f64::from(checkpoint.episodes));
        let points = Curves::new(episodes, runs.iter().map(percents).collect())?.mean()?;
        findings.metric(format!("sampling.{task}.percent_of_edges"), points[shown - 1].1.value);
        series.push(Series::line(task, index, points));
    }
    let chart = Chart {
        title: "Graphs from a random policy".into(),
        x: Axis::logarithmic("Episodes sampled"),
        y: Axis::linear("Percent of the task's edges").including(0.0),
        series,
    };
    findings.figures.push(Figure::charts("sampling", &[chart])?.captioned(
        "The cost of sampling",
        format!(
            "The share of each task's labelled edges that a uniformly random hierarchical policy has met, over {count} \
             runs with 95% bands. Get chooses away from a landmark only at the start of an episode, and put never \
             does, so its graph stays a part of the model's."
        ),
    ));

    let completions: Vec<&Checkpoint> = runs
        .iter()
        .filter_map(|run| run.iter().find(|checkpoint| checkpoint.shares[GET] == 1.0))
        .collect();
    let episodes: Vec<f64> = completions.iter().map(|at| f64::from(at.episodes)).collect();
    let steps: Vec<f64> = completions.iter().map(|at| at.steps).collect();
    findings.metric("sampling.episodes_to_complete_get", mean(&episodes));
    findings.metric("sampling.steps_to_complete_get", mean(&steps));
    findings
        .metric("sampling.steps_saved_in_learning", mean(&totals.table) - mean(&totals.recursive));
    let with_samples: Vec<f64> = steps.iter().zip(&totals.recursive).map(|(a, b)| a + b).collect();
    Claims::new(findings, "Our question", Setting::Extension).add(
        "quicker_with_sampling_counted",
        "Recursive bases learn quicker than tables when the samples that complete the graph of get are counted.",
        "steps of tables over those of sampling and then learning with recursive bases",
        Rule::Above(1.0),
        Estimate::paired_ratio(&totals.table[..count], &with_samples)?,
    );
    Ok(())
}

fn edge_counts(world: &World, graphs: &TaskGraphs) -> Result<Vec<f64>> {
    let count = |task| {
        let graph = graphs.graph(world.hierarchy.find_all(task)?[0]);
        Ok(graph.ok_or("a primitive has no graph")?.edges().len() as f64)
    };
    TASKS.into_iter().map(count).collect()
}

/// Samples until the graph of get is complete and the figure is covered. Checkpoints are 5% apart.
fn sample(world: &World, complete: &[f64], seed: Seed) -> Result<Vec<Checkpoint>> {
    let (mut samples, mut rng) = (TaskSamples::new(&world.hierarchy, &world.mdp), seed.rng());
    let (mut checkpoints, mut steps, mut next) = (Vec::new(), 0.0, 1);
    for episodes in 1..=MOST_EPISODES {
        steps += f64::from(samples.explore(LIMIT, &mut rng)?.steps);
        if episodes < next {
            continue;
        }
        next = episodes + episodes.div_ceil(20);
        let met = edge_counts(world, &samples.graphs()?)?;
        let shares: Vec<f64> = met.iter().zip(complete).map(|(met, all)| met / all).collect();
        let is_done = shares[GET] == 1.0 && next > EPISODES_SHOWN;
        checkpoints.push(Checkpoint { episodes, steps, shares });
        if is_done {
            return Ok(checkpoints);
        }
    }
    Err("sampling did not complete the graph of get".into())
}
