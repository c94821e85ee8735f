//! Section 6's remark on linear fragments.

use mdp_core::{FeatureTable, Partition};
use mdp_domains::maze::Cell;
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting, Table};
use value_mixtures::{LinearFragments, LinearMixture};

use crate::fits::{ALIKE, Fits, fresh_fragments, likeliest, median_agreement};
use crate::layout;
use crate::measured::{Label, learning_figure};
use crate::search::{Choice, Entrant, TunedLearner, draw_choices};
use crate::settings::{Settings, check_rates};
use crate::training::Training;
use crate::world::{World, numbered};

const CONSTANT: Label = Label::new("constant", "constant fragments", 0);
const LINEAR: Label = Label::new("linear", "linear, coordinates of the maze", 1);
const STANDARDISED: Label = Label::new("standardised", "linear, coordinates of each fragment", 2);

/// The least ratio of steps that counts as no improvement. The paper gives no number.
const NO_GAIN: f64 = 0.98;

/// Each pair is of constant fragments and of linear ones.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    world: World,
    /// Every fit to all goals.
    partitions: [Vec<Partition>; 2],
    /// The likeliest fits, to all goals and to the training goals.
    from_all: [Partition; 2],
    from_two: [Partition; 2],
    /// With constant fragments, with linear ones, and with those standardised.
    learners: [TunedLearner; 3],
}

impl Experiment for Linear {
    type Settings = Settings;

    const NAME: &str = "linear";
    const PROSE: &str = include_str!("../prose/linear.md");
    const COST: f64 = 12.0;

    fn check(Settings { maze_b, mixture, learning, tuning, linear, .. }: &Settings) -> Result<()> {
        layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        tuning.check()?;
        linear.tuned.check("linear")?;
        check_rates("linear.rates", &linear.rates.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, mixture, learning, tuning, linear: section_6, .. } = settings;
        let world = World::of(maze_b)?;
        let stage = |label| context.branch(label).share(0.02);
        let constant_stage = stage("Section 6: constant fragments");
        let constant = Fits::new(constant_stage, &world, mixture, maze_b.fragments, &[])?;
        let linear =
            linear_fits(stage("Section 6: linear fragments"), &world, settings, &[], mixture.fits)?;

        let goals = &maze_b.training_goals;
        let constant_from_two = Fits::of_figure_5(context, &world, settings)?;
        let constant_from_two = constant_from_two.likeliest();
        let linear_from_two = linear_fits(
            stage("Section 6: linear, two goals"),
            &world,
            settings,
            goals,
            mixture.fits,
        )?;
        let [linear_from_all, linear_from_two] = [&linear, &linear_from_two]
            .map(|fits| &fits[likeliest(fits.iter().map(LinearFragments::log_likelihood))]);

        let novel = world.novel_goals(goals);
        let training = Training::new(&world, *learning)?;
        let context = context.branch("Section 6");
        let budget = section_6.tuned;
        let tuned = |label, fits: &[FeatureTable]| {
            let curves = |trials: &[Trial<Choice>], search: usize, stride| {
                training.trials(trials, &novel, stride, section_6.rates.list(), &[&fits[search]])
            };
            let entrant = Entrant { label, has_features: true, batch_size: 1, curves };
            tuning.tune(context, 0.31, budget, *learning, entrant)
        };
        let planes =
            linear_fits(context.branch("planes"), &world, settings, goals, budget.searches)?;
        let plain = planes.iter().map(|fit| plain_planes(&world, fit));
        let standardised = planes.iter().map(LinearFragments::features);
        let learners = [
            tuned(CONSTANT, &fresh_fragments(context, &world, settings, budget.searches)?)?,
            tuned(LINEAR, &plain.collect::<Result<Vec<_>>>()?)?,
            tuned(STANDARDISED, &standardised.collect::<Result<Vec<_>, _>>()?)?,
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

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let [constant, linear] = &self.partitions;
        let alike = median_agreement(linear, constant)?;
        let purity = linear.iter().map(|partition| partition.purity(&self.world.rooms));
        let purity = Estimate::median(&purity.collect::<Result<Vec<_>, _>>()?)?;
        findings.metric("linear.room_purity", purity.value);

        self.learners.iter().for_each(|learner| learner.record("linear", findings));
        let [constant, plain, standardised] = self.learners.each_ref().map(|it| &it.measured);
        Claims::new(findings, "Section 6", Setting::Reconstructed)
            .add(
                "linear.same_fragments",
                "In preliminary studies, linear fragments do not differ greatly from constant ones.",
                "median ARI between a linear and a constant fit to all goals of maze B",
                ALIKE,
                alike,
            )
            .add(
                "linear.learns_no_faster",
                "In preliminary studies, linear fragments do not improve the actor-critic beyond constant ones.",
                "mean steps over all of learning, linear over constant fragments, both tuned for that, \
                 with an interval that spans both kinds of coordinates (the margin is ours)",
                Rule::AtLeast(NO_GAIN),
                plain.over(constant)?.spanning(&[standardised.over(constant)?]),
            );
        Claims::new(findings, "Section 6", Setting::Extension).add(
            "linear.standardised_learn_faster",
            "Do linear fragments speed up learning once their coordinates are standardised within each fragment?",
            "mean steps over all of learning, those over constant fragments (by the same margin)",
            Rule::Below(NO_GAIN),
            standardised.over(constant)?,
        );
        Ok(())
    }

    fn draw(
        &self,
        Settings { maze_b, learning, .. }: &Settings,
        section: &mut Section,
    ) -> Result<()> {
        let shown = [
            ("Constant, all goals", &self.from_all[0], &[][..]),
            ("Linear, all goals", &self.from_all[1], &[]),
            ("Constant, two goals", &self.from_two[0], &maze_b.training_goals),
            ("Linear, two goals", &self.from_two[1], &maze_b.training_goals),
        ];
        let maps = shown.map(|(title, partition, goals)| {
            let labels = partition.blocks().iter().map(|&block| block as usize);
            numbered(self.world.map(title, goals), labels, maze_b.fragments)
        });
        section.figure(Figure::maps("linear-fragments", 2, &maps)?)?;

        let learners = self.learners.each_ref().map(|it| &it.measured);
        let [constant, linear @ ..] = learners;
        section.figure(learning_figure("linear-learning", "constant fragments", &learners)?)?;

        let mut table = Table::new(["Learner", "Over all of learning", "At the end"]);
        for learner in linear {
            let at_the_end = Estimate::paired_ratio(
                &learner.final_steps(*learning)?,
                &constant.final_steps(*learning)?,
            )?;
            table.push([
                learner.label.name.into(),
                format!("{:.3}", learner.over(constant)?).into(),
                format!("{at_the_end:.3}").into(),
            ]);
        }
        section.table("ratios", table)?;
        draw_choices(&self.learners, section)
    }
}

/// Each membership, and its products with the row and the column, which run from 0 to 1 across the maze.
fn plain_planes(world: &World, fit: &LinearFragments) -> Result<FeatureTable> {
    let cells = world.maze.cells();
    let last_row = cells.iter().map(|cell| cell.0).fold(1, Ord::max) as f64;
    let last_column = cells.iter().map(|cell| cell.1).fold(1, Ord::max) as f64;
    let memberships = fit.memberships();
    let fragments = Vec::from_iter((0..memberships.dimension()).map(|at| memberships.column(at)));
    let mut entries = Vec::new();
    for (state, &(row, column)) in cells.iter().enumerate() {
        for shares in &fragments {
            let plane = [1.0, row as f64 / last_row, column as f64 / last_column];
            entries.extend(plane.map(|term| shares[state] * term));
        }
    }
    Ok(FeatureTable::dense(3 * fragments.len(), entries)?)
}

fn linear_fits(
    context: Context,
    world: &World,
    Settings { maze_b, mixture, .. }: &Settings,
    goals: &[Cell],
    count: usize,
) -> Result<Vec<LinearFragments>> {
    let places = world.maze.cells().iter().flat_map(|&(row, column)| [row as f64, column as f64]);
    let places = FeatureTable::dense(2, places.collect())?;
    let values = world.training_set(goals)?;
    context.run(context.seed, count, |_, seed| {
        Ok(LinearMixture::new(mixture.flat(maze_b.fragments)).fit(&values, &places, seed)?)
    })
}
