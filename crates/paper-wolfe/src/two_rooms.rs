//! Section 11: a hierarchy whose tasks are each optimal, and which loses as a whole.

use mdp_core::hierarchy::{Hierarchy, Task};
use mdp_core::{ActionId, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_experiments::{maze_grid, maze_map, policy_arrows};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting};

use crate::margins::distance;
use crate::settings::Settings;
use crate::world::{MOVES, World};

const ROOMS: &str = "
......G
...#...
...#...
..S#...
.......";

#[derive(Clone, Debug)]
pub(crate) struct TwoRooms {
    maze: Maze,
    hierarchical: Solution,
    optimal: Solution,
}

/// The value and the first primitive in each state.
#[derive(Clone, Debug)]
struct Solution {
    values: Vec<f64>,
    actions: Vec<Option<ActionId>>,
}

impl Solution {
    fn of(world: &World) -> Self {
        Self {
            values: world.values(world.plan.root()),
            actions: world.mdp.states().map(|state| first_action(world, state)).collect(),
        }
    }
}

impl Experiment for TwoRooms {
    type Settings = Settings;

    const NAME: &str = "two-rooms";
    const PROSE: &str = include_str!("../prose/two-rooms.md");
    const COST: f64 = 0.01;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_discount()
    }

    fn run(settings: &Settings, _: Context) -> Result<Self> {
        let maze: Maze = ROOMS.parse()?;
        let cells = maze.cells().to_vec();
        let is_outside = move |state: &StateId| cells[state.index()].1 > 2;
        let mut root = Task::calling(["leave"]);
        for name in MOVES {
            root = root.and_where(name, is_outside.clone());
        }
        let hierarchy = Hierarchy::builder()
            .actions(MOVES)
            .task("leave", Task::calling(MOVES).until(is_outside.clone()))
            .task("root", root);
        let mdp = maze.mdp(Dynamics::Slip(0.0))?;
        let flat = World::flat("", "", mdp.clone(), settings.discount)?;
        let tasks = World::new("", "", mdp, hierarchy.build("root")?, settings.discount)?;
        Ok(Self { maze, hierarchical: Solution::of(&tasks), optimal: Solution::of(&flat) })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let start = self.maze.starts()[0].index();
        findings.metric("two_rooms.hierarchical_value", self.hierarchical.values[start]);
        findings.metric("two_rooms.optimal_value", self.optimal.values[start]);
        Claims::new(findings, "Section 11", Setting::Reconstructed).add(
            "two_rooms.not_hierarchically_optimal",
            "Algorithm 1, which makes each task optimal in turn, is not hierarchically optimal.",
            "largest value lost in two rooms, against the best policy, which the same hierarchy can follow",
            Rule::Above(0.0),
            Estimate::exact(distance(&self.hierarchical.values, &self.optimal.values)),
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let Self { maze, hierarchical, optimal } = self;
        let grid = maze_grid(maze);
        let scale =
            ColourScale::spanning("value", hierarchical.values.iter().chain(&optimal.values));
        let mut maps = Vec::new();
        for (title, solution) in
            [("Each task at its best", hierarchical), ("The best policy", optimal)]
        {
            let arrows = policy_arrows(maze, |state| solution.actions[state.index()]);
            maps.push(
                maze_map(title, maze, &grid)
                    .values(solution.values.clone(), scale.clone())
                    .arrows(arrows),
            );
        }
        section.figure(Figure::maps("two-rooms", 2, &maps)?)
    }
}

fn first_action(world: &World, state: StateId) -> Option<ActionId> {
    let mut task = world.hierarchy.root();
    while let Some(solved) = world.plan.task(task) {
        task = world.hierarchy.children(task)[solved.child(state)?];
    }
    world.hierarchy.task(task).action().copied()
}
