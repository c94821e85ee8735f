//! Figure 11: learning with hierarchical fragments.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{FeatureTable, Seed, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_report::{Claims, Figure, Findings, Rule, Setting};

use crate::hierarchical_structure::check_maze_c;
use crate::measured::{CONVENTIONAL, Label, Measured, excess_chart, steps_chart};
use crate::search::{TunedLearner, rescaled};
use crate::settings::{MAX_RUNS, Settings, check_rates, check_tuning};
use crate::training::{Training, UNBOUNDED, random_memberships};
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
    (Label::new("conventional", "conventional, tuned", 1), Representation::Table),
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
    const COST: f64 = 250.0;

    fn check(settings: &Settings) -> Result<()> {
        let Settings { learning, tuning, fig11, .. } = settings;
        check_maze_c(settings)?;
        learning.check()?;
        tuning.check("tuning")?;
        check_runs("fig11.runs", fig11.runs)?;
        check_runs("fig11.tuned_runs", fig11.tuned_runs)?;
        check_range("fig11.goal_stride", fig11.goal_stride, 1..=MAX_RUNS)?;
        check_tuning("fig11", fig11.tuning_runs, fig11.tuning_goal_stride)?;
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
        let runs = Runs { settings, world: &world, training, goals: &goals, seed };

        let curves =
            context.share(0.7).run_each(seed, &PRINTED, fig11.runs, |variant, _, seed| {
                runs.one(variant.1, None, seed)
            })?;
        let mut printed = Vec::new();
        for ((label, _), curves) in PRINTED.into_iter().zip(curves) {
            printed.push(Measured::new(label, *learning, curves)?);
        }
        let mut tuned = Vec::new();
        for (label, representation) in TUNED {
            tuned.push(runs.tuned(context, label, representation)?);
        }
        Ok(Self { goals: goals.len(), printed, tuned })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        self.printed.iter().for_each(|learner| learner.record("fig11", findings));
        self.tuned.iter().for_each(|learner| learner.record("fig11_tuned", findings));

        let [all, four, two, one, flat, random, conventional] = self.printed();
        let mut claims = Claims::new(findings, "Figure 11", Setting::Reconstructed);
        for (id, statement, slower, faster) in [
            (
                "beats_conventional",
                "A learned hierarchy speeds up the actor-critic.",
                conventional,
                all,
            ),
            ("beats_random", "A learned hierarchy helps more than a random one.", random, all),
            ("beats_flat", "The hierarchy helps more than eight flat fragments.", flat, all),
            (
                "one_goal_helps",
                "Even a hierarchy from one goal speeds up learning.",
                conventional,
                one,
            ),
            (
                "two_goals_beat_one",
                "The speed-up grows with the training goals: from one to two.",
                one,
                two,
            ),
            (
                "four_goals_beat_two",
                "The speed-up grows with the training goals: from two to four.",
                two,
                four,
            ),
            (
                "all_goals_beat_four",
                "The speed-up grows with the training goals: from four to all.",
                four,
                all,
            ),
        ] {
            is_faster(&mut claims, &format!("fig11.{id}"), statement, faster, slower)?;
        }

        let printed = all;
        let [all, one, flat, random, conventional] = self.tuned();
        let mut claims = Claims::new(findings, "Figure 11", Setting::Extension);
        for (id, statement, slower, faster) in [
            (
                "fig11.beats_tuned_conventional",
                "The hierarchical learner as printed beats a conventional one with optimised rates.",
                conventional,
                printed,
            ),
            (
                "fig11_tuned.beats_conventional",
                "A learned hierarchy speeds up learning when both learners are tuned alike.",
                conventional,
                all,
            ),
            (
                "fig11_tuned.beats_random",
                "Tuned alike, a learned hierarchy helps more than a random one.",
                random,
                all,
            ),
            (
                "fig11_tuned.beats_flat",
                "Tuned alike, the hierarchy helps more than eight flat fragments.",
                flat,
                all,
            ),
            (
                "fig11_tuned.one_goal_helps",
                "Tuned alike, even a hierarchy from one goal speeds up learning.",
                conventional,
                one,
            ),
        ] {
            is_faster(&mut claims, id, statement, faster, slower)?;
        }
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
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
        settings.tuning.draw(&self.tuned, section)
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

fn is_faster(
    claims: &mut Claims,
    id: &str,
    statement: &str,
    faster: &Measured,
    slower: &Measured,
) -> Result<()> {
    let quantity = format!("mean steps, ({}) minus ({})", slower.label.name, faster.label.name);
    claims.add(id, statement, &quantity, Rule::Above(0.0), slower.minus(faster)?);
    Ok(())
}

/// What all the learners share.
struct Runs<'a> {
    settings: &'a Settings,
    world: &'a World,
    training: &'a Training<'a>,
    goals: &'a [StateId],
    /// The root of the reported runs' seeds.
    seed: Seed,
}

impl Runs<'_> {
    fn tuned(
        &self,
        context: Context,
        label: Label,
        representation: Representation,
    ) -> Result<TunedLearner> {
        let Settings { learning, tuning, fig11, .. } = self.settings;
        // Each tuning run has its own fit and its own share of the goals.
        let fit = |_, seed| self.features(representation, seed);
        let fits =
            context.run(context.seed.child("Figure 11, tuning", 0), fig11.tuning_runs, fit)?;
        let stride = fig11.tuning_goal_stride.min(self.goals.len());
        let search = tuning.search(context.share(0.015), fig11.tuning_runs, |trial| {
            let goals = self.goals.iter().copied().skip(3 * trial.run % stride).step_by(stride);
            let learner = self.learner(representation, &fits[trial.run], Some(*trial.variant));
            self.training.run_over_goals(&learner, goals, trial.seed, trial.hopeless)
        })?;

        let run = |_: &(), _, seed| self.one(representation, Some(search.best), seed);
        let curves =
            context.share(0.03).run_each(self.seed, &[()], fig11.tuned_runs, run)?.concat();
        Ok(TunedLearner { search, measured: Measured::new(label, *learning, curves)? })
    }

    /// One run with a fit of its own.
    fn one(
        &self,
        representation: Representation,
        table: Option<Rates>,
        seed: Seed,
    ) -> Result<Vec<f64>> {
        let features = self.features(representation, seed.child("fragments", 0))?;
        let learner = self.learner(representation, &features, table);
        self.training.run_over_goals(&learner, self.goals.iter().copied(), seed, UNBOUNDED)
    }

    /// The learner with the printed rates, or with those rescaled to the `table`'s.
    fn learner(
        &self,
        representation: Representation,
        features: &[FeatureTable],
        table: Option<Rates>,
    ) -> ActorCritic {
        let Settings { learning, fig11, .. } = self.settings;
        let printed = match representation {
            Representation::Hierarchy(_) | Representation::Flat => fig11.augmented.list(),
            Representation::RandomHierarchy => fig11.random.list(),
            Representation::Table => {
                return learning.learner(&[table.unwrap_or(fig11.conventional)], &[]);
            }
        };
        let rates = table.map_or(printed, |table| rescaled(printed, table));
        learning.learner(&rates, &Vec::from_iter(features))
    }

    /// The blocks of features, from the lowest level up.
    fn features(&self, representation: Representation, seed: Seed) -> Result<Vec<FeatureTable>> {
        let Settings { maze_c, mixture, .. } = self.settings;
        let (parents, leaves) = (maze_c.fragments, maze_c.fragments * mixture.children);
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
                let rng = &mut seed.rng();
                let cells = self.world.maze.cells().iter();
                let top = Vec::from_iter(cells.flat_map(|_| random_memberships(parents, rng)));
                let mut lower = Vec::new();
                for parent in &top {
                    let children = random_memberships(mixture.children, rng);
                    lower.extend(children.into_iter().map(|child| parent * child));
                }
                vec![FeatureTable::dense(leaves, lower)?, FeatureTable::dense(parents, top)?]
            }
            Representation::Table => Vec::new(),
        })
    }
}
