//! Figure 8: learning with flat fragments, as printed and with better rates.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{FeatureTable, Seed};
use mdp_report::{Estimate, Figure, Findings, Rule, Setting, Table, mean};
use value_mixtures::Fragments;

use super::protocol::{
    Measured, excess_chart, learner, random_memberships, run_over_goals, steps_chart,
};
use super::settings::{CONVENTIONAL, FIGURE_5_GOALS, FIGURE_8_AUGMENTED, FIGURE_8_RANDOM, GAIN};
use super::world::{Task, World};
use crate::claims::Claims;
use crate::paper::{Context, Result};

const LOW_GAIN: f64 = 0.1;
const CRITIC_RATES: [f64; 4] = [0.3, 0.5, 0.7, 0.9];
const ACTOR_RATES: [f64; 7] = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0];

struct Experiment<'a> {
    context: Context<'a>,
    tasks: Vec<Task>,
    fragments: &'a FeatureTable,
    runs: usize,
}

pub(super) fn figure_8(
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
        let augmented = |table: Rates| {
            let [printed_table, printed] = FIGURE_8_AUGMENTED;
            let critic = printed.critic * table.critic / printed_table.critic;
            let actor = printed.actor * table.actor / printed_table.actor;
            learner(&[table, Rates::new(critic, actor)], &[self.fragments])
        };
        let grid: Vec<Rates> = CRITIC_RATES
            .iter()
            .flat_map(|&critic| ACTOR_RATES.map(|actor| Rates::new(critic, actor)))
            .collect();
        let (augmented, with_fragments) =
            self.tune(("augmented", "augmented, tuned", 3), &grid, augmented, findings)?;
        let (conventional, without) = self.tune(
            ("conventional", "conventional, tuned", 4),
            &grid,
            |table| learner(&[table], &[]),
            findings,
        )?;

        let mut table = Table::new(
            ["Learner".to_owned(), "ε".to_owned()]
                .into_iter()
                .chain(ACTOR_RATES.map(|rate| format!("η = {rate}"))),
        );
        for (name, losses) in [("augmented", with_fragments), ("conventional", without)] {
            for (critic, row) in CRITIC_RATES.into_iter().zip(losses.chunks(ACTOR_RATES.len())) {
                let rounded = row.iter().map(|loss| ((loss * 10.0).round() / 10.0).into());
                table.push([name.into(), critic.into()].into_iter().chain(rounded));
            }
        }
        let caption = "The search behind Figure 8's tuned rates: mean steps on the tuning seeds, at gain 10, by the table's rates.";
        findings.tables.push((caption.into(), table));
        Ok([augmented, conventional])
    }

    fn tune(
        &self,
        (key, name, style): (&str, &'static str, usize),
        grid: &[Rates],
        learner: impl Fn(Rates) -> ActorCritic + Sync,
        findings: &mut Findings,
    ) -> Result<(Measured, Vec<f64>)> {
        let Context { seed, scale, runner } = self.context;
        let tasks = || self.tasks.iter().step_by(scale.pick(1, 6));
        let loss = |&rates: &Rates, _, seed| -> Result<f64> {
            Ok(mean(&run_over_goals(&learner(rates), tasks(), seed)?))
        };
        let tuned = runner.tune(&format!("Figure 8, tuning: {key}"), seed, grid, 1, loss)?;
        findings.metric(format!("fig8_tuned.{key}.critic_rate"), tuned.best.critic);
        findings.metric(format!("fig8_tuned.{key}.actor_rate"), tuned.best.actor);

        let runs = self.curves(&format!("Figure 8, tuned: {key}"), &|_| Ok(learner(tuned.best)))?;
        Ok((
            Measured::new((&format!("fig8_tuned.{key}"), name, style), runs, findings)?,
            tuned.losses,
        ))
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
