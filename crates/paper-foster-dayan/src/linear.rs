//! Section 6's remark on linear fragments.

use actor_critic::softmax::Rates;
use mdp_core::FeatureTable;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, mean};
use value_mixtures::{Fragments, LinearFragments, LinearMixture};

use crate::fits::{Fits, agreement, likeliest};
use crate::protocol::{Measured, excess_chart, learner, run_over_goals, steps_chart};
use crate::search::{Grid, RateSearch};
use crate::settings::{ALIKE, FIGURE_5_GOALS, TRIALS, fits, flat_mixture};
use crate::world::World;

/// Near the best of Figure 8's search.
const TABLE: Rates = Rates::new(0.7, 0.03);
const GRID: Grid = Grid {
    owner: "the fragments'",
    critic: &[0.003, 0.01, 0.03, 0.1, 0.3, 1.0],
    actor: &[1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03],
};

/// Far worse than an untrained actor. Such rates time out in most trials, which costs a hundred times more.
const HOPELESS_STEPS: f64 = 1000.0;

/// `constant` holds the fragments of Figure 5.
pub(crate) fn section_6(
    context: Context,
    world: &World,
    constant: &Fragments,
    findings: &mut Findings,
) -> Result<()> {
    let flat = Fits::new(context, "Section 6: constant fragments", world, 4, &[])?;
    let linear = linear_fits(context, "Section 6: linear fragments", world, &[])?;
    let partitions = Vec::from_iter(linear.iter().map(LinearFragments::partition));
    let alike = Estimate::median(&agreement(&partitions, &flat.partitions())?)?;
    let purity = partitions.iter().map(|partition| partition.purity(&world.rooms));
    let purity = Estimate::median(&purity.collect::<Result<Vec<_>, _>>()?)?;
    findings.metric("linear.room_purity", purity.value);

    let from_two = linear_fits(context, "Section 6: linear, two goals", world, &FIGURE_5_GOALS)?;
    let [linear, from_two] =
        [&linear, &from_two].map(|all| &all[likeliest(all.iter().map(|fit| fit.log_likelihood()))]);
    let shown = [
        ("Constant, all goals", flat.likeliest().partition(), &[][..]),
        ("Linear, all goals", linear.partition(), &[]),
        ("Constant, two goals", constant.partition(), &FIGURE_5_GOALS),
        ("Linear, two goals", from_two.partition(), &FIGURE_5_GOALS),
    ];
    let maps = shown.map(|(title, partition, goals)| {
        let labels = Vec::from_iter(partition.blocks().iter().map(|&block| f64::from(block)));
        let scale = ColourScale { label: "fragment".into(), range: [0.0, 3.0] };
        world.map(title, goals).values(labels, scale).numbered()
    });
    findings.figures.push(Figure::maps("linear-fragments", 2, &maps)?.captioned(
        "Linear fragments",
        "The most probable of four fragments of maze B, in the likeliest fit of each kind.",
    ));

    let tuning_runs = context.scale.pick(3, 2);
    let mut search =
        RateSearch::new(context, "Section 6".into(), "linear".into(), GRID, tuning_runs);
    let mut tuned = |label, features: &FeatureTable| {
        learn(context, world, &mut search, label, features, findings)
    };
    let with_constant = tuned(("constant", "constant fragments", 0), constant.features())?;
    let with_linear = tuned(("linear", "linear fragments", 5), &from_two.features()?)?;
    search.report(findings);
    let [last_linear, last_constant] =
        [&with_linear, &with_constant].map(|it| it.curves.at(TRIALS as f64));
    let final_ratio = Estimate::paired_ratio(&last_linear?, &last_constant?)?;
    findings.metric("linear.final_steps_ratio", final_ratio.value);
    let charts = [
        steps_chart("A: Learning curves", &[&with_constant, &with_linear])?,
        excess_chart("B: Over constant fragments", &with_constant, &[&with_linear])?,
    ];
    findings.figures.push(Figure::charts("linear-learning", &charts)?.captioned(
        "Learning with linear fragments",
        format!(
            "Figure 8's task with the fragments from two goals, each kind with its best rates from one grid. Bands are \
             95% intervals over {} runs.",
            runs(context)
        ),
    ));

    let steps = [&with_linear, &with_constant].map(|measured| measured.curves.run_means());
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

fn runs(context: Context) -> usize {
    context.scale.pick(50, 3)
}

fn linear_fits(
    context: Context,
    stage: &str,
    world: &World,
    goals: &[(usize, usize)],
) -> Result<Vec<LinearFragments>> {
    let places = world.maze.cells().iter().flat_map(|&(row, column)| [row as f64, column as f64]);
    let (places, values) = (FeatureTable::dense(2, places.collect())?, world.training_set(goals)?);
    let fit = |_, seed| LinearMixture::new(flat_mixture(4)).fit(&values, &places, seed);
    Ok(context.runner.run(stage, context.seed.child(stage, 0), fits(context.scale), fit)?)
}

/// Tunes the rates of the `features`, and measures the learner that has the best.
fn learn(
    context: Context,
    world: &World,
    search: &mut RateSearch,
    (key, name, style): (&str, &'static str, usize),
    features: &FeatureTable,
    findings: &mut Findings,
) -> Result<Measured> {
    let (Context { seed, scale, runner }, tasks) = (context, world.novel_tasks(&FIGURE_5_GOALS)?);
    let curve = |rates, _, seed| {
        let learner = learner(&[TABLE, rates], &[features]);
        let tasks = tasks.iter().step_by(scale.pick(1, 12));
        let pilot = run_over_goals(&learner, tasks.clone().take(1), seed)?;
        if mean(&pilot) > HOPELESS_STEPS {
            return Ok(pilot);
        }
        run_over_goals(&learner, tasks, seed)
    };
    let best = search.best(key, curve, findings)?;

    let tuned = learner(&[TABLE, best], &[features]);
    let (stage, seed) = (format!("Section 6, tuned: {key}"), seed.child("Section 6", 0));
    let curves =
        runner.run(&stage, seed, runs(context), |_, seed| run_over_goals(&tuned, &tasks, seed))?;
    Measured::new((&format!("linear.{key}"), name, style), curves, findings)
}
