//! Figure 9: how the critic's values spread through the maze.

use actor_critic::softmax::ActorCritic;
use mdp_core::learn::lockstep::{Batch, PackedMdp, Trained};
use mdp_core::{FeatureTable, Partition, Seed, StateId};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{
    Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, Table, correlation, mean,
    significant,
};
use rand::seq::IndexedRandom;

use crate::fits::{fresh_fragments, likeliest};
use crate::layout;
use crate::settings::{Learning, MAX_RUNS, Settings, check_gain, check_rates};
use crate::training::{GOAL_REWARD, mean_of_rows};
use crate::world::World;

/// The places of the first and the last of the shown trials.
const FIRST: usize = 0;
const LAST: usize = 3;

/// The mean costs of one learner: for each shown trial, a value for each state.
type Surfaces = [Vec<f64>; LAST + 1];

/// The largest [`relative_error`] between values that look alike. The paper judges by eye, so this is ours.
const HARD_TO_TELL_APART: f64 = 0.25;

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
    pictured: Critics,
    /// For each of the [`gains`], and each judged goal.
    judged: [Vec<Critics>; 2],
    /// For each fit and each novel goal, the [`relative_error`] of the best constant on each fragment.
    lossy_errors: Vec<Vec<f64>>,
}

impl Experiment for ValueSpread {
    type Settings = Settings;

    const NAME: &str = "fig9";
    const PROSE: &str = include_str!("../prose/fig9.md");
    const COST: f64 = 3.0;

    fn check(Settings { maze_b, mixture, learning, fig8, fig9, .. }: &Settings) -> Result<()> {
        let maze = layout::check_with_goals("maze_b", maze_b)?;
        layout::check_goals("fig9.pictured_goal", &maze, &[fig9.pictured_goal])?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        check_runs("fig9.runs", fig9.runs)?;
        let novel_goals = maze.cells().len() - maze_b.training_goals.len();
        check_range("fig9.judged_goals", fig9.judged_goals, 2..=novel_goals)?;
        check_list("fig9.trials", &fig9.trials, 1..=MAX_RUNS)?;
        check_gain("fig8.low_gain", fig8.low_gain)?;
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
        let critics = |at: usize, gain: f64, seed: Seed| {
            let learning = Learning { gain, ..*learning };
            let goal = world.maze.state(goals[at])?;
            let optimum = world.costs_to(goals[at])?;
            let costs = |learner| costs_while_learning(&learner, &model, goal, settings, seed);
            Ok(Critics {
                augmented: costs(learning.learner(&fig8.augmented.list(), &[&fits[at]]))?,
                conventional: costs(learning.learner(&[fig8.conventional], &[]))?,
                optimum: optimum.to_vec(),
                aggregated: block_means(optimum, &most_probable(&fits[at]))?,
            })
        };
        let [printed, low] = gains(settings);
        let context = context.share(0.5);
        let mut at_printed =
            context.run(seed, goals.len(), |at, seed| critics(at, printed, seed))?;
        let at_low = context.run(seed, fig9.judged_goals, |at, seed| critics(1 + at, low, seed))?;
        let pictured = at_printed.remove(0);

        // This needs no learning, so it can take every goal.
        let mut lossy_errors = Vec::new();
        for fragments in fits.iter().map(most_probable) {
            let error = |&goal: &Cell| {
                let optimum = world.costs_to(goal)?;
                Ok(relative_error(&block_means(optimum, &fragments)?, optimum))
            };
            lossy_errors.push(novel.iter().map(error).collect::<Result<_>>()?);
        }
        Ok(Self { world, pictured, judged: [at_printed, at_low], lossy_errors })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let [first, .., last] = settings.fig9.trials;
        let printed = &self.judged[0];
        for (index, trial) in settings.fig9.trials.into_iter().enumerate() {
            let augmented =
                over_goals(printed, |it| Ok(correlation(&it.augmented[index], &it.optimum)?))?;
            let conventional =
                over_goals(printed, |it| Ok(correlation(&it.conventional[index], &it.optimum)?))?;
            findings
                .metric(format!("fig9.augmented.correlation_at_trial_{trial}"), augmented.value);
            findings.metric(
                format!("fig9.conventional.correlation_at_trial_{trial}"),
                conventional.value,
            );
        }
        for (prefix, goals) in ["fig9", "fig9_low_gain"].into_iter().zip(&self.judged) {
            let scale = over_goals(goals, |it| Ok(it.scale_ratio()))?;
            let likeness = over_goals(goals, |it| {
                Ok(correlation(&it.augmented[LAST], &it.conventional[LAST])?)
            })?;
            findings.metric(format!("{prefix}.last_trial.scale_ratio"), scale.value);
            findings.metric(format!("{prefix}.last_trial.correlation"), likeness.value);
        }

        Claims::new(findings, "Figure 9", Setting::Reconstructed)
            .add(
                &format!("fig9.less_error_at_trial_{first}"),
                &format!("By the end of trial {first}, the augmented critic's values are clearly better."),
                "root-mean-square error apart from a constant, conventional minus augmented, with an interval that spans both gains,",
                Rule::Above(0.0),
                self.at_either_gain(|it| {
                    error(&it.conventional[FIRST], &it.optimum) - error(&it.augmented[FIRST], &it.optimum)
                })?,
            )
            .add(
                &format!("fig9.same_values_at_trial_{last}"),
                &format!("At trial {last} the two value functions can hardly be told apart, except by a constant."),
                "root-mean-square difference apart from a constant, over the spread of the conventional values, \
                 with an interval that spans both gains (the paper judges by eye, and the margin is ours)",
                Rule::AtMost(HARD_TO_TELL_APART),
                self.at_either_gain(Critics::difference)?,
            )
            .add(
                "fig9.lossy_aggregation_falls_short",
                "Lossy aggregation of the states cannot capture the true value function so closely.",
                "root-mean-square error of the best constant on each fragment, over the spread of the optimal values, \
                 as a mean over all novel goals (by the same margin)",
                Rule::Above(HARD_TO_TELL_APART),
                Estimate::mean(&Vec::from_iter(self.lossy_errors.iter().map(|errors| mean(errors))))?,
            );
        Claims::new(findings, "Figure 9", Setting::Extension).add(
            "fig9.beats_lossy_aggregation",
            &format!("By trial {last}, is the augmented critic nearer to the optimal values than the best constant on each fragment is?"),
            "root-mean-square error apart from a constant, those constants minus the critic, with an interval that spans both gains,",
            Rule::Above(0.0),
            self.at_either_gain(|it| {
                error(&it.aggregated, &it.optimum) - error(&it.augmented[LAST], &it.optimum)
            })?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let fig9 = &settings.fig9;
        let Critics { augmented, conventional, .. } = &self.pictured;
        let mut maps = Vec::new();
        for (name, surfaces) in [("Augmented", augmented), ("Conventional", conventional)] {
            for (index, (trial, costs)) in fig9.trials.into_iter().zip(surfaces).enumerate() {
                let both = augmented[index].iter().chain(&conventional[index]);
                let map = self.world.map(format!("{name}, trial {trial}"), &[fig9.pictured_goal]);
                maps.push(map.values(costs.as_slice(), ColourScale::spanning("mean cost", both)));
            }
        }
        section.figure(Figure::maps("fig09", fig9.trials.len(), &maps)?)?;

        let mut table = Table::new([
            "Gain",
            "Difference",
            "Least for one goal",
            "Spread, augmented over conventional",
            "Difference at equal spread",
        ]);
        for (gain, goals) in gains(settings).into_iter().zip(&self.judged) {
            let least = goals.iter().map(Critics::difference).fold(f64::INFINITY, f64::min);
            table.push([
                gain.into(),
                format!("{:.2}", over_goals(goals, |it| Ok(it.difference()))?).into(),
                significant(least, 2).into(),
                format!("{:.3}", over_goals(goals, |it| Ok(it.scale_ratio()))?).into(),
                format!("{:.2}", over_goals(goals, |it| Ok(it.difference_in_shape()))?).into(),
            ]);
        }
        let of_goals = mean_of_rows(&self.lossy_errors);
        section
            .fill("least", significant(of_goals.iter().copied().fold(f64::INFINITY, f64::min), 2));
        section.fill("most", significant(of_goals.iter().copied().fold(0.0, f64::max), 2));
        section.fill("last", fig9.trials[LAST]);
        section.table("gains", table)
    }
}

impl ValueSpread {
    /// The mean of a `statistic` at the printed gain, within the envelope of its intervals at both.
    fn at_either_gain(&self, statistic: impl Fn(&Critics) -> f64) -> Result<Estimate> {
        let [printed, low] = &self.judged;
        let printed = over_goals(printed, |it| Ok(statistic(it)))?;
        let low = over_goals(low, |it| Ok(statistic(it)))?;
        Ok(printed.spanning(&[low]))
    }
}

/// These compare the two critics at the last of the shown trials.
impl Critics {
    fn difference(&self) -> f64 {
        relative_error(&self.augmented[LAST], &self.conventional[LAST])
    }

    fn scale_ratio(&self) -> f64 {
        deviation(&self.augmented[LAST]) / deviation(&self.conventional[LAST])
    }

    /// The difference that would be seen if each surface were drawn on a scale of its own.
    fn difference_in_shape(&self) -> f64 {
        let ratio = self.scale_ratio();
        let rescaled = Vec::from_iter(self.augmented[LAST].iter().map(|cost| cost / ratio));
        relative_error(&rescaled, &self.conventional[LAST])
    }
}

/// The printed gain of the softmax, and the one that the printed rates suit better.
fn gains(Settings { learning, fig8, .. }: &Settings) -> [f64; 2] {
    [learning.gain, fig8.low_gain]
}

fn over_goals(goals: &[Critics], statistic: impl Fn(&Critics) -> Result<f64>) -> Result<Estimate> {
    Ok(Estimate::mean(&goals.iter().map(statistic).collect::<Result<Vec<_>>>()?)?)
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
    let surfaces_at = |shown: usize| Vec::from_iter(runs.iter().map(|run| run[shown].clone()));
    Ok(std::array::from_fn(|shown| mean_of_rows(&surfaces_at(shown))))
}

/// Each state's most probable fragment.
fn most_probable(memberships: &FeatureTable) -> Partition {
    let columns = Vec::from_iter((0..memberships.dimension()).map(|at| memberships.column(at)));
    let label = |state: usize| likeliest(columns.iter().map(|column| column[state]));
    Partition::from_labels((0..memberships.state_count()).map(label))
}

/// The least-squares fit to `values` that is constant on each block.
fn block_means(values: &[f64], partition: &Partition) -> Result<Vec<f64>> {
    let sizes = partition.sizes();
    let mut means = vec![0.0; partition.block_count()];
    for (&block, value) in partition.blocks().iter().zip(values) {
        means[block as usize] += value / sizes[block as usize] as f64;
    }
    Ok(partition.lift(&means)?)
}

/// The root-mean-square difference, apart from a constant.
fn error(costs: &[f64], reference: &[f64]) -> f64 {
    deviation(&Vec::from_iter(costs.iter().zip(reference).map(|(a, b)| a - b)))
}

/// The [`error`] as a share of the spread of the `reference`.
fn relative_error(costs: &[f64], reference: &[f64]) -> f64 {
    error(costs, reference) / deviation(reference)
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre) * (value - centre)).collect::<Vec<_>>()).sqrt()
}
