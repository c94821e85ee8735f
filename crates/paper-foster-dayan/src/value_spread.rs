//! Figure 9: how the critic's values spread through the maze.

use actor_critic::softmax::ActorCritic;
use mdp_core::learn::Episodic;
use mdp_core::{FiniteMdp, Partition, Seed};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, correlation, mean,
};
use rand::seq::IndexedRandom;
use value_mixtures::Fragments;

use crate::protocol::{learner, mean_of_rows};
use crate::settings::{CONVENTIONAL, FIGURE_5_GOALS, FIGURE_8_AUGMENTED, TIME_OUT};
use crate::world::World;

const PICTURED_GOAL: Cell = (0, 0);
const SHOWN_TRIALS: [usize; 4] = [2, 4, 6, 40];
const FIRST: usize = 0;
const LAST: usize = SHOWN_TRIALS.len() - 1;

/// The mean costs of one learner: for each shown trial, a value for each state.
type Surfaces = [Vec<f64>; SHOWN_TRIALS.len()];

/// Both learners' mean costs for one goal, and the optimal ones.
struct Critics<'a> {
    augmented: Surfaces,
    conventional: Surfaces,
    optimum: &'a [f64],
}

pub(crate) fn figure_9(
    context: Context,
    world: &World,
    fragments: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let (stage, runs) = ("Figure 9: values while learning", context.scale.pick(1000, 100));
    let seed = context.seed.child(stage, 0);
    // The paper's goal is unknown, and the verdicts should not rest on our guess.
    let novel: Vec<Cell> =
        world.maze.cells().iter().copied().filter(|cell| !FIGURE_5_GOALS.contains(cell)).collect();
    let drawn = novel.sample(&mut seed.rng(), context.scale.pick(12, 6)).copied();
    let goals: Vec<Cell> = std::iter::once(PICTURED_GOAL).chain(drawn).collect();

    let learners =
        [learner(&FIGURE_8_AUGMENTED, &[fragments.features()]), learner(&[CONVENTIONAL], &[])];
    let means = context.runner.run_each(
        stage,
        seed,
        &learners,
        goals.len(),
        |learner, goal, seed| -> Result<_> {
            let task = world.task(goals[goal])?;
            let runs = (0..runs)
                .map(|run| costs_while_learning(learner, &task.mdp, seed.child("run", run)));
            Ok(mean_surfaces(&runs.collect::<Result<Vec<_>>>()?))
        },
    )?;
    let critics = |(index, &goal): (usize, &Cell)| {
        let [augmented, conventional] = [0, 1].map(|learner| means[learner][index].clone());
        Ok(Critics { augmented, conventional, optimum: world.costs_to(goal)? })
    };
    let critics = goals.iter().enumerate().map(critics).collect::<Result<Vec<_>>>()?;

    findings.figures.push(picture(world, &critics[0])?.captioned(
        "Figure 9",
        format!(
            "The critic's cost of each state of maze B, averaged over {runs} runs to one goal, with Figure 5's fragments \
             (top) and without (bottom). The two panels of a trial share their scale."
        ),
    ));
    claims(&critics[1..], &fragments.partition(), findings)
}

fn picture(world: &World, Critics { augmented, conventional, .. }: &Critics) -> Result<Figure> {
    let mut maps = Vec::new();
    for (name, surfaces) in [("Augmented", augmented), ("Conventional", conventional)] {
        for (index, (trial, costs)) in SHOWN_TRIALS.into_iter().zip(surfaces).enumerate() {
            let scale = ColourScale::spanning(
                "mean cost",
                augmented[index].iter().chain(&conventional[index]),
            );
            maps.push(
                world
                    .map(format!("{name}, trial {trial}"), &[PICTURED_GOAL])
                    .values(costs.as_slice(), scale),
            );
        }
    }
    Ok(Figure::maps("fig09", SHOWN_TRIALS.len(), &maps)?)
}

/// A figure from the augmented critic's values, the conventional critic's and the optimal ones.
type Statistic<'a> = &'a dyn Fn(&Surfaces, &Surfaces, &[f64]) -> Result<f64>;

fn claims(goals: &[Critics], fragments: &Partition, findings: &mut Findings) -> Result<()> {
    let over_goals = |statistic: Statistic| -> Result<Estimate> {
        let values =
            goals.iter().map(|goal| statistic(&goal.augmented, &goal.conventional, goal.optimum));
        Ok(Estimate::mean(&values.collect::<Result<Vec<_>>>()?)?)
    };
    for (index, trial) in SHOWN_TRIALS.into_iter().enumerate() {
        let augmented = over_goals(&|a, _, optimum| Ok(correlation(&a[index], optimum)?))?;
        let conventional = over_goals(&|_, c, optimum| Ok(correlation(&c[index], optimum)?))?;
        findings.metric(format!("fig9.augmented.correlation_at_trial_{trial}"), augmented.value);
        findings
            .metric(format!("fig9.conventional.correlation_at_trial_{trial}"), conventional.value);
    }
    let error = |costs: &[f64], optimum: &[f64]| {
        deviation(&costs.iter().zip(optimum).map(|(a, b)| a - b).collect::<Vec<_>>())
    };

    Claims::new(findings, "Figure 9", Setting::Reconstructed)
        .add(
            "fig9.better_shape_at_trial_2",
            "By the end of trial 2, the augmented critic's values are clearly better: in shape.",
            "correlation with the optimal values, augmented minus conventional",
            Rule::Above(0.0),
            over_goals(&|a, c, optimum| Ok(correlation(&a[FIRST], optimum)? - correlation(&c[FIRST], optimum)?))?,
        )
        .add(
            "fig9.less_error_at_trial_2",
            "By the end of trial 2, the augmented critic's values are clearly better: in error.",
            "root-mean-square error apart from a constant, conventional minus augmented",
            Rule::Above(0.0),
            over_goals(&|a, c, optimum| Ok(error(&c[FIRST], optimum) - error(&a[FIRST], optimum)))?,
        )
        .add(
            "fig9.same_shape_at_trial_40",
            "At trial 40 the two value functions can hardly be told apart: in shape.",
            "correlation between the two",
            Rule::AtLeast(0.95),
            over_goals(&|a, c, _| Ok(correlation(&a[LAST], &c[LAST])?))?,
        )
        .add(
            "fig9.same_scale_at_trial_40",
            "At trial 40 the two value functions can hardly be told apart: in scale.",
            "standard deviation over the states, augmented over conventional",
            Rule::Between(0.9, 1.1),
            over_goals(&|a, c, _| Ok(deviation(&a[LAST]) / deviation(&c[LAST])))?,
        )
        .add(
            "fig9.beats_lossy_aggregation",
            "The augmented critic captures the true values better than fragments alone could.",
            "correlation with the optimal values, augmented at trial 40 minus the best constant on each fragment",
            Rule::Above(0.0),
            over_goals(&|a, _, optimum| {
                Ok(correlation(&a[LAST], optimum)? - correlation(&block_means(optimum, fragments)?, optimum)?)
            })?,
        );
    Ok(())
}

fn costs_while_learning(learner: &ActorCritic, mdp: &FiniteMdp, seed: Seed) -> Result<Surfaces> {
    let (mut agent, mut rng) = (learner.agent(mdp)?, seed.rng());
    let (mut surfaces, mut done) = (Surfaces::default(), 0);
    for (surface, trial) in surfaces.iter_mut().zip(SHOWN_TRIALS) {
        (done..trial).try_for_each(|_| agent.episode(mdp, TIME_OUT, &mut rng).map(drop))?;
        *surface = agent.values(mdp)?.iter().map(|value| 0.0 - value).collect();
        done = trial;
    }
    Ok(surfaces)
}

fn mean_surfaces(runs: &[Surfaces]) -> Surfaces {
    std::array::from_fn(|trial| {
        mean_of_rows(&runs.iter().map(|run| run[trial].clone()).collect::<Vec<_>>())
    })
}

/// The least-squares fit to `values` that is constant on each block.
fn block_means(values: &[f64], partition: &Partition) -> Result<Vec<f64>> {
    let (sizes, mut means) = (partition.sizes(), vec![0.0; partition.block_count()]);
    for (&block, value) in partition.blocks().iter().zip(values) {
        means[block as usize] += value / sizes[block as usize] as f64;
    }
    Ok(partition.lift(&means)?)
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre) * (value - centre)).collect::<Vec<_>>()).sqrt()
}
