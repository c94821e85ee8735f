//! Figure 12: carrying experience from one goal to the next.

use mdp_core::FeatureTable;
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, mean};

use crate::fits::fresh_fragments;
use crate::layout;
use crate::measured::{
    CONVENTIONAL, Label, Measured, TUNED_AUGMENTED, TUNED_CONVENTIONAL, TUNED_RANDOM,
    learning_figure,
};
use crate::search::{Choice, Entrant, TunedLearner, draw_choices};
use crate::settings::{Learning, Settings, check_rates};
use crate::succession::Succession;
use crate::training::{Training, random_like};
use crate::world::World;

/// The trial at which rapid learning is judged. The claim and the metrics name it too.
const EARLY_TRIAL: f64 = 5.0;
const AUGMENTED: Label = Label::new("augmented", "augmented in state and goal", 0);

/// Each list holds the augmented learner, the conventional one, and any with random fragments.
#[derive(Clone, Debug)]
pub(crate) struct GoalLearning {
    goals: usize,
    printed: [Measured; 2],
    tuned: [TunedLearner; 3],
}

impl Experiment for GoalLearning {
    type Settings = Settings;

    const NAME: &str = "fig12";
    const PROSE: &str = include_str!("../prose/fig12.md");
    const COST: f64 = 16.0;

    fn check(Settings { maze_b, mixture, learning, tuning, fig12, .. }: &Settings) -> Result<()> {
        let maze = layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        Learning { checkpoint_every: 1, ..*learning }.check()?;
        tuning.check()?;
        let novel_goals = maze.cells().len() - maze_b.training_goals.len();
        check_range("fig12.warm_up_goals", fig12.warm_up_goals, 0..=novel_goals - 1)?;
        check_runs("fig12.runs", fig12.runs)?;
        fig12.tuned.check("fig12")?;
        check_rates("fig12.conventional", &[fig12.conventional])?;
        check_rates("fig12.augmented", &fig12.augmented.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, tuning, fig12, .. } = settings;
        let context = context.branch("Figure 12");
        let world = World::of(maze_b)?;
        let fragments =
            &fresh_fragments(context, &world, settings, fig12.runs.max(fig12.tuned.searches))?;
        let random = |search| random_like(&fragments[0], context.seed.child("fit", search));
        let random = &(0..fig12.tuned.searches).map(random).collect::<Result<Vec<_>>>()?;
        let goals = &world.novel_goals(&maze_b.training_goals);
        let learning = Learning { checkpoint_every: 1, ..settings.learning };
        let training = &Training::new(&world, learning)?;
        let table = Succession { fig12, training, goals, fragments: &[] };

        let as_printed = |label, learner: Succession, choice| {
            let curves = context.share(0.2).with_runner(|runner| {
                let curves = |trials: &[Trial<Choice>]| learner.curves(trials, 1);
                runner.run_in_batches(
                    "",
                    context.seed,
                    &[choice],
                    fig12.runs,
                    learner.batch_size(),
                    curves,
                )
            })?;
            Measured::new(label, learning, curves.concat())
        };
        let tuned = |label, fragments: &[FeatureTable]| {
            let curves = |trials: &[Trial<Choice>], search: usize, stride| {
                let fragments = fragments.get(search..=search).unwrap_or_default();
                Succession { fragments, ..table }.curves(trials, stride)
            };
            let batch_size = Succession { fragments, ..table }.batch_size();
            let entrant =
                Entrant { label, has_features: !fragments.is_empty(), batch_size, curves };
            tuning.tune(context, 0.2, fig12.tuned, learning, entrant)
        };
        let printed_choice = Choice::of_printed(&fig12.augmented.list());
        Ok(Self {
            goals: goals.len(),
            printed: [
                as_printed(AUGMENTED, Succession { fragments, ..table }, printed_choice)?,
                as_printed(CONVENTIONAL, table, Choice::of_printed(&[fig12.conventional]))?,
            ],
            tuned: [
                tuned(TUNED_AUGMENTED, fragments)?,
                tuned(TUNED_CONVENTIONAL, &[])?,
                tuned(TUNED_RANDOM, random)?,
            ],
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        for learner in &self.printed {
            learner.record("fig12", findings);
            record_early_steps(learner, "fig12", findings)?;
        }
        for learner in &self.tuned {
            learner.record("fig12_tuned", findings);
            record_early_steps(&learner.measured, "fig12_tuned", findings)?;
        }

        let [augmented, conventional] = &self.printed;
        Claims::new(findings, "Figure 12", Setting::Reconstructed).add(
            "fig12.learns_new_goals_rapidly",
            "With fragments of both state and goal, a novel goal is learned rapidly.",
            "steps after trial 5, conventional minus augmented",
            Rule::Above(0.0),
            Estimate::paired_difference(
                &conventional.curves.at(EARLY_TRIAL)?,
                &augmented.curves.at(EARLY_TRIAL)?,
            )?,
        );
        let [augmented, conventional, random] =
            self.tuned.each_ref().map(|learner| &learner.measured);
        Claims::new(findings, "Figure 12", Setting::Extension).add(
            "fig12_tuned.learns_faster",
            "Over a succession of goals, do the fragments still save steps when every learner is tuned alike?",
            "mean steps of the better rival (a table alone, random fragments) minus those with fragments",
            Rule::Above(0.0),
            augmented.lead_over(&[conventional, random])?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let printed = self.printed.each_ref();
        let tuned = self.tuned.each_ref().map(|learner| &learner.measured);
        section.fill("goals", self.goals);
        section.figure(learning_figure("fig12", "the augmented learner", &printed)?)?;
        section.figure(learning_figure("fig12-tuned", "the learned fragments", &tuned)?)?;
        draw_choices(&self.tuned, section)
    }
}

fn record_early_steps(learner: &Measured, prefix: &str, findings: &mut Findings) -> Result<()> {
    let name = format!("{prefix}.{}.steps_at_trial_5", learner.label.key);
    findings.metric(name, mean(&learner.curves.at(EARLY_TRIAL)?));
    Ok(())
}
