//! The maze that a setting names, and the checks on it and its goals.

use mdp_core::StateId;
use mdp_domains::maze::{BuiltInMaze, Cell, Maze};
use mdp_experiments::paper::{Result, check_range};

use crate::settings::MazeSettings;

/// Every cell is a goal in turn, so work and memory grow with the square of this.
const MAX_CELLS: usize = 2500;

/// The maze that `text` names or draws, without any start or goal that is marked in it.
pub(crate) fn read(text: &str) -> Result<Maze> {
    let maze = match text.to_lowercase().strip_prefix("builtin:") {
        None => text.parse()?,
        Some(name) => {
            let mut mazes = BuiltInMaze::ALL.into_iter();
            let known = BuiltInMaze::ALL.map(BuiltInMaze::name).join(", ");
            let found = mazes.find(|maze| maze.name() == name);
            found.ok_or(format!("no maze {name:?} is built in; choose from {known}"))?.maze()
        }
    };
    Ok(maze.with_starts([])?.with_goals([])?)
}

/// Reads and checks the `maze` in the table at `path`.
pub(crate) fn check(path: &str, text: &str) -> Result<Maze> {
    let maze = read(text).map_err(|error| format!("{path}.maze: {error}"))?;
    check_range(&format!("the number of cells of {path}.maze"), maze.cells().len(), 4..=MAX_CELLS)?;
    if let Some((row, column)) = unreachable_cell(&maze) {
        let (first_row, first_column) = maze.cells()[0];
        return Err(format!(
            "{path}.maze: no path joins the cells {first_row},{first_column} and {row},{column}, \
             but every cell is a goal in turn"
        )
        .into());
    }
    Ok(maze)
}

/// Checks the maze at `path`, with its rooms and training goals.
pub(crate) fn check_with_goals(path: &str, settings: &MazeSettings) -> Result<Maze> {
    let maze = check(path, &settings.maze)?;
    let cells = maze.cells().len();
    let (rows, columns) = settings.room_size;
    check_range(&format!("each of {path}.room_size"), rows.min(columns), 1..=MAX_CELLS)?;
    check_range(&format!("{path}.fragments"), settings.fragments, 2..=cells)?;
    let (path, goals) = (format!("{path}.training_goals"), &settings.training_goals);
    check_goals(&path, &maze, goals)?;
    // Some goals must be left to learn.
    check_range(&format!("the number of {path}"), goals.len(), 1..=cells - 2)?;
    Ok(maze)
}

pub(crate) fn check_goals(path: &str, maze: &Maze, goals: &[Cell]) -> Result<()> {
    if goals.is_empty() {
        return Err(format!("{path} must name a cell").into());
    }
    for (index, &goal) in goals.iter().enumerate() {
        if goals[..index].contains(&goal) {
            return Err(format!("{path} names the cell {},{} twice", goal.0, goal.1).into());
        }
        maze.state(goal).map_err(|error| format!("{path}: {error}"))?;
    }
    Ok(())
}

/// A cell that no path joins to the first.
fn unreachable_cell(maze: &Maze) -> Option<Cell> {
    let mut is_reached = vec![false; maze.cells().len()];
    let mut frontier = vec![StateId(0)];
    while let Some(state) = frontier.pop() {
        if !std::mem::replace(&mut is_reached[state.index()], true) {
            frontier.extend(maze.directions().iter().filter_map(|&way| maze.neighbour(state, way)));
        }
    }
    is_reached.iter().position(|&is_reached| !is_reached).map(|state| maze.cells()[state])
}
