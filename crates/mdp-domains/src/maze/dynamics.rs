//! How a maze becomes an MDP.

use mdp_core::{FiniteMdp, MdpBuilder, Outcome, StateId};

use super::{Direction, MAX_TRANSITIONS, Maze, MazeError};

const FOSTER_DAYAN_SLIP: f64 = 0.2;

/// How moves succeed and what they pay. Every state but a goal or a pit offers every direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dynamics {
    /// A move pays −1, or −√2 on a diagonal, and a blocked one stays put. With the given probability, the move is drawn
    /// evenly from the unblocked ones instead.
    Slip(f64),
    /// Section 2 of Foster and Dayan (2002). An unblocked move happens with probability 0.8.
    /// Otherwise, and always when it is blocked, the move is drawn evenly from the unblocked ones.
    /// A move pays −1, or 0 when it enters a goal.
    FosterDayan,
}

impl Dynamics {
    /// The moves that may result from trying `aim` in a cell with these `exits`, with their
    /// probabilities. A blocked move that stays put comes last.
    fn moves(self, exits: u8, aim: Direction) -> Vec<(Direction, f64)> {
        let is_open = |direction: &Direction| exits & direction.bit() != 0;
        let random = match self {
            _ if exits == 0 => 0.0,
            Self::Slip(slip) => slip,
            Self::FosterDayan if is_open(&aim) => FOSTER_DAYAN_SLIP,
            Self::FosterDayan => 1.0,
        };
        let moves = Direction::ALL.into_iter().filter(is_open).map(|direction| {
            let intended = if direction == aim { 1.0 - random } else { 0.0 };
            (direction, intended + random / f64::from(exits.count_ones()))
        });
        let stay = (!is_open(&aim)).then_some((aim, 1.0 - random));
        moves.chain(stay).filter(|&(_, probability)| probability > 0.0).collect()
    }
}

impl Maze {
    /// The number of transitions in the [`mdp`](Self::mdp), found without building it.
    pub fn transition_count(&self, dynamics: Dynamics) -> usize {
        let counts = Vec::from_iter(
            self.moves_by_exits(dynamics).iter().map(|aims| aims.iter().map(Vec::len).sum()),
        );
        let count = |exits: u8| -> usize { counts[usize::from(exits)] };
        let of_ends = self.goals.iter().chain(&self.pits).map(|end| count(self.exits[end.index()]));
        self.exits.iter().copied().map(count).sum::<usize>() - of_ends.sum::<usize>()
    }

    /// Cells with the same exits move alike. For each set of exits, the moves of each aim.
    fn moves_by_exits(&self, dynamics: Dynamics) -> Vec<Vec<Vec<(Direction, f64)>>> {
        let aims =
            |exits| self.directions.iter().map(|&aim| dynamics.moves(exits as u8, aim)).collect();
        (0..1_u16 << self.directions.len()).map(aims).collect()
    }

    /// The maze as an MDP, with its starts, and with its goals and pits terminal.
    ///
    /// # Errors
    /// If the slip is not a probability, or there are more than [`MAX_TRANSITIONS`].
    pub fn mdp(&self, dynamics: Dynamics) -> Result<FiniteMdp, MazeError> {
        if let Dynamics::Slip(slip) = dynamics
            && !(0.0..=1.0).contains(&slip)
        {
            return Err(MazeError::Slip(slip));
        }
        let is_goal = |state: StateId| self.goals.binary_search(&state).is_ok();
        let is_pit = |state: StateId| self.pits.binary_search(&state).is_ok();
        let states = (0..self.cells.len() as u32).map(StateId);
        let live = states.filter(|&state| !(is_goal(state) || is_pit(state)));
        let moves_by_exits = self.moves_by_exits(dynamics);
        let moves_of = |state: StateId| &moves_by_exits[usize::from(self.exits[state.index()])];

        let transitions = self.transition_count(dynamics);
        if transitions > MAX_TRANSITIONS {
            return Err(MazeError::TooLarge);
        }
        let mut builder = MdpBuilder::new(self.cells.len());
        let live_count = self.cells.len() - self.goals.len() - self.pits.len();
        builder.reserve(live_count * self.directions.len(), transitions);
        let mut results = [(StateId(0), 0.0); Direction::ALL.len()];
        for state in live {
            for &direction in self.directions {
                let next = self.neighbour(state, direction).unwrap_or(state);
                let is_free = dynamics == Dynamics::FosterDayan && is_goal(next);
                let usual = if is_free { 0.0 } else { -direction.length() };
                let reward = if is_pit(next) { self.pit_reward } else { usual };
                results[direction as usize] = (next, reward);
            }
            for (aim, moves) in self.directions.iter().zip(moves_of(state)) {
                let outcomes = moves.iter().map(|&(direction, probability)| {
                    let (next, reward) = results[direction as usize];
                    Outcome::new(next, probability, reward)
                });
                builder.action(state, aim.action(), outcomes)?;
            }
        }
        Ok(builder.build()?.with_starts(self.starts.iter().map(|&start| (start, 1.0)))?)
    }
}
