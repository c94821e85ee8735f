//! Figure 7: the same fragments on four times the states, in fewer iterations.

use mdp_core::Partition;
use mdp_domains::maze::Cell;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::fits::{ALIKE, Fits, agreement};
use crate::layout;
use crate::settings::Settings;
use crate::world::World;

/// A fit counts as learned roughly, or finely, once this share of the membership is left to move.
const LEARNED: [(&str, f64); 2] = [("roughly", 0.1), ("finely", 0.01)];
const SHOWN_ITERATIONS: usize = 300;

/// Each pair is of maze B and of its double.
#[derive(Clone, Debug)]
pub(crate) struct Scaling {
    worlds: [World; 2],
    fits: [Fits; 2],
    /// For each fit and iteration, the share of the membership that is left to move.
    histories: [Vec<Vec<f64>>; 2],
}

impl Experiment for Scaling {
    type Settings = Settings;

    const NAME: &str = "fig7";
    const PROSE: &str = include_str!("../prose/fig7.md");
    const COST: f64 = 3.0;

    fn check(Settings { maze_b, mixture, fig7, .. }: &Settings) -> Result<()> {
        let small = layout::check_with_goals("maze_b", maze_b)?;
        let large = layout::check("fig7", &fig7.maze)?;
        let has_original = |&(row, column): &Cell| small.state((row / 2, column / 2)).is_ok();
        if large.cells().len() != 4 * small.cells().len() || !large.cells().iter().all(has_original)
        {
            return Err("fig7.maze must be maze_b.maze with every cell doubled both ways".into());
        }
        layout::check_goals("fig7.goals", &large, &fig7.goals)?;
        mixture.check("maze_b", maze_b.fragments)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, mixture, fig7, .. } = settings;
        let (rows, columns) = maze_b.room_size;
        let small = World::of(maze_b)?;
        let large = World::new(&fig7.maze, (rows.saturating_mul(2), columns.saturating_mul(2)))?;
        let doubled = context.branch("Figure 7: 392 states").share(0.4);
        let fits = [
            Fits::of_figure_5(context.share(0.1), &small, settings)?,
            Fits::new(doubled, &large, mixture, maze_b.fragments, &fig7.goals)?,
        ];
        let histories = [
            left_to_move(context.share(0.1), &small, settings, &maze_b.training_goals)?,
            left_to_move(context.share(0.4), &large, settings, &fig7.goals)?,
        ];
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
        let likeness = Estimate::median(&agreement(&large.partitions(), &doubled)?)?;
        findings.metric("fig7.ari", likeness.value);
        Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
            "fig7.same_fragments",
            "A maze of the same shape with four times the states gives the same fragments.",
            "median ARI against a fit of Figure 5 with each cell doubled",
            ALIKE,
            likeness,
        );

        let [few, many] = self.worlds.each_ref().map(|world| world.maze.cells().len());
        for (how, share) in LEARNED {
            let settled = |left: &Vec<f64>| {
                left.iter().rposition(|&left| left > share).map_or(1, |at| at + 2) as f64
            };
            let [on_small, on_large] =
                self.histories.each_ref().map(|fits| fits.iter().map(settled).collect::<Vec<_>>());
            findings.metric(format!("fig7.{few}_states.iterations_{how}"), mean(&on_small));
            findings.metric(format!("fig7.{many}_states.iterations_{how}"), mean(&on_large));
            Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
            &format!("fig7.fewer_iterations_{how}"),
            &format!("The larger maze is learned in fewer iterations: {how}."),
            &format!("mean iterations until at most {share} of the membership is left to move, {many} states minus {few}"),
            Rule::Below(0.0),
            Estimate::difference(&on_large, &on_small)?,
        );
        }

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
        let mut series = Vec::new();
        for (style, (world, fits)) in self.worlds.iter().zip(&self.histories).enumerate() {
            let runs = fits.iter().map(|left| left[..shown].to_vec()).collect();
            let mut points = Curves::new((1..=shown).map(|at| at as f64), runs)?.mean()?;
            points.retain(|(_, left)| left.value > 0.0);
            series.push(Series::line(
                format!("{} states", world.maze.cells().len()),
                style,
                points,
            ));
        }
        let chart = Chart {
            title: "How fast the fragments settle".into(),
            x: Axis::logarithmic("iterations"),
            y: Axis::logarithmic("share of membership left to move"),
            series,
        };
        section.figure(Figure::charts("fig07-iterations", &[chart])?)
    }
}

/// For new fits, the mean total-variation distance of the memberships from their final ones after
/// each iteration.
fn left_to_move(
    context: Context,
    world: &World,
    Settings { maze_b, mixture, .. }: &Settings,
    goals: &[Cell],
) -> Result<Vec<Vec<f64>>> {
    let values = world.training_set(goals)?;
    let states = world.maze.cells().len();
    let seed = context.seed.child(&format!("Figure 7: iterations on {states} states"), 0);
    context.run(seed, mixture.fits, |_, seed| {
        let history = mixture.flat(maze_b.fragments).history(&values, seed)?;
        let last = history.last().ok_or("the fit made no iteration")?;
        let moves = |shares: &Vec<f64>| {
            shares.iter().zip(last).map(|(now, end)| (now - end).max(0.0)).sum::<f64>()
        };
        Ok(history.iter().map(|shares| moves(shares) / states as f64).collect())
    })
}
