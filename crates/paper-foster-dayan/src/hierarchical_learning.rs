//! Figure 11: learning with hierarchical fragments.

use actor_critic::softmax::Rates;
use mdp_core::{FeatureTable, Seed, StateId};
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::hierarchical_structure::check_maze_c;
use crate::measured::{
    CONVENTIONAL, Label, Measured, TUNED_CONVENTIONAL, excess_chart, steps_chart,
};
use crate::search::{Choice, Entrant, TunedLearner, draw_choices};
use crate::settings::{MAX_RUNS, Settings, check_rates};
use crate::training::{Training, UNBOUNDED, random_hierarchy};
use crate::world::World;

#[derive(Clone, Copy)]
enum Representation {
    /// Fitted to so many of the training goals, or to all goals if that is 0.
    Hierarchy(usize),
    Flat,
    RandomHierarchy,
    Table,
}

const PRINTED: [(Label, Representation); 7] = [
    (Label::new("all_goals", "hierarchy from all goals", 0), Representation::Hierarchy(0)),
    (Label::new("four_goals", "hierarchy from 4 goals", 6), Representation::Hierarchy(4)),
    (Label::new("two_goals", "hierarchy from 2 goals", 5), Representation::Hierarchy(2)),
    (Label::new("one_goal", "hierarchy from 1 goal", 4), Representation::Hierarchy(1)),
    (Label::new("flat", "flat fragments from all goals", 3), Representation::Flat),
    (Label::new("random", "random hierarchy", 2), Representation::RandomHierarchy),
    (CONVENTIONAL, Representation::Table),
];

/// The learners that are run again with tuned rates.
const TUNED: [(Label, Representation); 5] = [
    (Label::new("all_goals", "hierarchy from all goals, tuned", 0), Representation::Hierarchy(0)),
    (Label::new("one_goal", "hierarchy from 1 goal, tuned", 4), Representation::Hierarchy(1)),
    (Label::new("flat", "flat fragments, tuned", 3), Representation::Flat),
    (Label::new("random", "random hierarchy, tuned", 2), Representation::RandomHierarchy),
    (TUNED_CONVENTIONAL, Representation::Table),
];

/// The learners of [`PRINTED`] and of [`TUNED`], in their order.
#[derive(Clone, Debug)]
pub(crate) struct HierarchicalLearning {
    goals: usize,
    printed: Vec<Measured>,
    tuned: Vec<TunedLearner>,
}

impl Experiment for HierarchicalLearning {
    type Settings = Settings;

    const NAME: &str = "fig11";
    const PROSE: &str = include_str!("../prose/fig11.md");
    const COST: f64 = 34.0;

    fn check(settings: &Settings) -> Result<()> {
        let Settings { learning, tuning, fig11, .. } = settings;
        check_maze_c(settings)?;
        learning.check()?;
        tuning.check()?;
        check_runs("fig11.runs", fig11.runs)?;
        check_range("fig11.goal_stride", fig11.goal_stride, 1..=MAX_RUNS)?;
        fig11.tuned.check("fig11")?;
        check_rates("fig11.conventional", &[fig11.conventional])?;
        check_rates("fig11.augmented", &fig11.augmented.list())?;
        check_rates("fig11.random", &fig11.random.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_c, learning, fig11, .. } = settings;
        let world = World::of(&settings.maze_c)?;
        let novel = world.novel_goals(&maze_c.training_goals);
        let goals = Vec::from_iter(novel.into_iter().step_by(fig11.goal_stride));
        let training = &Training::new(&world, *learning)?;
        let seed = context.seed.child("Figure 11: learning in four rooms", 0);
        let runs = Runs { settings, world: &world, training, goals: &goals };

        let curves =
            context.share(0.55).run_each(seed, &PRINTED, fig11.runs, |variant, _, seed| {
                runs.as_printed(variant.1, seed)
            })?;
        let mut printed = Vec::new();
        for ((label, _), curves) in PRINTED.into_iter().zip(curves) {
            printed.push(Measured::new(label, *learning, curves)?);
        }
        let mut tuned = Vec::new();
        for (label, representation) in TUNED {
            tuned.push(runs.tuned(context.branch("Figure 11, tuned"), label, representation)?);
        }
        Ok(Self { goals: goals.len(), printed, tuned })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        self.printed.iter().for_each(|learner| learner.record("fig11", findings));
        self.tuned.iter().for_each(|learner| learner.record("fig11_tuned", findings));

        let [all, four, two, one, flat, random, conventional] = self.printed();
        Claims::new(findings, "Figure 11", Setting::Reconstructed)
            .add(
                "fig11.learns_faster",
                "Learning is faster with a learned hierarchy than without it or with a random one.",
                "mean steps of the better rival minus those with the hierarchy from all goals",
                Rule::Above(0.0),
                all.lead_over(&[conventional, random])?,
            )
            .add(
                "fig11.beats_flat",
                "The hierarchy helps more than flat fragments, as many as it has leaves.",
                "mean steps, flat fragments minus the hierarchy",
                Rule::Above(0.0),
                flat.minus(all)?,
            )
            .add(
                "fig11.more_goals_help",
                "The speed-up grows with the number of training goals, from one to two and from two to four.",
                "mean steps saved, the lesser of going from one goal to two and from two to four",
                Rule::Above(0.0),
                Estimate::least(&[one.minus(two)?, two.minus(four)?])?,
            );

        let [all, one, flat, random, conventional] = self.tuned();
        Claims::new(findings, "Figure 11", Setting::Extension)
            .add(
                "fig11_tuned.learns_faster",
                "Does the hierarchy still speed up learning when every learner is tuned alike?",
                "mean steps of the better rival (a table alone, a random hierarchy) minus those with the hierarchy",
                Rule::Above(0.0),
                all.lead_over(&[conventional, random])?,
            )
            .add(
                "fig11_tuned.beats_flat",
                "Tuned alike, does the hierarchy help more than flat fragments?",
                "mean steps, flat fragments minus the hierarchy",
                Rule::Above(0.0),
                flat.minus(all)?,
            )
            .add(
                "fig11_tuned.one_goal_beats_random",
                "Tuned alike, does even a hierarchy from one goal help more than a random one?",
                "mean steps, a random hierarchy minus that from one goal",
                Rule::Above(0.0),
                random.minus(one)?,
            );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let [all, four, two, one, flat, random, conventional] = self.printed();
        let charts = [
            excess_chart("A: Other representations", all, &[conventional, random, flat])?,
            excess_chart("B: Fewer training goals", all, &[conventional, one, two, four])?,
            steps_chart("C: The learning curves behind A", &[conventional, random, flat, all])?,
            steps_chart("D: The learning curves behind B", &[conventional, one, two, four])?,
        ];
        section.fill("goals", self.goals).figure(Figure::charts("fig11", &charts)?)?;

        let [all, one, flat, random, conventional] = self.tuned();
        let charts = [
            steps_chart("A: Learning curves", &[conventional, random, flat, one, all])?,
            excess_chart("B: Over the tuned hierarchy", all, &[conventional, random, flat, one])?,
        ];
        section.figure(Figure::charts("fig11-tuned", &charts)?)?;
        draw_choices(&self.tuned, section)
    }
}

impl HierarchicalLearning {
    fn printed(&self) -> [&Measured; PRINTED.len()] {
        std::array::from_fn(|index| &self.printed[index])
    }

    fn tuned(&self) -> [&Measured; TUNED.len()] {
        std::array::from_fn(|index| &self.tuned[index].measured)
    }
}

/// What all the learners share.
struct Runs<'a> {
    settings: &'a Settings,
    world: &'a World,
    training: &'a Training<'a>,
    goals: &'a [StateId],
}

impl Runs<'_> {
    fn tuned(
        &self,
        context: Context,
        label: Label,
        representation: Representation,
    ) -> Result<TunedLearner> {
        let Settings { learning, tuning, fig11, .. } = self.settings;
        let fit = |_, seed| self.features(representation, seed);
        let fits = context.run(context.seed.child("fits", 0), fig11.tuned.searches, fit)?;
        let curves = |trials: &[Trial<Choice>], search: usize, stride: usize| {
            // Each search has its own share of the goals.
            let goals = &self.goals[search % stride.min(self.goals.len())..];
            let blocks = Vec::from_iter(&fits[search]);
            self.training.trials(trials, goals, stride, fig11.augmented.list(), &blocks)
        };
        let entrant = Entrant { label, has_features: !fits[0].is_empty(), batch_size: 1, curves };
        tuning.tune(context, 0.09, fig11.tuned, *learning, entrant)
    }

    /// One run with a fit of its own.
    fn as_printed(&self, representation: Representation, seed: Seed) -> Result<Vec<f64>> {
        let features = self.features(representation, seed.child("fragments", 0))?;
        let Settings { learning, fig11, .. } = self.settings;
        let rates: &[Rates] = match representation {
            Representation::Hierarchy(_) | Representation::Flat => &fig11.augmented.list(),
            Representation::RandomHierarchy => &fig11.random.list(),
            Representation::Table => &[fig11.conventional],
        };
        let learner = learning.learner(rates, &Vec::from_iter(&features));
        self.training.run_over_goals(&learner, self.goals.iter().copied(), seed, UNBOUNDED)
    }

    /// The blocks of features, from the lowest level up.
    fn features(&self, representation: Representation, seed: Seed) -> Result<Vec<FeatureTable>> {
        let Settings { maze_c, mixture, .. } = self.settings;
        let parents = maze_c.fragments;
        let leaves = parents * mixture.children;
        Ok(match representation {
            Representation::Hierarchy(goals) => {
                let values = self.world.training_set(&maze_c.training_goals[..goals])?;
                let fit = mixture.hierarchical(parents).fit(&values, seed)?;
                vec![fit.children.features().clone(), fit.top.features().clone()]
            }
            Representation::Flat => {
                vec![mixture.flat(leaves).fit(&self.world.costs, seed)?.features().clone()]
            }
            Representation::RandomHierarchy => {
                random_hierarchy(self.world.mdp.state_count(), [parents, mixture.children], seed)?
            }
            Representation::Table => Vec::new(),
        })
    }
}
