//! A deeper hierarchy, which Section 6 leaves for the future, on a maze of 16 rooms.

use std::collections::BTreeSet;
use std::iter::repeat;

use mdp_core::{FeatureTable, Partition};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Categories, Claims, Estimate, Figure, Findings, Rule, Setting};
use value_mixtures::{DeepMixture, FlatMixture, Fragments};

use crate::contest::{self, Contest, Entry, draw_entries};
use crate::fits::{ALIKE, likeliest, median_agreement};
use crate::layout;
use crate::measured::{Label, TUNED_CONVENTIONAL, learning_figure};
use crate::settings::Settings;
use crate::training::random_hierarchy;
use crate::world::{World, tiles};

const THREE: Label = Label::new("three", "three levels", 0);
const TWO: Label = Label::new("two", "their upper two", 4);
const FLAT: Label = Label::new("flat", "flat fragments", 3);
const RANDOM: Label = Label::new("random", "three random levels", 2);

#[derive(Clone, Debug)]
pub(crate) struct ThreeLevels {
    world: World,
    /// The levels of each fit from the top down: by the paper's gradient ascent, and by our default.
    ascent: Vec<Vec<Fragments>>,
    default: Vec<Vec<Fragments>>,
    /// By gradient ascent, with as many fragments as those have leaves.
    flat: Vec<Vec<Fragments>>,
    /// With three levels, two, flat fragments, random levels, and a table alone.
    learners: [Entry; 5],
}

impl Experiment for ThreeLevels {
    type Settings = Settings;

    const NAME: &str = "three_levels";
    const PROSE: &str = include_str!("../prose/three_levels.md");
    const COST: f64 = 6.0;

    fn check(settings: &Settings) -> Result<()> {
        let Settings { maze_d, mixture, three_levels, .. } = settings;
        let maze = layout::check_with_goals("maze_d", maze_d)?;
        mixture.check("maze_d", maze_d.fragments)?;
        for children in three_levels.children {
            check_range("each of three_levels.children", children, 2..=8)?;
        }
        check_range(
            "the number of leaves of three_levels",
            leaves(settings),
            1..=maze.cells().len(),
        )?;
        let (rows, columns) = three_levels.wing_size;
        check_range("each of three_levels.wing_size", rows.min(columns), 1..=2500)?;
        contest::check(settings, "three_levels", three_levels.goals, three_levels.tuned)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_d, mixture, three_levels, .. } = settings;
        let context = context.branch("Three levels");
        let budget = three_levels.tuned;
        let world = World::of(maze_d)?;
        let values = world.training_set(&maze_d.training_goals)?;
        let fits = |mixture: DeepMixture, count: usize| {
            let seed = context.seed.child("fits", 0);
            context.share(0.08).run(seed, count, |_, seed| Ok(mixture.fit(&values, seed)?))
        };
        let count = mixture.fits.max(budget.searches);
        let ascent = fits(mixture.deep(maze_d.fragments, three_levels.children), count)?;
        let default = fits(
            DeepMixture::new(FlatMixture::new(maze_d.fragments), three_levels.children),
            count,
        )?;
        let flat = fits(DeepMixture::new(mixture.flat(leaves(settings)), []), count)?;

        let features = |fits: &[Vec<Fragments>], depth: usize| -> Vec<Vec<FeatureTable>> {
            let of_fit = |fit: &Vec<Fragments>| {
                fit[..depth].iter().map(|it| it.features().clone()).collect()
            };
            fits[..budget.searches].iter().map(of_fit).collect()
        };
        let random = |search| {
            let shape = [maze_d.fragments].into_iter().chain(three_levels.children);
            random_hierarchy(world.mdp.state_count(), shape, context.seed.child("random", search))
        };
        let random = (0..budget.searches).map(random).collect::<Result<Vec<_>>>()?;
        let novel = world.novel_goals(&maze_d.training_goals);
        let contest = Contest::new(
            context.share(0.15),
            settings,
            &world.mdp,
            &novel,
            three_levels.goals,
            budget,
        )?;
        let learners = [
            contest.actor_critic(THREE, &features(&ascent, 3))?,
            contest.actor_critic(TWO, &features(&ascent, 2))?,
            contest.actor_critic(FLAT, &features(&flat, 1))?,
            contest.actor_critic(RANDOM, &random)?,
            contest.actor_critic(TUNED_CONVENTIONAL, &[])?,
        ];
        Ok(Self { world, ascent, default, flat, learners })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let wings = tiles(&self.world.maze, settings.three_levels.wing_size);
        let mut ari = |name: &str,
                       fits: &[Vec<Fragments>],
                       depth: usize,
                       truth: &Partition|
         -> Result<Estimate> {
            let found = Vec::from_iter(fits.iter().map(|fit| fit[depth].partition()));
            let median = median_agreement(&found, repeat(truth))?;
            findings.metric(format!("three_levels.{name}_ari"), median.value);
            Ok(median)
        };
        let rooms = &self.world.rooms;
        let top = ari("ascent.wing", &self.ascent, 0, &wings)?;
        let leaves = ari("ascent.room", &self.ascent, 2, rooms)?;
        let by_default = [
            ari("default.wing", &self.default, 0, &wings)?,
            ari("default.room", &self.default, 2, rooms)?,
        ];
        ari("flat.room", &self.flat, 0, rooms)?;

        contest::record(&self.learners, "three_levels", findings);
        let [three, two, flat, random, table] =
            self.learners.each_ref().map(|entry| &entry.measured);
        Claims::new(findings, "Section 6", Setting::Extension)
            .add(
                "three_levels.top_is_the_wings",
                "Fitted as in the paper, is the top of three levels the four wings?",
                "median ARI of the top level against the wings",
                ALIKE,
                top,
            )
            .add(
                "three_levels.leaves_are_the_rooms",
                "Fitted as in the paper, is the lowest of three levels the 16 rooms?",
                "median ARI of the lowest level against the rooms",
                ALIKE,
                leaves,
            )
            .add(
                "three_levels.default_fit_finds_both",
                "Does our default fit, which starts at bottlenecks, find both the wings and the rooms?",
                "median ARI, the lesser of the top level against the wings and the lowest against the rooms",
                ALIKE,
                Estimate::least(&by_default)?,
            )
            .add(
                "three_levels.learns_faster",
                "Do three levels speed up learning when every learner is tuned alike?",
                "mean steps of the better rival (a table alone, three random levels) minus those with three levels",
                Rule::Above(0.0),
                three.lead_over(&[table, random])?,
            )
            .add(
                "three_levels.third_level_helps",
                "Does the third level add to what the upper two give?",
                "mean steps, the upper two levels minus all three",
                Rule::Above(0.0),
                two.minus(three)?,
            )
            .add(
                "three_levels.beats_flat",
                "Do three levels help more than flat fragments, as many as they have leaves?",
                "mean steps, flat fragments minus three levels",
                Rule::Above(0.0),
                flat.minus(three)?,
            );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut panels = Vec::new();
        for (name, fits) in [("Gradient ascent", &self.ascent), ("Default fit", &self.default)] {
            let totals = fits.iter().map(|fit| fit.iter().map(Fragments::log_likelihood).sum());
            for (number, level) in (1..).zip(&fits[likeliest(totals)]) {
                panels.push((
                    format!("{name}, level {number}"),
                    level.labels(),
                    colours(&self.world, level),
                ));
            }
        }
        let maps = Vec::from_iter(panels.iter().map(|(title, labels, colours)| {
            self.world
                .map(title, &[])
                .categories(labels.iter().copied().map(Some).collect(), colours)
        }));
        section.figure(Figure::maps("three-levels-fragments", 3, &maps)?)?;

        let learners = self.learners.each_ref().map(|entry| &entry.measured);
        section.figure(learning_figure("three-levels-learning", "three levels", &learners)?)?;
        draw_entries(&self.learners, settings.learning, section)
    }
}

fn leaves(settings: &Settings) -> usize {
    settings.maze_d.fragments * settings.three_levels.children.iter().product::<usize>()
}

/// A colour for each fragment of a `level`, unlike those of the fragments beside it.
fn colours(world: &World, level: &Fragments) -> Categories {
    let cells = Vec::from_iter(world.maze.cells().iter().zip(level.labels()));
    let mut neighbours = BTreeSet::new();
    for &(&(row, column), own) in &cells {
        let beside =
            cells.iter().filter(|(cell, _)| cell.0.abs_diff(row) + cell.1.abs_diff(column) == 1);
        neighbours
            .extend(beside.map(|&(_, other)| (own, other)).filter(|(own, other)| own != other));
    }
    Categories::new(level.count(), &neighbours)
}
