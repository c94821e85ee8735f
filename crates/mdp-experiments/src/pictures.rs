//! Mazes as maps, and hierarchies as diagrams.

use mdp_core::hierarchy::Hierarchy;
use mdp_core::{ActionId, StateId};
use mdp_domains::maze::{Cell, Direction, Maze};
use mdp_report::{Diagram, FigureError, Grid, Map, Marker, is_terminal_command};

/// The cells and thin walls of `maze`. Its open cells are in the order of the states.
pub fn maze_grid(maze: &Maze) -> Grid {
    let mut walls = Vec::new();
    for (state, &(row, column)) in (0..).map(StateId).zip(maze.cells()) {
        let far_corner = (row + 1, column + 1);
        // The cell beyond a wall has the row and column of the wall's near corner.
        for (direction, beyond) in
            [(Direction::South, (row + 1, column)), (Direction::East, (row, column + 1))]
        {
            if maze.state(beyond).is_ok() && maze.neighbour(state, direction).is_none() {
                walls.push([beyond, far_corner]);
            }
        }
    }
    Grid { rows: maze.rows(), columns: maze.columns(), cells: maze.cells().to_vec(), walls }
}

/// A map of `maze` on its `grid`, with its goals, pits and starts marked.
pub fn maze_map<'a>(title: impl Into<String>, maze: &Maze, grid: &'a Grid) -> Map<'a> {
    let cell = |state: &StateId| maze.cells()[state.index()];
    Map::new(title, grid)
        .marked(Marker::Goal, maze.goals().iter().map(cell))
        .marked(Marker::Pit, maze.pits().iter().map(cell))
        .marked(Marker::Start, maze.starts().iter().map(cell))
}

/// The arrows, for [`Map::arrows`], of the action that `policy` takes in each state.
pub fn policy_arrows(
    maze: &Maze,
    policy: impl Fn(StateId) -> Option<ActionId>,
) -> impl Iterator<Item = (Cell, (isize, isize))> {
    (0..).map(StateId).zip(maze.cells()).filter_map(move |(state, &cell)| {
        Some((cell, maze.directions().get(policy(state)?.index())?.offset()))
    })
}

/// The task graph, with one node for all the instances of a parameterised task.
///
/// # Errors
/// If instances of two parameterised tasks call each other, so that their nodes form a cycle.
pub fn hierarchy_diagram<S, A>(hierarchy: &Hierarchy<S, A>) -> Result<Diagram, FigureError> {
    let mut nodes: Vec<(String, Vec<usize>)> = Vec::new();
    let mut node_of = Vec::new();
    for task in hierarchy.tasks() {
        let family = hierarchy.family(task);
        let name = format!("{family}{}", if family == hierarchy.name(task) { "" } else { "(p)" });
        let name = name.replace(is_terminal_command, "�");
        let node = nodes.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            nodes.push((name, Vec::new()));
            nodes.len() - 1
        });
        node_of.push(node);
        for child in hierarchy.children(task).iter().map(|child| node_of[child.index()]) {
            if child != node && !nodes[node].1.contains(&child) {
                nodes[node].1.push(child);
            }
        }
    }
    Diagram::layered(&nodes)
}
