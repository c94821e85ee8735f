//! Figure 7: the same fragments on four times the states, in fewer iterations.

use mdp_core::Partition;
use mdp_domains::maze::Cell;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table, mean,
};

use crate::fits::{ALIKE, Fits, median_agreement};
use crate::layout;
use crate::settings::Settings;
use crate::world::World;

/// A fit counts as learned roughly, or finely, once this share of the membership is left to move.
const LEFT_TO_MOVE: [f64; 2] = [0.1, 0.01];
const SHOWN_ITERATIONS: usize = 300;

/// Each pair is of maze B and of its double.
#[derive(Clone, Debug)]
pub(crate) struct Scaling {
    worlds: [World; 2],
    fits: [Fits; 2],
    /// For each step size, fit and iteration, the share of the membership that is left to move.
    histories: Vec<[Vec<Vec<f64>>; 2]>,
}

impl Experiment for Scaling {
    type Settings = Settings;

    const NAME: &str = "fig7";
    const PROSE: &str = include_str!("../prose/fig7.md");
    const COST: f64 = 0.8;

    fn check(Settings { maze_b, mixture, fig7, .. }: &Settings) -> Result<()> {
        let small = layout::check_with_goals("maze_b", maze_b)?;
        let large = layout::check("fig7", &fig7.maze)?;
        let has_original = |&(row, column): &Cell| small.state((row / 2, column / 2)).is_ok();
        if large.cells().len() != 4 * small.cells().len() || !large.cells().iter().all(has_original)
        {
            return Err("fig7.maze must be maze_b.maze with every cell doubled both ways".into());
        }
        layout::check_goals("fig7.goals", &large, &fig7.goals)?;
        check_range("the length of fig7.step_sizes", fig7.step_sizes.len(), 1..=10)?;
        for &step_size in &fig7.step_sizes {
            check_range("each of fig7.step_sizes", step_size, 1e-6..=1e6)?;
        }
        mixture.check("maze_b", maze_b.fragments)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, mixture, fig7, .. } = settings;
        let (rows, columns) = maze_b.room_size;
        let small = World::of(maze_b)?;
        let large = World::new(&fig7.maze, (rows.saturating_mul(2), columns.saturating_mul(2)))?;
        let doubled = context.branch("Figure 7: 392 states").share(0.2);
        let fits = [
            Fits::of_figure_5(context.share(0.1), &small, settings)?,
            Fits::new(doubled, &large, mixture, maze_b.fragments, &fig7.goals)?,
        ];
        let mut histories = Vec::new();
        for &step_size in &fig7.step_sizes {
            histories.push([
                left_to_move(
                    context.share(0.1),
                    &small,
                    settings,
                    &maze_b.training_goals,
                    step_size,
                )?,
                left_to_move(context.share(0.25), &large, settings, &fig7.goals, step_size)?,
            ]);
        }
        Ok(Self { worlds: [small, large], fits, histories })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let [small, large] = &self.fits;
        let halved = |&(row, column): &Cell| self.worlds[0].maze.state((row / 2, column / 2));
        let originals =
            self.worlds[1].maze.cells().iter().map(halved).collect::<Result<Vec<_>, _>>()?;
        let double = |partition: Partition| {
            Partition::from_labels(originals.iter().map(|&state| partition.block_of(state)))
        };
        let doubled: Vec<Partition> = small.partitions().into_iter().map(double).collect();
        let likeness = median_agreement(&large.partitions(), &doubled)?;
        findings.metric("fig7.ari", likeness.value);
        Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
            "fig7.same_fragments",
            "A maze of the same shape with four times the states gives the same fragments.",
            "median ARI against a fit of Figure 5 with each cell doubled",
            ALIKE,
            likeness,
        );

        // The paper gives neither a step size nor a criterion, so the interval spans all of ours.
        let mut differences = Vec::new();
        for [small, large] in &self.histories {
            for share in LEFT_TO_MOVE {
                differences.push(Estimate::difference(
                    &iterations(large, share),
                    &iterations(small, share),
                )?);
            }
        }
        let value = mean(&Vec::from_iter(differences.iter().map(|it| it.value)));
        Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
            "fig7.fewer_iterations",
            "The larger maze is learned in fewer iterations.",
            "mean iterations, larger maze minus smaller; the interval spans the step sizes and criteria in the table",
            Rule::Below(0.0),
            Estimate::exact(value).spanning(&differences),
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        section.figure(Figure::maps(
            "fig07",
            4,
            &self.fits[1].maps(&self.worlds[1], "Fragment"),
        )?)?;

        // Nothing is left to move after the last iteration, and a logarithmic axis has no 0.
        let shown = SHOWN_ITERATIONS.min(settings.mixture.iterations - 1);
        let mut table = Table::new(["Step size", "Left to move", "Smaller maze", "Larger maze"]);
        let mut series = Vec::new();
        for (&step_size, histories) in settings.fig7.step_sizes.iter().zip(&self.histories) {
            for share in LEFT_TO_MOVE {
                let [small, large] =
                    histories.each_ref().map(|fits| mean(&iterations(fits, share)));
                table.push([step_size, share, small, large].map(Into::into));
            }
            for (world, fits) in self.worlds.iter().zip(histories) {
                let runs = fits.iter().map(|left| left[..shown].to_vec()).collect();
                let mut points = Curves::new((1..=shown).map(|at| at as f64), runs)?.mean()?;
                points.retain(|(_, left)| left.value > 0.0);
                let name = format!("{} states, step size {step_size}", world.maze.cells().len());
                series.push(Series::line(name, series.len(), points));
            }
        }
        section.table("iterations", table)?;
        let chart = Chart {
            title: "How fast the fragments settle".into(),
            x: Axis::logarithmic("iterations"),
            y: Axis::logarithmic("share of membership left to move"),
            series,
        };
        section.figure(Figure::charts("fig07-iterations", &[chart])?)
    }
}

/// For each fit, the iterations after which at most this `share` is ever left to move.
fn iterations(histories: &[Vec<f64>], share: f64) -> Vec<f64> {
    let settled =
        |left: &Vec<f64>| left.iter().rposition(|&left| left > share).map_or(1, |at| at + 2);
    histories.iter().map(|left| settled(left) as f64).collect()
}

/// For new fits, the mean total-variation distance of the memberships from their final ones after
/// each iteration.
fn left_to_move(
    context: Context,
    world: &World,
    Settings { maze_b, mixture, .. }: &Settings,
    goals: &[Cell],
    step_size: f64,
) -> Result<Vec<Vec<f64>>> {
    let values = world.training_set(goals)?;
    let states = world.maze.cells().len();
    let seed = context.seed.child(&format!("Figure 7: iterations on {states} states"), 0);
    context.run(seed, mixture.fits, |_, seed| {
        let history = mixture.flat(maze_b.fragments).step_size(step_size).history(&values, seed)?;
        let last = history.last().ok_or("the fit made no iteration")?;
        let moves = |shares: &Vec<f64>| {
            shares.iter().zip(last).map(|(now, end)| (now - end).max(0.0)).sum::<f64>()
        };
        Ok(history.iter().map(|shares| moves(shares) / states as f64).collect())
    })
}
