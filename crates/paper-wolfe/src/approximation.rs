//! Inaccurate models (section 11), and what approximate quotients make of them.

use mdp_core::{FiniteMdp, MdpBuilder, Outcome, Seed};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting};
use smdp_homomorphism::{Minimizer, Planner};

use crate::world::{DISCOUNT, SLIP, World, distance, open_grid};

const SAMPLES: u32 = 10_000;
const EPSILONS: [f64; 13] =
    [1e-4, 3e-4, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0];
/// Smaller losses are drawn at this level.
const LEAST_SHOWN: f64 = 1e-4;

/// `mdp` with the probabilities of each action replaced by their frequencies in a sample.
fn estimated(mdp: &FiniteMdp, seed: Seed) -> Result<FiniteMdp> {
    let (rng, mut builder) = (&mut seed.rng(), MdpBuilder::new(mdp.state_count()));
    for state in mdp.states() {
        for choice in mdp.choices(state) {
            let mut counts = vec![0; mdp.state_count()];
            (0..SAMPLES).for_each(|_| counts[choice.sample(rng).next.index()] += 1);
            let reward = choice.expected_reward();
            let outcome =
                |(next, count)| Outcome::new(next, f64::from(count) / f64::from(SAMPLES), reward);
            builder.action(
                state,
                choice.action,
                mdp.states().zip::<Vec<u32>>(counts).map(outcome),
            )?;
        }
    }
    Ok(builder.build()?)
}

pub(crate) fn claims(context: Context, noisy: &World, findings: &mut Findings) -> Result<()> {
    let get = noisy.task("get")?.1;
    let (stage, runs) = ("Estimated models", context.scale.pick(20, 4));
    let extra =
        context.runner.run(stage, context.seed.child(stage, 0), runs, |_, seed| -> Result<_> {
            let quotient = Minimizer::new().minimize(&estimated(get.option_mdp(), seed)?)?;
            Ok(quotient.mdp().state_count() as f64 - get.quotient().mdp().state_count() as f64)
        })?;
    Claims::new(findings, "Section 11", Setting::Reconstructed).add(
        "inaccuracy.too_large",
        "Inaccurate summaries of the children can make an abstract model too large.",
        "extra blocks of get in the noisy Taxi, with each call's probabilities estimated from 10,000 draws",
        Rule::Above(0.0),
        Estimate::mean(&extra)?,
    );

    let grid = estimated(&open_grid(15, (7, 7))?.mdp(SLIP)?, context.seed.child("grid", 0))?;
    let grid = World::flat("estimated_grid", "Estimated grid", grid)?;
    let flat = World::flat("noisy_taxi.flat", "Noisy Taxi, flat", noisy.mdp.clone())?;
    findings.metric("estimated_grid.blocks", grid.plan.root().block_count() as f64);
    let (mut charts, mut excesses) = (Vec::new(), Vec::new());
    for world in [&grid, &flat, noisy] {
        let points =
            EPSILONS.into_iter().map(|e| Point::new(world, e)).collect::<Result<Vec<_>>>()?;
        for point in points.iter().filter(|point| [0.03, 0.3].contains(&point.epsilon)) {
            let name = format!("{}.epsilon_{}", world.id, point.epsilon);
            findings.metric(format!("{name}.blocks"), point.blocks);
            findings.metric(format!("{name}.loss"), point.loss);
        }
        excesses
            .extend(points.iter().filter_map(|point| Some(f64::from(point.loss > point.bound?))));
        charts.extend(charts_of(world, &points));
    }
    Claims::new(findings, "Section 11", Setting::Extension).add(
        "approximate.bound_holds",
        "Approximate abstractions can aim at the exact one; ours lose no more than their bound.",
        "number of settings of ε, on either flat model, at which the loss exceeds the bound",
        Rule::AtMost(0.0),
        Estimate::exact(excesses.iter().sum()),
    );
    findings.figures.push(Figure::charts("size-against-loss", &charts)?.captioned(
        "Size against loss as ε grows",
        "Actions merge when their rewards and their probabilities of entering each block differ by at most ε. The \
         grid is 15 × 15 with a centre goal, estimated once from 10,000 draws of each action; the true grid has 35 \
         blocks beside the goal. In the last row every task is approximated, and the root's blocks are shown; a \
         hierarchy as a whole has no bound. The loss is the largest over the states, and is drawn at 0.0001 if smaller.",
    ));
    Ok(())
}

struct Point {
    epsilon: f64,
    blocks: f64,
    loss: f64,
    /// Only for a world with one task.
    bound: Option<f64>,
}

impl Point {
    fn new(world: &World, epsilon: f64) -> Result<Self> {
        let plan =
            Planner::new(DISCOUNT).approximate(epsilon).plan(&world.mdp, &world.hierarchy)?;
        let root = plan.root();
        let loss = distance(&world.values(root), &world.values(world.plan.root()));
        let bound = (world.tasks().count() == 1).then(|| root.quotient().loss_bound());
        Ok(Self { epsilon, blocks: root.block_count() as f64, loss, bound })
    }
}

fn charts_of(world: &World, points: &[Point]) -> [Chart; 2] {
    let sizes = points.iter().map(|point| (point.epsilon, Estimate::exact(point.blocks)));
    let exact = Estimate::exact(world.plan.root().block_count() as f64);
    let size = Chart {
        title: format!("{}: size", world.title),
        x: Axis::logarithmic("ε"),
        y: Axis::linear("blocks").including(0.0),
        series: vec![
            Series::line("approximate", 0, sizes),
            Series::line("exact", 7, [EPSILONS[0], 1.0].map(|epsilon| (epsilon, exact))),
        ],
    };
    let at = |point: &Point, loss: f64| (point.blocks, Estimate::exact(loss.max(LEAST_SHOWN)));
    let bounds = Vec::from_iter(points.iter().filter_map(|point| Some(at(point, point.bound?))));
    let mut series = vec![Series::marks("true loss", 0, points.iter().map(|p| at(p, p.loss)))];
    series.extend((!bounds.is_empty()).then(|| Series::marks("bound", 1, bounds)));
    let (x, y) = (Axis::linear("blocks").including(0.0), Axis::logarithmic("value lost"));
    [size, Chart { title: format!("{}: loss", world.title), x, y, series }]
}
