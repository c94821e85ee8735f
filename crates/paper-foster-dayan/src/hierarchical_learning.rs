//! Figure 11: learning with hierarchical fragments.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{FeatureTable, Seed};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Figure, Findings, Rule, Setting};

use crate::protocol::{
    Measured, excess_chart, learner, random_memberships, run_over_goals, steps_chart,
};
use crate::search::{RateSearch, rescaled};
use crate::settings::{
    CONVENTIONAL, FIGURE_10_GOALS, FIGURE_11_AUGMENTED, FIGURE_11_RANDOM, flat_mixture,
    hierarchical_mixture,
};
use crate::world::{Task, World};

#[derive(Clone, Copy)]
enum Representation {
    /// Fitted to these goals, or to all if none is named.
    Hierarchy(&'static [Cell]),
    Flat,
    RandomHierarchy,
    Table,
}

const VARIANTS: [((&str, &str, usize), Representation); 7] = [
    (("fig11.all_goals", "hierarchy from all goals", 0), Representation::Hierarchy(&[])),
    (
        ("fig11.four_goals", "hierarchy from 4 goals", 6),
        Representation::Hierarchy(&FIGURE_10_GOALS),
    ),
    (
        ("fig11.two_goals", "hierarchy from 2 goals", 5),
        Representation::Hierarchy(FIGURE_10_GOALS.split_at(2).0),
    ),
    (
        ("fig11.one_goal", "hierarchy from 1 goal", 4),
        Representation::Hierarchy(FIGURE_10_GOALS.split_at(1).0),
    ),
    (("fig11.flat", "8 flat fragments from all goals", 3), Representation::Flat),
    (("fig11.random", "random hierarchy", 2), Representation::RandomHierarchy),
    (("fig11.conventional", "conventional: a table alone", 1), Representation::Table),
];

/// The learners that are run again with tuned rates.
const TUNED: [((&str, &str, usize), Representation); 5] = [
    (("all_goals", "hierarchy from all goals, tuned", 0), VARIANTS[0].1),
    (("one_goal", "hierarchy from 1 goal, tuned", 4), VARIANTS[3].1),
    (("flat", "8 flat fragments, tuned", 3), Representation::Flat),
    (("random", "random hierarchy, tuned", 2), Representation::RandomHierarchy),
    (("conventional", "conventional, tuned", 1), Representation::Table),
];

const STAGE: &str = "Figure 11: learning in four rooms";

pub(crate) fn figure_11(context: Context, world: &World, findings: &mut Findings) -> Result<()> {
    let runs = context.scale.pick(25, 3);
    let tasks = world.novel_tasks(&FIGURE_10_GOALS)?.into_iter().step_by(context.scale.pick(1, 3));
    let tasks = Vec::from_iter(tasks);
    let curves = context.runner.run_each(
        STAGE,
        context.seed.child(STAGE, 0),
        &VARIANTS,
        runs,
        |variant, _, seed| variant.1.run(world, &tasks, None, seed),
    )?;
    let measure = |((label, _), runs)| Measured::new(label, runs, findings);
    let learners = VARIANTS.into_iter().zip(curves).map(measure).collect::<Result<Vec<_>>>()?;
    let [all, four, two, one, flat, random, conventional] =
        std::array::from_fn(|index| &learners[index]);

    let charts = [
        excess_chart("A: Other representations", all, &[conventional, random, flat])?,
        excess_chart("B: Fewer training goals", all, &[conventional, one, two, four])?,
        steps_chart("C: The learning curves behind A", &[conventional, random, flat, all])?,
        steps_chart("D: The learning curves behind B", &[conventional, one, two, four])?,
    ];
    findings.figures.push(Figure::charts("fig11", &charts)?.captioned(
        "Figure 11",
        format!(
            "Learning {} goals of maze C. A and B show the excess over the learner whose hierarchy was fitted to all \
             goals; C and D are not in the paper. Bands are 95% intervals over {runs} runs, each with its own fit.",
 tasks.len()
        ),
    ));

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
        ("one_goal_helps", "Even a hierarchy from one goal speeds up learning.", conventional, one),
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
        let quantity = format!("mean steps, ({}) minus ({})", slower.name, faster.name);
        claims.add(
            &format!("fig11.{id}"),
            statement,
            &quantity,
            Rule::Above(0.0),
            slower.minus(faster)?,
        );
    }
    with_tuned_rates(context, world, &tasks, all, findings)
}

/// `printed` is the learner with a hierarchy from all goals, at the printed rates.
fn with_tuned_rates(
    context: Context,
    world: &World,
    tasks: &[Task],
    printed: &Measured,
    findings: &mut Findings,
) -> Result<()> {
    let Context { seed, scale, runner } = context;
    let (tuning_runs, runs) = (scale.pick(2, 1), scale.pick(10, 3));
    let mut search = RateSearch::for_figure(context, 11, tuning_runs);
    let mut tune = |((key, name, style), representation): ((&str, _, _), Representation)| {
        // Each tuning run has its own fit and its own share of the goals.
        let fit = |_, seed| representation.features(world, seed);
        let stage = format!("Figure 11, fits for tuning: {key}");
        let fits = runner.run(&stage, seed.child("Figure 11, tuning", 0), tuning_runs, fit)?;
        let curve = |rates, run: usize, seed| {
            let tasks = tasks.iter().skip(3 * run).step_by(7);
            run_over_goals(&representation.learner(&fits[run], Some(rates)), tasks, seed)
        };
        let best = search.best(key, curve, findings)?;

        let run = |_: &(), _, seed| representation.run(world, tasks, Some(best), seed);
        let stage = format!("Figure 11, tuned: {key}");
        let curves = runner.run_each(&stage, seed.child(STAGE, 0), &[()], runs, run)?.concat();
        Measured::new((&format!("fig11_tuned.{key}"), name, style), curves, findings)
    };
    let learners = TUNED.into_iter().map(&mut tune).collect::<Result<Vec<_>>>()?;
    search.report(findings);
    let [all, one, flat, random, conventional] = std::array::from_fn(|index| &learners[index]);

    let charts = [
        steps_chart("A: Learning curves", &[conventional, random, flat, one, all])?,
        excess_chart("B: Over the tuned hierarchy", all, &[conventional, random, flat, one])?,
    ];
    findings.figures.push(Figure::charts("fig11-tuned", &charts)?.captioned(
        "Figure 11 with tuned rates",
        format!(
            "Each learner with its best rates from Figure 8's grid. The search is among the tables below. Bands are \
             95% intervals over {runs} runs."
        ),
    ));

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
        let quantity = format!("mean steps, ({}) minus ({})", slower.name, faster.name);
        claims.add(id, statement, &quantity, Rule::Above(0.0), slower.minus(faster)?);
    }
    Ok(())
}

impl Representation {
    /// One run with a fit of its own.
    fn run(
        self,
        world: &World,
        tasks: &[Task],
        table: Option<Rates>,
        seed: Seed,
    ) -> Result<Vec<f64>> {
        let features = self.features(world, seed.child("fragments", 0))?;
        run_over_goals(&self.learner(&features, table), tasks, seed)
    }

    /// The learner with the printed rates, or with those rescaled to the `table`'s.
    fn learner(self, features: &[FeatureTable], table: Option<Rates>) -> ActorCritic {
        let printed = match self {
            Self::Hierarchy(_) | Self::Flat => FIGURE_11_AUGMENTED,
            Self::RandomHierarchy => FIGURE_11_RANDOM,
            Self::Table => return learner(&[table.unwrap_or(CONVENTIONAL)], &[]),
        };
        let rates = table.map_or(printed, |table| rescaled(printed, table));
        learner(&rates, &Vec::from_iter(features))
    }

    /// The blocks of features, from the lowest level up.
    fn features(self, world: &World, seed: Seed) -> Result<Vec<FeatureTable>> {
        Ok(match self {
            Self::Hierarchy(goals) => {
                let fit = hierarchical_mixture().fit(&world.training_set(goals)?, seed)?;
                vec![fit.children.features().clone(), fit.top.features().clone()]
            }
            Self::Flat => vec![flat_mixture(8).fit(&world.costs, seed)?.features().clone()],
            Self::RandomHierarchy => {
                let rng = &mut seed.rng();
                let top: Vec<f64> =
                    world.maze.cells().iter().flat_map(|_| random_memberships(4, rng)).collect();
                let split = |&parent: &f64| {
                    random_memberships(2, rng).into_iter().map(move |child| parent * child)
                };
                let children = FeatureTable::dense(8, top.iter().flat_map(split).collect())?;
                vec![children, FeatureTable::dense(4, top)?]
            }
            Self::Table => Vec::new(),
        })
    }
}
