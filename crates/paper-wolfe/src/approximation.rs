//! Inaccurate models (section 11), and what approximate quotients make of them.

use mdp_core::{FiniteMdp, MdpBuilder, Outcome, Partition, Seed};
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use smdp_homomorphism::{Minimizer, Planner};

use crate::margins::distance;
use crate::settings::Settings;
use crate::world::{World, open_grid};

/// The values of ε that get metrics, if they are tried.
const RECORDED: [f64; 2] = [0.03, 0.3];
/// Smaller losses are drawn at this level.
const LEAST_SHOWN: f64 = 1e-4;

#[derive(Clone, Debug)]
pub(crate) struct Approximation {
    /// For each estimated model of get, its blocks minus those of the true model.
    extra_blocks: Vec<f64>,
    /// The most by which true values differ within one block of get, if its summaries overlook slips.
    hidden_difference: f64,
    /// The estimated grid, and the noisy Taxi without and with its hierarchy.
    sweeps: [Sweep; 3],
}

/// The approximate quotients of one model.
#[derive(Clone, Debug)]
struct Sweep {
    id: String,
    title: String,
    exact_blocks: f64,
    points: Vec<Point>,
}

#[derive(Clone, Debug)]
struct Point {
    epsilon: f64,
    blocks: f64,
    loss: f64,
    /// Only for a world with one task.
    bound: Option<f64>,
}

impl Experiment for Approximation {
    type Settings = Settings;

    const NAME: &str = "approximation";
    const PROSE: &str = include_str!("../prose/approximation.md");
    const COST: f64 = 1.7;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()?;
        settings.check_grids()?;
        check_runs("approximation.runs", settings.approximation.runs)?;
        check_range("approximation.samples", settings.approximation.samples, 1..=1_000_000)?;
        check_range("approximation.side", settings.approximation.side, 2..=40)?;
        Ok(check_list("approximation.epsilons", &settings.approximation.epsilons, 1e-9..=1000.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { approximation, discount, .. } = settings;
        let [classic, noisy] = World::taxis(settings)?;
        let (_, get) = noisy.task("get")?;
        let without_slips = classic.task("get")?.1.quotient().partition();
        let hidden_difference = widest_block(without_slips, &noisy.values(get));
        let seed = context.seed.child("Estimated models", 0);
        let extra_blocks = context.share(0.6).run(seed, approximation.runs, |_, seed| {
            let model = estimated(get.option_mdp(), approximation.samples, seed)?;
            let quotient = Minimizer::new().minimize(&model)?;
            Ok(quotient.mdp().state_count() as f64 - get.quotient().mdp().state_count() as f64)
        })?;

        let side = approximation.side;
        let grid = open_grid(side, (side / 2, side / 2))?.mdp(settings.grid_dynamics())?;
        let grid = estimated(&grid, approximation.samples, context.seed.child("grid", 0))?;
        let grid = World::flat("estimated_grid", "Estimated grid", grid, *discount)?;
        let flat =
            World::flat("noisy_taxi.flat", "Noisy Taxi, flat", noisy.mdp.clone(), *discount)?;
        let sweep = |world: &World| -> Result<Sweep> {
            let epsilons = &approximation.epsilons;
            let point = |index: usize, _| Point::new(world, epsilons[index]);
            Ok(Sweep {
                id: world.id.clone(),
                title: world.title.clone(),
                exact_blocks: world.plan.root().block_count() as f64,
                points: context.share(0.1).run(seed, epsilons.len(), point)?,
            })
        };
        let sweeps = [sweep(&grid)?, sweep(&flat)?, sweep(&noisy)?];
        Ok(Self { extra_blocks, hidden_difference, sweeps })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        // Any noise adds blocks, so "too large" cannot fail and is only a metric.
        findings.metric("inaccuracy.extra_blocks", mean(&self.extra_blocks));
        Claims::new(findings, "Section 11", Setting::Reconstructed).add(
            "inaccuracy.misleads",
            "Inaccurate summaries can make an abstract model too large, or too small to model its task.",
            "largest difference of get's true values in the noisy Taxi, within one block of a model \
             whose summaries overlook the slips",
            Rule::Above(1e-6),
            Estimate::exact(self.hidden_difference),
        );

        let [grid, ..] = &self.sweeps;
        findings.metric("estimated_grid.blocks", grid.exact_blocks);
        let mut excesses = 0.0;
        for sweep in &self.sweeps {
            for point in &sweep.points {
                if RECORDED.contains(&point.epsilon) {
                    let name = format!("{}.epsilon_{}", sweep.id, point.epsilon);
                    findings.metric(format!("{name}.blocks"), point.blocks);
                    findings.metric(format!("{name}.loss"), point.loss);
                }
                if point.bound.is_some_and(|bound| point.loss > bound) {
                    excesses += 1.0;
                }
            }
        }
        findings.metric("approximate.losses_above_the_bound", excesses);
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let charts = Vec::from_iter(self.sweeps.iter().flat_map(charts_of));
        section.figure(Figure::charts("size-against-loss", &charts)?)
    }
}

/// The largest difference between two `values` of one block.
fn widest_block(blocks: &Partition, values: &[f64]) -> f64 {
    let mut ends = vec![(f64::INFINITY, f64::NEG_INFINITY); blocks.block_count()];
    for (&block, &value) in blocks.blocks().iter().zip(values) {
        let (low, high) = &mut ends[block as usize];
        (*low, *high) = (low.min(value), high.max(value));
    }
    ends.into_iter().map(|(low, high)| high - low).fold(0.0, f64::max)
}

/// `mdp` with the probabilities of each action replaced by their frequencies in a sample.
fn estimated(mdp: &FiniteMdp, samples: u32, seed: Seed) -> Result<FiniteMdp> {
    let rng = &mut seed.rng();
    let mut builder = MdpBuilder::new(mdp.state_count());
    for state in mdp.states() {
        for choice in mdp.choices(state) {
            let mut counts = vec![0_u32; mdp.state_count()];
            for _ in 0..samples {
                counts[choice.sample(rng).next.index()] += 1;
            }
            let reward = choice.expected_reward();
            let outcome =
                |(next, count)| Outcome::new(next, f64::from(count) / f64::from(samples), reward);
            builder.action(state, choice.action, mdp.states().zip(counts).map(outcome))?;
        }
    }
    Ok(builder.build()?)
}

impl Point {
    fn new(world: &World, epsilon: f64) -> Result<Self> {
        let plan =
            Planner::new(world.discount).approximate(epsilon).plan(&world.mdp, &world.hierarchy)?;
        let root = plan.root();
        let loss = distance(&world.values(root), &world.values(world.plan.root()));
        let bound = (world.tasks().count() == 1).then(|| root.quotient().loss_bound());
        Ok(Self { epsilon, blocks: root.block_count() as f64, loss, bound })
    }
}

fn charts_of(Sweep { title, exact_blocks, points, .. }: &Sweep) -> [Chart; 2] {
    let sizes = points.iter().map(|point| (point.epsilon, Estimate::exact(point.blocks)));
    let ends = points.first().into_iter().chain(points.last());
    let exact = ends.map(|point| (point.epsilon, Estimate::exact(*exact_blocks)));
    let size = Chart {
        title: format!("{title}: size"),
        x: Axis::logarithmic("ε"),
        y: Axis::linear("blocks").including(0.0),
        series: vec![Series::line("approximate", 0, sizes), Series::line("exact", 7, exact)],
    };
    let at = |point: &Point, loss: f64| (point.blocks, Estimate::exact(loss.max(LEAST_SHOWN)));
    let bounds = Vec::from_iter(points.iter().filter_map(|point| Some(at(point, point.bound?))));
    let mut series = vec![Series::marks("true loss", 0, points.iter().map(|p| at(p, p.loss)))];
    if !bounds.is_empty() {
        series.push(Series::marks("bound", 1, bounds));
    }
    let (x, y) = (Axis::linear("blocks").including(0.0), Axis::logarithmic("value lost"));
    [size, Chart { title: format!("{title}: loss"), x, y, series }]
}
