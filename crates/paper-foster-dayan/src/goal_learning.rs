//! Figure 12: carrying experience from one goal to the next.

use actor_critic::softmax::Rates;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_experiments::{Search, Trial};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting, mean};

use crate::fits::Fits;
use crate::layout;
use crate::measured::{CONVENTIONAL, Label, Measured, excess_chart, steps_chart};
use crate::search::TunedLearner;
use crate::settings::{Learning, Settings, check_rates, check_tuning};
use crate::succession::Succession;
use crate::training::Training;
use crate::world::World;

const EARLY_TRIAL: f64 = 5.0;
const AUGMENTED: Label = Label::new("augmented", "augmented in state and goal", 0);
const TUNED_AUGMENTED: Label = Label::new("augmented", "augmented, tuned", 3);
const TUNED_CONVENTIONAL: Label = Label::new("conventional", "conventional, tuned", 4);

/// Each pair is of the augmented learner and the conventional one.
#[derive(Clone, Debug)]
pub(crate) struct GoalLearning {
    goals: usize,
    printed: [Measured; 2],
    tuned: [TunedLearner; 2],
}

impl Experiment for GoalLearning {
    type Settings = Settings;

    const NAME: &str = "fig12";
    const PROSE: &str = include_str!("../prose/fig12.md");
    const COST: f64 = 110.0;

    fn check(Settings { maze_b, mixture, learning, tuning, fig12, .. }: &Settings) -> Result<()> {
        let maze = layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        tuning.check("tuning")?;
        let novel_goals = maze.cells().len() - maze_b.training_goals.len();
        check_range("fig12.warm_up_goals", fig12.warm_up_goals, 0..=novel_goals - 1)?;
        check_runs("fig12.runs", fig12.runs)?;
        check_runs("fig12.tuned_runs", fig12.tuned_runs)?;
        check_tuning("fig12", fig12.tuning_runs, fig12.tuning_goal_stride)?;
        check_rates("fig12.conventional", &[fig12.conventional])?;
        check_rates("fig12.augmented", &fig12.augmented.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, tuning, fig12, .. } = settings;
        let world = World::of(maze_b)?;
        let fits = Fits::of_figure_5(context, &world, settings)?;
        let goals = world.novel_goals(&maze_b.training_goals);
        let learning = Learning { checkpoint_every: 1, ..settings.learning };
        let training = &Training::new(&world, learning)?;
        let conventional = Succession { fig12, training, goals: &goals, fragments: None };
        let augmented = Succession { fragments: Some(fits.likeliest().features()), ..conventional };

        let seed = context.seed.child("Figure 12", 0);
        let measure = |context: Context, label, learner: Succession, table, runs| {
            let curves = context.with_runner(|runner| {
                let curves = |trials: &[Trial<Rates>]| learner.curves(trials, 1);
                runner.run_in_batches("", seed, &[table], runs, learner.batch_size(), curves)
            })?;
            Measured::new(label, learning, curves.concat())
        };
        let tune = |label, learner: Succession| -> Result<TunedLearner> {
            let search = Search::new(fig12.tuning_runs).batch_size(learner.batch_size());
            let curves = |trials: &[Trial<Rates>]| learner.curves(trials, fig12.tuning_goal_stride);
            let search = tuning.search_in_batches(context.share(0.04), search, curves)?;
            let measured =
                measure(context.share(0.04), label, learner, search.best, fig12.tuned_runs)?;
            Ok(TunedLearner { search, measured })
        };
        let (stage, [table, ..]) = (context.share(0.4), fig12.augmented.list());
        Ok(Self {
            goals: goals.len(),
            printed: [
                measure(stage, AUGMENTED, augmented, table, fig12.runs)?,
                measure(stage, CONVENTIONAL, conventional, fig12.conventional, fig12.runs)?,
            ],
            tuned: [tune(TUNED_AUGMENTED, augmented)?, tune(TUNED_CONVENTIONAL, conventional)?],
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for learner in &self.printed {
            learner.record("fig12", findings);
            record_early_steps(learner, "fig12", findings)?;
        }
        for learner in &self.tuned {
            learner.record("fig12_tuned", findings);
            record_early_steps(&learner.measured, "fig12_tuned", findings)?;
        }

        let trials = settings.learning.trials;
        let [augmented, conventional] = &self.printed;
        Claims::new(findings, "Figure 12", Setting::Reconstructed)
            .add(
                "fig12.learns_new_goals_rapidly",
                "With fragments of both state and goal, a novel goal is learned rapidly.",
                "steps after trial 5, conventional minus augmented",
                Rule::Above(0.0),
                early_excess(conventional, augmented)?,
            )
            .add(
                "fig12.beats_conventional",
                "Over a succession of goals, the augmented learner takes fewer steps.",
                &format!("mean steps over {trials} trials, conventional minus augmented"),
                Rule::Above(0.0),
                conventional.minus(augmented)?,
            );

        let printed = augmented;
        let [augmented, conventional] = self.tuned.each_ref().map(|learner| &learner.measured);
        Claims::new(findings, "Figure 12", Setting::Extension)
        .add(
            "fig12.beats_tuned_conventional",
            "The augmented learner as printed beats a conventional one with optimised rates.",
            &format!("mean steps over {trials} trials, tuned conventional minus augmented as printed"),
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
            &format!("mean steps over {trials} trials, tuned conventional minus tuned augmented"),
            Rule::Above(0.0),
            conventional.minus(augmented)?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let [printed, printed_conventional] = &self.printed;
        let charts = [
            steps_chart("A: Learning curves", &[printed, printed_conventional])?,
            excess_chart("B: Over the augmented learner", printed, &[printed_conventional])?,
        ];
        section.fill("goals", self.goals).figure(Figure::charts("fig12", &charts)?)?;

        let [augmented, conventional] = self.tuned.each_ref().map(|learner| &learner.measured);
        let charts = [
            steps_chart(
                "A: Printed and tuned rates",
                &[printed, printed_conventional, augmented, conventional],
            )?,
            excess_chart("B: Over the tuned augmented learner", augmented, &[conventional])?,
        ];
        section.figure(Figure::charts("fig12-tuned", &charts)?)?;
        settings.tuning.draw(&self.tuned, section)
    }
}

fn record_early_steps(learner: &Measured, prefix: &str, findings: &mut Findings) -> Result<()> {
    let name = format!("{prefix}.{}.steps_at_trial_5", learner.label.key);
    findings.metric(name, mean(&learner.curves.at(EARLY_TRIAL)?));
    Ok(())
}

fn early_excess(slower: &Measured, faster: &Measured) -> Result<Estimate> {
    let [slower, faster] = [slower, faster].map(|measured| measured.curves.at(EARLY_TRIAL));
    Ok(Estimate::paired_difference(&slower?, &faster?)?)
}
