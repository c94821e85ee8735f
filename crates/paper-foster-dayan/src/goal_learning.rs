//! Figure 12: carrying experience from one goal to the next.

use actor_critic::softmax::{GoalRates, Rates};
use mdp_core::Seed;
use mdp_core::learn::Episodic;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting, mean};
use rand::seq::SliceRandom;
use value_mixtures::Fragments;

use crate::protocol::{Measured, excess_chart, learner, learning_curve, mean_of_rows, steps_chart};
use crate::search::{RateSearch, rescaled};
use crate::settings::{
    FIGURE_5_GOALS, FIGURE_12_CONVENTIONAL, FIGURE_12_FRAGMENTS, FIGURE_12_TABLE, TIME_OUT, TRIALS,
};
use crate::world::{Task, World};

/// The first goals of a run are learned, but not measured.
const WARM_UP_GOALS: usize = 20;
const EARLY_TRIAL: f64 = 5.0;

#[derive(Clone, Copy)]
enum Learner<'a> {
    Augmented(&'a Fragments),
    Conventional,
}

pub(crate) fn figure_12(
    context: Context,
    world: &World,
    fragments: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let (tasks, runs) = (world.novel_tasks(&FIGURE_5_GOALS)?, context.scale.pick(50, 3));
    let measure = |label: (&str, _, _), learner: Learner, rates, runs, findings: &mut Findings| {
        let (stage, seed) = (format!("Figure 12: {}", label.1), context.seed.child("Figure 12", 0));
        let run = |_, seed| learner.run(rates, &tasks, 1, seed);
        let measured =
            Measured::new(label, context.runner.run(&stage, seed, runs, run)?, findings)?;
        let early = mean(&measured.curves.at(EARLY_TRIAL)?);
        findings.metric(format!("{}.steps_at_trial_5", label.0), early);
        Result::<_>::Ok(measured)
    };
    let (with_fragments, without) = (Learner::Augmented(fragments), Learner::Conventional);
    let label = ("fig12.augmented", "augmented in state and goal", 0);
    let augmented = measure(label, with_fragments, FIGURE_12_TABLE, runs, findings)?;
    let label = ("fig12.conventional", "conventional: a table alone", 1);
    let conventional = measure(label, without, FIGURE_12_CONVENTIONAL, runs, findings)?;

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

    Claims::new(findings, "Figure 12", Setting::Reconstructed)
        .add(
            "fig12.learns_new_goals_rapidly",
            "With fragments of both state and goal, a novel goal is learned rapidly.",
            "steps after trial 5, conventional minus augmented",
            Rule::Above(0.0),
            early_excess(&conventional, &augmented)?,
        )
        .add(
            "fig12.beats_conventional",
            "Over a succession of goals, the augmented learner takes fewer steps.",
            "mean steps over 200 trials, conventional minus augmented",
            Rule::Above(0.0),
            conventional.minus(&augmented)?,
        );

    let (mut search, runs) = (RateSearch::for_figure(context, 12, 1), context.scale.pick(10, 3));
    let mut tune = |key, name, style, learner: Learner| {
        let curve = |rates, _, seed| learner.run(rates, &tasks, context.scale.pick(3, 19), seed);
        let best = search.best(key, curve, findings)?;
        measure((&format!("fig12_tuned.{key}"), name, style), learner, best, runs, findings)
    };
    let tuned = [
        tune("augmented", "augmented, tuned", 3, with_fragments)?,
        tune("conventional", "conventional, tuned", 4, without)?,
    ];
    search.report(findings);
    report_tuned([&augmented, &conventional], &tuned, runs, findings)
}

fn report_tuned(
    [printed, printed_conventional]: [&Measured; 2],
    [augmented, conventional]: &[Measured; 2],
    runs: usize,
    findings: &mut Findings,
) -> Result<()> {
    let charts = [
        steps_chart(
            "A: Printed and tuned rates",
            &[printed, printed_conventional, augmented, conventional],
        )?,
        excess_chart("B: Over the tuned augmented learner", augmented, &[conventional])?,
    ];
    findings.figures.push(Figure::charts("fig12-tuned", &charts)?.captioned(
        "Figure 12 with tuned rates",
        format!(
            "Both learners with their best rates from Figure 8's grid, beside those with the printed rates. The search \
             is among the tables below. The tuned learners' bands are 95% intervals over {runs} runs."
        ),
    ));
    Claims::new(findings, "Figure 12", Setting::Extension)
        .add(
            "fig12.beats_tuned_conventional",
            "The augmented learner as printed beats a conventional one with optimised rates.",
            "mean steps over 200 trials, tuned conventional minus augmented as printed",
            Rule::Above(0.0),
            conventional.minus(printed)?,
        )
        .add(
            "fig12_tuned.learns_new_goals_rapidly",
            "A novel goal is learned more rapidly with fragments when both learners are tuned alike.",
            "steps after trial 5, tuned conventional minus tuned augmented",
            Rule::Above(0.0),
            early_excess(conventional, augmented)?,
        )
        .add(
            "fig12_tuned.beats_conventional",
            "Over a succession of goals, fragments save steps when both learners are tuned alike.",
            "mean steps over 200 trials, tuned conventional minus tuned augmented",
            Rule::Above(0.0),
            conventional.minus(augmented)?,
        );
    Ok(())
}

fn early_excess(slower: &Measured, faster: &Measured) -> Result<Estimate> {
    let [slower, faster] = [slower, faster].map(|measured| measured.curves.at(EARLY_TRIAL));
    Ok(Estimate::paired_difference(&slower?, &faster?)?)
}

impl Learner<'_> {
    /// Learns the `tasks` in a random order. After the warm-up it measures one goal in `every` so
    /// many, and returns the mean of their curves.
    fn run(self, table: Rates, tasks: &[Task], every: usize, seed: Seed) -> Result<Vec<f64>> {
        let mut order: Vec<&Task> = tasks.iter().collect();
        order.shuffle(&mut seed.rng());
        let is_measured =
            |at: usize| at >= WARM_UP_GOALS && (at - WARM_UP_GOALS).is_multiple_of(every);
        let (learner, mut curves) = (learner(&[table], &[]), Vec::new());
        let mut carried = match self {
            Self::Augmented(fragments) => {
                let features = fragments.features().clone();
                Some(learner.goal_agent(&order[0].mdp, features, fragment_rates(table))?)
            }
            Self::Conventional => None,
        };
        for (at, Task { goal, mdp }) in order.into_iter().enumerate() {
            let seed = seed.child("goal", goal.index());
            match (&mut carried, is_measured(at)) {
                (Some(agent), true) => {
                    curves.push(learning_curve(agent.pursue(*goal, mdp)?, mdp, 1, seed)?)
                }
                (Some(agent), false) => {
                    let (agent, rng) = (agent.pursue(*goal, mdp)?, &mut seed.rng());
                    (0..TRIALS).try_for_each(|_| agent.episode(mdp, TIME_OUT, rng).map(drop))?;
                }
                // A table shares nothing between goals, so each starts afresh and the others cannot matter.
                (None, true) => {
                    curves.push(learning_curve(&mut learner.agent(mdp)?, mdp, 1, seed)?)
                }
                (None, false) => {}
            }
        }
        Ok(mean_of_rows(&curves))
    }
}

fn fragment_rates(table: Rates) -> GoalRates {
    let GoalRates { fragment_by_goal: fs, state_by_fragment: sf, fragment_by_fragment: ff } =
        FIGURE_12_FRAGMENTS;
    let [_, fragment_by_goal, state_by_fragment, fragment_by_fragment] =
        rescaled([FIGURE_12_TABLE, fs, sf, ff], table);
    GoalRates { fragment_by_goal, state_by_fragment, fragment_by_fragment }
}
