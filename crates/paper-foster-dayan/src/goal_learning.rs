//! Figure 12: carrying experience from one goal to the next.

use actor_critic::softmax::{GoalRates, Rates};
use mdp_core::learn::Episodic;
use mdp_core::{FeatureTable, Seed};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting, mean};
use rand::seq::SliceRandom;

use crate::fits::Fits;
use crate::layout;
use crate::measured::{CONVENTIONAL, Label, Measured, excess_chart, steps_chart};
use crate::search::{TunedLearner, rescaled};
use crate::settings::{Learning, Settings, check_rates, check_runs, check_tuning};
use crate::training::mean_of_rows;
use crate::world::{Task, World};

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
        let tasks = world.novel_tasks(&maze_b.training_goals)?;
        let learning = Learning { checkpoint_every: 1, ..settings.learning };
        let conventional = Succession { settings, learning, tasks: &tasks, fragments: None };
        let augmented = Succession { fragments: Some(fits.likeliest().features()), ..conventional };

        let seed = context.seed.child("Figure 12", 0);
        let measure = |context: Context, label, learner: Succession, table, runs| {
            let curves = context.run(seed, runs, |_, seed| learner.run(table, 1, seed))?;
            Measured::new(label, learning, curves)
        };
        let tune = |label, learner: Succession| -> Result<TunedLearner> {
            let curve = |table, _, seed| learner.run(table, fig12.tuning_goal_stride, seed);
            let search = tuning.search(context.share(0.08), fig12.tuning_runs, curve)?;
            let measured =
                measure(context.share(0.02), label, learner, search.best, fig12.tuned_runs)?;
            Ok(TunedLearner { search, measured })
        };
        let (stage, [table, ..]) = (context.share(0.4), fig12.augmented.list());
        Ok(Self {
            goals: tasks.len(),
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

/// One learner, which meets all the goals in turn.
#[derive(Clone, Copy)]
struct Succession<'a> {
    settings: &'a Settings,
    learning: Learning,
    tasks: &'a [Task],
    /// Without them it has a table alone.
    fragments: Option<&'a FeatureTable>,
}

impl Succession<'_> {
    /// Learns the tasks in a random order. After the warm-up it measures one goal in `every` so
    /// many, and returns the mean of their curves.
    fn run(self, table: Rates, every: usize, seed: Seed) -> Result<Vec<f64>> {
        let Self { settings: Settings { fig12, .. }, learning, .. } = self;
        let mut order: Vec<&Task> = self.tasks.iter().collect();
        order.shuffle(&mut seed.rng());
        let warm_up = fig12.warm_up_goals;
        let is_measured = |at: usize| at >= warm_up && (at - warm_up).is_multiple_of(every);
        let learner = learning.learner(&[table], &[]);
        let [_, fragment_by_goal, state_by_fragment, fragment_by_fragment] =
            rescaled(fig12.augmented.list(), table);
        let rates = GoalRates { fragment_by_goal, state_by_fragment, fragment_by_fragment };
        let mut carried = match self.fragments {
            Some(fragments) => Some(learner.goal_agent(&order[0].mdp, fragments.clone(), rates)?),
            None => None,
        };
        let mut curves = Vec::new();
        for (at, Task { goal, mdp }) in order.into_iter().enumerate() {
            let seed = seed.child("goal", goal.index());
            match (&mut carried, is_measured(at)) {
                (Some(agent), true) => {
                    curves.push(learning.curve(agent.pursue(*goal, mdp)?, mdp, seed)?)
                }
                (Some(agent), false) => {
                    let (agent, rng) = (agent.pursue(*goal, mdp)?, &mut seed.rng());
                    for _ in 0..learning.trials {
                        agent.episode(mdp, learning.time_out, rng)?;
                    }
                }
                // A table shares nothing between goals, so each starts afresh and the others cannot matter.
                (None, true) => curves.push(learning.curve(&mut learner.agent(mdp)?, mdp, seed)?),
                (None, false) => {}
            }
        }
        Ok(mean_of_rows(&curves))
    }
}
