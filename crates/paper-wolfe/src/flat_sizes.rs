//! Section 2: how many blocks a model without a hierarchy has, and that they lose nothing.

use mdp_domains::maze::{Dynamics, Maze};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_experiments::{maze_grid, maze_map};
use mdp_report::{Claims, ColourScale, Figure, Findings, Setting, Table};
use smdp_homomorphism::Minimizer;

use crate::margins::{AGREES, largest};
use crate::settings::{Flat, Garnet, Settings, check_cell};
use crate::sizes::{block_numbers, lifting_error, without_recoding};
use crate::world::open_grid;

/// Every cell of a grid is drawn with its number.
const MAX_SIDE: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct FlatSizes {
    /// The grids to draw, with their titles. They are the first of the `models`.
    grids: Vec<(String, Maze)>,
    models: Vec<ModelSize>,
}

#[derive(Clone, Debug)]
struct ModelSize {
    id: String,
    title: String,
    blocks_without_recoding: usize,
    blocks: usize,
    block_of_each_state: Vec<f64>,
    lifting_error: f64,
}

impl Experiment for FlatSizes {
    type Settings = Settings;

    const NAME: &str = "flat";
    const PROSE: &str = include_str!("../prose/flat.md");
    const COST: f64 = 0.01;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_grids()?;
        let flat = &settings.flat;
        check_range("flat.corner_side", flat.corner_side, 2..=MAX_SIDE)?;
        check_range("flat.side", flat.side, 2..=MAX_SIDE)?;
        check_cell("flat.off_centre_goal", flat.off_centre_goal, flat.side)?;
        check_range("flat.disks", flat.disks, 1..=10)?;
        check_range("flat.garnet.states", flat.garnet.states, 1..=5000)?;
        check_range("flat.garnet.actions", flat.garnet.actions, 1..=20)?;
        Ok(check_range(
            "flat.garnet.successors",
            flat.garnet.successors,
            1..=flat.garnet.states.min(20),
        )?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Flat { corner_side, side, off_centre_goal, disks, .. } = settings.flat;
        let (mut grids, mut models) = (Vec::new(), Vec::new());
        for (name, side, place, goal) in [
            ("", corner_side, "corner goal", (0, 0)),
            ("_centre", side, "centre goal", (side / 2, side / 2)),
            ("_off_centre", side, format!("goal at {off_centre_goal:?}").as_str(), off_centre_goal),
        ] {
            let maze = open_grid(side, goal)?;
            let title = format!("{side} × {side}, {place}");
            let mdp = maze.mdp(settings.grid_dynamics())?;
            models.push((format!("grid{side}{name}"), format!("Grid {title}"), mdp));
            grids.push((title, maze));
        }
        models.push((
            format!("grid{side}_off_centre_no_slip"),
            "The same without slip".into(),
            open_grid(side, off_centre_goal)?.mdp(Dynamics::Slip(0.0))?,
        ));
        models.push((
            format!("hanoi{disks}"),
            format!("Towers of Hanoi, {disks} disks"),
            mdp_domains::hanoi(disks)?,
        ));
        let Garnet { states, actions, successors } = settings.flat.garnet;
        let garnet =
            mdp_domains::garnet(states, actions, successors, context.seed.child("garnet", 0))?;
        models.push(("garnet".into(), "Random model (Garnet)".into(), garnet));

        let models = context.share(1.0).run(context.seed, models.len(), |index, _| {
            let (id, title, mdp) = &models[index];
            let quotient = Minimizer::new().minimize(mdp)?;
            let partition = quotient.partition();
            Ok(ModelSize {
                id: id.clone(),
                title: title.clone(),
                blocks_without_recoding: without_recoding(mdp)?,
                blocks: partition.block_count(),
                block_of_each_state: block_numbers(partition),
                lifting_error: lifting_error(mdp, &quotient, settings.discount)?,
            })
        })?;
        Ok(Self { grids, models })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        for model in &self.models {
            findings.metric(format!("{}.blocks", model.id), model.blocks as f64);
        }
        Claims::new(findings, "Section 2", Setting::Reconstructed).add(
            "section2.lifting",
            "Optimal values and policies can be lifted from an MDP's homomorphic image.",
            "largest error of a lifted value or policy, over four grids, the Towers of Hanoi and a random model",
            AGREES,
            largest(self.models.iter().map(|model| model.lifting_error)),
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new(["model", "states", "blocks without recoding", "blocks"]);
        for model in &self.models {
            table.push([
                model.title.as_str().into(),
                model.block_of_each_state.len().into(),
                model.blocks_without_recoding.into(),
                model.blocks.into(),
            ]);
        }
        section.table("table", table)?;

        let layouts = Vec::from_iter(self.grids.iter().map(|(_, maze)| maze_grid(maze)));
        let mut maps = Vec::new();
        for (index, (title, maze)) in self.grids.iter().enumerate() {
            let blocks = &self.models[index].block_of_each_state;
            let scale = ColourScale::spanning("block", blocks);
            maps.push(
                maze_map(title, maze, &layouts[index]).values(blocks.clone(), scale).numbered(),
            );
        }
        section.figure(Figure::maps("grid-blocks", 3, &maps)?)
    }
}
