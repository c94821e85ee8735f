//! One maze with all its goals.

use mdp_core::{FiniteMdp, Partition, Solver, StateId, ValueSet};
use mdp_domains::maze::{Cell, Dynamics, Maze};
use mdp_experiments::maze_grid;
use mdp_experiments::paper::Result;
use mdp_report::{ColourScale, Grid, Map, Marker};
use value_mixtures::Fragments;

use crate::layout;
use crate::settings::MazeSettings;

/// Values are rounded to multiples of one over this, far coarser than the solver's error.
const VALUE_GRID: f64 = 4096.0;

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub(crate) maze: Maze,
    /// Its moves, with no goal.
    pub(crate) mdp: FiniteMdp,
    pub(crate) grid: Grid,
    pub(crate) rooms: Partition,
    /// The optimal costs Vᵍ, with every state as the goal g in turn.
    pub(crate) costs: ValueSet,
}

impl World {
    pub(crate) fn of(settings: &MazeSettings) -> Result<Self> {
        Self::new(&settings.maze, settings.room_size)
    }

    /// The rooms are the rectangles of `room_size` rows and columns that tile the `maze`.
    pub(crate) fn new(maze: &str, room_size: (usize, usize)) -> Result<Self> {
        let maze = layout::read(maze)?;
        let mdp = maze.mdp(Dynamics::FosterDayan)?;
        let costs = optimal_costs(&mdp, &Vec::from_iter(mdp.states()))?;
        let rooms = tiles(&maze, room_size);
        Ok(Self { grid: maze_grid(&maze), maze, mdp, rooms, costs })
    }

    pub(crate) fn costs_to(&self, goal: Cell) -> Result<&[f64]> {
        Ok(self.costs.task(self.maze.state(goal)?.index()))
    }

    /// The costs to each of the `goals`, or to every goal if none is named.
    pub(crate) fn training_set(&self, goals: &[Cell]) -> Result<ValueSet> {
        if goals.is_empty() {
            return Ok(self.costs.clone());
        }
        Ok(ValueSet::from_tasks(
            goals.iter().map(|&goal| self.costs_to(goal)).collect::<Result<Vec<_>>>()?,
        )?)
    }

    /// The model in which reaching `goal` ends the run.
    pub(crate) fn task(&self, goal: Cell) -> Result<FiniteMdp> {
        Ok(self.maze.clone().with_goals([goal])?.mdp(Dynamics::FosterDayan)?)
    }

    /// Every state that is not among the `training_goals`.
    pub(crate) fn novel_goals(&self, training_goals: &[Cell]) -> Vec<StateId> {
        let is_novel =
            |state: &StateId| !training_goals.contains(&self.maze.cells()[state.index()]);
        self.mdp.states().filter(is_novel).collect()
    }

    pub(crate) fn map(&self, title: impl Into<String>, goals: &[Cell]) -> Map<'_> {
        Map::new(title, &self.grid).marked(Marker::Goal, goals.iter().copied())
    }

    pub(crate) fn membership_map(
        &self,
        title: String,
        fit: &Fragments,
        fragment: usize,
        goals: &[Cell],
    ) -> Map<'_> {
        let scale = ColourScale { label: "membership".into(), range: [0.0, 1.0] };
        self.map(title, goals).values(fit.membership(fragment), scale)
    }
}

/// The cells of `maze`, grouped by the rectangles of so many `rows` and `columns` that tile it.
pub(crate) fn tiles(maze: &Maze, (rows, columns): (usize, usize)) -> Partition {
    Partition::from_labels(maze.cells().iter().map(|&(row, column)| (row / rows, column / columns)))
}

/// The optimal costs Vᵍ to each of the `goals`, in a model whose every step pays −1.
pub(crate) fn optimal_costs(mdp: &FiniteMdp, goals: &[StateId]) -> Result<ValueSet> {
    let values = Solver::new().tolerance(1e-9).solve_goals(mdp, goals)?;
    // The model names no goal, so it charges for the last move too, which the paper does not.
    Ok(values.map(|value| ((-value - 1.0).max(0.0) * VALUE_GRID).round() / VALUE_GRID)?)
}

/// A map whose cells show their number among so many fragments.
pub(crate) fn numbered(map: Map<'_>, labels: impl Iterator<Item = usize>, count: usize) -> Map<'_> {
    let scale = ColourScale { label: "fragment".into(), range: [0.0, (count - 1) as f64] };
    map.values(Vec::from_iter(labels.map(|label| label as f64)), scale).numbered()
}

/// The fragments of `fit` in reading order of their centres, so that pictures are easy to compare.
pub(crate) fn reading_order(world: &World, fit: &Fragments) -> Vec<usize> {
    let centre = |&fragment: &usize| {
        let shares = fit.membership(fragment);
        let mean = |coordinate: fn(&Cell) -> usize| {
            let moments = world
                .maze
                .cells()
                .iter()
                .zip(&shares)
                .map(|(cell, share)| coordinate(cell) as f64 * share);
            moments.sum::<f64>() / shares.iter().sum::<f64>()
        };
        // Only the square maze has two rows of rooms.
        let lower = world.rooms.block_count() > 2
            && mean(|cell| cell.0) > (world.maze.rows() - 1) as f64 / 2.0;
        (lower, (mean(|cell| cell.1) * 100.0) as usize)
    };
    let mut order: Vec<usize> = (0..fit.count()).collect();
    order.sort_by_key(centre);
    order
}

#[cfg(test)]
mod tests {
    use mdp_core::{Policy, evaluate};

    use super::*;

    /// The greedy policy of a goal's own model earns the costs, by a method that shares nothing with
    /// the solver. Being greedy for its own values, it is optimal.
    #[test]
    fn costs_match_a_second_method() {
        let world = World::new("builtin:foster-dayan-b", (7, 7)).unwrap();
        for goal in [(0, 0), (3, 12), (6, 7)] {
            let (mdp, costs) = (world.task(goal).unwrap(), world.costs_to(goal).unwrap());
            let look_ahead = |choice: &mdp_core::Choice| -> f64 {
                choice.outcomes().map(|o| o.probability * (costs[o.next.index()] - o.reward)).sum()
            };
            let greedy = |state| {
                Some(
                    mdp.choices(state)
                        .min_by(|a, b| look_ahead(a).total_cmp(&look_ahead(b)))?
                        .action,
                )
            };
            let returns = evaluate::truncated_return(
                &Policy::deterministic(&mdp, greedy).unwrap(),
                1.0,
                2000,
            )
            .unwrap();
            assert!(
                returns.iter().zip(costs).all(|(earned, cost)| (earned + cost).abs() < 1e-3),
                "goal {goal:?}"
            );
        }
    }
}
