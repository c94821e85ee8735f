//! Section 6's remark on linear fragments.

use mdp_core::{FeatureTable, Partition, StateId};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting};
use value_mixtures::{LinearFragments, LinearMixture};

use crate::fits::{ALIKE, Fits, agreement, likeliest};
use crate::layout;
use crate::measured::{Label, Measured, excess_chart, steps_chart};
use crate::search::TunedLearner;
use crate::settings::{Settings, check_rates, check_tuning};
use crate::training::{Training, UNBOUNDED};
use crate::world::World;

const CONSTANT: Label = Label::new("constant", "constant fragments", 0);
const LINEAR: Label = Label::new("linear", "linear fragments", 5);

/// Each pair is of constant fragments and of linear ones.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    world: World,
    /// Every fit to all goals.
    partitions: [Vec<Partition>; 2],
    /// The likeliest fits, to all goals and to the training goals.
    from_all: [Partition; 2],
    from_two: [Partition; 2],
    learners: [TunedLearner; 2],
}

impl Experiment for Linear {
    type Settings = Settings;

    const NAME: &str = "linear";
    const PROSE: &str = include_str!("../prose/linear.md");
    const COST: f64 = 50.0;

    fn check(Settings { maze_b, mixture, learning, linear, .. }: &Settings) -> Result<()> {
        layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        linear.tuning.check("linear.tuning")?;
        check_runs("linear.runs", linear.runs)?;
        check_tuning("linear", linear.tuning_runs, linear.tuning_goal_stride)?;
        check_rates("linear.table", &[linear.table])
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, mixture, .. } = settings;
        let world = World::of(maze_b)?;
        let stage = |label| context.branch(label).share(0.02);
        let constant_stage = stage("Section 6: constant fragments");
        let constant = Fits::new(constant_stage, &world, mixture, maze_b.fragments, &[])?;
        let linear = linear_fits(stage("Section 6: linear fragments"), &world, settings, &[])?;

        let goals = &maze_b.training_goals;
        let constant_from_two = Fits::of_figure_5(context, &world, settings)?;
        let constant_from_two = constant_from_two.likeliest();
        let linear_from_two =
            linear_fits(stage("Section 6: linear, two goals"), &world, settings, goals)?;
        let [linear_from_all, linear_from_two] = [&linear, &linear_from_two]
            .map(|fits| &fits[likeliest(fits.iter().map(LinearFragments::log_likelihood))]);

        let novel = world.novel_goals(goals);
        let training = Training::new(&world, settings.learning)?;
        let learners = [
            learn(context, settings, &training, &novel, CONSTANT, constant_from_two.features())?,
            learn(context, settings, &training, &novel, LINEAR, &linear_from_two.features()?)?,
        ];
        Ok(Self {
            partitions: [
                constant.partitions(),
                linear.iter().map(LinearFragments::partition).collect(),
            ],
            from_all: [constant.likeliest().partition(), linear_from_all.partition()],
            from_two: [constant_from_two.partition(), linear_from_two.partition()],
            learners,
            world,
        })
    }

    fn judge(&self, Settings { learning, .. }: &Settings, findings: &mut Findings) -> Result<()> {
        let [constant, linear] = &self.partitions;
        let alike = Estimate::median(&agreement(linear, constant)?)?;
        let purity = linear.iter().map(|partition| partition.purity(&self.world.rooms));
        let purity = Estimate::median(&purity.collect::<Result<Vec<_>, _>>()?)?;
        findings.metric("linear.room_purity", purity.value);

        self.learners.iter().for_each(|learner| learner.record("linear", findings));
        let [with_constant, with_linear] = self.learners.each_ref().map(|it| &it.measured);
        let last = (learning.trials - learning.trials % learning.checkpoint_every) as f64;
        let final_ratio =
            Estimate::paired_ratio(&with_linear.curves.at(last)?, &with_constant.curves.at(last)?)?;
        findings.metric("linear.final_steps_ratio", final_ratio.value);

        let steps = [with_linear, with_constant].map(|measured| measured.curves.run_means());
        Claims::new(findings, "Section 6", Setting::Reconstructed)
        .add(
            "linear.same_fragments",
            "Linear fragments do not differ greatly from constant ones.",
            "median ARI between a linear and a constant fit to all goals of maze B",
            ALIKE,
            alike,
        )
        .add(
            "linear.learns_no_faster",
            "Linear fragments do not improve the actor-critic at all: over the whole of learning.",
            "mean steps over all of learning, linear over constant fragments, tuned alike (the margin is ours)",
            Rule::AtLeast(0.98),
            Estimate::paired_ratio(&steps[0], &steps[1])?,
        )
        .add(
            "linear.ends_no_better",
            "Linear fragments do not improve the actor-critic at all: in its final performance.",
            "steps after the last trial, linear over constant fragments, tuned alike (the margin is ours)",
            Rule::AtLeast(0.98),
            final_ratio,
        );
        Ok(())
    }

    fn draw(
        &self,
        Settings { maze_b, linear, .. }: &Settings,
        section: &mut Section,
    ) -> Result<()> {
        let shown = [
            ("Constant, all goals", &self.from_all[0], &[][..]),
            ("Linear, all goals", &self.from_all[1], &[]),
            ("Constant, two goals", &self.from_two[0], &maze_b.training_goals),
            ("Linear, two goals", &self.from_two[1], &maze_b.training_goals),
        ];
        let maps = shown.map(|(title, partition, goals)| {
            let labels = Vec::from_iter(partition.blocks().iter().map(|&block| f64::from(block)));
            let range = [0.0, (maze_b.fragments - 1) as f64];
            let scale = ColourScale { label: "fragment".into(), range };
            self.world.map(title, goals).values(labels, scale).numbered()
        });
        section.figure(Figure::maps("linear-fragments", 2, &maps)?)?;

        let [with_constant, with_linear] = self.learners.each_ref().map(|it| &it.measured);
        let charts = [
            steps_chart("A: Learning curves", &[with_constant, with_linear])?,
            excess_chart("B: Over constant fragments", with_constant, &[with_linear])?,
        ];
        section.figure(Figure::charts("linear-learning", &charts)?)?;
        linear.tuning.draw(&self.learners, section)
    }
}

fn linear_fits(
    context: Context,
    world: &World,
    Settings { maze_b, mixture, .. }: &Settings,
    goals: &[Cell],
) -> Result<Vec<LinearFragments>> {
    let places = world.maze.cells().iter().flat_map(|&(row, column)| [row as f64, column as f64]);
    let places = FeatureTable::dense(2, places.collect())?;
    let values = world.training_set(goals)?;
    context.run(context.seed, mixture.fits, |_, seed| {
        Ok(LinearMixture::new(mixture.flat(maze_b.fragments)).fit(&values, &places, seed)?)
    })
}

/// Tunes the rates of the `features`, and measures the learner that has the best.
fn learn(
    context: Context,
    Settings { learning, linear, .. }: &Settings,
    training: &Training,
    goals: &[StateId],
    label: Label,
    features: &FeatureTable,
) -> Result<TunedLearner> {
    let search = linear.tuning.search(context.share(0.17), linear.tuning_runs, |trial| {
        let learner = learning.learner(&[linear.table, *trial.variant], &[features]);
        let goals = goals.iter().copied().step_by(linear.tuning_goal_stride);
        training.run_over_goals(&learner, goals, trial.seed, trial.hopeless)
    })?;

    let tuned = learning.learner(&[linear.table, search.best], &[features]);
    let run = |_, seed| training.run_over_goals(&tuned, goals.iter().copied(), seed, UNBOUNDED);
    let curves = context.share(0.12).run(context.seed.child("Section 6", 0), linear.runs, run)?;
    Ok(TunedLearner { search, measured: Measured::new(label, *learning, curves)? })
}
