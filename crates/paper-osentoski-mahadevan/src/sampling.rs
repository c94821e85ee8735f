//! What it costs to build the graphs from a random policy, as Figure 3 does.

use mdp_core::Seed;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result, Section, check_list, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use spectral_bases::{TaskGraphs, TaskSamples};

use crate::bases::Method;
use crate::search::Searched;
use crate::settings::Settings;
use crate::world::{TASKS, World};

/// Sampling gives up here. It completes the graph of get in a few thousand.
const MOST_EPISODES: u32 = 50_000;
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

/// The steps spent on bases from a partial graph, once for each search of Figure 7.
#[derive(Clone, Debug)]
struct Partial {
    episodes: u32,
    sampling: Vec<f64>,
    learning: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sampling {
    runs: Vec<Vec<Checkpoint>>,
    /// For each of [`TASKS`], the percent of its edges that each run has met, as far as the figure goes.
    curves: Vec<Curves>,
    partial: Vec<Partial>,
    /// For each search of Figure 7, the steps of a whole trial with tables.
    with_tables: Vec<f64>,
    /// The same with recursive bases from complete graphs.
    with_bases: Vec<f64>,
}

impl Sampling {
    pub(crate) fn check(settings: &Settings) -> Result<()> {
        check_range("sampling.runs", settings.sampling.runs, 2..=1000)?;
        check_list("sampling.partial", &settings.sampling.partial, 1..=MOST_EPISODES)?;
        Ok(check_range(
            "sampling.episodes_shown",
            settings.sampling.episodes_shown,
            1..=MOST_EPISODES / 2,
        )?)
    }

    pub(crate) fn run(
        settings: &Settings,
        context: Context,
        world: &World,
        recursive: &[Searched],
        table: &[Searched],
    ) -> Result<Self> {
        let complete = edge_counts(world, &world.graphs()?)?;
        let runs = context.share(0.1).run(context.seed, settings.sampling.runs, |_, seed| {
            sample(settings, world, &complete, seed)
        })?;

        let shown = runs[0].partition_point(|at| at.episodes <= settings.sampling.episodes_shown);
        let mut curves = Vec::new();
        for index in 0..TASKS.len() {
            let percents = |run: &Vec<Checkpoint>| {
                run[..shown].iter().map(|at| 100.0 * at.shares[index]).collect()
            };
            let episodes = runs[0][..shown].iter().map(|checkpoint| f64::from(checkpoint.episodes));
            curves.push(Curves::new(episodes, runs.iter().map(percents).collect())?);
        }
        let mut partial = Vec::new();
        for &episodes in &settings.sampling.partial {
            let costs =
                context.run(context.seed.child("partial", 0), recursive.len(), |at, seed| {
                    learn_from_samples(settings, world, episodes, &recursive[at], seed)
                })?;
            let (sampling, learning) = costs.into_iter().unzip();
            partial.push(Partial { episodes, sampling, learning });
        }
        let totals =
            |searches: &[Searched]| searches.iter().map(|it| it.steps.iter().sum()).collect();
        Ok(Self {
            runs,
            curves,
            partial,
            with_tables: totals(table),
            with_bases: totals(recursive),
        })
    }

    /// The steps of tables over those of sampling and then learning.
    fn gain(&self, Partial { sampling, learning, .. }: &Partial) -> Result<Estimate> {
        let totals = Vec::from_iter(sampling.iter().zip(learning).map(|(a, b)| a + b));
        Ok(Estimate::paired_ratio(&self.with_tables, &totals)?)
    }

    pub(crate) fn draw(&self, section: &mut Section) -> Result<()> {
        let mut series = Vec::new();
        for (style, (task, curves)) in TASKS.into_iter().zip(&self.curves).enumerate() {
            series.push(Series::line(task, style, curves.mean()?));
        }
        let chart = Chart {
            title: "Graphs from a random policy".into(),
            x: Axis::logarithmic("Episodes sampled"),
            y: Axis::linear("Percent of the task's edges").including(0.0),
            series,
        };
        section.figure(Figure::charts("sampling", &[chart])?)?;

        let mut table = Table::new([
            "Episodes sampled",
            "Steps of sampling",
            "Steps of learning",
            "Steps of tables over both",
        ]);
        for partial in &self.partial {
            table.push([
                f64::from(partial.episodes).into(),
                mean(&partial.sampling).round().into(),
                mean(&partial.learning).round().into(),
                format!("{:.2}", self.gain(partial)?).into(),
            ]);
        }
        section.table("partial", table)
    }

    pub(crate) fn judge(&self, findings: &mut Findings) -> Result<()> {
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
        findings.metric(
            "sampling.steps_saved_in_learning",
            mean(&self.with_tables) - mean(&self.with_bases),
        );
        let gains = self.partial.iter().map(|it| self.gain(it)).collect::<Result<Vec<_>>>()?;
        Claims::new(findings, "Our question", Setting::Extension).add(
            "quicker_with_sampling_counted",
            "Do recursive bases still learn quicker than tables when the samples for their graphs are counted?",
            "steps of tables over those of sampling and then learning, at the best amount of sampling,",
            Rule::Above(1.0),
            Estimate::greatest(&gains)?,
        );
        Ok(())
    }
}

/// The steps of sampling so many `episodes`, and those of a trial with the bases that they give.
fn learn_from_samples(
    settings: &Settings,
    world: &World,
    episodes: u32,
    tuned: &Searched,
    seed: Seed,
) -> Result<(f64, f64)> {
    let mut samples = TaskSamples::new(&world.hierarchy, &world.mdp);
    let (mut rng, mut steps) = (seed.child("samples", 0).rng(), 0.0);
    for done in 1..=MOST_EPISODES {
        steps += f64::from(samples.explore(settings.step_limit, &mut rng)?.steps);
        // A task without an edge has no bases.
        if done >= episodes && !edge_counts(world, &samples.graphs()?)?.contains(&0.0) {
            break;
        }
    }
    let graphs = samples.graphs()?;
    let features =
        Method::Recursive.features(settings, world, &graphs, 1.0, seed.child("bases", 0))?;
    let budget = settings.fig7.tuning_budget * settings.fig7.episodes as u64;
    let trial = tuned.best.run(settings, world, &features, budget, seed)?;
    Ok((steps, trial.steps.iter().sum::<f64>().min(budget as f64)))
}

fn edge_counts(world: &World, graphs: &TaskGraphs) -> Result<Vec<f64>> {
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
    let (mut samples, mut rng) = (TaskSamples::new(&world.hierarchy, &world.mdp), seed.rng());
    let (mut checkpoints, mut steps, mut next) = (Vec::new(), 0.0, 1);
    for episodes in 1..=MOST_EPISODES {
        steps += f64::from(samples.explore(settings.step_limit, &mut rng)?.steps);
        if episodes < next {
            continue;
        }
        next = episodes + episodes.div_ceil(20);
        let met = edge_counts(world, &samples.graphs()?)?;
        let shares: Vec<f64> = met.iter().zip(complete).map(|(met, all)| met / all).collect();
        let is_done = shares[GET] == 1.0 && next > settings.sampling.episodes_shown;
        checkpoints.push(Checkpoint { episodes, steps, shares });
        if is_done {
            return Ok(checkpoints);
        }
    }
    Err("sampling did not complete the graph of get".into())
}
