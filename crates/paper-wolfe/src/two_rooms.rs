//! Section 11: a hierarchy whose tasks are each optimal, and which loses as a whole.

use mdp_core::hierarchy::{Hierarchy, Task};
use mdp_core::{ActionId, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_experiments::paper::Result;
use mdp_experiments::{maze_grid, maze_map, policy_arrows};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting};

use crate::world::{MOVES, World, distance};

const ROOMS: &str = "
......G
...#...
...#...
..S#...
.......";

pub(crate) fn claims(findings: &mut Findings) -> Result<()> {
    let maze: Maze = ROOMS.parse()?;
    let cells = maze.cells().to_vec();
    let is_outside = move |state: &StateId| cells[state.index()].1 > 2;
    let allow = |root: Task, name| root.and_where(name, is_outside.clone());
    let hierarchy = Hierarchy::builder()
        .actions(MOVES)
        .task("leave", Task::calling(MOVES).until(is_outside.clone()))
        .task("root", MOVES.into_iter().fold(Task::calling(["leave"]), allow));
    let mdp = maze.mdp(Dynamics::Slip(0.0))?;
    let flat = World::flat("optimal", "The best policy", mdp.clone())?;
    let tasks = World::new("hierarchical", "Each task at its best", mdp, hierarchy.build("root")?)?;

    let worlds = [&tasks, &flat];
    let values = worlds.map(|world| world.values(world.plan.root()));
    Claims::new(findings, "Section 11", Setting::Reconstructed).add(
        "two_rooms.not_hierarchically_optimal",
        "Algorithm 1 is recursively optimal, but not hierarchically optimal.",
        "largest value lost in two rooms, against the best policy, which the same hierarchy can follow",
        Rule::Above(0.0),
        Estimate::exact(distance(&values[0], &values[1])),
    );

    let (grid, mut maps) = (maze_grid(&maze), Vec::new());
    let scale = ColourScale::spanning("value", values.iter().flatten());
    for (world, values) in worlds.into_iter().zip(values) {
        findings.metric(format!("two_rooms.{}_value", world.id), values[maze.starts()[0].index()]);
        let arrows = policy_arrows(&maze, |state| first_action(world, state));
        maps.push(maze_map(world.title, &maze, &grid).values(values, scale.clone()).arrows(arrows));
    }
    findings.figures.push(Figure::maps("two-rooms", 2, &maps)?.captioned(
        "Where the hierarchy loses",
        "In the left room, the root can only call an option that leaves it as fast as possible. From the marked \
         start, that option takes the near door and the whole trip lasts 9 steps; the far door would make it 7.",
    ));
    Ok(())
}

fn first_action(world: &World, state: StateId) -> Option<ActionId> {
    let mut task = world.hierarchy.root();
    while let Some(solved) = world.plan.task(task) {
        task = world.hierarchy.children(task)[solved.child(state)?];
    }
    world.hierarchy.task(task).action().copied()
}
