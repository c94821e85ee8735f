//! Grid mazes: their layout, their text and their dynamics.

mod built_in;
mod characters;
mod digits;
mod direction;
mod drawing;
mod dynamics;
mod error;
mod moving_ai;
mod parse;
mod spacing;
mod text;
mod thin_walls;

use mdp_core::StateId;

pub use built_in::BuiltInMaze;
pub use direction::Direction;
pub use drawing::Drawing;
pub use dynamics::Dynamics;
pub use error::MazeError;

/// The most cells, walls included, that a maze may have.
pub const MAX_CELLS: usize = 50_000_000;

/// The most transitions that the MDP of a maze may have.
pub const MAX_TRANSITIONS: usize = 500_000_000;

/// What entering a pit pays, unless [`Maze::with_pit_reward`] says otherwise.
pub const PIT_REWARD: f64 = -100.0;

/// A position as (row, column), from 0 at the top left.
pub type Cell = (usize, usize);

/// A grid of cells, the moves between them, and any starts, goals and pits.
///
/// The floor cells are the states, numbered row by row. [`str::parse`] reads the first of these
/// dialects that fits:
///
/// - a MovingAI map, which has eight moves and no corner cutting;
/// - a drawing with thin walls of `+`, `-` and `|`, whose cells may hold `S`, `G` or `H`;
/// - a grid of digits, with or without separators: 0 floor, 1 wall, 2 start, 3 goal, 4 pit;
/// - a grid of characters, with an optional first line `rows,columns`: walls `#`, `X`, `W`; floor
///   `.`, `-`, `F` or a space; start `S` or `A`; goal `G`; pit `H`; in either letter case. If the
///   floor is not a space, blanks may stand between all the cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Maze {
    rows: usize,
    columns: usize,
    directions: &'static [Direction],
    /// Row by row, `None` for a solid cell.
    states: Vec<Option<StateId>>,
    cells: Vec<Cell>,
    /// For each state, the bits of the directions in which it can be left.
    exits: Vec<u8>,
    starts: Vec<StateId>,
    goals: Vec<StateId>,
    pits: Vec<StateId>,
    pit_reward: f64,
}

/// The reward of a pit is never NaN.
impl Eq for Maze {}

impl Maze {
    /// The height in cells.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The width in cells.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The cell of each state.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The state at `cell`.
    ///
    /// # Errors
    /// If the cell is solid or outside the maze.
    pub fn state(&self, (row, column): Cell) -> Result<StateId, MazeError> {
        let Self { rows, columns, .. } = *self;
        if row >= rows || column >= columns {
            return Err(MazeError::Outside { row, column, rows, columns });
        }
        self.states[row * columns + column].ok_or(MazeError::Solid { row, column })
    }

    /// The directions in which an agent may try to move, in the order of their actions.
    pub fn directions(&self) -> &'static [Direction] {
        self.directions
    }

    /// The state that lies in `direction` from `state`, unless the way is blocked.
    pub fn neighbour(&self, state: StateId, direction: Direction) -> Option<StateId> {
        if self.exits.get(state.index())? & direction.bit() == 0 {
            return None;
        }
        self.state(direction.step_from(self.cells[state.index()])?).ok()
    }

    /// The start states, which weigh the same.
    pub fn starts(&self) -> &[StateId] {
        &self.starts
    }

    /// The goal states, which are terminal.
    pub fn goals(&self) -> &[StateId] {
        &self.goals
    }

    /// The pits, ascending. They are terminal, and none is a goal.
    pub fn pits(&self) -> &[StateId] {
        &self.pits
    }

    /// Sets what a move into a pit pays, in place of its usual reward.
    ///
    /// # Errors
    /// If the reward is not finite.
    pub fn with_pit_reward(self, pit_reward: f64) -> Result<Self, MazeError> {
        if !pit_reward.is_finite() {
            return Err(MazeError::PitReward(pit_reward));
        }
        Ok(Self { pit_reward, ..self })
    }

    /// Replaces the pits. A goal among them is a goal no more.
    ///
    /// # Errors
    /// If a cell is solid or outside the maze.
    pub fn with_pits(mut self, cells: impl IntoIterator<Item = Cell>) -> Result<Self, MazeError> {
        self.pits = self.distinct_states(cells)?;
        self.goals.retain(|goal| self.pits.binary_search(goal).is_err());
        Ok(self)
    }

    /// Replaces the starts.
    ///
    /// # Errors
    /// If a cell is solid or outside the maze.
    pub fn with_starts(self, cells: impl IntoIterator<Item = Cell>) -> Result<Self, MazeError> {
        Ok(Self { starts: self.distinct_states(cells)?, ..self })
    }

    /// Replaces the goals. A pit among them is a pit no more.
    ///
    /// # Errors
    /// If a cell is solid or outside the maze.
    pub fn with_goals(mut self, cells: impl IntoIterator<Item = Cell>) -> Result<Self, MazeError> {
        self.goals = self.distinct_states(cells)?;
        self.pits.retain(|pit| self.goals.binary_search(pit).is_err());
        Ok(self)
    }

    fn distinct_states(
        &self,
        cells: impl IntoIterator<Item = Cell>,
    ) -> Result<Vec<StateId>, MazeError> {
        let mut states =
            cells.into_iter().map(|cell| self.state(cell)).collect::<Result<Vec<_>, _>>()?;
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }
}
