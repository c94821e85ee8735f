//! Figure 8: learning with flat fragments, as printed and with better rates.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{FeatureTable, Seed};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};
use value_mixtures::Fragments;

use crate::protocol::{
    Measured, excess_chart, learner, random_memberships, run_over_goals, steps_chart,
};
use crate::search::{RateSearch, rescaled};
use crate::settings::{CONVENTIONAL, FIGURE_5_GOALS, FIGURE_8_AUGMENTED, FIGURE_8_RANDOM, GAIN};
use crate::world::{Task, World};

const LOW_GAIN: f64 = 0.1;

struct Experiment<'a> {
    context: Context<'a>,
    tasks: Vec<Task>,
    fragments: &'a FeatureTable,
    runs: usize,
}

pub(crate) fn figure_8(
    context: Context,
    world: &World,
    fragments: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let (tasks, runs) = (world.novel_tasks(&FIGURE_5_GOALS)?, context.scale.pick(50, 3));
    let experiment = Experiment { context, tasks, fragments: fragments.features(), runs };

    let [augmented, conventional, random] =
        &experiment.with_printed_rates("fig8", GAIN, findings)?;
    findings.figures.push(comparison("fig08", [augmented, conventional, random])?.captioned(
        "Figure 8",
        format!(
            "Learning 96 novel goals of maze B with Figure 5's fragments, at the printed rates and gain. Every 10 trials \
             the frozen actor walks once from each state. Bands are 95% intervals over {runs} runs."
        ),
    ));
    Claims::new(findings, "Figure 8", Setting::Reconstructed)
        .add(
            "fig8.beats_conventional",
            "Fragments from two goals speed up the actor-critic on novel goals.",
            "mean steps, conventional minus augmented",
            Rule::Above(0.0),
            conventional.minus(augmented)?,
        )
        .add(
            "fig8.beats_random",
            "Learned fragments help more than random ones.",
            "mean steps, random minus augmented",
            Rule::Above(0.0),
            random.minus(augmented)?,
        );

    let [low_augmented, low_conventional, low_random] =
        &experiment.with_printed_rates("fig8_low_gain", LOW_GAIN, findings)?;
    findings.figures.push(comparison("fig08-low-gain", [low_augmented, low_conventional, low_random])?.captioned(
        "Figure 8 at gain 0.1",
        format!("The same experiment, with the softmax gain at 0.1 in place of 10. Bands are 95% intervals over {runs} runs."),
    ));

    let [tuned_augmented, tuned_conventional] = &experiment.with_tuned_rates(findings)?;
    let charts = [
        steps_chart(
            "A: Printed and tuned rates",
            &[augmented, conventional, tuned_augmented, tuned_conventional],
        )?,
        excess_chart(
            "B: Over the tuned augmented learner",
            tuned_augmented,
            &[augmented, tuned_conventional],
        )?,
    ];
    findings.figures.push(Figure::charts("fig08-tuned", &charts)?.captioned(
        "Figure 8 with tuned rates",
        format!(
            "Both learners at gain 10 with the best rates from one grid, beside those with the printed rates. The grid is \
             among the tables below. Bands are 95% intervals over {runs} runs."
        ),
    ));

    let printed_over_tuned = Estimate::paired_ratio(
        &conventional.curves.run_means(),
        &tuned_conventional.curves.run_means(),
    )?;
    Claims::new(findings, "Figure 8", Setting::Extension)
        .add(
            "fig8.printed_rates_are_optimal",
            "The printed learning rates are the optimised ones.",
            "mean steps of the conventional learner, printed rates over tuned rates",
            Rule::AtMost(1.1),
            printed_over_tuned,
        )
        .add(
            "fig8.beats_tuned_conventional",
            "The augmented learner as printed beats a conventional one with optimised rates.",
            "mean steps, tuned conventional minus augmented as printed",
            Rule::Above(0.0),
            tuned_conventional.minus(augmented)?,
        )
        .add(
            "fig8.helps_when_both_are_tuned",
            "Fragments speed up learning when both learners are tuned alike.",
            "mean steps, tuned conventional minus tuned augmented",
            Rule::Above(0.0),
            tuned_conventional.minus(tuned_augmented)?,
        )
        .add(
            "fig8_low_gain.beats_conventional",
            "Fragments speed up learning with the printed rates at gain 0.1.",
            "mean steps at gain 0.1, conventional minus augmented",
            Rule::Above(0.0),
            low_conventional.minus(low_augmented)?,
        )
        .add(
            "fig8_low_gain.beats_tuned_conventional",
            "At gain 0.1, the augmented learner beats a conventional one with optimised rates.",
            "mean steps, tuned conventional minus augmented at gain 0.1",
            Rule::Above(0.0),
            tuned_conventional.minus(low_augmented)?,
        );
    Ok(())
}

fn comparison(id: &str, [augmented, conventional, random]: [&Measured; 3]) -> Result<Figure> {
    let charts = [
        steps_chart("A: Learning curves", &[augmented, conventional, random])?,
        excess_chart("B: Over the augmented learner", augmented, &[conventional, random])?,
    ];
    Ok(Figure::charts(id, &charts)?)
}

impl Experiment<'_> {
    /// The augmented, the conventional and the randomly augmented learner.
    fn with_printed_rates(
        &self,
        figure: &str,
        gain: f64,
        findings: &mut Findings,
    ) -> Result<[Measured; 3]> {
        let random = |seed: Seed| {
            let (rng, count) = (&mut seed.child("fragments", 0).rng(), self.fragments.dimension());
            let rows =
                (0..self.fragments.state_count()).flat_map(|_| random_memberships(count, rng));
            Ok(learner(&FIGURE_8_RANDOM, &[&FeatureTable::dense(count, rows.collect())?])
                .gain(gain))
        };
        let augmented = |_| Ok(learner(&FIGURE_8_AUGMENTED, &[self.fragments]).gain(gain));
        let conventional = |_| Ok(learner(&[CONVENTIONAL], &[]).gain(gain));
        let stage = |name: &str| format!("Figure 8, gain {gain}: {name}");
        let mut measure =
            |key: &str, name, style, learner: &(dyn Fn(Seed) -> Result<ActorCritic> + Sync)| {
                Measured::new(
                    (&format!("{figure}.{key}"), name, style),
                    self.curves(&stage(key), learner)?,
                    findings,
                )
            };
        Ok([
            measure("augmented", "augmented with learned fragments", 0, &augmented)?,
            measure("conventional", "conventional: a table alone", 1, &conventional)?,
            measure("random", "augmented with random fragments", 2, &random)?,
        ])
    }

    /// The augmented and the conventional learner, each with its best rates from the same grid.
    fn with_tuned_rates(&self, findings: &mut Findings) -> Result<[Measured; 2]> {
        let mut search = RateSearch::for_figure(self.context, 8, 1);
        let mut tune = |key, name, style, learner: &(dyn Fn(Rates) -> ActorCritic + Sync)| {
            let tasks = || self.tasks.iter().step_by(self.context.scale.pick(1, 6));
            let curve = |rates, _, seed| run_over_goals(&learner(rates), tasks(), seed);
            let best = search.best(key, curve, findings)?;
            let runs = self.curves(&format!("Figure 8, tuned: {key}"), &|_| Ok(learner(best)))?;
            Measured::new((&format!("fig8_tuned.{key}"), name, style), runs, findings)
        };
        let augmented = |table| learner(&rescaled(FIGURE_8_AUGMENTED, table), &[self.fragments]);
        let learners = [
            tune("augmented", "augmented, tuned", 3, &augmented)?,
            tune("conventional", "conventional, tuned", 4, &|table| learner(&[table], &[]))?,
        ];
        search.report(findings);
        Ok(learners)
    }

    fn curves(
        &self,
        stage: &str,
        learner: &(dyn Fn(Seed) -> Result<ActorCritic> + Sync),
    ) -> Result<Vec<Vec<f64>>> {
        let seed = self.context.seed.child("Figure 8", 0);
        self.context.runner.run(stage, seed, self.runs, |_, seed| {
            run_over_goals(&learner(seed)?, &self.tasks, seed)
        })
    }
}
