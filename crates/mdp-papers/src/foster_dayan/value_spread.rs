//! Figure 9: how the critic's values spread through the maze.

use actor_critic::softmax::ActorCritic;
use mdp_core::{FiniteMdp, Partition, Seed};
use mdp_domains::maze::Cell;
use mdp_report::{ColourScale, Estimate, Figure, Findings, Rule, Setting, correlation, mean};
use value_mixtures::Fragments;

use super::protocol::{learner, mean_of_rows};
use super::settings::{CONVENTIONAL, FIGURE_8_AUGMENTED, TIME_OUT};
use super::world::World;
use crate::claims::Claims;
use crate::paper::{Context, Result};

const GOAL: Cell = (0, 0);
const SHOWN_TRIALS: [usize; 4] = [2, 4, 6, 40];
const FIRST: usize = 0;
const LAST: usize = SHOWN_TRIALS.len() - 1;
const BATCHES: usize = 20;

/// The mean costs of one learner: for each shown trial, a value for each state.
type Surfaces = [Vec<f64>; SHOWN_TRIALS.len()];

pub(super) fn figure_9(
    context: Context,
    world: &World,
    fragments: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let (task, optimum) = (world.task(GOAL)?, world.costs_to(GOAL)?);
    let learners =
        [learner(&FIGURE_8_AUGMENTED, &[fragments.features()]), learner(&[CONVENTIONAL], &[])];
    let (stage, batch_size) = ("Figure 9: values while learning", context.scale.pick(50, 10));
    let batches = context.runner.run_each(
        stage,
        context.seed.child(stage, 0),
        &learners,
        BATCHES,
        |learner, _, seed| {
            let runs = (0..batch_size)
                .map(|run| costs_while_learning(learner, &task.mdp, seed.child("run", run)));
            Result::<_>::Ok(mean_surfaces(runs.collect::<Result<Vec<_>>>()?.iter()))
        },
    )?;
    let without = |left_out: Option<usize>| {
        [0, 1].map(|learner| {
            mean_surfaces(
                (0..BATCHES).filter(|&b| Some(b) != left_out).map(|b| &batches[learner][b]),
            )
        })
    };
    let jackknife = |statistic: &dyn Fn(&[Surfaces; 2]) -> Result<f64>| -> Result<Estimate> {
        let (whole, n) = (statistic(&without(None))?, BATCHES as f64);
        let pseudo_value = |batch| Ok(n * whole - (n - 1.0) * statistic(&without(Some(batch)))?);
        Ok(Estimate::mean(&(0..BATCHES).map(pseudo_value).collect::<Result<Vec<_>>>()?)?)
    };

    let means = without(None);
    let mut maps = Vec::new();
    for (name, surfaces) in ["Augmented", "Conventional"].into_iter().zip(&means) {
        for (index, (trial, costs)) in SHOWN_TRIALS.into_iter().zip(surfaces).enumerate() {
            let scale = ColourScale::spanning(
                "mean cost",
                means.iter().flat_map(|surfaces| &surfaces[index]),
            );
            maps.push(
                world
                    .map(format!("{name}, trial {trial}"), &[GOAL])
                    .values(costs.as_slice(), scale),
            );
            findings.metric(
                format!("fig9.{}.correlation_at_trial_{trial}", name.to_lowercase()),
                correlation(costs, optimum)?,
            );
        }
    }
    findings.figures.push(Figure::maps("fig09", SHOWN_TRIALS.len(), &maps)?.captioned(
        "Figure 9",
        format!(
            "The critic's cost of each state of maze B, averaged over {} runs to one goal, with Figure 5's fragments \
             (top) and without (bottom). The two panels of a trial share their scale.",
            BATCHES * batch_size
        ),
    ));

    let lossy = correlation(&block_means(optimum, &fragments.partition())?, optimum)?;
    Claims::new(findings, "Figure 9", Setting::Reconstructed)
        .add(
            "fig9.values_spread_faster",
            "By the end of trial 2, the augmented critic's values are clearly better.",
            "correlation of the mean values with the optimal ones at trial 2, augmented minus conventional",
            Rule::Above(0.0),
            jackknife(&|[a, c]| Ok(correlation(&a[FIRST], optimum)? - correlation(&c[FIRST], optimum)?))?,
        )
        .add(
            "fig9.same_shape_at_trial_40",
            "At trial 40 the two value functions can hardly be told apart: in shape.",
            "correlation between the two",
            Rule::AtLeast(0.95),
            jackknife(&|[a, c]| Ok(correlation(&a[LAST], &c[LAST])?))?,
        )
        .add(
            "fig9.same_scale_at_trial_40",
            "At trial 40 the two value functions can hardly be told apart: in scale.",
            "standard deviation over the states, augmented over conventional",
            Rule::Between(0.9, 1.1),
            jackknife(&|[a, c]| Ok(deviation(&a[LAST]) / deviation(&c[LAST])))?,
        )
        .add(
            "fig9.beats_lossy_aggregation",
            "The augmented critic captures the true values better than fragments alone could.",
            "correlation with the optimal values, augmented at trial 40 minus the best constant on each fragment",
            Rule::Above(0.0),
            jackknife(&|[a, _]| Ok(correlation(&a[LAST], optimum)? - lossy))?,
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

fn mean_surfaces<'a>(runs: impl Iterator<Item = &'a Surfaces> + Clone) -> Surfaces {
    std::array::from_fn(|trial| {
        mean_of_rows(&runs.clone().map(|run| run[trial].clone()).collect::<Vec<_>>())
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
