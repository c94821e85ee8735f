//! Figure 12: carrying experience from one goal to the next.

use mdp_core::Seed;
use mdp_core::learn::Episodic;
use mdp_report::{Estimate, Figure, Findings, Rule, Setting, mean};
use rand::seq::SliceRandom;
use value_mixtures::Fragments;

use super::protocol::{Measured, excess_chart, learner, learning_curve, mean_of_rows, steps_chart};
use super::settings::{
    FIGURE_5_GOALS, FIGURE_12_CONVENTIONAL, FIGURE_12_FRAGMENTS, FIGURE_12_TABLE, TIME_OUT, TRIALS,
};
use super::world::{Task, World};
use crate::claims::Claims;
use crate::paper::{Context, Result};

/// The first goals of a run are learned, but not measured.
const WARM_UP_GOALS: usize = 20;
const EARLY_TRIAL: f64 = 5.0;

/// Learns the tasks in order, and returns a curve for each.
type Run<'a> = &'a (dyn Fn(&[&Task], Seed) -> Result<Vec<Vec<f64>>> + Sync);

pub(super) fn figure_12(
    context: Context,
    world: &World,
    fragments: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let (tasks, runs) = (world.novel_tasks(&FIGURE_5_GOALS)?, context.scale.pick(50, 3));
    let mut measure = |key: &str, name, style, run: Run| -> Result<_> {
        let shuffled_run = |_, seed: Seed| -> Result<_> {
            let mut order: Vec<&Task> = tasks.iter().collect();
            order.shuffle(&mut seed.rng());
            Ok(mean_of_rows(&run(&order, seed)?))
        };
        let curves = context.runner.run(
            &format!("Figure 12: {key}"),
            context.seed.child("Figure 12", 0),
            runs,
            shuffled_run,
        )?;
        let measured = Measured::new((&format!("fig12.{key}"), name, style), curves, findings)?;
        findings.metric(
            format!("fig12.{key}.steps_at_trial_5"),
            mean(&measured.curves.at(EARLY_TRIAL)?),
        );
        Ok(measured)
    };
    let augmented = measure("augmented", "augmented in state and goal", 0, &|order, seed| {
        augmented_run(fragments, order, seed)
    })?;
    let conventional =
        measure("conventional", "conventional: a table alone", 1, &conventional_run)?;

    let charts = [
        steps_chart("A: Learning curves", &[&augmented, &conventional])?,
        excess_chart("B: Over the augmented learner", &augmented, &[&conventional])?,
    ];
    findings.figures.push(Figure::charts("fig12", &charts)?.captioned(
        "Figure 12",
        format!(
            "One agent learns 96 novel goals of maze B in a random order, and keeps its weights. The curves average the \
             last 76 goals, measured after every trial. Bands are 95% intervals over {runs} runs."
        ),
    ));

    let early = Estimate::paired_difference(
        &conventional.curves.at(EARLY_TRIAL)?,
        &augmented.curves.at(EARLY_TRIAL)?,
    )?;
    Claims::new(findings, "Figure 12", Setting::Reconstructed)
        .add(
            "fig12.learns_new_goals_rapidly",
            "With fragments of both state and goal, a novel goal is learned rapidly.",
            "steps after trial 5, conventional minus augmented",
            Rule::Above(0.0),
            early,
        )
        .add(
            "fig12.beats_conventional",
            "Over a succession of goals, the augmented learner takes fewer steps.",
            "mean steps over 200 trials, conventional minus augmented",
            Rule::Above(0.0),
            conventional.minus(&augmented)?,
        );
    Ok(())
}

fn augmented_run(fragments: &Fragments, order: &[&Task], seed: Seed) -> Result<Vec<Vec<f64>>> {
    let (warm_up, measured) = order.split_at(WARM_UP_GOALS);
    let mut agent = learner(&[FIGURE_12_TABLE], &[]).goal_agent(
        &order[0].mdp,
        fragments.features().clone(),
        FIGURE_12_FRAGMENTS,
    )?;
    for Task { goal, mdp } in warm_up {
        let (agent, rng) = (agent.pursue(*goal, mdp)?, &mut seed.child("goal", goal.index()).rng());
        (0..TRIALS).try_for_each(|_| agent.episode(mdp, TIME_OUT, rng).map(drop))?;
    }
    let curve = |Task { goal, mdp }: &&Task| {
        learning_curve(agent.pursue(*goal, mdp)?, mdp, 1, seed.child("goal", goal.index()))
    };
    measured.iter().map(curve).collect()
}

/// A table shares nothing between goals, so the warm-up cannot matter and each goal starts afresh.
fn conventional_run(order: &[&Task], seed: Seed) -> Result<Vec<Vec<f64>>> {
    let learner = learner(&[FIGURE_12_CONVENTIONAL], &[]);
    let curve = |Task { goal, mdp }: &&Task| {
        learning_curve(&mut learner.agent(mdp)?, mdp, 1, seed.child("goal", goal.index()))
    };
    order[WARM_UP_GOALS..].iter().map(curve).collect()
}
