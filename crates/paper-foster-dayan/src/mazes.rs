//! Figures 1 and 2: the mazes and their value functions.

use mdp_core::{Policy, StateId, evaluate};
use mdp_domains::maze::{Cell, Direction};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, mean};

use crate::settings::TIME_OUT;
use crate::world::World;

const NAMES: [&str; 3] = ["A", "B", "C"];
const FIGURE_2_GOALS: [[Cell; 3]; 2] = [[(0, 0), (3, 1), (1, 1)], [(2, 9), (3, 9), (10, 13)]];

pub(crate) fn figures_1_and_2(
    context: Context,
    worlds: [&World; 3],
    findings: &mut Findings,
) -> Result<()> {
    let bare = |(world, name): (_, _)| {
        World::map(world, format!("Maze {name}: {} states", world.maze.cells().len()), &[])
    };
    let layouts: Vec<_> = worlds.into_iter().zip(NAMES).map(bare).collect();
    findings.figures.push(Figure::maps("fig01", 3, &layouts)?.captioned(
        "Figure 1",
        "The three mazes, as reconstructed. An unblocked move happens with probability 0.8. Otherwise, and always \
         when it is blocked, the move is drawn evenly from the unblocked ones.",
    ));

    let mut maps = Vec::new();
    for goals in FIGURE_2_GOALS {
        for ((world, name), goal) in worlds.into_iter().zip(NAMES).zip(goals) {
            let (title, costs) =
                (format!("Maze {name}, goal {},{}", goal.0, goal.1), world.costs_to(goal)?);
            maps.push(
                world
                    .map(title, &[goal])
                    .values(costs, ColourScale::spanning("optimal cost", costs)),
            );
        }
    }
    findings.figures.push(Figure::maps("fig02", 3, &maps)?.captioned(
        "Figure 2",
        "The least expected cost of reaching two goals in each maze. A move costs 1, or 0 if it enters the goal. Cells \
         are named row,column from 0 at the top left. Each panel has its own scale.",
    ));

    let least_contrast = worlds.map(wall_contrast).into_iter().fold(f64::INFINITY, f64::min);
    Claims::new(findings, "Figure 2", Setting::Reconstructed).add(
        "fig2.walls_show_in_values",
        "Optimal value functions jump at the barriers.",
        "mean jump across a wall over mean jump between joined cells, for all goals, in the maze where it is least",
        Rule::Above(1.0),
        Estimate::exact(least_contrast),
    );

    let tasks = worlds[1].novel_tasks(&[])?;
    let by_goal = context.runner.run(
        "The naive actor",
        context.seed,
        tasks.len(),
        |goal, _| -> Result<f64> {
            Ok(mean(&evaluate::truncated_steps(&Policy::uniform(&tasks[goal].mdp), TIME_OUT)))
        },
    )?;
    findings.metric("naive_steps", mean(&by_goal));
    Claims::new(findings, "Figure 8", Setting::Fitted).add(
        "naive_steps",
        "Before any learning, the actor takes 643 ± 8 steps in maze B.",
        "mean of min(steps, 5,000) over all starts and goals",
        Rule::Between(635.0, 651.0),
        Estimate::exact(mean(&by_goal)),
    );
    Ok(())
}

fn wall_contrast(World { maze, costs, .. }: &World) -> f64 {
    let (mut across_walls, mut between_joined) = (Vec::new(), Vec::new());
    for (state, &(row, column)) in (0..).map(StateId).zip(maze.cells()) {
        for (direction, beyond) in
            [(Direction::South, (row + 1, column)), (Direction::East, (row, column + 1))]
        {
            let Ok(other) = maze.state(beyond) else { continue };
            let jumps = if maze.neighbour(state, direction).is_some() {
                &mut between_joined
            } else {
                &mut across_walls
            };
            jumps.extend(
                costs.tasks().map(|cost| (cost[state.index()] - cost[other.index()]).abs()),
            );
        }
    }
    mean(&across_walls) / mean(&between_joined)
}
