//! Figure 9: how the critic's values spread through the maze.

use actor_critic::softmax::ActorCritic;
use mdp_core::learn::lockstep::{Batch, PackedMdp, Trained};
use mdp_core::{FeatureTable, Partition, Seed, StateId};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{
    Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, correlation, mean,
};
use rand::seq::IndexedRandom;

use crate::fits::{fresh_fragments, likeliest};
use crate::layout;
use crate::settings::{MAX_RUNS, Settings, check_rates};
use crate::training::{GOAL_REWARD, mean_of_rows};
use crate::world::World;

/// The places of the first and the last of the shown trials.
const FIRST: usize = 0;
const LAST: usize = 3;

/// The mean costs of one learner: for each shown trial, a value for each state.
type Surfaces = [Vec<f64>; LAST + 1];

/// A figure from the augmented critic's values, the conventional critic's and the optimal ones.
type Statistic<'a> = &'a dyn Fn(&Surfaces, &Surfaces, &[f64]) -> Result<f64>;

/// Both learners' mean costs for one goal, and the optimal ones.
#[derive(Clone, Debug)]
struct Critics {
    augmented: Surfaces,
    conventional: Surfaces,
    optimum: Vec<f64>,
    /// The best that the fragments alone could do: the mean of the optimum on each.
    aggregated: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct ValueSpread {
    world: World,
    /// For the pictured goal, and then for each judged one.
    critics: Vec<Critics>,
}

impl Experiment for ValueSpread {
    type Settings = Settings;

    const NAME: &str = "fig9";
    const PROSE: &str = include_str!("../prose/fig9.md");
    const COST: f64 = 4.0;

    fn check(Settings { maze_b, mixture, learning, fig8, fig9, .. }: &Settings) -> Result<()> {
        let maze = layout::check_with_goals("maze_b", maze_b)?;
        layout::check_goals("fig9.pictured_goal", &maze, &[fig9.pictured_goal])?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        check_runs("fig9.runs", fig9.runs)?;
        let novel_goals = maze.cells().len() - maze_b.training_goals.len();
        check_range("fig9.judged_goals", fig9.judged_goals, 2..=novel_goals)?;
        check_list("fig9.trials", &fig9.trials, 1..=MAX_RUNS)?;
        check_rates("fig8.conventional", &[fig8.conventional])?;
        check_rates("fig8.augmented", &fig8.augmented.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, learning, fig8, fig9, .. } = settings;
        let world = World::of(maze_b)?;
        let fits =
            fresh_fragments(context.branch("Figure 9"), &world, settings, 1 + fig9.judged_goals)?;
        let seed = context.seed.child("Figure 9: values while learning", 0);
        // The paper's goal is unknown, and the verdicts should not rest on our guess.
        let mut novel = world.maze.cells().to_vec();
        novel.retain(|cell| !maze_b.training_goals.contains(cell));
        let drawn = novel.sample(&mut seed.rng(), fig9.judged_goals).copied();
        let goals: Vec<Cell> = std::iter::once(fig9.pictured_goal).chain(drawn).collect();

        let model = PackedMdp::new(&world.mdp)?;
        let critics = context.share(1.0).run(seed, goals.len(), |at, seed| {
            let (goal, optimum) = (world.maze.state(goals[at])?, world.costs_to(goals[at])?);
            let costs = |learner| costs_while_learning(&learner, &model, goal, settings, seed);
            Ok(Critics {
                augmented: costs(learning.learner(&fig8.augmented.list(), &[&fits[at]]))?,
                conventional: costs(learning.learner(&[fig8.conventional], &[]))?,
                optimum: optimum.to_vec(),
                aggregated: block_means(optimum, &most_probable(&fits[at]))?,
            })
        })?;
        Ok(Self { world, critics })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let goals = &self.critics[1..];
        let [first, .., last] = settings.fig9.trials;
        let over_goals = |statistic: Statistic| -> Result<Estimate> {
            let values = goals
                .iter()
                .map(|goal| statistic(&goal.augmented, &goal.conventional, &goal.optimum));
            Ok(Estimate::mean(&values.collect::<Result<Vec<_>>>()?)?)
        };
        for (index, trial) in settings.fig9.trials.into_iter().enumerate() {
            let augmented = over_goals(&|a, _, optimum| Ok(correlation(&a[index], optimum)?))?;
            let conventional = over_goals(&|_, c, optimum| Ok(correlation(&c[index], optimum)?))?;
            findings
                .metric(format!("fig9.augmented.correlation_at_trial_{trial}"), augmented.value);
            findings.metric(
                format!("fig9.conventional.correlation_at_trial_{trial}"),
                conventional.value,
            );
        }
        let error = |costs: &[f64], optimum: &[f64]| {
            deviation(&costs.iter().zip(optimum).map(|(a, b)| a - b).collect::<Vec<_>>())
        };

        let against_aggregation =
            goals.iter().map(|Critics { augmented, optimum, aggregated, .. }| {
                Ok(correlation(&augmented[LAST], optimum)? - correlation(aggregated, optimum)?)
            });
        let against_aggregation =
            Estimate::mean(&against_aggregation.collect::<Result<Vec<_>>>()?)?;
        let scale = over_goals(&|a, c, _| Ok(deviation(&a[LAST]) / deviation(&c[LAST])))?;
        let likeness = over_goals(&|a, c, _| Ok(correlation(&a[LAST], &c[LAST])?))?;
        findings.metric("fig9.last_trial.scale_ratio", scale.value);
        findings.metric("fig9.last_trial.correlation", likeness.value);

        Claims::new(findings, "Figure 9", Setting::Reconstructed)
            .add(
                &format!("fig9.less_error_at_trial_{first}"),
                &format!("By the end of trial {first}, the augmented critic's values are clearly better."),
                "root-mean-square error apart from a constant, conventional minus augmented",
                Rule::Above(0.0),
                over_goals(&|a, c, optimum| Ok(error(&c[FIRST], optimum) - error(&a[FIRST], optimum)))?,
            )
            .add(
                &format!("fig9.same_values_at_trial_{last}"),
                &format!("At trial {last} the two value functions can hardly be told apart, except by a constant."),
                "root-mean-square difference apart from a constant, over the spread of the conventional values \
                 (the paper judges by eye, and the margin is ours)",
                Rule::AtMost(0.25),
                over_goals(&|a, c, _| Ok(error(&a[LAST], &c[LAST]) / deviation(&c[LAST])))?,
            )
            .add(
                "fig9.beats_lossy_aggregation",
                "The augmented critic can follow the shape of the true values more closely than fragments alone can.",
                &format!("correlation with the optimal values, augmented at trial {last} minus the best constant on each fragment"),
                Rule::Above(0.0),
                against_aggregation,
            );
        Ok(())
    }

    fn draw(&self, Settings { fig9, .. }: &Settings, section: &mut Section) -> Result<()> {
        let Critics { augmented, conventional, .. } = &self.critics[0];
        let mut maps = Vec::new();
        for (name, surfaces) in [("Augmented", augmented), ("Conventional", conventional)] {
            for (index, (trial, costs)) in fig9.trials.into_iter().zip(surfaces).enumerate() {
                let both = augmented[index].iter().chain(&conventional[index]);
                let map = self.world.map(format!("{name}, trial {trial}"), &[fig9.pictured_goal]);
                maps.push(map.values(costs.as_slice(), ColourScale::spanning("mean cost", both)));
            }
        }
        section.figure(Figure::maps("fig09", fig9.trials.len(), &maps)?)
    }
}

/// The mean over all runs to one `goal`.
fn costs_while_learning(
    learner: &ActorCritic,
    model: &PackedMdp,
    goal: StateId,
    Settings { learning, fig9, .. }: &Settings,
    seed: Seed,
) -> Result<Surfaces> {
    let untrained = learner.trainee(model, seed)?.goal(goal, GOAL_REWARD)?;
    let mut runs = vec![Surfaces::default(); fig9.runs];
    let mut waiting = 0..fig9.runs;
    let mut batch = Batch::new(model, learning.time_out);
    loop {
        while batch.has_room()
            && let Some(run) = waiting.next()
        {
            let trainee = untrained.clone().seed(seed.child("run", run));
            batch.push(trainee, fig9.trials[FIRST], (run, FIRST))?;
        }
        let Some(Trained { trainee, tag: (run, shown), .. }) = batch.pop() else { break };
        runs[run][shown] = trainee.values(model)?.iter().map(|value| 0.0 - value).collect();
        if shown < LAST {
            batch.push(trainee, fig9.trials[shown + 1] - fig9.trials[shown], (run, shown + 1))?;
        }
    }
    Ok(mean_surfaces(&runs))
}

fn mean_surfaces(runs: &[Surfaces]) -> Surfaces {
    std::array::from_fn(|trial| {
        mean_of_rows(&runs.iter().map(|run| run[trial].clone()).collect::<Vec<_>>())
    })
}

/// Each state's most probable fragment.
fn most_probable(memberships: &FeatureTable) -> Partition {
    let columns = Vec::from_iter((0..memberships.dimension()).map(|at| memberships.column(at)));
    let label = |state: usize| likeliest(columns.iter().map(|column| column[state]));
    Partition::from_labels((0..memberships.state_count()).map(label))
}

/// The least-squares fit to `values` that is constant on each block.
fn block_means(values: &[f64], partition: &Partition) -> Result<Vec<f64>> {
    let (sizes, mut means) = (partition.sizes(), vec![0.0; partition.block_count()]);
    for (&block, value) in partition.blocks().iter().zip(values) {
        means[block as usize] += value / sizes[block as usize] as f64;
    }
    Ok(partition.lift(&means)?)
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre) * (value - centre)).collect::<Vec<_>>()).sqrt()
}
