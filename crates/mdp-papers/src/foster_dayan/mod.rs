//! Foster and Dayan (2002): fragments found in value functions, and their use in learning.

use mdp_domains::maze::BuiltInMaze;
use mdp_experiments::maze_grid;
use mdp_report::{Figure, Findings, Map};

use crate::paper::{Context, Paper, Result};

pub(crate) const PAPER: Paper = Paper {
    name: "foster-dayan",
    title: "Structure in the Space of Value Functions",
    citation: "David Foster and Peter Dayan, Machine Learning, 2002",
    experiments,
};

fn experiments(Context { seed, runner, scale }: Context) -> Result<Findings> {
    let grids = runner.run(&format!("Mazes, {scale}"), seed, 4, |index, _| {
        Result::<_>::Ok(maze_grid(&BuiltInMaze::ALL[index].maze()))
    })?;
    let maps: Vec<Map> = grids.iter().map(|grid| Map::new("Maze", grid)).collect();
    Ok(Findings { figures: vec![Figure::maps("fig01", 4, &maps)?], ..Findings::default() })
}
