//! A maze whose text has been read, but whose states are not yet laid out.

use std::fmt;

use mdp_core::StateId;

use super::{Cell, Direction, Maze, MazeError, PIT_REWARD};

/// Whether one may move from a cell of floor to the floor that lies in a direction.
pub(super) enum Passages {
    Open,
    Where(Box<dyn Fn(Cell, Direction) -> bool + Send + Sync>),
}

/// A maze as its text draws it, in a byte or so a cell.
///
/// A few lines can stand for millions of cells, so a caller may want to know the size before it
/// pays for the [`Maze`]. Parsing a `Maze` does both steps at once.
pub struct Drawing {
    pub(super) columns: usize,
    pub(super) directions: &'static [Direction],
    /// Row by row.
    pub(super) is_floor: Vec<bool>,
    pub(super) passages: Passages,
    pub(super) starts: Vec<Cell>,
    pub(super) goals: Vec<Cell>,
    pub(super) pits: Vec<Cell>,
}

impl Drawing {
    /// The number of cells, walls included.
    pub fn cell_count(&self) -> usize {
        self.is_floor.len()
    }

    /// The number of cells of floor, which become the states.
    pub fn state_count(&self) -> usize {
        self.is_floor.iter().filter(|&&is_floor| is_floor).count()
    }

    /// The directions in which an agent may try to move.
    pub fn directions(&self) -> &'static [Direction] {
        self.directions
    }

    /// Numbers the states, and finds the moves between them.
    ///
    /// # Errors
    /// If there is no floor.
    pub fn into_maze(self) -> Result<Maze, MazeError> {
        let mut cells = Vec::with_capacity(self.state_count());
        let Self { columns, directions, is_floor, passages, starts, goals, pits } = self;
        let rows = is_floor.len().checked_div(columns).unwrap_or(0);
        let mut states = vec![None; is_floor.len()];
        let is_floor = |(row, column): Cell| {
            row < rows && column < columns && is_floor[row * columns + column]
        };
        for row in 0..rows {
            for column in (0..columns).filter(|&column| is_floor((row, column))) {
                states[row * columns + column] = Some(StateId(cells.len() as u32));
                cells.push((row, column));
            }
        }
        if cells.is_empty() {
            return Err(MazeError::Empty);
        }
        let exits_of = |&cell: &Cell| {
            let is_open = |to: &&Direction| {
                to.step_from(cell).is_some_and(is_floor)
                    && match &passages {
                        Passages::Open => true,
                        Passages::Where(is_passable) => is_passable(cell, **to),
                    }
            };
            directions.iter().filter(is_open).map(|direction| direction.bit()).sum()
        };
        let exits = cells.iter().map(exits_of).collect();
        Maze {
            rows,
            columns,
            directions,
            states,
            cells,
            exits,
            starts: Vec::new(),
            goals: Vec::new(),
            pits: Vec::new(),
            pit_reward: PIT_REWARD,
        }
        .with_starts(starts)?
        .with_pits(pits)?
        .with_goals(goals)
    }
}

impl fmt::Debug for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Drawing").field("cells", &self.cell_count()).finish_non_exhaustive()
    }
}
