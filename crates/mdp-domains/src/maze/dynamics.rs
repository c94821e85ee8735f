//! How a maze becomes an MDP.

use mdp_core::{FiniteMdp, MdpBuilder, Outcome, StateId};

use super::{Maze, MazeError};

const FOSTER_DAYAN_SLIP: f64 = 0.2;

/// How moves succeed and what they pay. Every state but a goal offers every direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dynamics {
    /// A move pays −1, and a blocked one stays put. With the given probability, the move is drawn
    /// evenly from the unblocked ones instead.
    Slip(f64),
    /// Section 2 of Foster and Dayan (2002). An unblocked move happens with probability 0.8.
    /// Otherwise, and always when it is blocked, the move is drawn evenly from the unblocked ones.
    /// A move pays −1, or 0 when it enters a goal.
    FosterDayan,
}

impl Maze {
    /// The maze as an MDP, with its starts, and with its goals terminal.
    ///
    /// # Errors
    /// If the slip is not a probability.
    pub fn mdp(&self, dynamics: Dynamics) -> Result<FiniteMdp, MazeError> {
        let (slip, goal_reward) = match dynamics {
            Dynamics::Slip(slip) if (0.0..=1.0).contains(&slip) => (slip, -1.0),
            Dynamics::Slip(slip) => return Err(MazeError::Slip(slip)),
            Dynamics::FosterDayan => (FOSTER_DAYAN_SLIP, 0.0),
        };
        let is_goal = |state: StateId| self.goals.binary_search(&state).is_ok();
        let outcome = |next, probability| {
            Outcome::new(next, probability, if is_goal(next) { goal_reward } else { -1.0 })
        };

        let mut builder = MdpBuilder::new(self.cells.len());
        let mut exits = Vec::new();
        for state in (0..self.cells.len() as u32).map(StateId).filter(|&state| !is_goal(state)) {
            exits.clear();
            exits.extend(self.directions().iter().filter_map(|&to| self.neighbour(state, to)));
            for &direction in self.directions() {
                let aim = self.neighbour(state, direction);
                let random = match (aim, dynamics) {
                    _ if exits.is_empty() => 0.0,
                    (None, Dynamics::FosterDayan) => 1.0,
                    _ => slip,
                };
                let moves = exits.iter().map(|&next| {
                    let intended = if aim == Some(next) { 1.0 - random } else { 0.0 };
                    outcome(next, intended + random / exits.len() as f64)
                });
                let stay = aim.is_none().then(|| outcome(state, 1.0 - random));
                builder.action(state, direction.action(), moves.chain(stay))?;
            }
        }
        Ok(builder.build()?.with_starts(self.starts.iter().map(|&start| (start, 1.0)))?)
    }
}
