//! Figures 1 and 2: the mazes and their value functions.

use mdp_core::{Policy, StateId, evaluate};
use mdp_domains::maze::{Cell, Direction};
use mdp_experiments::paper::{Context, Experiment, Result, Section, with_commas};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Rule, Setting, mean};

use crate::layout;
use crate::settings::Settings;
use crate::world::World;

const NAMES: [&str; 3] = ["A", "B", "C"];

#[derive(Clone, Debug)]
pub(crate) struct Mazes {
    worlds: [World; 3],
    /// The mean steps of an actor that has learned nothing, in maze B.
    naive_steps: f64,
}

impl Experiment for Mazes {
    type Settings = Settings;

    const NAME: &str = "mazes";
    const PROSE: &str = include_str!("../prose/mazes.md");
    const COST: f64 = 0.1;

    fn check(settings: &Settings) -> Result<()> {
        let mazes = [("a", &settings.maze_a), ("b", &settings.maze_b), ("c", &settings.maze_c)];
        for ((letter, maze), goals) in mazes.into_iter().zip(pictured_goals(settings)) {
            let maze = layout::check_with_goals(&format!("maze_{letter}"), maze)?;
            layout::check_goals(&format!("fig2.goals_{letter}"), &maze, &goals)?;
        }
        settings.learning.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let [a, b, c] = [&settings.maze_a, &settings.maze_b, &settings.maze_c].map(World::of);
        let worlds = [a?, b?, c?];
        let goals = worlds[1].maze.cells();
        let by_goal = context.share(1.0).run(context.seed, goals.len(), |goal, _| {
            let task = worlds[1].task(goals[goal])?;
            Ok(mean(&evaluate::truncated_steps(
                &Policy::uniform(&task),
                settings.learning.time_out,
            )))
        })?;
        Ok(Self { worlds, naive_steps: mean(&by_goal) })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let least_contrast = self.worlds.iter().map(wall_contrast).fold(f64::INFINITY, f64::min);
        // If no maze has a thin wall, there is nothing to judge.
        if least_contrast.is_finite() {
            Claims::new(findings, "Figure 2", Setting::Reconstructed).add(
                "fig2.walls_show_in_values",
                "Optimal value functions jump at the barriers.",
                "mean jump across a wall over mean jump between joined cells, for all goals, in the maze where it is least",
                Rule::Above(1.0),
                Estimate::exact(least_contrast),
            );
        }

        findings.metric("naive_steps", self.naive_steps);
        let time_out = with_commas(settings.learning.time_out.into());
        Claims::new(findings, "Figure 8", Setting::Fitted)
            .add(
                "naive_steps",
                "Before any learning, the actor takes 643 ± 8 steps in maze B.",
                &format!("mean of min(steps, {time_out}) over all starts and goals (the margin is the paper's)"),
                Rule::Between(635.0, 651.0),
                Estimate::exact(self.naive_steps),
            )
            .in_paper(643.0);
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut layouts = Vec::new();
        for (world, name) in self.worlds.iter().zip(NAMES) {
            layouts
                .push(world.map(format!("Maze {name}: {} states", world.maze.cells().len()), &[]));
        }
        section.figure(Figure::maps("fig01", 3, &layouts)?)?;

        let mut maps = Vec::new();
        for row in 0..2 {
            for ((world, name), goals) in
                self.worlds.iter().zip(NAMES).zip(pictured_goals(settings))
            {
                let goal = goals[row];
                let costs = world.costs_to(goal)?;
                let map = world.map(format!("Maze {name}, goal {},{}", goal.0, goal.1), &[goal]);
                maps.push(map.values(costs, ColourScale::spanning("optimal cost", costs)));
            }
        }
        section.figure(Figure::maps("fig02", 3, &maps)?)
    }
}

fn pictured_goals(Settings { fig2, .. }: &Settings) -> [[Cell; 2]; 3] {
    [fig2.goals_a, fig2.goals_b, fig2.goals_c]
}

/// It is NaN in a maze with no thin wall, which `f64::min` passes over.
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
