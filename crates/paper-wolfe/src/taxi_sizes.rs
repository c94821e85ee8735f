//! Section 8: how many blocks each task of Taxi has, and that they lose nothing.

use mdp_core::{Partition, StateId};
use mdp_domains::maze::Cell;
use mdp_domains::taxi::{Taxi, TaxiState};
use mdp_experiments::maze_grid;
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Map, Rule, Setting, Table};
use smdp_homomorphism::SolvedTask;

use crate::margins::{AGREES, distance, largest};
use crate::settings::Settings;
use crate::sizes::{block_numbers, lifting_error, without_recoding};
use crate::world::{TASKS, World};

/// The classic Taxi, and the noisy one.
#[derive(Clone, Debug)]
pub(crate) struct TaxiSizes {
    taxis: Vec<OneTaxi>,
}

#[derive(Clone, Debug)]
struct OneTaxi {
    id: String,
    title: String,
    /// Those of [`TASKS`], and then the whole problem as one task.
    tasks: Vec<TaskSize>,
    /// The root's blocks over its states.
    root_share: f64,
    mean_value: f64,
    lost_by_the_hierarchy: f64,
    /// The model of navigate(R), from the middle of the map.
    navigate_reward: f64,
    navigate_mass: f64,
    /// The title of each panel of the figure, and the block of each cell.
    panels: Vec<(String, Vec<f64>)>,
}

#[derive(Clone, Debug)]
struct TaskSize {
    name: &'static str,
    /// Its name in metrics.
    key: &'static str,
    states: usize,
    blocks_without_recoding: usize,
    blocks: usize,
    lifting_error: f64,
}

impl Experiment for TaxiSizes {
    type Settings = Settings;

    const NAME: &str = "taxi";
    const PROSE: &str = include_str!("../prose/taxi.md");
    const COST: f64 = 0.03;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let worlds = World::taxis(settings)?;
        let measure = |index: usize, _| OneTaxi::measure(&worlds[index]);
        Ok(Self { taxis: context.share(1.0).run(context.seed, worlds.len(), measure)? })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        for taxi in &self.taxis {
            let id = &taxi.id;
            for task in &taxi.tasks {
                findings.metric(format!("{id}.{}.blocks", task.key), task.blocks as f64);
                findings.metric(
                    format!("{id}.{}.blocks_without_recoding", task.key),
                    task.blocks_without_recoding as f64,
                );
            }
            findings.metric(format!("{id}.mean_value"), taxi.mean_value);
            findings.metric(format!("{id}.lost_by_the_hierarchy"), taxi.lost_by_the_hierarchy);
            findings.metric(format!("{id}.navigate_red.reward"), taxi.navigate_reward);
            findings.metric(format!("{id}.navigate_red.mass"), taxi.navigate_mass);
            Claims::new(findings, "Section 8", Setting::Extension).add(
                &format!("{id}.root_shrinks"),
                &format!("{}: does the homomorphism at least halve the root task?", taxi.title),
                "the root's blocks as a share of its states",
                Rule::AtMost(0.5),
                Estimate::exact(taxi.root_share),
            );
        }
        Claims::new(findings, "Section 8", Setting::Reconstructed).add(
            "section8.lifting",
            "An SMDP homomorphism preserves a task's optimal values and policy.",
            "largest error of a lifted value or policy, over every task of both Taxis",
            AGREES,
            largest(self.taxis.iter().flat_map(|taxi| &taxi.tasks).map(|task| task.lifting_error)),
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["model", "task", "states", "blocks without recoding", "blocks"]);
        let grid = maze_grid(Taxi::classic().map());
        let mut maps = Vec::new();
        for taxi in &self.taxis {
            for task in &taxi.tasks {
                table.push([
                    taxi.title.as_str().into(),
                    task.name.into(),
                    task.states.into(),
                    task.blocks_without_recoding.into(),
                    task.blocks.into(),
                ]);
            }
            for (title, blocks) in &taxi.panels {
                let scale = ColourScale { label: "block".into(), range: [0.0, 24.0] };
                maps.push(Map::new(title, &grid).values(blocks.clone(), scale).numbered());
            }
        }
        section.table("table", table)?;
        section.figure(Figure::maps("taxi-blocks", 4, &maps)?)
    }
}

impl OneTaxi {
    fn measure(world: &World) -> Result<Self> {
        let size = |name, key, task: &SolvedTask| -> Result<TaskSize> {
            Ok(TaskSize {
                name,
                key,
                states: task.state_count(),
                // The block in which the task has ended does not count.
                blocks_without_recoding: without_recoding(task.option_mdp())? - 1,
                blocks: task.block_count(),
                lifting_error: lifting_error(task.option_mdp(), task.quotient(), world.discount)?,
            })
        };
        let mut tasks = Vec::new();
        for (name, key) in TASKS {
            tasks.push(size(name, key, world.task(name)?.1)?);
        }
        let flat = World::flat("", "", world.mdp.clone(), world.discount)?;
        tasks.push(size("no hierarchy", "flat", flat.plan.root())?);

        let root = world.plan.root();
        let values = world.values(root);
        let starts = world.mdp.starts().iter();
        let navigate = world.task("navigate(R)")?.1.model();
        let centre = state((2, 2), Some(0))?;
        Ok(Self {
            id: world.id.clone(),
            title: world.title.clone(),
            tasks,
            root_share: root.block_count() as f64 / root.state_count() as f64,
            mean_value: starts.map(|&(start, p)| p * values[start.index()]).sum(),
            lost_by_the_hierarchy: distance(&values, &flat.values(flat.plan.root())),
            navigate_reward: navigate.reward(centre).ok_or("navigate cannot start")?,
            navigate_mass: navigate.mass(centre).ok_or("navigate cannot start")?,
            panels: panels(world)?,
        })
    }
}

/// The state with the taxi in `cell`, and the destination Y.
fn state(cell: Cell, passenger: Option<usize>) -> Result<StateId> {
    let taxi = Taxi::classic();
    let cell = taxi.map().state(cell)?;
    Ok(taxi.id(TaxiState { taxi: cell, passenger, destination: 2, undecided: false, fuel: 0 }))
}

fn panels(world: &World) -> Result<Vec<(String, Vec<f64>)>> {
    let taxi = Taxi::classic();
    let mut panels = Vec::new();
    for (name, passenger, note) in [
        ("navigate(G)", Some(0), ""),
        ("get", Some(0), ", from R"),
        ("root", Some(0), ", R to Y"),
        ("root", None, ", aboard to Y"),
    ] {
        let blocks = world.task(name)?.1.quotient().partition();
        let cells =
            taxi.map().cells().iter().map(|&cell| Ok(blocks.block_of(state(cell, passenger)?)));
        let shown = Partition::from_labels(cells.collect::<Result<Vec<_>>>()?);
        panels.push((format!("{}: {name}{note}", world.title), block_numbers(&shown)));
    }
    Ok(panels)
}
