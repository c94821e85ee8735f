//! Figure 11: learning with hierarchical fragments.

use actor_critic::softmax::ActorCritic;
use mdp_core::{FeatureTable, Seed};
use mdp_domains::maze::Cell;
use mdp_report::{Figure, Findings, Rule, Setting};

use super::protocol::{
    Measured, excess_chart, learner, random_memberships, run_over_goals, steps_chart,
};
use super::settings::{
    CONVENTIONAL, FIGURE_10_GOALS, FIGURE_11_AUGMENTED, FIGURE_11_RANDOM, flat_mixture,
    hierarchical_mixture,
};
use super::world::World;
use crate::claims::Claims;
use crate::paper::{Context, Result};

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

pub(super) fn figure_11(context: Context, world: &World, findings: &mut Findings) -> Result<()> {
    let (stage, runs) = ("Figure 11: learning in four rooms", context.scale.pick(25, 3));
    let tasks = world.novel_tasks(&FIGURE_10_GOALS)?;
    let curves = context.runner.run_each(
        stage,
        context.seed.child(stage, 0),
        &VARIANTS,
        runs,
        |variant, _, seed| {
            run_over_goals(&variant.1.learner(world, seed.child("fragments", 0))?, &tasks, seed)
        },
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
            "Learning 252 goals of maze C. A and B show the excess over the learner whose hierarchy was fitted to all \
             goals; C and D are not in the paper. Bands are 95% intervals over {runs} runs, each with its own fit."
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
    Ok(())
}

impl Representation {
    fn learner(self, world: &World, seed: Seed) -> Result<ActorCritic> {
        Ok(match self {
            Self::Hierarchy(goals) => {
                let fit = hierarchical_mixture().fit(&world.training_set(goals)?, seed)?;
                learner(&FIGURE_11_AUGMENTED, &[fit.children.features(), fit.top.features()])
            }
            Self::Flat => learner(
                &FIGURE_11_AUGMENTED,
                &[flat_mixture(8).fit(&world.costs, seed)?.features()],
            ),
            Self::RandomHierarchy => {
                let rng = &mut seed.rng();
                let top: Vec<f64> =
                    world.maze.cells().iter().flat_map(|_| random_memberships(4, rng)).collect();
                let split = |&parent: &f64| {
                    random_memberships(2, rng).into_iter().map(move |child| parent * child)
                };
                let children = FeatureTable::dense(8, top.iter().flat_map(split).collect())?;
                learner(&FIGURE_11_RANDOM, &[&children, &FeatureTable::dense(4, top)?])
            }
            Self::Table => learner(&[CONVENTIONAL], &[]),
        })
    }
}
